"""How well links' names match one subject. A word that many of the crawl's links have says little of any one."""

import math
from collections.abc import Sequence

import numpy as np

from topicrawl.focus.features import NameFeatures
from topicrawl.focus.subject import Subject
from topicrawl.text.embeddings import DIMENSIONS, Vector, summed, unit

_RARE = 100  # A word counts in full if no more than one name in so many has it.
_UNSEEN_NAMES = 30  # Taken to lack every word, so that the first few names do not decide.


class NameMatch:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        weights = np.array([term.weight + 1 for term in subject.terms], np.float32)
        self._shares = weights / (weights.sum() or 1)
        vectors = [summed({term.word: 1.0}, None) for term in subject.terms]
        self._vectors = np.array(vectors, np.float32).reshape(-1, DIMENSIONS)
        self._names, self._names_with = _UNSEEN_NAMES, np.zeros(len(weights))

    def count(self, names: Sequence[NameFeatures]) -> None:
        """Each link's, once."""
        self._names += len(names)
        self._names_with += self._terms_in(names).sum(axis=0)

    def words(self, names: Sequence[NameFeatures]) -> Vector:
        """From 0 to 1."""
        return np.asarray(np.sqrt(self._terms_in(names) @ (self._shares * self._rarities())), np.float32)

    def closeness(self, vectors: Vector) -> Vector:
        """To the subject, less what its common words mean."""
        whole = float(np.linalg.norm(self._vectors.sum(axis=0))) or 1.0
        common = (1 - self._rarities()) @ self._vectors / whole
        return np.asarray(vectors @ unit((self._subject.core - (1 - self._subject.shown) * common).astype(np.float32)))

    def _rarities(self) -> Vector:
        return np.asarray(np.clip(np.log(self._names / (self._names_with + 0.3)) / math.log(_RARE), 0.3, 1) ** 2)

    def _terms_in(self, names: Sequence[NameFeatures]) -> Vector:
        found = list(map(self._subject.terms_in, names))
        return np.array(found, np.float32).reshape(len(names), len(self._shares))
