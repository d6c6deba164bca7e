"""Runs a page's scripts in Chromium. The browser has no network of its own: it gets only what `load` gives it."""

import asyncio
import os
import shutil
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from topicrawl.errors import CrawlError
from topicrawl.net.browser_visit import MAX_SECONDS, Load, Rendered, Visit
from topicrawl.net.messages import Response

if TYPE_CHECKING:
    from playwright.async_api import Browser as Chromium
    from playwright.async_api import Playwright

NO_BROWSER = "Install Chromium or Chrome, as with `apt install chromium`, or run `playwright install chromium`."
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
# Where they are not on the PATH.
_ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
_ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # It holds for addresses too.
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--blink-settings=imagesEnabled=false",
]
_PAGES_A_BROWSER = 500


def has_extra() -> bool:
    return find_spec("playwright") is not None


def find_browser() -> str | None:
    """None leaves it to Playwright, which may have one of its own."""
    applications = Path("/Applications"), Path(os.path.expanduser("~/Applications"))  # noqa: PTH111 - there may be no home.
    programs = [
        Path(folder)
        for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
        if (folder := os.environ.get(name))
    ]
    places = [folder / f"{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS for folder in applications]
    places += [folder / path for path in _ON_WINDOWS for folder in programs]
    return next(filter(None, map(shutil.which, [*_NAMES, *map(str, places)])), None)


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
            path, self._pages = find_browser(), 0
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
            visit = Visit(page, html, load, await context.new_page())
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
