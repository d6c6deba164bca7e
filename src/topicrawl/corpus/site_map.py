"""The stored pages as a tree of sites and their sections, each of which is a start that URLs share."""

import re
import sqlite3
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from topicrawl.config.settings import stored_settings
from topicrawl.store.reasons import Reason
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState

Standing = Literal["kept", "doubtful", "left_out"]
_DOUBT = 0.15  # Of relevance, either side of the threshold. By judgement.
# A manual may have all its pages in one folder, and its chapters in their names, as in sql-select.html.
_STEP = re.compile(r"[^/?=._-]*[/?=._-]")
_UP_TO_LAST_STEP = re.compile(r".*[/?=._-]")
_MIN_IN_FOLDER, _MIN_BY_NAME = 2, 4
_LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True, slots=True)
class SiteSection:
    prefix: str
    """With a * after it, it can be marked."""
    kept: int
    left_out: int
    doubtful: int
    """Those of both that are near the threshold."""


@dataclass(frozen=True, slots=True)
class MappedPage:
    url: str
    title: str
    reason: str
    relevance: float


class SiteMap:
    """Of one state of the crawl. A page is known by its place in the order of URLs."""

    def __init__(self, db: sqlite3.Connection) -> None:
        rows = Reports(db).verdicts()
        self.threshold, self.has_topic = CrawlState(db).min_relevance, stored_settings(db).has_topic
        self._urls, self._reasons = [row[0] for row in rows], [row[2] for row in rows]
        self._ids, self._relevances = np.array([row[1] for row in rows], int), np.array([row[3] for row in rows], float)
        self._is_kept = np.array([reason == Reason.KEPT for reason in self._reasons], bool)
        self._is_by_relevance = self._is_kept | np.array([reason == Reason.OFF_TOPIC for reason in self._reasons], bool)
        is_near = (abs(self._relevances - self.threshold) < _DOUBT) & ~np.isin(self._relevances, [0, 1])
        self._is = {"kept": self._is_kept, "left_out": ~self._is_kept, "doubtful": is_near & self._is_by_relevance}
        self._before = {name: np.concatenate([[0], np.cumsum(chosen)]) for name, chosen in self._is.items()}
        self.sections_in = lru_cache(maxsize=500)(self._find_sections)

    def section(self, prefix: str) -> SiteSection:
        first, end = self._span(prefix)
        return SiteSection(prefix, **{name: int(sums[end] - sums[first]) for name, sums in self._before.items()})

    def places_in(self, prefix: str, standing: Standing | None) -> NDArray[np.intp]:
        first, end = self._span(prefix)
        return np.arange(first, end) if standing is None else first + np.flatnonzero(self._is[standing][first:end])

    def moved_by(self, threshold: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The pages that would come in and those that would leave, those first that lie farthest from the present."""
        passes = self._is_by_relevance & (self._relevances >= threshold)
        entering, leaving = np.flatnonzero(passes & ~self._is_kept), np.flatnonzero(self._is_kept & ~passes)
        return entering[np.argsort(self._relevances[entering])], leaving[np.argsort(-self._relevances[leaving])]

    def pages_at(self, db: sqlite3.Connection, places: NDArray[np.intp]) -> list[MappedPage]:
        titles = Reports(db).titles(ids := self._ids[places].tolist())
        return [
            MappedPage(self._urls[place], titles.get(url_id, ""), self._reasons[place], float(self._relevances[place]))
            for place, url_id in zip(places.tolist(), ids, strict=True)
        ]

    def _find_sections(self, prefix: str) -> list[SiteSection]:
        """The largest first. With no prefix, the sites."""
        (place, end), found = self._span(prefix), []
        while place < end:
            url = self._urls[place]
            step = _STEP.match(url, len(prefix)) if prefix else re.match("[^/]*//[^/]*/", url)
            if step is None:
                place += 1
                continue
            inner = url[: step.end()]
            after = bisect_left(self._urls, inner + _LAST_CHARACTER, place, end)
            if not prefix:
                found.append(self.section(inner))
            elif after - place >= (_MIN_IN_FOLDER if inner.endswith("/") else _MIN_BY_NAME):
                shared = _UP_TO_LAST_STEP.match(url[: Prefix.similarity(url, self._urls[after - 1])])
                found.append(self.section(shared[0] if shared else inner))
            place = after
        return sorted(found, key=lambda section: -section.kept - section.left_out)

    def _span(self, prefix: str) -> tuple[int, int]:
        return bisect_left(self._urls, prefix), bisect_left(self._urls, prefix + _LAST_CHARACTER)
