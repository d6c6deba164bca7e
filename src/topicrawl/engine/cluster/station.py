"""What runs on a Dask worker: a crew of its own for each crawl, for as long as that crawl's coordinator keeps calling.

Fetches are no Dask tasks, which Dask would move and run again unasked. They come in batches, through a handler.
"""

import asyncio
import pickle
from dataclasses import replace
from typing import Any

from topicrawl.engine.crew import Briefing, LocalCrew
from topicrawl.errors import TopicrawlError
from topicrawl.net.messages import Ask
from topicrawl.version import VERSION

HANDLER = "topicrawl"
LEASE_SECONDS = 10.0
"""A station that has heard nothing for so long drops all its work, and after that its hosts can be leased anew."""
_POLL_SECONDS = 1.0
Job = tuple[int, Ask | tuple[object, ...]]


class _Station:
    def __init__(self, lease: str, briefing: Briefing) -> None:
        self.lease, self._guard, self._crew = lease, briefing.guard, LocalCrew(briefing)
        self._tasks: set[asyncio.Task[None]] = set()
        self._results: list[tuple[int, object]] = []
        self._has_results, self.heard = asyncio.Event(), asyncio.Event()

    def take(self, jobs: list[Job], pinned: dict[str, list[str]]) -> None:
        self._guard.pin(pinned)
        for job in jobs:
            self._tasks.add(task := asyncio.create_task(self._do(*job)))
            task.add_done_callback(self._tasks.discard)

    async def collect(self, has_pinned: int) -> tuple[list[tuple[int, object]], dict[str, list[str]]]:
        await _at_most(_POLL_SECONDS, self._has_results)
        results, self._results = self._results, []
        self._has_results.clear()
        return results, self._guard.pinned if len(self._guard.pinned) != has_pinned else {}

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._crew.close()

    async def _do(self, number: int, work: Ask | tuple[object, ...]) -> None:
        try:
            result = await (self._crew.fetch(work) if isinstance(work, Ask) else self._crew.ask(work))
        except Exception as error:  # noqa: BLE001 - the coordinator raises it.
            result = error if isinstance(error, TopicrawlError) else RuntimeError(f"On a worker: {error!r}")
        self._results.append((number, result))
        self._has_results.set()


class _Stations:
    """Of one worker, by crawl. A crawl that is started again ends its own earlier station."""

    def __init__(self, threads: int) -> None:
        self._threads, self._open = threads, dict[str, tuple[_Station, asyncio.Task[None]]]()

    async def __call__(self, crawl: str, lease: str, verb: str, payload: bytes) -> bytes | None:
        """None if the lease has run out."""
        arguments = pickle.loads(payload)
        if verb == "open":
            await self._end(crawl)
            station = _Station(lease, replace(arguments, readers=arguments.readers or self._threads))
            self._open[crawl] = station, asyncio.create_task(self._watch(crawl, station))
        if crawl not in self._open or (station := self._open[crawl][0]).lease != lease:
            return None
        station.heard.set()
        if verb == "take":
            station.take(*arguments)
        elif verb == "close":
            await self._end(crawl)
        return pickle.dumps(await station.collect(*arguments) if verb == "collect" else (), pickle.HIGHEST_PROTOCOL)

    async def _watch(self, crawl: str, station: _Station) -> None:
        while await _at_most(LEASE_SECONDS, station.heard):
            station.heard.clear()
        del self._open[crawl]
        await station.close()

    async def _end(self, crawl: str) -> None:
        if found := self._open.pop(crawl, None):
            found[1].cancel()
            await found[0].close()


def install(dask_worker: Any) -> str:
    """Returns the worker's version of topicrawl."""
    if HANDLER not in dask_worker.handlers:
        dask_worker.handlers[HANDLER] = _Stations(dask_worker.state.nthreads).__call__
    return VERSION


async def _at_most(seconds: float, event: asyncio.Event) -> bool:
    try:
        await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
    return True
