"""Connects to the search providers that the user names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from topicrawl.config.connection import fetch_options
from topicrawl.config.run_config import Connection
from topicrawl.config.secrets import Secrets, credentials_of
from topicrawl.config.settings import Settings
from topicrawl.engine.polite_client import PoliteClient, open_client
from topicrawl.errors import ProviderError
from topicrawl.frontier.requests import Rejection
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.net.providers import MAX_BYTES, PASS_LIMITER, SAY_WHO, MediaWiki, SearXNG
from topicrawl.urls.parsing import host_of, parse_typed


class _ApiClient:
    """robots.txt is for crawlers, and not for an API that the user has named."""

    def __init__(self, client: PoliteClient, headers: dict[str, str], if_limited: str) -> None:
        self._client = client
        self._headers = headers
        self._if_limited = if_limited

    async def get(self, url: str) -> Response:
        result = await self._client.get(HttpRequest(url, MAX_BYTES, self._headers), obeys_robots=False)
        if isinstance(result, Rejection):
            is_limited = str(result).startswith(("HTTP 429", "HTTP 403", "asked for a pause"))
            remedy = self._if_limited if is_limited else "Check the address and the connection, or try later."
            raise ProviderError(f"{host_of(url)}: {result}. {remedy}")
        return result


@asynccontextmanager
async def connect(
    wiki: str | None, searxng: str | None, settings: Settings, secrets: Secrets
) -> AsyncIterator[tuple[MediaWiki | None, SearXNG | None]]:
    """A secret that names no host is for the start URLs, and only without those for the provider."""
    wiki = wiki and parse_typed(secrets.take_url(wiki))
    searxng = searxng and parse_typed(secrets.take_url(searxng))
    given = list(filter(None, [wiki, searxng]))
    credentials = credentials_of(
        settings if settings.urls or settings.example_urls else replace(settings, urls=given), secrets
    )
    options = fetch_options(settings, secrets.proxy)
    # Wikimedia wants a way to reach us in the User-Agent, and SearXNG's limiter turns away all who name no language.
    contact = options.headers.get("From", "")
    for_wiki = {"User-Agent": f"{settings.user_agent} ({contact})"} if contact not in settings.user_agent else {}
    for_searxng = {"Accept-Language": options.headers.get("Accept-Language") or ", ".join(settings.languages) or "*"}
    async with open_client(settings, Connection(options, credentials), given) as client:
        yield (
            MediaWiki(_ApiClient(client, for_wiki, SAY_WHO), wiki) if wiki else None,
            SearXNG(_ApiClient(client, for_searxng, PASS_LIMITER), searxng) if searxng else None,
        )
