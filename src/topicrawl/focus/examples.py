"""Pages that the user has shown to be on or off the topic."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicrawl.focus.features import PageFeatures
from topicrawl.text.embeddings import Vector
from topicrawl.text.words import script

_STEMS = 15
_SHORTEST = 5


@dataclass(frozen=True, slots=True)
class Example:
    is_positive: bool
    vector: Vector
    shares: dict[str, float]
    """The share of the page's words that each of its commonest stems has."""
    language: str | None
    opening: str

    @classmethod
    def of(cls, page: PageFeatures, *, is_positive: bool) -> "Example":
        stems = Counter({stem: count for stem, count in page.stems.items() if _may_tell(stem, page.language)})
        shares = {stem: count / page.length for stem, count in stems.most_common(4 * _STEMS)}
        return cls(is_positive, page.vector, shares, page.language, page.opening)

    def to_json(self) -> list[Any]:
        return [self.is_positive, self.vector.tolist(), self.shares, self.language, self.opening]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Example":
        return cls(data[0], np.array(data[1], np.float32), *data[2:])


def _may_tell(stem: str, language: str | None) -> bool:
    """Where there is no list of stop words, the short words are taken for them. Chinese is cut into pairs."""
    if language == "ja":  # Its grammar is written in hiragana.
        return all(script(letter) != "HIRAGANA" for letter in stem)
    return language in (None, "en", "hi", "zh", "ko", "th") or len(stem) >= _SHORTEST


def common_stems(examples: Sequence[Example], counter_examples: Sequence[Example]) -> list[str]:
    """Those that tell the first from the second, the best first."""
    scores: dict[str, float] = {}
    for group, sign in (examples, 1), (counter_examples, -1):
        for example in group:
            for name, share in example.shares.items():
                # The root favours a stem that all examples use over one that a single example repeats.
                scores[name] = scores.get(name, 0.0) + sign * math.sqrt(share) / len(group)
    ranked = sorted(scores, key=lambda name: (-round(scores[name], 9), name))
    return [name for name in ranked[:_STEMS] if scores[name] > 0]
