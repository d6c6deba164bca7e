"""One page in the browser: answers its requests, waits for its scripts, and makes its lists grow."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from topicrawl.net.messages import Response
from topicrawl.pages.media_types import MAX_PAGE_BYTES
from topicrawl.pages.script_signs import LOAD_MORE
from topicrawl.urls.parsing import resolve

if TYPE_CHECKING:
    from playwright.async_api import Page, Route

Load = Callable[[str, dict[str, str], bool], Awaitable[Response | None]]
"""Takes a URL, the script's own headers and whether a script is wanted, not data. None if it may not be had."""

# Waiting for our own politeness does not count toward these.
MAX_SECONDS, _SETTLED_SECONDS, _UNCHANGED_SECONDS, _LOOK_SECONDS = 15.0, 0.6, 3.0, 0.1
_MAX_REQUESTS = 80
_MAX_GROWTHS, _GROWN_SECONDS = 20, 0.2
_NOTICE_CHARACTERS = 40  # "Loading…" is not yet the rest of a list.
_DROPPED_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "link", "alt-svc", "nel")
_SHADOW_ROOTS = """() => {
    const roots = [document];
    for (const root of roots) {
        root.querySelectorAll("*").forEach(node => node.shadowRoot && roots.push(node.shadowRoot));
    }
    return roots.slice(1);
}"""
_TEXT_LENGTH = f"""() => document.readyState === "complete" && document.body
    ? ({_SHADOW_ROOTS})().reduce((length, root) => length + root.textContent.length, document.body.innerText.length)
    : -1"""
_ASK_FOR_MORE = f"""() => {{
    const all = [document, ...({_SHADOW_ROOTS})()].flatMap(root => [...root.querySelectorAll("*")]);
    const label = new RegExp({json.dumps(LOAD_MORE)}, "i");
    const isControl = node => node.matches("button, [role=button], a:not([href]), a[href='#'], a[href^='javascript:']");
    const says = node => label.test(node.textContent.trim().replace(/\\s+/g, " "));
    all.findLast(node => isControl(node) && !node.disabled && node.checkVisibility() && says(node))?.click();
    all.filter(node => node.scrollHeight > node.clientHeight).forEach(node => node.scrollTop = node.scrollHeight);
    document.dispatchEvent(new Event("scroll", {{bubbles: true}}));  // Without its styles, a page may be too short.
}}"""
_SOURCE = f"""() => {{
    document.querySelectorAll("noscript").forEach(node => node.remove());
    const root = document.documentElement;
    const inner = root.getHTML({{shadowRoots: ({_SHADOW_ROOTS})()}});
    const opening = root.cloneNode().outerHTML.replace("</html>", "");
    return ("<!doctype html>" + opening + inner).slice(0, {MAX_PAGE_BYTES // 2});
}}"""


@dataclass(frozen=True, slots=True)
class Rendered:
    html: str = ""
    forward: str | None = None
    """Where a script has sent the browser on to."""
    problem: str | None = None
    is_cut_short: bool = False
    """Its list was still growing at a limit."""


class Visit:
    def __init__(self, response: Response, html: str, load: Load, tab: "Page") -> None:
        self._response, self._html, self._load, self._tab = response, html, load, tab
        self._is_opened, self._requests, self._pending = False, 0, 0
        self._forward: str | None = None
        self._seconds = 0.0

    async def run(self) -> Rendered:
        async with asyncio.timeout(MAX_SECONDS):
            await self._tab.goto(self._response.url, wait_until="commit")
        length = await self._settled_length(None)
        if self._forward:
            return Rendered(forward=self._forward)
        first_source, path = await self._evaluate(_SOURCE), await self._evaluate("location.pathname")
        for growths in range(_MAX_GROWTHS):
            await self._evaluate(_ASK_FOR_MORE)
            before, length = length, await self._settled_length(length)
            # Some sites put the next article under one that has been read, and show its address.
            if not (await self._evaluate("location.pathname")).startswith(path):
                return Rendered(first_source)
            if length <= before:
                is_at_limit = self._seconds >= MAX_SECONDS or self._requests >= _MAX_REQUESTS
                return Rendered(
                    await self._evaluate(_SOURCE) if growths else first_source,
                    is_cut_short=bool(growths) and is_at_limit,
                )
        return Rendered(await self._evaluate(_SOURCE), is_cut_short=True)

    async def _settled_length(self, grown_from: int | None) -> int:
        """Of the text, once it and the requests have been still for a while. A page that has none yet gets longer."""
        first = length = -1 if grown_from is None else grown_from
        quiet, needed = 0.0, _SETTLED_SECONDS
        while self._seconds < MAX_SECONDS and quiet < needed and not (self._forward and grown_from is None):
            started, requests = time.monotonic(), self._requests
            await asyncio.sleep(_LOOK_SECONDS)
            if self._pending:
                quiet = 0.0
                continue
            before, length = length, await self._evaluate(_TEXT_LENGTH)
            first = length if first < 0 else first
            self._seconds += time.monotonic() - started
            quiet = quiet + time.monotonic() - started if (length, requests) == (before, self._requests) else 0.0
            if grown_from is None:
                needed = _UNCHANGED_SECONDS if length == first < 200 else _SETTLED_SECONDS
            elif length > grown_from + _NOTICE_CHARACTERS:
                needed = _GROWN_SECONDS
        return length

    async def _evaluate(self, script: str) -> Any:
        return await asyncio.wait_for(self._tab.evaluate(script), MAX_SECONDS)

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        self._pending += 1
        try:
            await self._answer(route)
        except (Error, ValueError):  # The page has closed, or the body is corrupt.
            with suppress(Error):
                await route.abort()
        finally:
            self._pending -= 1

    async def _answer(self, route: "Route") -> None:
        request, url = route.request, resolve(route.request.url)
        kind = request.resource_type
        if request.is_navigation_request() and request.frame == self._tab.main_frame:
            if not self._is_opened:
                self._is_opened = True
                await route.fulfill(body=self._html.encode(errors="replace"), content_type="text/html; charset=utf-8")
                return
            self._forward = url if request.method == "GET" and url != resolve(self._response.url) else None
            await route.fulfill(status=204)
        elif kind == "stylesheet":  # Text needs none, but many an app waits for its own.
            await route.fulfill(body="", content_type="text/css")
        elif url and kind in ("script", "xhr", "fetch") and request.method == "GET" and self._requests < _MAX_REQUESTS:
            self._requests += 1
            own = {n: v for n, v in request.headers.items() if n.startswith(("x-", "api")) or n in ("accept", "origin")}
            if response := await self._load(url, own, kind == "script"):
                # Playwright would let any origin read an answer that names none.
                headers = {"access-control-allow-origin": "https://nobody.invalid"}
                headers |= {name: value for name, value in response.headers if name not in _DROPPED_HEADERS}
                await route.fulfill(status=response.status, headers=headers, body=response.content(MAX_PAGE_BYTES))
            else:
                await route.abort()
        else:
            await route.abort()
