"""Compares what a link says of itself with the topic, and with the links that have been fetched."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from topicrawl.focus.features import NameFeatures, name_features
from topicrawl.focus.link_features import LinkFeatures
from topicrawl.focus.multilingual import is_english
from topicrawl.focus.name_match import NameMatch
from topicrawl.focus.topic import Topic
from topicrawl.models.threads import one_thread
from topicrawl.text.common_words import is_telling
from topicrawl.text.embeddings import DIMENSIONS, Vector, embed_all, summed
from topicrawl.text.words import words

_RIDGE = 3.0
_PARENTS_SUBJECT = 0.2  # As a margin: a link with no telling name is taken to be on its best parent's topic.
_MAX_BRIDGED = _MAX_COUNTED = 20_000


class AnchorText:
    def __init__(self, topic: Topic, *, may_be_romanised: bool) -> None:
        self._topic, self._may_be_romanised = topic, may_be_romanised
        self._bridged: dict[str, Vector] = {}
        self._word = lru_cache(maxsize=100_000)(self._weigh_word)
        # A ridge regression from a name's vector to its page's worth, as running sums.
        self._products = _RIDGE * np.eye(DIMENSIONS)
        self._sum, self._weighted_sum, self._count, self._worth = np.zeros(DIMENSIONS), np.zeros(DIMENSIONS), 0, 0.0
        self._echo = np.zeros(DIMENSIONS, np.float32)
        self.forget_topic()

    def forget_topic(self) -> None:
        self._word.cache_clear()
        self._matches = list(map(NameMatch, self._topic.subjects))
        self._counted: set[int] = set()

    def learn(self, links: Sequence[tuple[str, str]], worths: Sequence[float]) -> None:
        """`links` are pairs of anchor and URL."""
        vectors = self._look(links)[1].astype(float)
        self._products += vectors.T @ vectors
        self._sum += vectors.sum(axis=0)
        self._weighted_sum += vectors.T @ worths
        self._count, self._worth = self._count + len(worths), self._worth + sum(worths)
        deviations = self._weighted_sum - self._sum * self._worth / self._count
        self._echo = np.linalg.solve(self._products, deviations).astype(np.float32)

    @one_thread()
    def appraise(self, links: Sequence[tuple[str, LinkFeatures]]) -> None:
        """Fill in each link's margin, closeness, word match, echo and subject."""
        names, vectors = self._look([(features.anchor, url) for url, features in links])
        self._count_new(names, [url for url, _ in links])
        margins, matches = self._compare(names, vectors)
        leanings = np.zeros_like(margins)
        leanings[range(len(links)), [own.best_parents_subject for _, own in links]] = [
            own.best_parent for _, own in links
        ]
        subjects = (margins + matches + _PARENTS_SUBJECT * leanings).argmax(axis=1).tolist()
        rows = zip(links, subjects, margins.tolist(), matches.tolist(), (vectors @ self._echo).tolist(), strict=True)
        for (_, features), subject, margin, match, echo in rows:
            features.subject, features.margin, features.word_match = subject, margin[subject], match[subject]
            features.echo = echo
        if self._matches:
            cosines = np.stack([match.closeness(vectors) for match in self._matches])
            for place, (_, features) in enumerate(links):
                features.closeness = float(cosines[features.subject, place])

    @one_thread()
    def are_better(self, rivals: Sequence[tuple[str, str, str]]) -> list[bool]:
        """For each URL with its anchor and a new one: whether the new one is closer to the topic."""
        names, vectors = self._look([(anchor, url) for url, *anchors in rivals for anchor in anchors])
        margins, matches = self._compare(names, vectors)
        promise = np.where(vectors.any(axis=1) | matches.any(axis=1), (margins + matches).max(axis=1), -math.inf)
        return list((promise[1::2] > promise[::2]).tolist())

    def context(self, text: str, language: str | None) -> float:
        """About the cosine of some words to the topic, from one cached number for each word."""
        along = squares = 0.0
        for product, square in map(self._word, words(text)[1:-1], repeat(language or "en")):
            along, squares = along + product, squares + square
        return along / math.sqrt(squares) if squares else 0.0

    def _count_new(self, names: list[NameFeatures], urls: list[str]) -> None:
        if len(self._counted) < _MAX_COUNTED:
            new = [name for name, url in zip(names, urls, strict=True) if hash(url) not in self._counted]
            self._counted.update(map(hash, urls))
            for match in self._matches:
                match.count(new)

    def _weigh_word(self, word: str, language: str) -> tuple[float, float]:
        if not (self._topic.subjects and is_telling(word, language)):
            return 0.0, 0.0
        vector = summed({word: 1.0}, language)
        return max(float(subject.vector @ vector) for subject in self._topic.subjects), float(vector @ vector)

    def _compare(self, names: list[NameFeatures], vectors: Vector) -> tuple[Vector, Vector]:
        """Margins and word matches, by link and topic."""
        if not (subjects := self._topic.subjects):
            return np.zeros((len(names), 1), np.float32), np.zeros((len(names), 1), np.float32)
        matches = np.stack([match.words(names) for match in self._matches], axis=1)
        return np.stack([subject.margins(vectors) for subject in subjects], axis=1), matches

    def _look(self, links: Sequence[tuple[str, str]]) -> tuple[list[NameFeatures], Vector]:
        names = [name_features(anchor, url, may_be_romanised=self._may_be_romanised) for anchor, url in links]
        vectors = embed_all([name.english for name in names])
        if not (bridge := self._topic.bridge):
            return names, vectors
        if len(self._bridged) > _MAX_BRIDGED:
            self._bridged.clear()
        texts = [" ".join(name.weights) for name in names]
        if new := [text for text in set(texts) if text not in self._bridged and not is_english(text)]:
            self._bridged.update(zip(new, bridge.vectors(new), strict=True))
        return names, np.array(list(map(self._bridged.get, texts, vectors)))
