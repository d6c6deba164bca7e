"""Chooses among the values that a page offers for a field. Each piece of evidence is a vote, with a learnt weight."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from topicrawl.text.words import paired_words

# With less chance of being right than this, no value is better than the best.
_MIN_CHANCE = 0.12


@dataclass(slots=True)
class Candidate:
    value: str
    """As it was first spelt."""
    votes: dict[str, float] = field(default_factory=lambda: {"offered": 1.0})


class Ballot:
    """Values with the same words are one candidate."""

    def __init__(self, least_chance: float = _MIN_CHANCE) -> None:
        self._least_chance = least_chance
        self.candidates: dict[tuple[str, ...], Candidate] = {}

    def vote(self, value: str, **votes: float) -> None:
        """Each kind of vote counts once for a candidate, at its greatest strength."""
        if value and (key := tuple(paired_words(value))):
            held = self.candidates.setdefault(key, Candidate(value)).votes
            for kind, strength in votes.items():
                held[kind] = max(float(strength), held.get(kind, 0.0))

    def vote_for_all(self, values: Iterable[str], **votes: float) -> None:
        for value in values:
            self.vote(value, **votes)

    def winner(self, weights: Mapping[str, float]) -> str | None:
        """Multinomial logit, in which "none of these" scores 0."""
        odds = {
            candidate.value: math.exp(
                sum(weights.get(kind, 0) * strength for kind, strength in candidate.votes.items())
            )
            for candidate in self.candidates.values()
        }
        best = max(odds, key=odds.__getitem__, default=None)
        return best if best and odds[best] >= self._least_chance * (1 + sum(odds.values())) else None


@cache
def weights_for(name: str) -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_bytes())[name])


def log_scaled(chance: float) -> float:
    """From 0 to 1 like the chance itself, but telling small chances apart."""
    return 1 + math.log(chance + 1e-4) / 9.3
