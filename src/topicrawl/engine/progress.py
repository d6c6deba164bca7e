"""How far a running crawl has come."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Progress:
    """Counts are over all runs of the crawl; times are of this run."""

    fetched: int
    kept: int
    waiting: int
    max_pages: int
    seconds: float
    pages_per_second: float
    seconds_left: float | None
    """At the present speed, until a limit is reached or the known links run out."""
    is_refresh: bool = False
    """Then `fetched`, `waiting` and `max_pages` are the refresh's own."""

    @property
    def harvest_rate(self) -> float:
        """The share of the fetched pages that were kept."""
        return min(1.0, self.kept / self.fetched) if self.fetched else 0.0


class Counts(NamedTuple):
    """What a source knows of its own progress."""

    fetched: int
    limit: int | None
    waiting: int
    is_refresh: bool = False


class Meter:
    def __init__(
        self, counts: Callable[[], Counts], on_progress: Callable[[Progress], object] | None, max_time: float | None
    ) -> None:
        self._counts = counts
        self._on_progress = on_progress
        self._max_time = max_time or math.inf
        self._fetched_before = counts().fetched

    def show(self, kept: int, seconds: float) -> None:
        if not self._on_progress:
            return
        fetched, limit, waiting, is_refresh = self._counts()
        speed = (fetched - self._fetched_before) / seconds if seconds else 0.0
        seconds_left = None
        if speed and limit is not None:
            seconds_left = max(0.0, min(min(limit - fetched, waiting) / speed, self._max_time - seconds))
        self._on_progress(Progress(fetched, kept, waiting, limit or fetched, seconds, speed, seconds_left, is_refresh))
