"""What runs on a Dask worker: an executor for each crawl, for as long as that crawl's coordinator keeps calling.

Fetches are no Dask tasks, which Dask would move and run again unasked. They come in batches, through a handler.
"""

import asyncio
import pickle
import traceback
from dataclasses import replace
from typing import Any

from topicrawl.errors import TopicrawlError
from topicrawl.executor.jobs import Answer, FetchJob, ReadJob, WorkerConfig
from topicrawl.executor.local import local_executor
from topicrawl.net.messages import Response
from topicrawl.pipeline.records import RecordsJob
from topicrawl.version import VERSION

HANDLER = "topicrawl"
LEASE_SECONDS = 10.0
"""A worker that has heard nothing for so long drops all its work, and after that its hosts can be leased anew."""
_POLL_SECONDS = 1.0
Job = FetchJob | ReadJob | RecordsJob


class WorkerService:
    """For one crawl."""

    def __init__(self, lease: str, config: WorkerConfig) -> None:
        self.lease = lease
        self.heard = asyncio.Event()
        self._guard = config.guard
        self._executor = local_executor(config)
        self._tasks: set[asyncio.Task[None]] = set()
        self._results: list[tuple[int, object]] = []
        self._has_results = asyncio.Event()

    def take(self, jobs: list[tuple[int, Job]], pinned: dict[str, list[str]]) -> None:
        self._guard.pin(pinned)
        for number, job in jobs:
            self._tasks.add(task := asyncio.create_task(self._do(number, job)))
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
        await self._executor.close()

    async def _do(self, number: int, job: Job) -> None:
        result: object
        try:
            if isinstance(job, FetchJob):
                result = await self._executor.fetch(job, lambda answer: self._post(number, _without_body(answer)))
            elif isinstance(job, ReadJob):
                result = await self._executor.read(job)
            else:
                result = await self._executor.read_records(job)
        except TopicrawlError as error:
            result = error
        except Exception:  # noqa: BLE001 - the coordinator raises it.
            result = RuntimeError(f"On a worker:\n{traceback.format_exc()}")
        self._post(number, result)

    def _post(self, number: int, message: object) -> None:
        self._results.append((number, message))
        self._has_results.set()


def _without_body(answer: Answer) -> Answer:
    """One that is being read crosses the network once, with what was read of it."""
    if answer.unread_bytes is None or not isinstance(answer.result, Response):
        return answer
    return replace(answer, result=replace(answer.result, body=b""))


class _Services:
    """Of one worker, by crawl. A crawl that is started again ends its own earlier service."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._open: dict[str, tuple[WorkerService, asyncio.Task[None]]] = {}

    async def __call__(self, crawl: str, lease: str, verb: str, payload: bytes) -> bytes | None:
        """None if the lease has run out."""
        arguments = pickle.loads(payload)
        if verb == "open":
            await self._end(crawl)
            readers = replace(arguments.readers, count=arguments.readers.count or self._threads)
            service = WorkerService(lease, replace(arguments, readers=readers))
            self._open[crawl] = service, asyncio.create_task(self._watch(crawl, service))
        if crawl not in self._open or (service := self._open[crawl][0]).lease != lease:
            return None
        service.heard.set()
        if verb == "take":
            service.take(*arguments)
        elif verb == "close":
            await self._end(crawl)
        return pickle.dumps(await service.collect(*arguments) if verb == "collect" else (), pickle.HIGHEST_PROTOCOL)

    async def _watch(self, crawl: str, service: WorkerService) -> None:
        while await _at_most(LEASE_SECONDS, service.heard):
            service.heard.clear()
        del self._open[crawl]
        await service.close()

    async def _end(self, crawl: str) -> None:
        if found := self._open.pop(crawl, None):
            found[1].cancel()
            await found[0].close()


def install(dask_worker: Any) -> str:
    """Returns the worker's version of topicrawl."""
    if HANDLER not in dask_worker.handlers:
        dask_worker.handlers[HANDLER] = _Services(dask_worker.state.nthreads).__call__
    return VERSION


async def _at_most(seconds: float, event: asyncio.Event) -> bool:
    try:
        await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
    return True
