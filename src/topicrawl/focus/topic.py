"""The topic, and how relevant a page is to it.

A page's relevance depends only on the page and on what the user gave, never on the order of the crawl.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse
from typing import Any

import numpy as np

from topicrawl.focus.features import NameFeatures, PageFeatures
from topicrawl.text.embeddings import Vector, embed, is_known, unit, zeros
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import is_telling, stem, words

KEEP = 0.5
"""The least relevance of a page that is on topic."""

# These were set by F1 on the Wikispeedia web, and checked by reading what they keep of Debian's manuals. The thresholds
# are a little under those that are best on the whole web, since a focused crawl meets more pages that are on topic.
_WORD_WEIGHT = 0.2
_THRESHOLD, _ONE_WORD_RELIEF = 0.37, 0.08  # No page is as close to one word as to a description.
_EXAMPLE_THRESHOLD = 0.52  # Any two pages are more alike than a page and a few words.
_STEEPNESS = 16.0
# Where the embeddings are blind, as in Hindi, words decide alone: this is the word match that puts a page on topic.
_WORDS_ALONE_THRESHOLD = 0.42
_COUNTER_WEIGHT = 0.3
_EXAMPLE_STEMS = 15
_LEAST_SOUND = 4  # Letters of a loose key. Shorter ones meet by chance.


@dataclass(frozen=True, slots=True)
class Judgement:
    relevance: float
    """From 0 to 1."""
    topic: str | None
    """The closest of the topics."""


@dataclass(frozen=True, slots=True)
class Example:
    is_positive: bool
    vector: Vector
    shares: dict[str, float]
    """The share of the page's words that each of its commonest stems has."""

    @classmethod
    def of(cls, page: PageFeatures, *, is_positive: bool) -> "Example":
        commonest = Counter(page.stems).most_common(4 * _EXAMPLE_STEMS)
        return cls(is_positive, page.vector, {stem: count / page.length for stem, count in commonest})

    def to_json(self) -> list[Any]:
        return [self.is_positive, self.vector.tolist(), self.shares]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Example":
        return cls(data[0], np.array(data[1], np.float32), data[2])


class Subject:
    """One topic: a description, example pages, or both."""

    def __init__(self, text: str | None, examples: Sequence[Example], counter_examples: Sequence[Example]) -> None:
        self.text = text
        described = _described(text or "")
        shown = unit(sum((example.vector for example in examples), zeros())) if _are_known(examples) else zeros()
        self._against = [example.vector for example in counter_examples]
        self._for = unit(described + shown)
        self.vector = (
            unit(self._for - _COUNTER_WEIGHT * unit(sum(self._against, zeros()))) if self._for.any() else shown
        )
        self._words, self._shown_stems = telling_words(text or ""), _common_stems(examples, counter_examples)
        self._stems_in = cache(self._stems)
        keys = (loose_key(word) for word in self._words if not word.isascii())
        self._sounds = frozenset(key for key in keys if len(key) >= _LEAST_SOUND)
        for_text = _THRESHOLD - _ONE_WORD_RELIEF / max(1, len(telling_words(text or ""))) ** 2
        thresholds = [for_text] * bool(described.any()) + [_EXAMPLE_THRESHOLD] * bool(shown.any())
        self._threshold = sum(thresholds) / len(thresholds) if thresholds else _THRESHOLD

    def words_in(self, name: NameFeatures) -> int:
        """How many of the topic's words a link's name has, romanised or not."""
        return max(sum(len(name.stems & stems) for stems in self._stems_in(None)), len(name.sounds & self._sounds))

    def _stems(self, language: str | None) -> tuple[frozenset[str], frozenset[str]]:
        """Those that the embeddings know, and the others."""
        stems = {stem(word, language) for word in self._words} | self._shown_stems
        return frozenset(filter(is_known, stems)), frozenset(filterfalse(is_known, stems))

    def margin(self, page: PageFeatures) -> float:
        """Above zero if the page is on topic."""
        known, unknown = self._stems_in(page.language)
        closeness = float(page.vector @ self._for)
        rival = max((float(page.vector @ vector) for vector in self._against), default=closeness)
        by_both = closeness - max(0.0, rival - closeness) + _WORD_WEIGHT * _word_match(known, page)
        by_words = (1.0 if page.sounds & self._sounds else _word_match(unknown, page)) - _WORDS_ALONE_THRESHOLD
        return max(by_both - self._threshold, 0.6 * by_words)


class Topic:
    """All that a crawl looks for. With neither descriptions nor examples, every page is on topic."""

    def __init__(self, texts: Sequence[str], examples: Sequence[Example] = ()) -> None:
        self._texts = texts
        self.examples = list(examples)
        self.subjects = self._subjects()

    def add_example(self, example: Example) -> None:
        self.examples.append(example)
        self.subjects = self._subjects()

    def judge(self, page: PageFeatures) -> Judgement:
        if not self.subjects:
            return Judgement(1.0, None)
        margin, text = max(((subject.margin(page), subject.text) for subject in self.subjects), key=lambda m: m[0])
        return Judgement(round(1 / (1 + math.exp(-_STEEPNESS * margin)), 4), text)

    def _subjects(self) -> list[Subject]:
        positive = [example for example in self.examples if example.is_positive]
        negative = [example for example in self.examples if not example.is_positive]
        if not self._texts:
            return [Subject(None, positive, negative)] if positive else []
        # Each example joins the description that it is closest to.
        vectors = np.array([_described(text) for text in self._texts])
        homes = [int(np.argmax(vectors @ example.vector)) for example in positive]
        return [
            Subject(text, [example for example, home in zip(positive, homes, strict=True) if home == n], negative)
            for n, text in enumerate(self._texts)
        ]


def telling_words(text: str) -> list[str]:
    """A description's words. One that is all stop words or numbers, such as "IT" or "1984", is taken as it is."""
    return list(filter(is_telling, words(text))) or words(text)


def _described(text: str) -> Vector:
    return embed(dict.fromkeys(telling_words(text), 1.0))


def _are_known(examples: Sequence[Example]) -> bool:
    return any(float(example.vector @ example.vector) > 0.5 for example in examples)


def _common_stems(examples: Sequence[Example], counter_examples: Sequence[Example]) -> frozenset[str]:
    scores: dict[str, float] = {}
    for group, sign in (examples, 1), (counter_examples, -1):
        for example in group:
            for name, share in example.shares.items():
                # The root favours a stem that all examples use over one that a single example repeats.
                scores[name] = scores.get(name, 0.0) + sign * math.sqrt(share) / len(group)
    ranked = sorted(scores, key=lambda name: (-round(scores[name], 9), name))
    return frozenset(name for name in ranked[:_EXAMPLE_STEMS] if scores[name] > 0)


def _word_match(stems: frozenset[str], page: PageFeatures) -> float:
    """From 0 to 1. Repeats count less and less, and a long description need not be matched in full."""
    if not stems:
        return 0.0
    half = 1 + page.length / 400  # The count that gives a stem half of its weight.
    counts = [page.stems.get(name, 0) + (2 * half if name in page.title_stems else 0) for name in stems]
    return min(1.0, math.fsum(count / (count + half) for count in counts) / math.pow(len(stems), 0.6))
