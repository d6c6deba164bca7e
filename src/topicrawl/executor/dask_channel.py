"""The coordinator's line to one worker's service. It goes through the scheduler, as workers may be out of reach."""

import asyncio
import logging
import pickle
import secrets
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from topicrawl.errors import CrawlError
from topicrawl.executor.dask_worker import HANDLER, LEASE_SECONDS, Job, install
from topicrawl.executor.jobs import Answer, WorkerConfig, WorkerLostError
from topicrawl.version import VERSION

_FIRST_CALL_SECONDS = 120  # The worker imports the package.
_BYTES_A_SECOND = 1_000_000  # The least that is asked of the network.
_log = logging.getLogger(__name__)


class WorkerChannel:
    def __init__(self, client: Any, worker: str, crawl: str, config: WorkerConfig) -> None:
        self._client = client
        self._worker = worker
        self._crawl = crawl
        self._config = config
        self._lease = secrets.token_hex(8)
        self._numbers = count()
        self._outbox: list[tuple[int, Job]] = []
        self._has_mail = asyncio.Event()
        self._listeners: dict[int, Callable[[Answer], None]] = {}
        self.waiting: dict[int, asyncio.Future[Any]] = {}
        self.is_open = False
        self.hosts = 0

    async def run(self) -> None:
        """Until the worker is lost. Raises CrawlError if it is not fit for the work."""
        try:
            await self._install()
            await self._call("open", self._config)
            self.is_open = True
            async with asyncio.TaskGroup() as group:
                group.create_task(self._send())
                group.create_task(self._collect())
        except* WorkerLostError:
            _log.warning("Lost the worker %s, with %d jobs", self._worker, len(self.waiting))
        finally:
            self.is_open = False
            for future in self.waiting.values():
                if not future.done():
                    future.set_exception(WorkerLostError())

    async def do(self, job: Job, on_answer: Callable[[Answer], None] | None = None) -> Any:
        future = self.waiting[number := next(self._numbers)] = asyncio.get_running_loop().create_future()
        if on_answer:
            self._listeners[number] = on_answer
        self._outbox.append((number, job))
        self._has_mail.set()
        try:
            return await future
        finally:
            del self.waiting[number]
            self._listeners.pop(number, None)

    async def close(self) -> None:
        with suppress(WorkerLostError):
            await self._call("close", ())

    async def _install(self) -> None:
        remedy = f"Install topicrawl {VERSION} on every worker."
        try:
            async with asyncio.timeout(_FIRST_CALL_SECONDS):
                (version,) = (await self._client.run(install, workers=[self._worker])).values()
        except (ImportError, AttributeError) as error:
            raise CrawlError(f"The worker {self._worker} cannot run the crawl: {error}. {remedy}") from None
        except OSError as error:
            raise WorkerLostError from error
        if version != VERSION:
            raise CrawlError(f"The worker {self._worker} has topicrawl {version}. {remedy}")

    async def _send(self) -> None:
        guard, sent_pins = self._config.guard, -1
        while await self._has_mail.wait():
            self._has_mail.clear()
            jobs, self._outbox = self._outbox, []
            pinned, sent_pins = guard.pinned if len(guard.pinned) != sent_pins else {}, len(guard.pinned)
            await self._call("take", (jobs, pinned))

    async def _collect(self) -> None:
        has_pinned = 0
        while True:
            results, pinned = await self._call("collect", (has_pinned,))
            self._config.guard.pin(pinned)
            has_pinned = len(pinned) or has_pinned
            for number, result in results:
                if not (future := self.waiting.get(number)) or future.done():
                    continue
                if isinstance(result, Answer):
                    self._listeners[number](result)
                else:
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)

    async def _call(self, verb: str, arguments: object) -> Any:
        payload = pickle.dumps(arguments, pickle.HIGHEST_PROTOCOL)
        message = {"op": HANDLER, "crawl": self._crawl, "lease": self._lease, "verb": verb, "payload": payload}
        try:
            async with asyncio.timeout(LEASE_SECONDS + len(payload) / _BYTES_A_SECOND):
                answers = await self._client.scheduler.broadcast(msg=message, workers=[self._worker], on_error="ignore")
        except OSError as error:
            raise WorkerLostError from error
        if not isinstance(answer := answers.get(self._worker), bytes | bytearray | memoryview):
            raise WorkerLostError
        return pickle.loads(answer)
