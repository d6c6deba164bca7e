"""The loop of one run. It is the only writer, and between two of its steps the folder is always fit to commit."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol

from topicrawl.engine.clock import Clock
from topicrawl.engine.log import run_log
from topicrawl.engine.progress import Counts
from topicrawl.engine.work import Event, Replay, Work
from topicrawl.frontier.requests import Request
from topicrawl.models.timings import Stage, timed
from topicrawl.store.reasons import Ending

_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # For requests under way at Ctrl-C.
_LAST_JOBS_SECONDS = 3.0  # Past a time limit.


class Source(Protocol):
    """What feeds the pipeline: a crawl, a refresh, an import, or a second reading of the archive."""

    def step(self) -> None:
        """A small piece of whatever long work there is."""

    def ending(self) -> Ending | None:
        """Why the run is over, if it is."""

    def next_job(self) -> Request | Replay | None:
        """If one may start now."""

    def next_time(self) -> float | None:
        """When there is something to do; None if that depends on the work under way."""

    def report(self, event: Event) -> None:
        """Take a result through the pipeline, and its outcome to the frontier."""

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        """What should still be taken in, when all other work has stopped."""

    def finish(self, ending: Ending) -> None:
        """Just before the last commit."""

    def counts(self) -> Counts: ...


class Checkpoints(Protocol):
    def commit_if_due(self) -> None: ...

    def finish(self, ending: Ending) -> None: ...


class Coordinator:
    def __init__(
        self,
        source: Source,
        work: Work,
        checkpoints: Checkpoints,
        clock: Clock,
        is_asked_to_stop: Callable[[], bool],
        max_time: float | None,
    ) -> None:
        self._source = source
        self._work = work
        self._checkpoints = checkpoints
        self._clock = clock
        self._is_asked_to_stop = is_asked_to_stop
        self._deadline = clock() + (max_time or math.inf)

    async def run(self) -> None:
        try:
            with timed(Stage.NETWORK):
                await self._wind_up(await self._loop())
        finally:
            await self._work.stop()
        if self._work.error:
            raise self._work.error

    async def _loop(self) -> Ending:
        source, work = self._source, self._work
        source.step()
        while not (ending := self._stop_reached() or source.ending()):
            with timed(Stage.CHOOSING):
                while job := source.next_job():
                    work.submit(job)
                seconds = self._seconds_to_wait()
            events = await work.events(seconds)
            with timed(Stage.STORING):
                for event in events:
                    source.report(event)
                source.step()
            self._checkpoints.commit_if_due()
        return ending

    async def _wind_up(self, ending: Ending) -> None:
        source, work = self._source, self._work
        has_grace = ending in (Ending.INTERRUPTED, Ending.DRIED_UP) and not work.error
        for event in await work.stop(_GRACE_SECONDS if has_grace else 0.0):
            source.report(event)
        deadline = self._clock() + _LAST_JOBS_SECONDS
        for job in source.last_jobs(ending):
            work.submit(job)
            for event in await work.stop(deadline - self._clock()):
                source.report(event)
            if work.error or self._clock() >= deadline:
                break
        source.finish(ending)
        self._checkpoints.finish(ending)
        run_log.info("The run has ended: %s", ending.meaning)

    def _stop_reached(self) -> Ending | None:
        if self._work.error or self._is_asked_to_stop():
            return Ending.INTERRUPTED
        return Ending.MAX_TIME if self._clock() >= self._deadline else None

    def _seconds_to_wait(self) -> float:
        next_time = self._source.next_time()
        if next_time is None:
            return _TICK_SECONDS if len(self._work) else 0.0
        return min(_TICK_SECONDS, next_time - self._clock())
