"""Fetches the pages that a guide asks for, one after another, with all the politeness and guards of a crawl."""

import tempfile
import threading
from contextlib import closing, suppress
from functools import partial

from topicrawl.engine.coordinator import Clock, Coordinator
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.crew import LocalCrew
from topicrawl.engine.hosts import Request
from topicrawl.engine.order import Order
from topicrawl.engine.run import Run
from topicrawl.engine.settings import settle
from topicrawl.net.media import MOST_PAGE_BYTES
from topicrawl.net.messages import Response
from topicrawl.pages.declarations import read_declarations
from topicrawl.pages.decoding import decode, form_encoding, is_binary
from topicrawl.pages.document import parse
from topicrawl.records.following import Fetched, Guide
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import Ending, Reason
from topicrawl.store.urls import Role, key_for
from topicrawl.urls.parsing import resolve

_NO_LIMIT, _PATIENCE_SECONDS = 10**9, 120
_LONGEST_STUB = 2000  # Characters of a page that only sends the browser on.


def visit(guide: Guide, start: str, delay: float | None, user_agent: str | None) -> None:
    """Only the host of `start` may be on a private address."""
    given: dict[str, object] = {
        "urls": [start],
        "scope": "web",
        "sitemaps": False,
        "url_rules": False,
        "max_pages": _NO_LIMIT,
        "render": "never",
        "patience": _PATIENCE_SECONDS,
    }
    given |= {name: value for name, value in (("delay", delay), ("user_agent", user_agent)) if value is not None}
    settle(None, given)
    Run(partial(_run, guide, Order(given))).complete()


async def _run(guide: Guide, order: Order, stop: threading.Event) -> None:
    with tempfile.TemporaryDirectory() as out:
        folder, clock = Folder(out), Clock()
        with folder.write() as db, closing(ClaimJournal(folder.claims)) as journal:
            await _Visits(Crawl(folder, db, journal, order, clock()), clock, stop, guide).run()


class _Visits(Coordinator):
    def __init__(self, crawl: Crawl, clock: Clock, stop: threading.Event, guide: Guide) -> None:
        super().__init__(crawl, LocalCrew(crawl.briefing), clock, stop, None)
        for entry in crawl.urls.given():  # Not even the start page is fetched unless the guide asks for it.
            crawl.urls.finish(entry, Reason.EXCLUDED)
        self._guide = guide
        self._pages: dict[int, Fetched] = {}

    async def _loop(self) -> Ending:
        with suppress(StopIteration):
            url = next(self._guide)
            while True:
                self._crawl.frontier.add_given(url, Role.START)
                if await super()._loop() == Ending.INTERRUPTED:
                    return Ending.INTERRUPTED
                url = self._guide.send(self._outcome(url))
        return Ending.EXHAUSTED

    async def _read(self, request: Request, url_id: int, response: Response) -> None:
        entry, content_type = self._answers.archive(url_id, response), response.header("content-type")
        try:
            body = response.content(MOST_PAGE_BYTES)
        except ValueError as error:
            self._crawl.urls.finish(entry, Reason.ERROR, str(error))
            return
        html = "" if is_binary(body) else decode(body, content_type)
        declared = read_declarations(parse(html if len(html) < _LONGEST_STUB else "")[0])
        if declared.refresh and resolve(declared.refresh, response.url) != response.url:
            self._answers.follow(entry, declared.refresh)
        elif body and not html:
            self._crawl.urls.finish(entry, Reason.UNSUPPORTED, "binary data")
        else:
            self._crawl.urls.finish(entry, Reason.KEPT)
            self._pages[url_id] = Fetched(response.url, html, form_encoding(body, content_type))

    def _ending(self, *, is_paused: bool) -> Ending:
        return Ending.EXHAUSTED

    def _outcome(self, url: str) -> Fetched:
        urls = self._crawl.urls
        entry = urls.find(key_for(url))
        assert entry
        entry = urls.end_of(entry)
        if entry.id in self._pages:
            return self._pages.pop(entry.id)
        if entry.reason == Reason.KEPT:
            return Fetched(url, problem=f"it is {entry.url}, which was read before")
        if entry.reason in (Reason.WAITING, Reason.FETCHING):
            return Fetched(url, problem=self._crawl.hosts.of(entry.url).problem or "its host asks for a long pause")
        meaning = Reason(entry.reason).meaning
        is_plain = entry.reason == Reason.ERROR or not entry.detail
        return Fetched(url, problem=(entry.detail or meaning) if is_plain else f"{meaning} ({entry.detail})")
