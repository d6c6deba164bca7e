"""Runs a page's scripts in Chromium. The browser has no network of its own: it gets only what `load` gives it."""

import asyncio
import os
import shutil
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from topicrawl.errors import CrawlError
from topicrawl.net.messages import Response
from topicrawl.pages.media_types import MAX_PAGE_BYTES
from topicrawl.urls.parsing import resolve

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Page, Playwright, Route

Load = Callable[[str, dict[str, str], bool], Awaitable[Response | None]]
"""Takes a URL, the script's own headers and whether a script is wanted, not data. None if it may not be had."""

NO_BROWSER = "Install Chromium or Chrome, as with `apt install chromium`, or run `playwright install chromium`."
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # It holds for addresses too.
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--blink-settings=imagesEnabled=false",
]
_PAGES_A_BROWSER = 500
# Waiting for our own politeness does not count toward these.
MAX_SECONDS, _SETTLED_SECONDS, _UNCHANGED_SECONDS, _LOOK_SECONDS = 15.0, 0.6, 3.0, 0.1
_MAX_REQUESTS = 80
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


def has_extra() -> bool:
    return find_spec("playwright") is not None


class Browser:
    """It starts when it is first needed, and again if it has died."""

    def __init__(self, user_agent: str) -> None:
        self._user_agent = user_agent
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._starting = asyncio.Lock()
        self._pages = 0

    async def start(self) -> "Chromium":
        """Raises CrawlError if there is no browser to be had."""
        from playwright.async_api import Error, async_playwright

        async with self._starting:
            if self._chromium and self._pages > _PAGES_A_BROWSER and not self._chromium.contexts:
                await self._chromium.close()  # Browsers grow.
            if self._chromium and self._chromium.is_connected():
                return self._chromium
            self._playwright = self._playwright or await async_playwright().start()
            path, self._pages = next(filter(None, map(shutil.which, _NAMES)), None), 0
            # Chromium's sandbox does not work for root, nor in most containers.
            for has_sandbox in [True] * (sys.platform == "win32" or os.geteuid() != 0) + [False]:
                with suppress(Error):
                    self._chromium = await self._playwright.chromium.launch(
                        executable_path=path, args=_FLAGS, chromium_sandbox=has_sandbox, handle_sigint=False
                    )
                    return self._chromium
            raise CrawlError(f"No browser would start. {NO_BROWSER}")

    async def close(self) -> None:
        with suppress(Exception):  # Ctrl-C may have ended Playwright's own process.
            async with asyncio.timeout(10):
                if self._playwright:
                    await self._playwright.stop()

    async def render(self, page: Response, html: str, load: Load) -> Rendered:
        from playwright.async_api import Error

        chromium, context = await self.start(), None
        self._pages += 1
        try:
            context = await chromium.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            visit = _Visit(page, html, load, await context.new_page())
            await context.route("**/*", visit.answer)
            return await visit.run()
        except TimeoutError:
            return Rendered(problem=f"its scripts ran for over {MAX_SECONDS:g} seconds")
        except Error:
            return Rendered(problem="the browser crashed on it")
        finally:
            if context:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(context.close(), 10)


class _Visit:
    def __init__(self, response: Response, html: str, load: Load, tab: "Page") -> None:
        self._response, self._html, self._load, self._tab = response, html, load, tab
        self._is_opened, self._requests, self._pending = False, 0, 0
        self._forward: str | None = None

    async def run(self) -> Rendered:
        async with asyncio.timeout(MAX_SECONDS):
            await self._tab.goto(self._response.url, wait_until="commit")
        first = length = -1
        spent = quiet = 0.0
        while spent < MAX_SECONDS and quiet < (_UNCHANGED_SECONDS if length == first < 200 else _SETTLED_SECONDS):
            started, requests = time.monotonic(), self._requests
            await asyncio.sleep(_LOOK_SECONDS)
            if self._forward:
                return Rendered(forward=self._forward)
            if self._pending:
                quiet = 0.0
                continue
            before, length = length, await asyncio.wait_for(self._tab.evaluate(_TEXT_LENGTH), MAX_SECONDS)
            first = length if first < 0 else first
            spent += time.monotonic() - started
            quiet = quiet + time.monotonic() - started if (length, requests) == (before, self._requests) else 0.0
        return Rendered(str(await asyncio.wait_for(self._tab.evaluate(_SOURCE), MAX_SECONDS)))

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
            self._forward = url if request.method == "GET" and url != self._response.url else None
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
