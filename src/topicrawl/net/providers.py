"""Search providers: a wiki's MediaWiki API, and SearXNG. They are contacted only when the user names one."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlencode

from topicrawl.errors import InputError, ProviderError
from topicrawl.net.fetcher import Fetcher
from topicrawl.net.messages import Ask, Failure, Response
from topicrawl.net.options import FetchOptions
from topicrawl.net.resolving import guard_name
from topicrawl.pages.decoding import decode
from topicrawl.pages.document import Document
from topicrawl.urls.addresses import AddressGuard
from topicrawl.urls.parsing import host_of, parse_typed, resolve

_MOST_BYTES = 10 * 1024 * 1024
_MOST_REQUESTS = 8  # For one answer: redirects and retries.
_LONGEST_WAIT = 60.0
_MOST_RESULT_PAGES = 5


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str


class SearchProvider(Protocol):
    async def search(self, query: str, most: int) -> list[Hit]:
        """The best first."""


class Client:
    """One request at a time, with a gap. robots.txt is for crawlers, and not for an API that the user named."""

    def __init__(self, fetcher: Fetcher, delay: float) -> None:
        self._fetcher, self._delay = fetcher, delay
        self._not_before: dict[str, float] = {}

    async def get(self, url: str) -> Response:
        for _ in range(_MOST_REQUESTS):
            await asyncio.sleep(self._not_before.get(host_of(url), 0) - time.monotonic())
            answer = await self._fetcher.fetch(Ask(url, _MOST_BYTES))
            if isinstance(answer, Failure):
                raise ProviderError(f"{host_of(url)}: {answer.problem}. Check the address and the connection.")
            wait = answer.retry_after() if answer.status in (429, 503) else None
            self._not_before[host_of(url)] = time.monotonic() + max(self._delay, wait or 0)
            if answer.location and (target := resolve(answer.location, url)):
                url = target
            elif answer.status not in (429, 503):
                return answer
            elif wait is None or wait > _LONGEST_WAIT:
                break
        raise ProviderError(f"{host_of(url)} is busy, or redirects in a circle. Try later, or with a longer --delay.")


class MediaWiki:
    def __init__(self, client: Client, url: str) -> None:
        """`url` is the wiki's api.php, or any of its pages."""
        self._client, self._url = client, url.partition("?")[0] if "api.php" in url else url

    async def search(self, query: str, most: int) -> list[Hit]:
        with _understanding(self._url, "MediaWiki"):
            asked = {"generator": "search", "gsrsearch": query[:250], "gsrwhat": "text", "gsrlimit": min(most, 500)}
            pages = (await self._query(prop="info", inprop="url", **asked)).get("query", {}).get("pages", [])
            return _hits([(page["fullurl"], page["title"]) for page in sorted(pages, key=lambda page: page["index"])])

    async def subcategories(self, category: str, most: int) -> list[str]:
        """Their names, without the namespace. "Category:" is understood in every language."""
        with _understanding(self._url, "MediaWiki"):
            pages = (await self._query(titles=f"Category:{category}|{category}", prop="categoryinfo"))["query"]["pages"]
            titles = [page["title"] for page in pages if "categoryinfo" in page]
            if not titles:
                raise InputError(f"The wiki has no category {category!r}. Check its spelling and its capitals.")
            found = await self._query(
                list="categorymembers", cmtitle=titles[0], cmtype="subcat", cmlimit=min(most, 500)
            )
            return [member["title"].partition(":")[2] for member in found["query"]["categorymembers"]]

    async def random_titles(self, count: int) -> list[str]:
        with _understanding(self._url, "MediaWiki"):
            found = await self._query(list="random", rnnamespace=0, rnlimit=count)
            return [str(page["title"]) for page in found["query"]["random"]]

    async def _query(self, **asked: object) -> Any:
        if not self._url.endswith("api.php"):
            page = await self._client.get(self._url)
            links = Document(decode(page.content(_MOST_BYTES))).declarations.links["edituri"]
            self._url = str(resolve(links[0], page.url)).partition("?")[0]
        asked |= {"action": "query", "format": "json", "formatversion": 2}
        answer = _json(await self._client.get(f"{self._url}?{urlencode(asked, errors='replace')}"))
        if "error" in answer:
            raise ProviderError(f"The wiki refused: {answer['error']['info']} Try another wiki, or ask its owner.")
        return answer


class SearXNG:
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url.partition("?")[0].rstrip("/").removesuffix("/search") + "/search"

    async def search(self, query: str, most: int) -> list[Hit]:
        found: dict[str, Hit] = {}
        for number in range(1, _MOST_RESULT_PAGES + 1):
            asked = urlencode({"q": query, "format": "json", "pageno": number}, errors="replace")
            response, before = await self._client.get(f"{self._url}?{asked}"), len(found)
            if response.status == 403:
                raise ProviderError(f"{self._url} gives no JSON. Add json to search.formats in its settings.yml.")
            with _understanding(self._url, "SearXNG"):
                results = [(result.get("url"), result.get("title")) for result in _json(response)["results"]]
                found = {hit.url: hit for hit in [*found.values(), *_hits(results)]}
            if len(found) >= most or len(found) == before:
                break
        return list(found.values())[:most]


@asynccontextmanager
async def connect(
    wiki: str | None, searxng: str | None, options: FetchOptions, delay: float
) -> AsyncIterator[tuple[MediaWiki | None, SearXNG | None]]:
    if not (math.isfinite(delay) and delay >= 0):
        raise InputError(f"--delay must be a number of seconds, 0 or more, not {delay!r}.")
    wiki, searxng = (url and parse_typed(url) for url in (wiki, searxng))
    guard = AddressGuard([guard_name(url) for url in (wiki, searxng) if url], {}, allow_all=False)
    fetcher = Fetcher(options, guard)
    try:
        client = Client(fetcher, delay)
        yield MediaWiki(client, wiki) if wiki else None, SearXNG(client, searxng) if searxng else None
    finally:
        await fetcher.close()


def _hits(results: list[tuple[Any, Any]]) -> list[Hit]:
    return [Hit(url, str(title or "")) for given, title in results if (url := resolve(str(given)))]


def _json(response: Response) -> Any:
    if response.status != 200:
        raise ProviderError(f"{response.url.partition('?')[0]} answered HTTP {response.status}. Check the address.")
    return json.loads(response.content(_MOST_BYTES))


@contextmanager
def _understanding(url: str, software: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ProviderError(f"{url} does not answer as {software} does. Check the address.") from None
