"""The coordinator's line to one worker's station. It goes through the scheduler, as workers may be out of reach."""

import asyncio
import pickle
import secrets
from contextlib import suppress
from itertools import count
from typing import Any

from topicrawl.engine.cluster.station import HANDLER, LEASE_SECONDS, Job, install
from topicrawl.engine.crew import Briefing
from topicrawl.errors import CrawlError
from topicrawl.net.messages import Ask
from topicrawl.version import VERSION

_FIRST_CALL_SECONDS = 120  # The worker imports the package.
_BYTES_A_SECOND = 1_000_000  # The least that is asked of the network.


class LostError(Exception):
    """The worker has left or died, or cannot be reached."""


class Link:
    def __init__(self, client: Any, worker: str, crawl: str, briefing: Briefing) -> None:
        self._client, self._worker, self._crawl, self._briefing = client, worker, crawl, briefing
        self._lease, self._numbers = secrets.token_hex(8), count()
        self._outbox: list[Job] = []
        self._has_mail = asyncio.Event()
        self.waiting: dict[int, asyncio.Future[Any]] = {}
        self.is_open, self.hosts = False, 0

    async def run(self) -> None:
        """Until the worker is lost. Raises CrawlError if it is not fit for the work."""
        try:
            await self._install()
            await self._call("open", self._briefing)
            self.is_open = True
            async with asyncio.TaskGroup() as group:
                group.create_task(self._send())
                group.create_task(self._collect())
        except* LostError:
            pass
        finally:
            self.is_open = False
            for future in self.waiting.values():
                if not future.done():
                    future.set_exception(LostError())

    async def do(self, work: Ask | tuple[object, ...]) -> Any:
        future = self.waiting[number := next(self._numbers)] = asyncio.get_running_loop().create_future()
        self._outbox.append((number, work))
        self._has_mail.set()
        try:
            return await future
        finally:
            del self.waiting[number]

    async def close(self) -> None:
        with suppress(LostError):
            await self._call("close", ())

    async def _install(self) -> None:
        remedy = f"Install topicrawl {VERSION} on every worker."
        try:
            async with asyncio.timeout(_FIRST_CALL_SECONDS):
                (version,) = (await self._client.run(install, workers=[self._worker])).values()
        except (ImportError, AttributeError) as error:
            raise CrawlError(f"The worker {self._worker} cannot run the crawl: {error}. {remedy}") from None
        except OSError as error:
            raise LostError from error
        if version != VERSION:
            raise CrawlError(f"The worker {self._worker} has topicrawl {version}. {remedy}")

    async def _send(self) -> None:
        guard, sent_pins = self._briefing.guard, -1
        while await self._has_mail.wait():
            self._has_mail.clear()
            jobs, self._outbox = self._outbox, []
            pinned, sent_pins = guard.pinned if len(guard.pinned) != sent_pins else {}, len(guard.pinned)
            await self._call("take", (jobs, pinned))

    async def _collect(self) -> None:
        has_pinned = 0
        while True:
            results, pinned = await self._call("collect", (has_pinned,))
            self._briefing.guard.pin(pinned)
            has_pinned = len(pinned) or has_pinned
            for number, result in results:
                if (future := self.waiting.get(number)) and not future.done():
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)

    async def _call(self, verb: str, arguments: object) -> Any:
        payload = pickle.dumps(arguments, pickle.HIGHEST_PROTOCOL)
        message = {"op": HANDLER, "crawl": self._crawl, "lease": self._lease, "verb": verb, "payload": payload}
        try:
            async with asyncio.timeout(LEASE_SECONDS + len(payload) / _BYTES_A_SECOND):
                answers = await self._client.scheduler.broadcast(msg=message, workers=[self._worker], on_error="ignore")
        except OSError as error:
            raise LostError from error
        if not isinstance(answer := answers.get(self._worker), bytes | bytearray | memoryview):
            raise LostError
        return pickle.loads(answer)
