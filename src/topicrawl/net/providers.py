"""Search providers: a wiki's MediaWiki API, and SearXNG. They are contacted only when the user names one."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlencode

from topicrawl.errors import InputError, ProviderError
from topicrawl.net.messages import Response
from topicrawl.pages.decoding import decode
from topicrawl.pages.document import Document
from topicrawl.urls.parsing import resolve

MAX_BYTES = 10 * 1024 * 1024
_MAX_RESULT_PAGES = 5
SAY_WHO = (
    "Wikimedia's wikis turn away programs that give no way to reach their user. Give one, as in: "
    '--user-agent "mybot/1.0 (you@example.org)". If you have, try later.'
)
PASS_LIMITER = "SearXNG's limiter lets few requests through. Add your address to pass_ip in its limiter.toml."
_LOG_IN = "It wants a login. Put one in its address, as in https://ana:secret@example.org."


@dataclass(frozen=True, slots=True)
class SearchResult:
    url: str
    title: str


class SearchProvider(Protocol):
    async def search(self, query: str, most: int) -> list[SearchResult]:
        """The best first."""


class Client(Protocol):
    async def get(self, url: str) -> Response:
        """The response at the end of any redirects. Raises ProviderError if there is none."""


class MediaWiki:
    def __init__(self, client: Client, url: str) -> None:
        """`url` is the wiki's api.php, or any of its pages."""
        self._client, self._url = client, url.partition("?")[0] if "api.php" in url else url

    async def search(self, query: str, most: int) -> list[SearchResult]:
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
            page = _accepted(await self._client.get(self._url), SAY_WHO)
            links = Document(decode(page.content(MAX_BYTES))).declarations.links["edituri"]
            self._url = str(resolve(links[0], page.url)).partition("?")[0]
        asked |= {"action": "query", "format": "json", "formatversion": 2}
        answer = _json(_accepted(await self._client.get(f"{self._url}?{urlencode(asked, errors='replace')}"), SAY_WHO))
        if "error" in answer:
            is_private = answer["error"].get("code") == "readapidenied"
            remedy = (
                "Give the --cookies of a browser that is logged in."
                if is_private
                else "Try another wiki, or ask its owner."
            )
            raise ProviderError(f"The wiki refused: {answer['error']['info']} {remedy}")
        return answer


class SearXNG:
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url.partition("?")[0].rstrip("/").removesuffix("/search") + "/search"

    async def search(self, query: str, most: int) -> list[SearchResult]:
        found: dict[str, SearchResult] = {}
        for number in range(1, _MAX_RESULT_PAGES + 1):
            asked = urlencode({"q": query, "format": "json", "pageno": number}, errors="replace")
            response, before = await self._client.get(f"{self._url}?{asked}"), len(found)
            with _understanding(self._url, "SearXNG"):
                answer = _json(_accepted(response, "It gives no JSON. Add json to search.formats in its settings.yml."))
                results = [(result.get("url"), result.get("title")) for result in answer["results"]]
                if not (found or results) and (failed := answer.get("unresponsive_engines")):
                    causes = ", ".join(f"{name}: {cause}" for name, cause, *_ in failed[:5])
                    raise ProviderError(f"SearXNG found nothing, and its engines failed ({causes[:300]}). Try later.")
                found = {hit.url: hit for hit in [*found.values(), *_hits(results)]}
            if len(found) >= most or len(found) == before:
                break
        return list(found.values())[:most]


def _hits(results: list[tuple[Any, Any]]) -> list[SearchResult]:
    return [SearchResult(url, str(title or "")) for given, title in results if (url := resolve(str(given)))]


def _accepted(response: Response, if_forbidden: str) -> Response:
    if response.status != 200:
        remedy = {401: _LOG_IN, 403: if_forbidden}.get(response.status, "Check the address.")
        raise ProviderError(f"{response.url.partition('?')[0]} answered HTTP {response.status}. {remedy}")
    return response


def _json(response: Response) -> Any:
    return json.loads(response.content(MAX_BYTES))


@contextmanager
def _understanding(url: str, software: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ProviderError(f"{url} does not answer as {software} does. Check the address.") from None
