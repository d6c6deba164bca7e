"""Takes a response that is worth reading through a reader, and perhaps the browser, to its verdict."""

from topicrawl.engine.answers import Answers
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.judging import Judge
from topicrawl.engine.reading import Forward, ListingReading, PageReading, Unread
from topicrawl.engine.recording import Recorder
from topicrawl.engine.rendering import Rendering
from topicrawl.net.messages import Response
from topicrawl.store.reasons import Reason


class Intake:
    def __init__(self, crawl: Crawl, answers: Answers, recorder: Recorder, rendering: Rendering | None) -> None:
        self._crawl, self._answers, self._rendering = crawl, answers, rendering
        self.judge = Judge(crawl)
        self._recorder = recorder

    async def take(self, url_id: int, response: Response, *, is_listing: bool = False, is_again: bool = False) -> None:
        """`is_again` if the URL has been read before. What it said then stands if it cannot be read now."""
        crawl = self._crawl
        reading = await self._recorder.read(response, is_listing=is_listing)
        if self._rendering and isinstance(reading, PageReading):
            response, reading = await self._rendering.improve(response, reading, self._recorder)
        is_failure = isinstance(reading, Unread) and reading.reason in (Reason.ERROR, Reason.TOO_LARGE)
        is_failure |= isinstance(reading, PageReading) and reading.is_shell and crawl.pages.has(url_id)
        if is_again and crawl.revisits:
            crawl.revisits.note(
                response.url,
                (reading.detail if isinstance(reading, Unread) else Reason.SHELL.meaning) if is_failure else None,
            )
        if is_again and is_failure:
            return
        entry = self._answers.archive(url_id, response, reading.packed if isinstance(reading, PageReading) else b"")
        if is_again:
            crawl.forget(entry, reading.content.fingerprint.content_hash if isinstance(reading, PageReading) else None)
        match reading:
            case PageReading():
                self.judge.take_page(entry, reading, is_again=is_again)
            case ListingReading():
                self.judge.take_listing(entry, reading)
            case Forward():
                self._answers.follow(entry, reading.url)
            case Unread():
                is_never_seen = reading.reason == Reason.GONE and not is_again
                self._answers.leave_unread(entry, Reason.ERROR if is_never_seen else reading.reason, reading.detail)
