"""Decides which pages go through the browser, and learns for each site whether that pays."""

import sqlite3
from dataclasses import replace

from topicrawl.engine.reading import Forward, PageReading, Reading, html_of
from topicrawl.engine.recording import Recorder
from topicrawl.engine.resources import Resources
from topicrawl.engine.settings import Settings
from topicrawl.errors import CrawlError
from topicrawl.net.browser import NO_BROWSER, Browser
from topicrawl.net.messages import Response
from topicrawl.pages.formats import HTML
from topicrawl.pages.shells import Emptiness
from topicrawl.urls.scope import site_of

_TRIES = (
    4  # Renderings in a row that bring nothing, after which only one page in `_NOW_AND_THEN` of that kind is tried.
)
_NOW_AND_THEN = 25
_MORE_TEXT, _MORE_LINKS = 100, 3  # Characters, and links.


class Rendering:
    def __init__(self, db: sqlite3.Connection, settings: Settings, resources: Resources) -> None:
        self._db, self._mode, self._resources = db, settings.render, resources
        self._browser: Browser | None = Browser(settings.user_agent)

    async def start(self) -> None:
        """A user who asked for a browser is told at once if there is none."""
        if self._mode and self._browser:
            await self._browser.start()

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def improve(self, response: Response, reading: PageReading, reader: Recorder) -> tuple[Response, Reading]:
        site, rights = site_of(response.url), reading.content.rights
        if reading.content.media_type != HTML or not (rights.may_keep or rights.may_follow):
            return response, reading
        if not self._browser:
            return response, _noted(reading, NO_BROWSER)
        if not self._is_worth_it(site, reading.emptiness):
            return response, _noted(reading, "running the scripts of this site's other pages brought nothing")
        loader = self._resources.loader_for(response.url)
        try:
            rendered = await self._browser.render(response, html_of(response), loader.load)
        except CrawlError:
            if self._mode:
                raise
            await self.close()
            self._browser = None
            return response, _noted(reading, NO_BROWSER)
        if rendered.forward:
            return response, Forward(rendered.forward) if reading.emptiness else reading
        built = replace(response, rendered=rendered.html.encode(errors="replace").decode())
        better = reading if rendered.problem else await reader.read(built, is_listing=False)
        is_gain = not isinstance(better, PageReading) or _has_more(better, reading)
        self._note(site, reading.emptiness, is_gain=is_gain)
        is_whole = isinstance(better, PageReading) and not better.is_shell and not loader.problem
        if is_gain or (self._mode == "always" and is_whole and not rendered.problem):
            return built, better
        return response, _noted(reading, rendered.problem or loader.problem or "its scripts built no text")

    def _is_worth_it(self, site: str, emptiness: Emptiness) -> bool:
        if self._mode == "always" or not emptiness:
            return self._mode == "always"
        rows = self._db.execute("SELECT emptiness, gains, misses FROM renderings WHERE site = ?", [site])
        known = {own: counts for own, *counts in rows}
        if emptiness == Emptiness.THIN and not known.get(Emptiness.SHELL, (0, 0))[0]:
            return False
        misses = known.get(emptiness, (0, 0))[1]
        if misses >= _TRIES and misses % _NOW_AND_THEN:
            self._note(site, emptiness, is_gain=False)
            return False
        return True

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


def _noted(reading: PageReading, why: str) -> PageReading:
    return replace(reading, note=why) if reading.is_shell else reading
