"""How far a running crawl has come."""

from dataclasses import dataclass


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
