"""Where a run's CPU time goes. Each stage is timed in the thread that does it, less the stages within it."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum


class Stage(StrEnum):
    START = "starting"
    NETWORK = "network and event loop"
    CHOOSING = "choosing requests"
    MESSAGES = "messages to readers"
    BLOCKS = "parsing and labelling blocks"
    FIELDS = "Markdown, metadata and fingerprints"
    RECORDS = "records"
    JUDGING = "judging pages"
    STORING = "duplicates, traps and storing"
    LINKS = "taking in links"
    LEARNING = "learning and scoring anew"
    COMMITS = "commits"
    INDEX = "search index"


class _Watch(threading.local):
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.stage: str | None = None
        self.since = 0.0

    def switch(self, stage: str | None) -> str | None:
        now, before = time.thread_time(), self.stage
        if before:
            self.seconds[before] += now - self.since
        self.stage, self.since = stage, now
        return before


_watch = _Watch()


@contextmanager
def timed(stage: Stage) -> Iterator[None]:
    """Only the outermost may hold an `await`, or other tasks' time would count for it."""
    outer = _watch.switch(stage)
    try:
        yield
    finally:
        _watch.switch(outer)


def add_timings(seconds: Mapping[str, float]) -> None:
    """Of work that another thread or process has done for this one."""
    for stage, spent in seconds.items():
        _watch.seconds[stage] += spent


def take_timings() -> dict[str, float]:
    """This thread's, since they were last taken."""
    _watch.switch(_watch.stage)
    taken, _watch.seconds = dict(_watch.seconds), defaultdict(float)
    return taken


def added_up(*timings: Mapping[str, float]) -> dict[str, float]:
    totals = {stage.value: round(sum(part.get(stage, 0.0) for part in timings), 4) for stage in Stage}
    return {stage: seconds for stage, seconds in totals.items() if seconds}
