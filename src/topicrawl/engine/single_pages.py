"""Fetches pages outside a crawl: for `extract` and `topic`, and the lists that `records` follows."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from topicrawl.config.run_config import Connection, make_run_config
from topicrawl.config.secrets import Secrets
from topicrawl.config.settings import Settings
from topicrawl.engine.background import Background, Control
from topicrawl.engine.polite_client import PoliteClient, open_client
from topicrawl.errors import CrawlError
from topicrawl.frontier.requests import MAX_HOPS, TOO_MANY_HOPS, Rejection
from topicrawl.net.browser import has_extra
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.pages.classifier.model import BlockModel, built_in_model
from topicrawl.pages.decoding import query_encoding
from topicrawl.pages.media_types import MAX_PAGE_BYTES
from topicrawl.pages.page import Page
from topicrawl.pages.plain import Plain
from topicrawl.pages.selectors import Selectors
from topicrawl.pipeline.parsed import Parsed, ParsedPage, ReadFailure, Redirect
from topicrawl.pipeline.read import page_of, read
from topicrawl.pipeline.readers import source_of
from topicrawl.pipeline.render import Renderer
from topicrawl.pipeline.responses import Expectation, ReadOptions, triage
from topicrawl.pipeline.subresources import SubresourceLoader
from topicrawl.records.paging.following import Fetched, Guide
from topicrawl.store.reasons import Reason
from topicrawl.store.renderings import RenderingTable
from topicrawl.store.tables import scratch_tables
from topicrawl.urls.parsing import key_of, parse_typed
from topicrawl.urls.scope import Scope

_REMEDIES = {
    Reason.ROBOTS: "The site does not want it fetched.",
    Reason.UNSUPPORTED: "Give a page, a PDF, an office file or a text file.",
}


def fetch_pages(
    typed: Sequence[str],
    options: Mapping[str, object],
    model: BlockModel | None = None,
    selectors: Selectors | None = None,
) -> list[Page]:
    """Each as a crawl with these options would read it. Raises CrawlError if one cannot be had."""
    settings, connection = _connecting(typed, {"delay": 0 if len(typed) == 1 else None, **options})
    pages: list[Page] = []

    async def work() -> None:
        async with _open_reader(settings, connection) as reader:
            for url in map(without_login, typed):
                found = await reader.fetch(url)
                if isinstance(found, Rejection):
                    raise _cannot_read(url, found)
                pages.append(page_of(found, model, selectors))

    _complete(work)
    return pages


def visit(guide_from: Callable[[str], Guide], typed: str, options: Mapping[str, object]) -> None:
    """Fetch the pages that a guide asks for, one after another. Only the first may be on a private address."""
    settings, connection = _connecting([typed], options)
    guide = guide_from(without_login(typed))

    async def work() -> None:
        seen: set[str] = set()
        async with _open_reader(settings, connection) as reader:
            with suppress(StopIteration):
                url = next(guide)
                while True:
                    url = guide.send(_as_fetched(url, await reader.fetch(url), seen))

    _complete(work)


def without_login(typed: str) -> str:
    return parse_typed(Secrets().take_url(typed))


def _connecting(typed: Sequence[str], options: Mapping[str, object]) -> tuple[Settings, Connection]:
    return make_run_config({"urls": typed, **options}).merge_for_fetching(None)


def _complete(work: Callable[[], Awaitable[None]]) -> None:
    async def until_stopped(control: Control) -> None:
        task = asyncio.ensure_future(work())
        while not (task.done() or control.stop.is_set()):
            await asyncio.wait([task], timeout=0.1)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    Background(until_stopped).complete()


class _Reader:
    def __init__(self, client: PoliteClient, settings: Settings, table: RenderingTable) -> None:
        self._client = client
        self._options = ReadOptions(settings.agent)
        self._scope = Scope(settings.scope, [])
        loader = SubresourceLoader(partial(client.get_for_script, reject=self._reject))
        self.renderer = None
        if has_extra() and settings.render != "never":
            self.renderer = Renderer(settings.render, settings.user_agent, table, loader, self._read)

    async def fetch(self, url: str) -> Response | Rejection:
        """The response that is a page, after all kinds of redirect."""
        for _ in range(MAX_HOPS):
            if isinstance(response := await self._client.get(HttpRequest(url)), Rejection):
                return response
            self._scope.widen(response.url)
            parsed = await self._read(response)
            if isinstance(parsed, ParsedPage) and self.renderer:
                response, parsed = await self.renderer.improve(response, parsed)
            if isinstance(parsed, ReadFailure):
                return Rejection(parsed.reason, parsed.detail)
            if isinstance(parsed, ParsedPage):
                return response
            if not isinstance(parsed, Redirect):
                return Rejection(Reason.UNSUPPORTED, "it is a sitemap or a feed")
            url = parsed.url
        return Rejection(Reason.ERROR, TOO_MANY_HOPS)

    async def _read(self, response: Response) -> Parsed:
        settled = triage(response, Expectation(), self._options)
        return settled or read(built_in_model(), response, self._options, is_listing=False)

    def _reject(self, url: str) -> Rejection | None:
        return None if self._scope.holds_host(url) else Rejection(Reason.OUT_OF_SCOPE)


@asynccontextmanager
async def _open_reader(settings: Settings, connection: Connection) -> AsyncIterator[_Reader]:
    async with open_client(settings, connection, settings.urls) as client, AsyncExitStack() as stack:
        reader = _Reader(client, settings, stack.enter_context(scratch_tables()).renderings)
        if reader.renderer:
            stack.push_async_callback(reader.renderer.close)
            await reader.renderer.start()
        yield reader


def _cannot_read(url: str, rejection: Rejection) -> CrawlError:
    remedy = _REMEDIES.get(rejection.reason, "Check the URL, or save the page and give the file.")
    if str(rejection).startswith(("HTTP 401", "HTTP 403")):
        remedy = "If it wants a login, give --auth or --cookies."
    return CrawlError(f"{url}: {rejection}. {remedy}")


def _as_fetched(url: str, found: Response | Rejection, seen: set[str]) -> Fetched:
    if isinstance(found, Rejection):
        is_unsupported = found.reason == Reason.UNSUPPORTED
        return Fetched(url, problem=f"{found.reason.meaning} ({found})" if is_unsupported else str(found))
    if key_of(found.url) in seen:
        return Fetched(url, problem=f"it is {found.url}, which was read before")
    seen.add(key_of(found.url))
    if isinstance(source := source_of(found), Plain):
        return Fetched(found.url, source.html, sheets=source.sheets)
    return Fetched(found.url, source, query_encoding(found.content(MAX_PAGE_BYTES), found.content_type))
