"""Loads the scripts and data that the browser asks for, under the same scope, robots.txt and gaps as any page."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from topicrawl.net.messages import HttpRequest, Response
from topicrawl.pages.media_types import MAX_PAGE_BYTES, MIB
from topicrawl.urls.scope import site_of

_MAX_CACHED_BYTES = 40 * MIB
_MAX_CACHED = 2000
_Loaded = Response | str
"""A response, or why there is none."""


class SubresourceLoader:
    """A site's pages share their scripts, so those are fetched once."""

    def __init__(self, get: Callable[[HttpRequest], Awaitable[_Loaded]]) -> None:
        self._get = get
        self._scripts: OrderedDict[tuple[str, bool], asyncio.Future[_Loaded]] = OrderedDict()

    async def load(self, request: HttpRequest, *, is_script: bool) -> _Loaded:
        if not is_script:
            return await self._get(request)
        key = request.url, request.is_anonymous
        if key not in self._scripts:
            self._scripts[key] = asyncio.ensure_future(self._get(request))
        self._scripts.move_to_end(key)
        loaded = await asyncio.shield(self._scripts[key])
        if isinstance(loaded, str):
            self._scripts.pop(key, None)
        while len(self._scripts) > _MAX_CACHED or sum(map(_size, self._scripts.values())) > _MAX_CACHED_BYTES:
            self._scripts.popitem(last=False)
        return loaded


class PageLoader:
    """For one page. Its scripts get no other site's answers with our cookies or passwords."""

    def __init__(self, loader: SubresourceLoader, page_url: str) -> None:
        self._loader = loader
        self._site = site_of(page_url)
        self._known: dict[str, _Loaded] = {}
        self.problem: str | None = None
        """With the first thing that could not be had."""

    async def load(self, url: str, headers: dict[str, str], is_script: bool) -> Response | None:
        if url not in self._known:
            titled = {name.title(): value for name, value in headers.items()}
            request = HttpRequest(url, MAX_PAGE_BYTES, titled, is_anonymous=site_of(url) != self._site)
            self._known[url] = await self._loader.load(request, is_script=is_script)
        if isinstance(loaded := self._known[url], Response):
            return loaded
        self.problem = self.problem or f"it needs {url[:200]}: {loaded}"
        return None


def _size(future: asyncio.Future[_Loaded]) -> int:
    loaded = future.result() if future.done() and not future.cancelled() else ""
    return len(loaded.body) if isinstance(loaded, Response) else 0
