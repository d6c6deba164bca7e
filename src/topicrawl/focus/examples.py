"""Pages that the user has shown to be on or off the topic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from topicrawl.focus.features import PageFeatures, page_features
from topicrawl.text.embeddings import Vector

_STEMS = 15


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
        commonest = sorted(page.stems, key=lambda stem: -page.stems[stem])[: 4 * _STEMS]
        shares = {stem: page.stems[stem] / page.length for stem in commonest}
        return cls(is_positive, page.vector, shares, page.language, page.opening)

    def to_json(self) -> list[Any]:
        return [self.is_positive, self.vector.tolist(), self.shares, self.language, self.opening]

    @classmethod
    def from_json(cls, data: list[Any]) -> "Example":
        is_positive, numbers, shares, language, opening = data
        # The first release stored zeros for most languages.
        vector = np.array(numbers, np.float32) if any(numbers) else page_features("", opening, language).vector
        return cls(is_positive, vector, shares, language, opening)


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
