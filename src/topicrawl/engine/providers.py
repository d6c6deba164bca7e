"""Connects to the search providers that the user names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from topicrawl.config.settings import Settings
from topicrawl.engine.polite_client import PoliteClient, open_client
from topicrawl.errors import ProviderError
from topicrawl.frontier.requests import Rejection
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.net.options import FetchOptions
from topicrawl.net.providers import MAX_BYTES, MediaWiki, SearXNG
from topicrawl.urls.parsing import host_of, parse_typed


class _ApiClient:
    """robots.txt is for crawlers, and not for an API that the user has named."""

    def __init__(self, client: PoliteClient) -> None:
        self._client = client

    async def get(self, url: str) -> Response:
        result = await self._client.get(HttpRequest(url, MAX_BYTES), obeys_robots=False)
        if isinstance(result, Rejection):
            raise ProviderError(f"{host_of(url)}: {result}. Check the address and the connection, or try later.")
        return result


@asynccontextmanager
async def connect(
    wiki: str | None, searxng: str | None, settings: Settings, options: FetchOptions
) -> AsyncIterator[tuple[MediaWiki | None, SearXNG | None]]:
    wiki = wiki and parse_typed(wiki)
    searxng = searxng and parse_typed(searxng)
    async with open_client(settings, options, filter(None, [wiki, searxng])) as polite:
        client = _ApiClient(polite)
        yield MediaWiki(client, wiki) if wiki else None, SearXNG(client, searxng) if searxng else None
