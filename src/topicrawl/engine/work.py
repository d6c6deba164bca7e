"""The work that is under way: each request with its way through the executor and the slow stages."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from topicrawl.executor.jobs import Answer, Executor, FetchJob, Readers, ReadJob, WorkerLostError
from topicrawl.frontier.requests import Lookup, Request, UrlRequest
from topicrawl.net.identity import Identity
from topicrawl.net.messages import Failure, Response, describe
from topicrawl.pipeline.parsed import Document
from topicrawl.pipeline.preparation import Preparation
from topicrawl.pipeline.responses import Expectation

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, eq=False)
class Replay:
    """A response that is at hand already, and only has to be read."""

    response: Response
    url_id: int = 0
    is_listing: bool = False
    packed: bytes = b""
    may_render: bool = False


@dataclass(frozen=True, slots=True)
class Answered:
    request: Request
    result: Response | Failure
    """Perhaps without its body, if that is being read."""


@dataclass(frozen=True, slots=True)
class LookedUp:
    lookup: Lookup
    address: str | None


@dataclass(frozen=True, slots=True)
class Finished:
    request: UrlRequest
    document: Document | None
    """None if it was lost with its worker, after the answer."""


@dataclass(frozen=True, slots=True)
class Replayed:
    replay: Replay
    document: Document


Event = LookedUp | Answered | Finished | Replayed


@dataclass(frozen=True, slots=True)
class Network:
    executor: Executor
    identity: Identity


class Work:
    """Its tasks only queue events. So the coordinator alone changes a URL's state, and never between two awaits."""

    def __init__(
        self, readers: Readers, network: Network | None, preparation: Preparation, wake: asyncio.Event
    ) -> None:
        self._readers = readers
        self._network = network
        self._preparation = preparation
        self._wake = wake
        self._tasks: set[asyncio.Task[None]] = set()
        self._events: list[Event] = []
        self._unread: dict[Request | Replay, int] = {}
        self._submitted = 0
        self.reading: dict[Request, int] = {}
        """The requests whose pages are being read, each with how many jobs had been submitted with it."""
        self.fetching: set[Request] = set()
        """The requests that have had no answer yet."""
        self.error: Exception | None = None
        """The first that a task has met. Nothing is half done for it."""

    def __len__(self) -> int:
        return len(self._tasks)

    @property
    def machines(self) -> int:
        return self._network.executor.size if self._network else 1

    @property
    def at_judge(self) -> int:
        return self._preparation.at_judge

    @property
    def unread_bytes(self) -> int:
        return sum(self._unread.values())

    def wake(self) -> None:
        """Ends a wait for events."""
        self._wake.set()

    def overtakes(self, request: Request) -> int:
        """How many jobs have been submitted after one whose page is still being read."""
        return self._submitted - self.reading[request]

    def submit(self, job: Request | Replay) -> None:
        self._submitted += 1
        if isinstance(job, Request):
            self.fetching.add(job)
        else:
            self._unread[job] = len(job.response.body)
        self._tasks.add(task := asyncio.create_task(self._run(job, self._submitted)))
        task.add_done_callback(self._tasks.discard)

    async def events(self, seconds: float) -> list[Event]:
        """All that there are, after waiting at most so long for the first."""
        if not self._events:
            self._wake.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._wake.wait()
        events, self._events = self._events, []
        return events

    async def stop(self, grace_seconds: float = 0.0) -> list[Event]:
        """Cancel what has not ended by then. Returns the last events."""
        if self._tasks and grace_seconds > 0:
            await asyncio.wait(self._tasks, timeout=grace_seconds)
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        events, self._events = self._events, []
        return events

    async def _run(self, job: Request | Replay, number: int) -> None:
        try:
            await (self._fetch(job, number) if isinstance(job, Request) else self._replay(job))
        except Exception as error:  # noqa: BLE001 - the coordinator raises it.
            self.error = self.error or error
        finally:
            self._tasks.discard(asyncio.current_task())
            self._unread.pop(job, None)
            self._wake.set()

    async def _fetch(self, request: Request, number: int) -> None:
        assert self._network
        network = self._network
        if isinstance(request, Lookup):
            address = await network.executor.address_of(request.url)
            self.fetching.discard(request)
            self._events.append(LookedUp(request, address))
            return

        def on_answer(answer: Answer) -> None:
            if _log.isEnabledFor(logging.DEBUG):
                _log.debug("%s: %s", request.url, describe(answer.result))
            if isinstance(answer.result, Response):
                network.identity.note(answer.result)
            self.fetching.discard(request)
            self.reading[request] = number
            self._unread[request] = answer.unread_bytes or 0
            self._events.append(Answered(request, answer.result))
            self._wake.set()

        job = FetchJob(
            network.identity.sign(request.http), request.expected if isinstance(request, UrlRequest) else None
        )
        try:
            document = await network.executor.fetch(job, on_answer)
        except WorkerLostError:
            assert isinstance(request, UrlRequest)
            self._events.append(Finished(request, None))
            return
        finally:
            self.reading.pop(request, None)
        if document and isinstance(request, UrlRequest):
            document = await self._preparation.prepare(document, may_render=True, screen=request.screen)
            self._events.append(Finished(request, document))

    async def _replay(self, replay: Replay) -> None:
        job = ReadJob(replay.response, Expectation(replay.is_listing, may_be_truncated=True))
        document = Document(replay.response, await self._readers.read(job), packed=replay.packed)
        document = await self._preparation.prepare(document, may_render=replay.may_render)
        self._events.append(Replayed(replay, document))
