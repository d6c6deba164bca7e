"""Runs pages that were fetched elsewhere through a crawl's reading, judging and de-duplication."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing

from topicrawl.engine.answers import Answers
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.intake import Intake
from topicrawl.engine.order import Order
from topicrawl.engine.progress import Progress
from topicrawl.engine.reader_pool import ReaderPool
from topicrawl.engine.recording import Recorder
from topicrawl.errors import InputError
from topicrawl.net.media import may_be_readable
from topicrawl.net.messages import Response
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import READ, Ending, Reason
from topicrawl.store.urls import Entry, Standing
from topicrawl.urls.parsing import resolve

_AT_ONCE, _MOST_BYTES, _COMMIT_SECONDS = 32, 50_000_000, 1.0


async def import_responses(
    folder: Folder,
    order: Order,
    responses: Iterable[Response],
    on_progress: Callable[[Progress], object] | None,
    stop: threading.Event,
) -> None:
    """The latest capture of a URL counts, so the same files may be given again, as after a kill."""
    order.is_import = True
    if any(
        not own.startswith("file:") for name in ("examples", "counter_examples") for own in order.given.get(name, ())
    ):
        raise InputError(
            "An import fetches nothing, so its examples must be files. Save those pages, and give the files."
        )
    if not folder.has_crawl():
        order.settled(None)
    with folder.write() as db, closing(ClaimJournal(folder.claims)) as journal:
        await _Import(Crawl(folder, db, journal, order, time.time()), on_progress).run(responses, stop)


class _Import:
    def __init__(self, crawl: Crawl, on_progress: Callable[[Progress], object] | None) -> None:
        self._crawl, self._on_progress = crawl, on_progress
        self._answers = Answers(crawl)
        self._readers = ReaderPool(crawl.settings.workers, crawl.model)
        self._intake = Intake(
            crawl, self._answers, Recorder(crawl.records, self._readers.ask, crawl.settings.agent), None
        )
        self._tasks: dict[int, tuple[asyncio.Task[None], int]] = {}  # By the URL's id, with the body's size.
        self._started = self._committed = time.monotonic()
        self._spent_before, self._seconds_before = crawl.frontier.spent, crawl.state.get("seconds", 0.0)
        crawl.frontier.is_outside_budget = True

    async def run(self, responses: Iterable[Response], stop: threading.Event) -> None:
        try:
            for response in responses:
                if stop.is_set():
                    break
                await self._take(response)
                is_due = time.monotonic() > self._committed + _COMMIT_SECONDS
                while len(self._tasks) >= _AT_ONCE or sum(size for _, size in self._tasks.values()) > _MOST_BYTES:
                    await self._finish(next(iter(self._tasks)))
                if is_due:
                    await self._commit(Ending.RUNNING)
            await self._commit(Ending.INTERRUPTED if stop.is_set() else Ending.IMPORTED)
        finally:
            for task, _ in self._tasks.values():
                task.cancel()
            await asyncio.gather(*(task for task, _ in self._tasks.values()), return_exceptions=True)
            await self._readers.close()

    async def _take(self, response: Response) -> None:
        crawl = self._crawl
        entry = crawl.frontier.entry_for(response.url, 0)
        if entry.id in self._tasks:
            await self._finish(entry.id)
            entry = crawl.urls.get(entry.id)
        is_again, is_page = entry.reason in READ, response.is_success and may_be_readable(response.media_type)
        # A redirect or an error does not displace a page, and a page does displace them.
        is_newer = response.fetched_at > crawl.fetches.checked_at(entry.id)
        if (is_again and not (is_page and is_newer)) or not (is_newer or (is_page and entry.reason == Reason.REDIRECT)):
            return
        if not is_again:
            entry.url, entry.standing = response.url, Standing.ENDORSED
            crawl.frontier.claim(entry, is_free=not is_page)
        if is_page:
            task = asyncio.create_task(self._intake.take(entry.id, response, is_again=is_again))
            self._tasks[entry.id] = task, len(response.body)
            await asyncio.sleep(0)
        else:
            self._take_other(self._answers.archive(entry.id, response), response)

    def _take_other(self, entry: Entry, response: Response) -> None:
        url = response.location and resolve(response.location, entry.url)
        if not url:
            self._answers.take_unreadable(entry, response)
            return
        target = self._crawl.frontier.entry_for(url, 0, parent=entry.id)
        if target.stored_reason is None:
            self._crawl.frontier.save([target])
        self._crawl.urls.finish(entry, Reason.REDIRECT, None, None if target.id == entry.id else target.id)
        self._crawl.skipping.observe_redirect(entry)

    async def _finish(self, url_id: int) -> None:
        await self._tasks[url_id][0]
        del self._tasks[url_id]

    async def _commit(self, ending: Ending) -> None:
        """With nothing under way, so that no URL is left for a later crawl to fetch."""
        while self._tasks:
            await self._finish(next(iter(self._tasks)))
        crawl, seconds = self._crawl, time.monotonic() - self._started
        crawl.take_corrections()
        crawl.state.set(ending=ending, seconds=round(self._seconds_before + seconds, 2))
        crawl.commit()
        self._committed = time.monotonic()
        if self._on_progress:
            spent, speed = crawl.frontier.spent, (crawl.frontier.spent - self._spent_before) / max(seconds, 0.001)
            self._on_progress(Progress(spent, crawl.urls.tally[Reason.KEPT], 0, spent, seconds, speed, None))
