"""The trained judge: small networks on named signals, whose weights `training/judge.py` makes.

The first sees a page alone. Each of the others sees it against its site, with the beliefs of the one before.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from topicrawl.focus.evidence import Facts, Floats
from topicrawl.focus.signals import against_site, alone, among_neighbours
from topicrawl.focus.subject import Subject
from topicrawl.models.network import Network

if TYPE_CHECKING:  # It needs SciPy, which takes long to import.
    from topicrawl.focus.site import Site

_PAGES_FOR_HALF = 4
WEIGHTS = Path(__file__).with_name("judge.json")
JUDGE_VERSION = 1
"""Raise it with any change to the evidence, the signals or the weights. A crawl's pages are then judged anew."""


@dataclass(frozen=True, slots=True)
class JudgeModel:
    first: Network
    rounds: Sequence[Network]
    marks: Mapping[str, float]
    """The weight of each of the marks' signals."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "JudgeModel":
        first, *rounds = map(Network.from_json, data["networks"])
        return cls(first, rounds, data["marks"])

    def alone(self, subject: Subject, facts: Facts) -> Floats:
        """Each page's log odds of being on the subject."""
        return self.first.log_odds(alone(subject, facts), len(facts.rows))

    def on_site(self, subject: Subject, facts: Facts, site: "Site") -> Floats:
        """The same, for all pages of a site together."""
        own = log_odds = self.alone(subject, facts)
        steady = alone(subject, facts) | against_site(subject, facts, site, log_odds)
        for network in self.rounds:
            log_odds = network.log_odds(steady | among_neighbours(site, log_odds), site.size)
        return tempered(own, log_odds)


def tempered(own: Floats, on_site: Floats) -> Floats:
    """A few pages say little of their site, so there each goes mostly by itself."""
    return np.asarray(own + (on_site - own) * len(own) ** 2 / (len(own) ** 2 + _PAGES_FOR_HALF**2))


def built_in_judge() -> JudgeModel:
    return _load(WEIGHTS)


@cache
def _load(path: Path) -> JudgeModel:
    return JudgeModel.from_json(json.loads(path.read_bytes()))
