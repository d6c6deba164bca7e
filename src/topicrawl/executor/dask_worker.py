"""What runs on a Dask worker: an executor for each crawl, for as long as that crawl's coordinator keeps calling.

Fetches are no Dask tasks, which Dask would move and run again unasked. They come in batches, through `Client.run`.
"""

import asyncio
import pickle
import traceback
from dataclasses import replace
from typing import Any

from topicrawl.errors import TopicrawlError
from topicrawl.executor.jobs import Answer, FetchJob, ReadJob, WorkerConfig
from topicrawl.executor.local import LocalExecutor, local_executor
from topicrawl.models.frames import framed, take_frames
from topicrawl.net.messages import Response
from topicrawl.pipeline.records import RecordsJob
from topicrawl.version import VERSION

LEASE_SECONDS = 10.0
"""A worker that has heard nothing for so long drops all its work, and after that its hosts can be leased anew."""
MAX_PART_BYTES = 256 * 1024  # So a link needs some 30 KB a second.
_POLL_SECONDS = 1.0
Job = FetchJob | ReadJob | RecordsJob


class WorkerService:
    """For one crawl. Its first message is its `WorkerConfig`."""

    def __init__(self, lease: str) -> None:
        self.lease = lease
        self.heard = asyncio.Event()
        self._config: WorkerConfig | None = None
        self._executor: LocalExecutor | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._has_results = asyncio.Event()
        self._pins_sent = 0

    def take(self, part: bytes) -> None:
        self._incoming += part
        for message in map(pickle.loads, take_frames(self._incoming)):
            if self._config is None or self._executor is None:
                self._config, self._executor = message, local_executor(message)
                continue
            number, job, pinned = message
            self._config.guard.pin(pinned)
            self._tasks.add(task := asyncio.create_task(self._do(self._executor, number, job)))
            task.add_done_callback(self._tasks.discard)

    async def collect(self) -> bytes:
        await _at_most(_POLL_SECONDS, self._has_results)
        part = bytes(self._outgoing[:MAX_PART_BYTES])
        del self._outgoing[:MAX_PART_BYTES]
        if not self._outgoing:
            self._has_results.clear()
        return part

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._executor:
            await self._executor.close()

    async def _do(self, executor: LocalExecutor, number: int, job: Job) -> None:
        result: object
        try:
            if isinstance(job, FetchJob):
                result = await executor.fetch(job, lambda answer: self._post(number, _without_body(answer)))
            elif isinstance(job, ReadJob):
                result = await executor.read(job)
            else:
                result = await executor.read_records(job)
        except TopicrawlError as error:
            result = error
        except Exception:  # noqa: BLE001 - the coordinator raises it.
            result = RuntimeError(f"On a worker:\n{traceback.format_exc()}")
        self._post(number, result)

    def _post(self, number: int, message: object) -> None:
        assert self._config
        pinned = self._config.guard.pinned
        self._outgoing += framed((number, message, pinned if len(pinned) != self._pins_sent else {}))
        self._pins_sent = len(pinned)
        self._has_results.set()


def _without_body(answer: Answer) -> Answer:
    """One that is being read crosses the network once, with what was read of it."""
    if answer.unread_bytes is None or not isinstance(answer.result, Response):
        return answer
    return replace(answer, result=replace(answer.result, body=b""))


_services: dict[tuple[str, str], tuple[WorkerService, asyncio.Task[None]]] = {}
"""By worker and crawl. A crawl that is started again ends its own earlier service."""


def version() -> str:
    return VERSION


async def serve(crawl: str, lease: str, verb: str, part: bytes, dask_worker: Any) -> bytes | None:
    """None if the lease has run out."""
    key = dask_worker.address, crawl
    if verb == "open":
        await _end(key)
        service = WorkerService(lease)
        _services[key] = service, asyncio.create_task(_watch(key, service))
    if key not in _services or (service := _services[key][0]).lease != lease:
        return None
    service.heard.set()
    if verb == "take":
        service.take(part)
    elif verb == "close":
        await _end(key)
    return await service.collect() if verb == "collect" else b""


async def _watch(key: tuple[str, str], service: WorkerService) -> None:
    while await _at_most(LEASE_SECONDS, service.heard):
        service.heard.clear()
    del _services[key]
    await service.close()


async def _end(key: tuple[str, str]) -> None:
    if found := _services.pop(key, None):
        found[1].cancel()
        await found[0].close()


async def _at_most(seconds: float, event: asyncio.Event) -> bool:
    try:
        await asyncio.wait_for(event.wait(), seconds)
    except TimeoutError:
        return False
    return True
