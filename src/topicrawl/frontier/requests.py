"""The kinds of request. Each has its own handler of results."""

import asyncio
from dataclasses import dataclass
from typing import NamedTuple

from topicrawl.net.messages import HttpRequest, Response
from topicrawl.pages.media_types import MAX_FILE_BYTES
from topicrawl.pipeline.parsed import Document
from topicrawl.pipeline.responses import Expectation
from topicrawl.pipeline.symptoms import Screen
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Standing, UrlRecord

MAX_HOPS = 10
TOO_MANY_HOPS = f"more than {MAX_HOPS} redirects in a row"


class Rejection(NamedTuple):
    """Why a URL is not fetched, or has been given up."""

    reason: Reason
    detail: str | None = None

    def __str__(self) -> str:
        return self.detail or self.reason.meaning


@dataclass(slots=True, eq=False, kw_only=True)
class Request:
    http: HttpRequest
    depth: int = 0
    attempts: int = 0
    """Failed ones."""
    sent_at: float = 0.0
    is_optional: bool = False
    """It is for a file that most sites do not have. It is sent once, and its failure is not held against the host."""

    @property
    def url(self) -> str:
        return self.http.url


@dataclass(slots=True, eq=False, kw_only=True)
class Lookup(Request):
    """Of a host's address. Nothing is sent to the host."""


@dataclass(slots=True, eq=False, kw_only=True)
class ReservationsRequest(Request):
    """For an origin's tdmrep.json."""

    is_optional: bool = True


@dataclass(slots=True, eq=False, kw_only=True)
class RobotsRequest(Request):
    for_url: str
    """The URL that it is wanted for, which after a redirect may be on another host."""
    hops: int = 0


@dataclass(slots=True, eq=False, kw_only=True)
class ResourceRequest(Request):
    """For a caller that waits for the response itself: the browser, `records`, `extract` or a search provider."""

    reply: asyncio.Future[Response | Rejection]
    obeys_robots: bool = True

    def resolve(self, result: Response | Rejection) -> None:
        if not self.reply.done():
            self.reply.set_result(result)


@dataclass(slots=True, eq=False, kw_only=True)
class UrlRequest(Request):
    """For a URL of the crawl, whose response goes through the pipeline."""

    url_id: int
    expected: Expectation
    screen: Screen | None = None


@dataclass(slots=True, eq=False, kw_only=True)
class PageRequest(UrlRequest):
    """From the frontier: for a page, a sitemap or a feed."""

    @classmethod
    def of(cls, record: UrlRecord) -> "PageRequest":
        http = HttpRequest(record.url, MAX_FILE_BYTES if record.is_listing else None)
        expected = Expectation(is_listing=bool(record.is_listing))
        return cls(
            http=http,
            depth=record.depth,
            attempts=record.attempts,
            is_optional=record.standing == Standing.GUESSED,
            url_id=record.id,
            expected=expected,
        )


@dataclass(slots=True, eq=False, kw_only=True)
class RecrawlRequest(UrlRequest):
    """From a refresh: for a known URL, which keeps its state until the answer is in."""

    first_redirect: Document | None = None
    """The URL's own answer, while that is being followed to see where it leads."""
    hops: int = 0

    @property
    def is_detour(self) -> bool:
        """It is for a stop on that way, and not for the URL itself."""
        return bool(self.screen and self.screen.is_probe)


@dataclass(frozen=True, slots=True)
class Refused:
    """A request that must not be sent."""

    request: UrlRequest
    rejection: Rejection
