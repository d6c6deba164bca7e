"""The vectors of the words that are being indexed, in one table, so that many passages' take one product."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from topicrawl.search.meaning import word_vectors
from topicrawl.text.embeddings import DIMENSIONS, Vector, units


class Lexicon(dict[str, int]):
    """Each word of one language with its row. A word that is looked up is added."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._table = np.zeros((0, DIMENSIONS), np.float32)
        self._words: list[str] = []
        self._embedded = self._given_out = 0

    def __missing__(self, word: str) -> int:
        self[word] = row = len(self._words)
        self._words.append(word)
        return row

    def vectors_of(self, texts: Sequence[Sequence[str]], power: float = 1.0) -> Vector:
        """A unit vector or zeros for each list of words. A word weighs its count to this power."""
        from scipy.sparse import csr_array  # It takes long to import, and a search never needs it.

        bounds = np.cumsum([0, *map(len, texts)])
        rows = np.fromiter(map(self.__getitem__, chain.from_iterable(texts)), np.intp, bounds[-1])
        self._embed_new()
        counts = csr_array((np.ones(len(rows), np.float32), rows, bounds), shape=(len(texts), len(self._table)))
        counts.sum_duplicates()
        counts.data **= power
        return units(counts @ self._table)

    def take_new(self) -> tuple[list[str], Vector]:
        """The words that have come since it was last asked, if they mean anything and have no digit."""
        start, self._given_out = self._given_out, self._embedded
        meaningful = start + np.flatnonzero(self._table[start : self._embedded].any(axis=1))
        rows = [row for row in meaningful.tolist() if not any(map(str.isdigit, self._words[row]))]
        return [self._words[row] for row in rows], self._table[rows]

    def _embed_new(self) -> None:
        start, self._embedded = self._embedded, len(self._words)
        if self._embedded > len(self._table):
            self._table.resize((self._embedded * 5 // 4, DIMENSIONS), refcheck=False)
        if start < self._embedded:
            self._table[start : self._embedded] = word_vectors(self._words[start:], self._language)
