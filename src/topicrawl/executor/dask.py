"""A Dask cluster as a crawl's executor. Workers may come and go; each host is leased to one of them at a time."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from aiohttp import ThreadedResolver

from topicrawl.errors import CrawlError, InputError, MissingExtraError
from topicrawl.executor.dask_channel import WorkerChannel, look_busy
from topicrawl.executor.dask_worker import LEASE_SECONDS
from topicrawl.executor.jobs import Answer, FetchJob, ReadJob, WorkerConfig, WorkerLostError
from topicrawl.net.messages import ErrorKind, Failure
from topicrawl.net.resolver import GuardedResolver
from topicrawl.pipeline.parsed import Document, Parsed
from topicrawl.pipeline.records import RecordsJob, RecordsResult
from topicrawl.urls.parsing import host_of

_LOOK_SECONDS, _CONNECT_SECONDS = 1.0, 15
_STOP_SECONDS = 0.1
_log = logging.getLogger(__name__)


async def connect(cluster: Any) -> Any:
    """A client of our own, in this loop. `cluster` is an address, a scheduler file, or Dask's client or cluster."""
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("A crawl on a cluster", "cluster") from None
    place, given = _way_to(cluster)
    try:
        return await Client(
            **given, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS, name="topicrawl"
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CrawlError(
            f"Cannot reach the Dask scheduler at {place}: {error}. Check the address, and Dask's TLS settings."
        ) from error


def _way_to(cluster: Any) -> tuple[str, dict[str, Any]]:
    if not isinstance(cluster, str | os.PathLike):
        scheduler = getattr(cluster, "scheduler", None)
        if address := getattr(cluster, "scheduler_address", None) or getattr(scheduler, "address", None):
            return address, {"address": address, "security": cluster.security}
    elif Path(place := os.fspath(cluster)).is_file():
        return place, {"scheduler_file": place}
    elif re.search(r":\d+$", place):
        return place, {"address": place}
    raise InputError(
        "--cluster takes an address such as tcp://10.0.0.1:8786, a scheduler file, or a running Dask client."
    )


class DaskExecutor:
    def __init__(self, client: Any, crawl: str, config: WorkerConfig, patience: float) -> None:
        """`crawl` is its identity. `patience` is how long to wait while the cluster has no worker."""
        self._client = client
        self._crawl = crawl
        self._config = config
        self._patience = patience
        self._channels: dict[str, tuple[WorkerChannel, asyncio.Task[None]]] = {}
        self._leases: dict[str, WorkerChannel] = {}
        self._call_for_workers: asyncio.Task[None] | None = None
        self._watching = asyncio.create_task(self._watch())

    @property
    def size(self) -> int:
        return max(1, len(self._channels))

    async def await_worker(self, is_asked_to_stop: Callable[[], bool]) -> None:
        waiting = asyncio.create_task(self._open_channels())
        while not (await asyncio.wait([waiting], timeout=_STOP_SECONDS))[0]:
            if is_asked_to_stop():
                waiting.cancel()
                return
        _log.info("Workers of the cluster so far: %d", len(waiting.result()))

    async def address_of(self, url: str) -> str | None:
        return await GuardedResolver(ThreadedResolver(), self._config.guard).address_of(url)

    async def fetch(self, job: FetchJob, on_answer: Callable[[Answer], None]) -> Document | None:
        def note(answer: Answer) -> None:
            answers.append(answer)
            on_answer(answer)

        answers: list[Answer] = []
        channel = await self._channel_for(host_of(job.request.url))
        try:
            document: Document | None = await channel.do(job, note)
        except WorkerLostError:
            if not answers:
                await asyncio.sleep(LEASE_SECONDS)  # It may be only cut off, and still at it.
                on_answer(Answer(Failure(ErrorKind.LOST, "its worker was lost")))
            elif answers[0].unread_bytes is not None:
                raise
            return None
        return document

    async def read(self, job: ReadJob) -> Parsed:
        parsed: Parsed = await self._on_any_worker(job)
        return parsed

    async def read_records(self, job: RecordsJob) -> RecordsResult:
        records: RecordsResult = await self._on_any_worker(job)
        return records

    async def close(self) -> None:
        closings = [channel.close() for channel, _ in self._channels.values() if channel.is_open]
        tasks = [self._watching, *filter(None, [self._call_for_workers])]
        tasks += [task for _, task in self._channels.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, *closings, return_exceptions=True)

    async def _channel_for(self, host: str) -> WorkerChannel:
        if host not in self._leases or not self._leases[host].is_open:
            channels = await self._open_channels()
            if self._leases.get(host) not in channels:
                self._leases[host] = min(channels, key=lambda channel: channel.hosts)
                self._leases[host].hosts += 1
        return self._leases[host]

    async def _on_any_worker(self, job: ReadJob | RecordsJob) -> Any:
        while True:
            with suppress(WorkerLostError):
                return await min(await self._open_channels(), key=lambda channel: len(channel.waiting)).do(job)

    async def _open_channels(self) -> list[WorkerChannel]:
        deadline = time.monotonic() + self._patience
        while not self._watching.done():
            if channels := [channel for channel, _ in self._channels.values() if channel.is_open]:
                return channels
            if time.monotonic() > deadline:
                raise CrawlError(
                    f"The cluster has had no worker for {self._patience:g} seconds. Start some, and resume."
                )
            await asyncio.sleep(0.05)
        raise self._watching.exception() or AssertionError()

    async def _watch(self) -> None:
        while True:
            for worker in [worker for worker, (_, task) in self._channels.items() if task.done()]:
                self._channels.pop(worker)[1].result()
            if self._client.status == "closed":
                raise CrawlError("The Dask scheduler has gone. Start it again, and resume: nothing is lost.")
            with suppress(OSError):
                workers = await self._client.nthreads() if self._client.scheduler else {}
                if workers and self._call_for_workers:
                    self._call_for_workers.cancel()
                    self._call_for_workers = None
                elif not (workers or self._call_for_workers):  # An adaptive cluster starts one only for a task.
                    self._call_for_workers = asyncio.create_task(look_busy(self._client, None))
                for worker in workers.keys() - self._channels.keys():
                    readers = replace(self._config.readers, count=self._config.readers.count or workers[worker])
                    channel = WorkerChannel(self._client, worker, self._crawl, replace(self._config, readers=readers))
                    self._channels[worker] = channel, asyncio.create_task(channel.run())
            await asyncio.sleep(_LOOK_SECONDS)
