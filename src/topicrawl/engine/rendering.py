"""Decides which pages go through the browser, and learns for each site whether that pays."""

import asyncio
import sqlite3
from dataclasses import replace

from topicrawl.engine.reading import Forward, PageReading, Reading, html_of
from topicrawl.engine.recording import Recorder
from topicrawl.engine.resources import Loader, Resources
from topicrawl.engine.settings import Settings
from topicrawl.errors import CrawlError
from topicrawl.net.browser import NO_BROWSER, Browser, Rendered
from topicrawl.net.messages import Response
from topicrawl.pages.formats import HTML
from topicrawl.pages.shells import Emptiness
from topicrawl.urls.scope import site_of

_TRIES = (
    4  # Renderings in a row that bring nothing, after which only one page in `_NOW_AND_THEN` of that kind is tried.
)
_NOW_AND_THEN, _AT_ONCE = 25, 3
_MORE_TEXT, _MORE_LINKS = 100, 3  # Characters, and links.


class Rendering:
    def __init__(self, db: sqlite3.Connection, settings: Settings, resources: Resources) -> None:
        self._db, self._mode, self._resources = db, settings.render, resources
        self._browser: Browser | None = Browser(settings.user_agent)
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def start(self) -> None:
        """A user who asked for a browser is told at once if there is none."""
        if self._mode and self._browser:
            await self._browser.start()

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def improve(self, response: Response, reading: PageReading, reader: Recorder) -> tuple[Response, Reading]:
        site, rights = site_of(response.url), reading.content.rights
        may_gain = reading.content.media_type == HTML and (rights.may_keep or rights.may_follow)
        if not (may_gain and self._is_wanted(site, reading.emptiness)):
            return response, reading
        async with self._room:
            if self._is_in_vain(site, reading.emptiness):
                return response, _noted(reading, "running the scripts of this site's other pages brought nothing")
            loader = self._resources.loader_for(response.url)
            rendered = await self._render(response, loader)
            if rendered.forward:
                return response, Forward(rendered.forward) if reading.emptiness else reading
            built = replace(response, rendered=rendered.html.encode(errors="replace").decode())
            better = reading if rendered.problem else await reader.read(built, is_listing=False)
            is_gain = not isinstance(better, PageReading) or _has_more(better, reading)
            if self._browser:
                self._note(site, reading.emptiness, is_gain=is_gain)
        why = rendered.problem or loader.problem
        is_taken = is_gain or (self._mode == "always" and not why)
        response, better = (built, better) if is_taken else (response, reading)
        return response, _noted(better, why or "its scripts built no text")

    async def _render(self, response: Response, loader: Loader) -> Rendered:
        try:
            if self._browser:
                return await self._browser.render(response, html_of(response), loader.load)
        except CrawlError:
            if self._mode:
                raise
            await self.close()
            self._browser = None
        return Rendered(problem=f"there is no browser. {NO_BROWSER}")

    def _is_wanted(self, site: str, emptiness: Emptiness) -> bool:
        is_of_shells = emptiness == Emptiness.THIN and self._record(site, Emptiness.SHELL)[0] > 0
        return self._mode == "always" or emptiness == Emptiness.SHELL or is_of_shells

    def _is_in_vain(self, site: str, emptiness: Emptiness) -> bool:
        misses = self._record(site, emptiness)[1]
        if self._mode == "always" or misses < _TRIES or misses % _NOW_AND_THEN == 0:
            return False
        self._note(site, emptiness, is_gain=False)
        return True

    def _record(self, site: str, emptiness: Emptiness) -> tuple[int, int]:
        query = "SELECT gains, misses FROM renderings WHERE site = ? AND emptiness = ?"
        return self._db.execute(query, [site, emptiness]).fetchone() or (0, 0)

    def _note(self, site: str, emptiness: Emptiness, *, is_gain: bool) -> None:
        self._db.execute(
            """INSERT INTO renderings VALUES (?1, ?2, ?3, NOT ?3)
            ON CONFLICT DO UPDATE SET gains = gains + ?3, misses = iif(?3, 0, misses + 1)""",
            [site, emptiness, is_gain],
        )


def _has_more(rendered: PageReading, plain: PageReading) -> bool:
    if plain.is_shell and not rendered.is_shell and rendered.content.text not in ("", plain.content.text):
        return True
    more_text = len(rendered.content.text) - len(plain.content.text)
    return more_text >= _MORE_TEXT or len(rendered.links) >= len(plain.links) + (1 if plain.is_shell else _MORE_LINKS)


def _noted(reading: Reading, why: str) -> Reading:
    return replace(reading, note=why) if isinstance(reading, PageReading) and reading.is_shell else reading
