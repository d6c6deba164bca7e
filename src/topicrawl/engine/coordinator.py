"""The loop of one run: sends requests, takes in results one at a time, commits, and knows when to stop."""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress

from topicrawl.engine.answers import Answers
from topicrawl.engine.cluster.crew import ClusterCrew, connect
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.crew import Crew, LocalCrew
from topicrawl.engine.discovery import discover
from topicrawl.engine.hosts import Request
from topicrawl.engine.intake import Intake
from topicrawl.engine.order import Order
from topicrawl.engine.progress import Progress
from topicrawl.engine.recording import Recorder
from topicrawl.engine.rendering import Rendering
from topicrawl.engine.resources import Resources
from topicrawl.engine.troubles import is_trouble
from topicrawl.engine.window import MOST_IN_FLIGHT, has_room
from topicrawl.net.browser import has_extra
from topicrawl.net.messages import Response
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import READ, Ending, Reason
from topicrawl.store.urls import Role

_COMMIT_SECONDS = 0.25
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # For requests under way at Ctrl-C.
_MOST_UNREAD_BYTES = 100_000_000


class Clock:
    """Seconds since the epoch, which do not jump when the system's clock is set."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def __call__(self) -> float:
        return self._offset + time.monotonic()


async def run_crawl(
    folder: Folder, order: Order, on_progress: Callable[[Progress], object] | None, stop: threading.Event
) -> None:
    if not folder.has_crawl():
        if order.wiki or order.searxng:
            order.given |= {"discovered": await discover(order), "wiki": order.wiki}
        order.settled(None)  # Bad arguments must not leave a folder behind.
    async with AsyncExitStack() as stack:
        if order.cluster is not None:
            client = await stack.enter_async_context(await connect(order.cluster))
        db, clock = stack.enter_context(folder.write()), Clock()
        crawl = Crawl(folder, db, stack.enter_context(closing(ClaimJournal(folder.claims))), order, clock())
        if order.cluster is None:
            crew: Crew = LocalCrew(crawl.briefing)
        else:
            crew = ClusterCrew(client, crawl.state.get("identity"), crawl.briefing, crawl.settings.patience)
        await Coordinator(crawl, crew, clock, stop, on_progress).run()


class Coordinator:
    def __init__(
        self,
        crawl: Crawl,
        crew: Crew,
        clock: Clock,
        stop: threading.Event,
        on_progress: Callable[[Progress], object] | None,
    ) -> None:
        settings = crawl.settings
        self._crawl, self._clock, self._stop, self._on_progress = crawl, clock, stop, on_progress
        self._crew, self._answers, self._wake = crew, Answers(crawl), asyncio.Event()
        may_render = settings.render != "never" and has_extra()
        self._rendering = Rendering(crawl.db, settings, Resources(crawl, self._wake, clock)) if may_render else None
        self._intake = Intake(crawl, self._answers, Recorder(crawl.records, crew.ask, settings.agent), self._rendering)
        self._tasks: dict[Request, asyncio.Task[None]] = {}
        self._fetching: set[Request] = set()
        self._unread_bytes = 0
        self._error: Exception | None = None
        self._started = self._committed = self._answered = clock()
        self._deadline = self._started + (settings.max_time or math.inf)
        self._patience = settings.patience + settings.delay
        self._used_before = crawl.scheduler.budget[0]
        self._seconds_before: float = crawl.state.get("seconds", 0.0)

    async def run(self) -> None:
        try:
            if self._rendering:
                await self._rendering.start()
            ending = await self._loop()
            if ending in (Ending.INTERRUPTED, Ending.DRIED_UP) and self._tasks:
                await asyncio.wait(self._tasks.values(), timeout=_GRACE_SECONDS)
        finally:
            tasks = list(self._tasks.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if self._rendering:
                await self._rendering.close()
            await self._crew.close()
        if self._error:
            raise self._error
        for request in self._fetching:
            self._crawl.scheduler.release(request, self._clock())
        if self._crawl.revisits and ending != Ending.INTERRUPTED:
            self._crawl.revisits.save(is_over=True)
        self._crawl.state.set(ending=ending)
        self._commit()

    async def _loop(self) -> Ending:
        crawl = self._crawl
        while True:
            if self._error:  # The transaction may hold half a step, and must not be committed.
                raise self._error
            if self._stop.is_set():
                return Ending.INTERRUPTED
            if crawl.linking.held_pages >= len(self._tasks) - len(self._fetching):  # As many as are being read.
                crawl.linking.flush()
            if crawl.must_commit or self._clock() >= self._committed + _COMMIT_SECONDS:
                if crawl.is_asked_to_stop():
                    return Ending.INTERRUPTED
                crawl.take_corrections()
                crawl.rescoring.sweep()
                self._commit()
            if self._clock() >= self._deadline:
                return Ending.MAX_TIME
            if self._intake.judge.is_dry and not crawl.revisits:
                return Ending.DRIED_UP
            if crawl.scheduler.wants_examples_only and not self._end_examples():
                return Ending.NO_START
            # Errands go even when the window is full, as the pages in it may be waiting for their scripts.
            while len(self._fetching) < MOST_IN_FLIGHT * self._crew.size and (
                request := crawl.scheduler.next(self._clock(), errands_only=not self._has_room())
            ):
                self._fetching.add(request)
                self._tasks[request] = asyncio.create_task(self._handle(request))
            next_time = crawl.scheduler.next_time()
            wait = math.inf if next_time is None else next_time - self._clock()
            # While examples are awaited, the next turn lets the other pages in.
            is_hopeless = wait > max(_TICK_SECONDS, self._answered + self._patience - self._clock())
            if not self._tasks and is_hopeless and not crawl.scheduler.wants_examples_only:
                if crawl.revisits and crawl.revisits.let_others_in():
                    continue
                return self._ending(is_paused=next_time is not None)
            self._wake.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(_TICK_SECONDS, wait if self._has_room() else math.inf)):
                    await self._wake.wait()

    def _has_room(self) -> bool:
        unjudged = len(self._tasks) + self._crawl.linking.held_pages
        return self._unread_bytes <= _MOST_UNREAD_BYTES and has_room(
            self._crawl, unjudged, self._fetching, self._crew.size, self._clock()
        )

    async def _handle(self, request: Request) -> None:
        try:
            if self._clock() >= self._deadline:
                return
            answer = await self._crew.fetch(self._crawl.identity.sign(request.ask))
            self._fetching.remove(request)
            response = self._answers.take(request, answer, self._clock())
            if not (request.robots_for or is_trouble(answer, request)):
                self._answered = self._clock()
            if response and request.entry is not None:
                self._wake.set()
                self._unread_bytes += len(response.body)
                await self._read(request, request.entry, response)
                self._unread_bytes -= len(response.body)
        except Exception as error:  # noqa: BLE001 - the loop raises it.
            self._error = self._error or error
        finally:
            del self._tasks[request]
            if request.entry is not None and not self._error:
                self._crawl.skipping.release(request.entry)
            self._wake.set()

    async def _read(self, request: Request, url_id: int, response: Response) -> None:
        await self._intake.take(url_id, response, is_listing=request.is_listing, is_again=request.is_revisit)

    def _end_examples(self) -> bool:
        """Let other pages in once the examples have been read. False if that leaves the crawl without a topic."""
        crawl, latest = self._crawl, self._answered + self._patience
        open_reasons = [Reason.FETCHING] if crawl.scheduler.is_budget_spent else [Reason.FETCHING, Reason.WAITING]
        examples = [entry for entry in crawl.urls.given() if entry.role != Role.START]
        next_time = crawl.scheduler.next_time()
        is_moving = bool(self._tasks) or (next_time is not None and next_time <= latest)
        if is_moving and any(entry.reason in open_reasons for entry in examples):
            return True
        crawl.scheduler.wants_examples_only = False
        crawl.linking.flush()
        if examples and crawl.state.get("examples_applied") != len(crawl.verdicts.examples):
            crawl.state.set(examples_applied=len(crawl.verdicts.examples))
            crawl.frontier.reconsider([Reason.WAITING])
        return bool(crawl.topic.subjects) or not crawl.settings.examples

    def _ending(self, *, is_paused: bool) -> Ending:
        crawl = self._crawl
        if crawl.revisits:
            return Ending.HOSTS_PAUSED if is_paused else Ending.REFRESHED
        starts = (entry for entry in crawl.urls.given() if entry.role != Role.COUNTER_EXAMPLE)
        if not (crawl.frontier.allowance or any(entry.reason in READ for entry in starts)):
            return Ending.NO_START
        if crawl.scheduler.is_budget_spent and crawl.urls.tally[Reason.WAITING]:
            return Ending.MAX_PAGES
        return Ending.HOSTS_PAUSED if is_paused else Ending.EXHAUSTED

    def _commit(self) -> None:
        crawl, seconds = self._crawl, self._clock() - self._started
        crawl.state.set(seconds=round(self._seconds_before + seconds, 2))
        crawl.commit()
        self._committed = self._clock()
        if self._on_progress:
            spent, limit = crawl.scheduler.budget
            waiting = crawl.revisits.waiting() if crawl.revisits else crawl.urls.tally[Reason.WAITING]
            speed = (spent - self._used_before) / seconds if seconds else 0.0
            left = (
                min(max(0, min(limit - spent, waiting)) / speed, max(0.0, self._deadline - self._clock()))
                if speed
                else None
            )
            self._on_progress(
                Progress(
                    spent, crawl.urls.tally[Reason.KEPT], waiting, limit, seconds, speed, left, bool(crawl.revisits)
                )
            )
