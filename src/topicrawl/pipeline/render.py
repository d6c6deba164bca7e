"""Decides which pages go through the browser, and learns for each site whether that pays."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from topicrawl.config.settings import RenderMode
from topicrawl.errors import CrawlError
from topicrawl.net.browser import NO_BROWSER, Browser
from topicrawl.net.browser_visit import Rendered
from topicrawl.net.messages import Response
from topicrawl.pages.formats import HTML
from topicrawl.pages.script_signs import ScriptSign
from topicrawl.pages.shells import Emptiness
from topicrawl.pipeline.parsed import Parsed, ParsedPage, Redirect
from topicrawl.pipeline.readers import html_of
from topicrawl.pipeline.subresources import PageLoader, SubresourceLoader
from topicrawl.store.renderings import RenderingTable
from topicrawl.urls.scope import site_of

# After so many renderings in a row that bring nothing, only one page of that kind in `_NOW_AND_THEN` is tried.
_MAX_MISSES = 4
_NOW_AND_THEN = 25
_AT_ONCE = 3
# What a rendering must add to count as a gain.
_MORE_CHARACTERS = 100
_MORE_LINKS = 3


class Renderer:
    def __init__(
        self,
        mode: RenderMode | None,
        user_agent: str,
        table: RenderingTable,
        loader: SubresourceLoader,
        read: Callable[[Response], Awaitable[Parsed]],
    ) -> None:
        self._mode = mode
        self._table = table
        self._loader = loader
        self._read = read
        self._browser: Browser | None = Browser(user_agent)
        self._room = asyncio.Semaphore(_AT_ONCE)

    async def start(self) -> None:
        """A user who asked for a browser is told at once if there is none."""
        if self._mode and self._browser:
            await self._browser.start()

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    async def improve(self, response: Response, page: ParsedPage) -> tuple[Response, Parsed]:
        site = site_of(response.url)
        rights = page.content.rights
        may_gain = page.content.media_type == HTML and not response.read_as and (rights.may_keep or rights.may_follow)
        is_route = "#" in response.url
        if not (may_gain and (is_route or page.script_sign or self._is_wanted(site, page.emptiness))):
            return response, page
        kind = page.script_sign if page.script_sign and not page.is_shell else page.emptiness
        async with self._room:
            if not is_route and self._is_in_vain(site, kind):
                return response, self._noted(page, "running the scripts of this site's other pages brought nothing")
            loader = PageLoader(self._loader, response.url)
            rendered = await self._render(response, loader)
            if rendered.forward:
                return response, Redirect(rendered.forward) if page.emptiness else page
            built = replace(response, rendered=rendered.html.encode(errors="replace").decode())
            better = page if rendered.problem else await self._read(built)
            is_gain = not isinstance(better, ParsedPage) or _has_more(better, page)
            if self._browser:
                self._table.add(site, kind, is_gain=is_gain)
        problem = rendered.problem or loader.problem
        note = problem or "its scripts built no text"
        if rendered.is_cut_short and isinstance(better, ParsedPage):
            better = replace(better, note=f"{better.note}; its list was still growing when the browser stopped")
        if is_gain or (self._mode == "always" and not problem) or (is_route and not rendered.problem):
            return built, self._noted(better, note)
        return response, self._noted(page, note)

    def _noted(self, parsed: Parsed, note: str) -> Parsed:
        if not isinstance(parsed, ParsedPage):
            return parsed
        sign = None if self._browser else parsed.script_sign
        return replace(parsed, note=note if parsed.is_shell else parsed.note, script_sign=sign)

    async def _render(self, response: Response, loader: PageLoader) -> Rendered:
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
        is_of_shells = emptiness == Emptiness.THIN and self._table.get(site, Emptiness.SHELL).gains > 0
        return self._mode == "always" or emptiness == Emptiness.SHELL or is_of_shells

    def _is_in_vain(self, site: str, kind: Emptiness | ScriptSign) -> bool:
        misses = self._table.get(site, kind).misses
        if self._mode == "always" or misses < _MAX_MISSES or misses % _NOW_AND_THEN == 0:
            return False
        self._table.add(site, kind, is_gain=False)
        return True


def _has_more(rendered: ParsedPage, plain: ParsedPage) -> bool:
    if plain.is_shell and not rendered.is_shell and rendered.content.text not in ("", plain.content.text):
        return True
    more_text = len(rendered.content.text) - len(plain.content.text)
    more_links = len(rendered.links) - len(plain.links)
    return more_text >= _MORE_CHARACTERS or more_links >= (1 if plain.is_shell or plain.script_sign else _MORE_LINKS)
