"""Scores the candidate passages with the trained ranker, and orders their pages by them and by users' feedback."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from topicrawl.models.network import Network
from topicrawl.search.candidates import Candidates, candidates_for
from topicrawl.search.concepts import Concepts
from topicrawl.search.fields import RELEVANCE
from topicrawl.search.matching import Matching
from topicrawl.search.signals import Signals, signals_of
from topicrawl.search.view import View, among, narrowed
from topicrawl.store.index_metadata import PASSAGES_A_PAGE
from topicrawl.text.embeddings import Vector

WEIGHTS = Path(__file__).with_name("ranker.json")
"""Made by `training/ranker.py`, which has to run again after any change to the signals."""
# By judgement. A page with none of the words needs related ones for this share of the query, or a passage this close.
_MIN_RELATED, _MIN_CLOSENESS = 0.4, 0.4
_OF_NEIGHBOURS = 2.0  # The best on the training manuals' questions, of 0 to 4. Cranfield's questions showed the need.
_MAX_NAME_WORDS = 2
_SINKING = -1.0  # Only a vote of wrong gives a boost so low. Such a hit goes after all others.
_LOG_ODDS_A_FOLD = 8.0  # The best passage scores 1, and one that is this far behind it scores 1/e.


class SecondOpinion(Protocol):
    def nearest(self) -> list[int]:
        """The keys of further passages to consider."""

    def revised(self, keys: list[int], log_odds: Vector) -> Vector: ...


@dataclass(frozen=True, slots=True)
class Feedback:
    """By the keys of hits."""

    boosts: Mapping[str, float] = field(default_factory=dict)
    known_answers: frozenset[str] = frozenset()
    """They are hits even without the query's words."""


@dataclass(frozen=True, slots=True)
class Ranked:
    number: int
    score: float
    passages: dict[int, float] = field(default_factory=dict)
    """The scores of those that bear on the query, by key, the best first."""


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Ranked]
    total: int
    without_words: list[int] = field(default_factory=list)
    """The numbers of all hits that have none of the query's words."""


@dataclass(frozen=True, slots=True)
class Ranker:
    view: View
    matching: Matching
    concepts: Concepts
    feedback: Feedback
    second_opinion: SecondOpinion | None = None

    def rank(self, offset: int, limit: int | None) -> Ranking:
        """With no `limit`, all whose passages were scored. Those are the same whatever the offset."""
        view, matches = self.view, self.matching.matches()
        offset, wanted = min(offset, view.searcher.num_docs), max(1, min(limit or 0, view.searcher.num_docs))
        if not self.matching.has_words:
            found, total = view.best(matches, wanted, offset, RELEVANCE)
            return Ranking([Ranked(*hit) for hit in found.items()], total)
        known = set(view.metadata.keys_by_number(self.feedback.known_answers))
        keys = view.metadata.keys_by_number(self.feedback.boosts)
        boosts = {number: self.feedback.boosts[key] for number, key in keys.items()}
        moved = [number for number, boost in boosts.items() if boost > 0 or boost <= _SINKING]
        further = self.second_opinion.nearest() if self.second_opinion else []
        candidates = candidates_for(view, self.matching, self.concepts, [*known, *moved], further)
        scored = self._head(candidates, boosts, known, set(further)) if candidates.passages else []
        without_words = [hit.number for hit in scored if hit.number not in candidates.word_scores]
        total = candidates.total + len(without_words)
        if limit is None:
            return Ranking(scored, total, without_words)
        head = [hit for hit in scored if boosts.get(hit.number, 0.0) > _SINKING]
        sunk = [replace(hit, score=hit.score - 2) for hit in scored if boosts.get(hit.number, 0.0) <= _SINKING]
        hits, before_sunk = head[offset : offset + wanted], total - len(sunk)
        if len(hits) < wanted and before_sunk > max(offset, len(head)):
            others = narrowed(matches, excluded=[among(hit.number for hit in scored)])
            rest = view.best(others, wanted - len(hits), max(0, offset - len(head)))[0]
            # These follow in the order of BM25, with scores below all before them.
            lowest = head[-1].score if head else 0.0
            hits += [Ranked(number, lowest - 1 / (1 + score)) for number, score in rest.items()]
        hits += sunk[max(0, offset - before_sunk) :][: wanted - len(hits)]
        return Ranking(hits, total, without_words)

    def _head(self, candidates: Candidates, boosts: dict[int, float], known: set[int], near: set[int]) -> list[Ranked]:
        keys = [row.key for row in candidates.passages]
        signals = signals_of(self.view, self.matching, self.concepts, candidates)
        log_odds = log_odds_of(signals, _network())
        if self.second_opinion:
            log_odds = self.second_opinion.revised(keys, log_odds)
        scores = np.exp((log_odds - log_odds.max()) / _LOG_ODDS_A_FOLD).tolist()
        is_meant = self._are_meant(signals) | np.isin(keys, list(near))
        # An identifier asks for itself, and not for what resembles it.
        is_enough = (is_meant & (not self.matching.is_one_name)).tolist()
        bears = (is_meant | (signals["anywhere"] > 0)).tolist()
        is_titled_so = (signals["title"] * signals["title_filled"] > 0.99).tolist()
        hits: dict[int, Ranked] = {}
        for place in np.argsort(-log_odds, kind="stable").tolist():
            number = keys[place] // PASSAGES_A_PAGE
            if number not in hits and (number in candidates.word_scores or number in known or is_enough[place]):
                hits[number] = Ranked(number, scores[place] + boosts.get(number, 0.0))
                if is_titled_so[place]:  # Who asks for a page by its title wants its top, even an empty one.
                    hits[number].passages[number * PASSAGES_A_PAGE] = hits[number].score
            if number in hits and bears[place]:
                hits[number].passages.setdefault(keys[place], scores[place] + boosts.get(number, 0.0))
        return sorted(hits.values(), key=lambda hit: -hit.score)

    @staticmethod
    def _are_meant(signals: Signals) -> NDArray[np.bool]:
        return (signals["related_anywhere"] >= _MIN_RELATED) | (signals["closeness"] >= _MIN_CLOSENESS)


def log_odds_of(signals: Signals, network: Network) -> Vector:
    """A training query has one answer. Where a query has many they resemble each other, which it cannot learn."""
    is_topical = (signals["query_length"] > np.log1p(_MAX_NAME_WORDS + 0.5)) * (1 - signals["query_missing"])
    return np.asarray(
        network.log_odds(signals, len(is_topical)) + _OF_NEIGHBOURS * is_topical * signals["page_neighbours"]
    )


@cache
def _network() -> Network:
    return Network.from_json(json.loads(WEIGHTS.read_bytes()))
