"""Fetches pages outside a crawl: for `extract` and `topic`, and the lists that `records` follows."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from topicrawl.config.connection import fetch_options
from topicrawl.config.schema import check_options
from topicrawl.config.settings import Settings
from topicrawl.engine.background import Background, Control
from topicrawl.engine.polite_client import PoliteClient, open_client
from topicrawl.errors import CrawlError
from topicrawl.frontier.requests import MAX_HOPS, TOO_MANY_HOPS, Rejection
from topicrawl.net.browser import has_extra
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.pages.classifier.model import BlockModel, built_in_model
from topicrawl.pages.declarations import read_declarations
from topicrawl.pages.decoding import decode, form_encoding, is_binary
from topicrawl.pages.document import parse
from topicrawl.pages.media_types import MAX_PAGE_BYTES
from topicrawl.pages.page import Page
from topicrawl.pages.selectors import Selectors
from topicrawl.pipeline.parsed import Parsed, ParsedPage, ReadFailure, Redirect
from topicrawl.pipeline.read import page_of, read
from topicrawl.pipeline.render import Renderer
from topicrawl.pipeline.responses import Expectation, ReadOptions, triage
from topicrawl.pipeline.subresources import SubresourceLoader
from topicrawl.records.paging.following import Fetched, Guide
from topicrawl.store.reasons import Reason
from topicrawl.store.tables import scratch_tables
from topicrawl.urls.parsing import key_of, parse_typed, resolve
from topicrawl.urls.scope import Scope

_MAX_STUB_CHARACTERS = 2000  # Of a page that only sends the browser on.
_REMEDIES = {
    Reason.ROBOTS: "The site does not want it fetched.",
    Reason.UNSUPPORTED: "Give a page, a PDF or a text file.",
}


def fetch_pages(
    typed: Sequence[str],
    user_agent: str | None = None,
    model: BlockModel | None = None,
    selectors: Selectors | None = None,
) -> list[Page]:
    """Each as a crawl would read it, with its scripts run if it needs that. Raises CrawlError if one cannot be had."""
    urls = list(map(parse_typed, typed))
    settings = _settings(0 if len(urls) == 1 else None, user_agent)
    pages: list[Page] = []

    async def work() -> None:
        async with open_client(settings, fetch_options(settings), urls) as client, _reading(client, settings) as reader:
            for url in urls:
                pages.append(page_of(await reader(url), model, selectors))

    _complete(work)
    return pages


def visit(guide: Guide, start: str, delay: float | None, user_agent: str | None) -> None:
    """Fetch the pages that a guide asks for, one after another. Only `start` may be on a private address."""
    settings = _settings(delay, user_agent)

    async def work() -> None:
        seen: set[str] = set()
        async with open_client(settings, fetch_options(settings), [start]) as client:
            with suppress(StopIteration):
                url = next(guide)
                while True:
                    url = guide.send(await _fetch_html(client, url, settings, seen))

    _complete(work)


def _settings(delay: float | None, user_agent: str | None) -> Settings:
    return Settings(**check_options({"delay": delay, "user_agent": user_agent}))


def _complete(work: Callable[[], Awaitable[None]]) -> None:
    async def until_stopped(control: Control) -> None:
        task = asyncio.ensure_future(work())
        while not (task.done() or control.stop.is_set()):
            await asyncio.wait([task], timeout=0.1)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    Background(until_stopped).complete()


@asynccontextmanager
async def _reading(client: PoliteClient, settings: Settings) -> AsyncIterator[Callable[[str], Awaitable[Response]]]:
    scope = Scope(settings.scope, [])

    async def read_here(response: Response) -> Parsed:
        options = ReadOptions(settings.agent)
        return triage(response, Expectation(), options) or read(built_in_model(), response, options, is_listing=False)

    def reject(url: str) -> Rejection | None:
        return None if scope.holds_host(url) else Rejection(Reason.OUT_OF_SCOPE)

    async def fetch(first_url: str) -> Response:
        url = first_url
        for _ in range(MAX_HOPS):
            if isinstance(response := await client.get(HttpRequest(url)), Rejection):
                raise _cannot_read(url, response.reason, str(response))
            scope.widen(response.url)
            parsed = await read_here(response)
            if isinstance(parsed, ParsedPage) and has_extra():
                response, parsed = await renderer.improve(response, parsed)
            if isinstance(parsed, ReadFailure):
                raise _cannot_read(url, parsed.reason, parsed.detail or parsed.reason.meaning)
            if isinstance(parsed, ParsedPage):
                return response
            if not isinstance(parsed, Redirect):
                raise _cannot_read(url, Reason.UNSUPPORTED, "it is a sitemap or a feed")
            url = parsed.url
        raise _cannot_read(first_url, Reason.ERROR, TOO_MANY_HOPS)

    with scratch_tables() as tables:
        loader = SubresourceLoader(partial(client.get_for_script, reject=reject))
        renderer = Renderer(None, settings.user_agent, tables.renderings, loader, read_here)
        try:
            yield fetch
        finally:
            await renderer.close()


def _cannot_read(url: str, reason: Reason, problem: str) -> CrawlError:
    return CrawlError(
        f"{url}: {problem}. {_REMEDIES.get(reason, 'Check the URL, or save the page and give the file.')}"
    )


async def _fetch_html(client: PoliteClient, first_url: str, settings: Settings, seen: set[str]) -> Fetched:
    url = first_url
    for _ in range(MAX_HOPS):
        if isinstance(response := await client.get(HttpRequest(url)), Rejection):
            return Fetched(first_url, problem=str(response))
        if isinstance(failure := triage(response, Expectation(), ReadOptions(settings.agent)), ReadFailure):
            return Fetched(first_url, problem=_problem_of(failure))
        try:
            body = response.content(MAX_PAGE_BYTES)
        except ValueError as error:
            return Fetched(first_url, problem=str(error))
        if is_binary(body):
            return Fetched(first_url, problem=_problem_of(ReadFailure(Reason.UNSUPPORTED, "binary data")))
        html = decode(body, response.header("content-type"))
        if (target := _refresh_target(html, response.url)) is None:
            if key_of(response.url) in seen:
                return Fetched(first_url, problem=f"it is {response.url}, which was read before")
            seen.add(key_of(response.url))
            return Fetched(response.url, html, form_encoding(body, response.header("content-type")))
        url = target
    return Fetched(first_url, problem=TOO_MANY_HOPS)


def _problem_of(failure: ReadFailure) -> str:
    return (
        f"{failure.reason.meaning} ({failure.detail})" if failure.reason == Reason.UNSUPPORTED else str(failure.detail)
    )


def _refresh_target(html: str, url: str) -> str | None:
    href = read_declarations(parse(html)[0]).refresh if len(html) < _MAX_STUB_CHARACTERS else None
    target = resolve(href, url) if href else None
    return None if target == url else target
