"""The coordinator's line to one worker's service. It goes through the scheduler, as workers may be out of reach."""

import asyncio
import logging
import pickle
import secrets
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from topicrawl.errors import CrawlError
from topicrawl.executor.dask_worker import LEASE_SECONDS, MAX_PART_BYTES, Job, serve, version
from topicrawl.executor.jobs import Answer, WorkerConfig, WorkerLostError
from topicrawl.models.frames import framed, take_frames
from topicrawl.version import VERSION

_FIRST_CALL_SECONDS = 120  # The worker imports the package.
_BUSY_SECONDS = 2.0
_log = logging.getLogger(__name__)


async def look_busy(client: Any, workers: list[str] | None) -> None:
    """Dask's idle timeout and adaptive scaling count only tasks. Each is sent before the last has ended."""
    tasks: deque[Any] = deque(maxlen=2)
    while client.status == "running":
        tasks.append(client.submit(time.sleep, _BUSY_SECONDS, workers=workers, pure=False))
        await asyncio.sleep(0.9 * _BUSY_SECONDS)


class WorkerChannel:
    """Messages go in small parts, so that no call outlasts the lease, however large a page or slow a link."""

    def __init__(self, client: Any, worker: str, crawl: str, config: WorkerConfig) -> None:
        self._client = client
        self._worker = worker
        self._crawl = crawl
        self._config = config
        self._lease = secrets.token_hex(8)
        self._numbers = count()
        self._outgoing = bytearray(framed(config))
        self._pins_sent = len(config.guard.pinned)
        self._has_mail = asyncio.Event()
        self._listeners: dict[int, Callable[[Answer], None]] = {}
        self.waiting: dict[int, asyncio.Future[Any]] = {}
        self.is_open = False
        self.hosts = 0

    async def run(self) -> None:
        """Until the worker is lost. Raises CrawlError if it is not fit for the work."""
        busy = asyncio.create_task(look_busy(self._client, [self._worker]))
        try:
            await self._check_version()
            await self._call("open")
            self.is_open = True
            async with asyncio.TaskGroup() as group:
                for work in self._send, self._collect:
                    group.create_task(work())
        except* WorkerLostError:
            _log.warning("Lost the worker %s, with %d jobs", self._worker, len(self.waiting))
        finally:
            busy.cancel()
            self.is_open = False
            for future in self.waiting.values():
                if not future.done():
                    future.set_exception(WorkerLostError())

    async def do(self, job: Job, on_answer: Callable[[Answer], None] | None = None) -> Any:
        future = self.waiting[number := next(self._numbers)] = asyncio.get_running_loop().create_future()
        if on_answer:
            self._listeners[number] = on_answer
        pinned = self._config.guard.pinned
        self._outgoing += framed((number, job, pinned if len(pinned) != self._pins_sent else {}))
        self._pins_sent = len(pinned)
        self._has_mail.set()
        try:
            return await future
        finally:
            del self.waiting[number]
            self._listeners.pop(number, None)

    async def close(self) -> None:
        with suppress(WorkerLostError):
            await self._call("close")

    async def _check_version(self) -> None:
        remedy = f"Install topicrawl {VERSION} on every worker."
        try:
            async with asyncio.timeout(_FIRST_CALL_SECONDS):
                (found,) = (await self._client.run(version, workers=[self._worker])).values()
        except (ImportError, AttributeError) as error:
            raise CrawlError(f"The worker {self._worker} cannot run the crawl: {error}. {remedy}") from None
        except OSError as error:
            raise WorkerLostError from error
        if found != VERSION:
            raise CrawlError(f"The worker {self._worker} has topicrawl {found}. {remedy}")

    async def _send(self) -> None:
        while await self._has_mail.wait():
            part = bytes(self._outgoing[:MAX_PART_BYTES])
            del self._outgoing[:MAX_PART_BYTES]
            if not self._outgoing:
                self._has_mail.clear()
            await self._call("take", part)

    async def _collect(self) -> None:
        incoming = bytearray()
        while True:
            incoming += await self._call("collect")
            for number, result, pinned in map(pickle.loads, take_frames(incoming)):
                self._config.guard.pin(pinned)
                if not (future := self.waiting.get(number)) or future.done():
                    continue
                if isinstance(result, Answer):
                    self._listeners[number](result)
                else:
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)

    async def _call(self, verb: str, part: bytes = b"") -> bytes:
        try:
            async with asyncio.timeout(LEASE_SECONDS):
                answers = await self._client.run(
                    serve, self._crawl, self._lease, verb, part, workers=[self._worker], on_error="ignore"
                )
        except OSError as error:
            raise WorkerLostError from error
        if not isinstance(answer := answers.get(self._worker), bytes | bytearray | memoryview):
            raise WorkerLostError
        return bytes(answer)
