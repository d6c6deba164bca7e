"""Fetches the scripts and data that the browser asks for, under the same scope, robots.txt and gaps as any page."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress

from topicrawl.engine.admission import MOST_HOPS
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.hosts import Request
from topicrawl.net.media import MIB, MOST_PAGE_BYTES
from topicrawl.net.messages import Ask, Response
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import site_of

_KEPT_BYTES, _MOST_KEPT = 40 * MIB, 2000
_PATIENCE_SECONDS, _PATIENCE_GAPS = 60, 100
_Outcome = Response | str
"""A response, or why there is none."""


class Resources:
    """A site's pages share their scripts, so those are fetched once."""

    def __init__(self, crawl: Crawl, wake: asyncio.Event, clock: Callable[[], float]) -> None:
        self._crawl, self._wake, self._clock = crawl, wake, clock
        self._scripts: OrderedDict[tuple[str, bool], asyncio.Task[_Outcome]] = OrderedDict()

    def loader_for(self, page_url: str) -> "Loader":
        return Loader(self, page_url)

    async def script(self, ask: Ask) -> _Outcome:
        key = ask.url, ask.is_anonymous
        if key not in self._scripts:
            self._scripts[key] = asyncio.create_task(self.fetch(ask))
        self._scripts.move_to_end(key)
        outcome = await asyncio.shield(self._scripts[key])
        if isinstance(outcome, str):
            self._scripts.pop(key, None)
        while len(self._scripts) > _MOST_KEPT or sum(map(_size, self._scripts.values())) > _KEPT_BYTES:
            self._scripts.popitem(last=False)
        return outcome

    async def fetch(self, ask: Ask) -> _Outcome:
        for _ in range(MOST_HOPS):
            outcome = await self._hop(ask)
            if isinstance(outcome, str) or not (url := outcome.location and resolve(outcome.location, ask.url)):
                return outcome
            is_elsewhere = site_of(url) != site_of(ask.url)
            ask = Ask(url, ask.most_bytes, {} if is_elsewhere else ask.headers, ask.is_anonymous or is_elsewhere)
        return "it redirects in a circle"

    async def _hop(self, ask: Ask) -> _Outcome:
        crawl = self._crawl
        if refusal := crawl.frontier.admission.resource_refusal(ask.url):
            return refusal
        host, reply = crawl.hosts.of(ask.url), asyncio.get_running_loop().create_future()
        seconds = _PATIENCE_SECONDS + _PATIENCE_GAPS * host.gap
        if host.ready_at < self._clock() + seconds:
            crawl.scheduler.add_errand(request := Request(ask, host, reply=reply))
            self._wake.set()
            try:
                with suppress(TimeoutError):
                    outcome: _Outcome = await asyncio.wait_for(reply, seconds)
                    return outcome
            finally:
                if request in host.errands:
                    host.errands.remove(request)
                    crawl.scheduler.note_change(host)
        return host.problem or "its host is paused"


class Loader:
    """For one page. Its scripts get no other site's answers with our cookies or passwords."""

    def __init__(self, resources: Resources, page_url: str) -> None:
        self._resources, self._site = resources, site_of(page_url)
        self._known: dict[str, _Outcome] = {}
        self.problem: str | None = None
        """With the first thing that could not be had."""

    async def load(self, url: str, headers: dict[str, str], is_script: bool) -> Response | None:
        ask = Ask(
            url, MOST_PAGE_BYTES, {name.title(): own for name, own in headers.items()}, site_of(url) != self._site
        )
        if url not in self._known:
            self._known[url] = await (self._resources.script(ask) if is_script else self._resources.fetch(ask))
        if isinstance(outcome := self._known[url], Response):
            return outcome
        self.problem = self.problem or f"it needs {url[:200]}: {outcome}"
        return None


def _size(task: asyncio.Task[_Outcome]) -> int:
    outcome = task.result() if task.done() and not task.cancelled() else ""
    return len(outcome.body) if isinstance(outcome, Response) else 0
