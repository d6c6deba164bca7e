"""What a fetch asks, and what it comes to: a response or a failure. All are plain data that can cross processes."""

import email.utils
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC
from enum import Enum, auto
from http import HTTPStatus
from typing import Literal

from topicrawl.pages.compression import inflate

_MAX_CODINGS = 5
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
Headers = list[tuple[str, str]]
Truncation = Literal["", "length", "time", "unspecified"]
"""Why a body is not whole, in the words of WARC: it is too large, too slow, or of a kind that is not read."""


@dataclass(frozen=True, slots=True)
class HttpRequest:
    url: str
    max_bytes: int | None = None
    """None for a page, where the kind of the body decides."""
    headers: dict[str, str] = field(default_factory=dict)
    is_anonymous: bool = False
    """It goes without cookies and credentials."""
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    """Headers whose values are written down nowhere."""


class ErrorKind(Enum):
    NETWORK = auto()
    """Worth another try soon: a refused or broken connection, a timeout."""
    HOST = auto()
    """Not worth another try soon: no such name, a bad certificate."""
    FORBIDDEN_ADDRESS = auto()
    TOO_LARGE = auto()
    LOST = auto()
    """The worker that had it is gone, which is no fault of the URL or its host."""


@dataclass(frozen=True, slots=True)
class Failure:
    kind: ErrorKind
    problem: str


@dataclass(frozen=True, slots=True)
class Response:
    url: str
    status: int
    headers: Headers
    """With lower-case names."""
    body: bytes
    """As sent, so perhaps compressed."""
    truncated: Truncation
    head: bytes
    """The status line and headers as received."""
    request_head: bytes
    fetched_at: float
    latency: float
    """Seconds until the headers came."""
    rendered: str | None = None
    """The HTML that its scripts have built, or that the user's reader has made of it."""
    read_as: str = ""
    """The media type whose reader has made that HTML, if one of the user's has."""

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key == name), "")

    @property
    def media_type(self) -> str:
        return media_type(self.header("content-type"))

    @property
    def location(self) -> str | None:
        """Where a redirect points, as written."""
        return (self.header("location") or None) if self.status in (301, 302, 303, 307, 308) else None

    def retry_after(self) -> float | None:
        """Seconds that the server asks us to wait. A date is read against the server's clock, which may be wrong."""
        value = self.header("retry-after")
        if value.isascii() and value.replace(".", "", 1).isdigit():
            return float(value[:12])
        until = _timestamp(value)
        return None if until is None else max(0.0, until - (_timestamp(self.header("date")) or self.fetched_at))

    def content(self, most: int) -> bytes:
        """The body without its Content-Encoding, cut off after `most` bytes. Raises ValueError if it is corrupt."""
        return decoded(self.body, self.header("content-encoding"), most)


def is_retryable(answer: Response | Failure) -> bool:
    """Whether the same request may well have a better answer soon."""
    if isinstance(answer, Failure):
        return True
    return answer.status in (408, 429) or (500 <= answer.status < 600 and answer.status not in (501, 505))


def describe(answer: Response | Failure) -> str:
    """What is wrong with it, for the user."""
    if isinstance(answer, Failure):
        return answer.problem
    if answer.truncated == "time" and answer.status < 300:
        return "it was still coming when --timeout was up"
    return f"HTTP {answer.status} {_PHRASES.get(answer.status, '')}".strip()


def decoded(body: bytes, codings: str, most: int) -> bytes:
    for coding in reversed(codings.lower().replace(",", " ").split()[:_MAX_CODINGS]):
        if coding == "deflate" or (coding in ("gzip", "x-gzip") and body.startswith(b"\x1f\x8b")):
            body = inflate(body, most)
        elif coding in ("br", "zstd", "compress"):  # Other values, such as "utf-8", are slips that browsers ignore.
            raise ValueError(f"sent as {coding}, which was not asked for")
    return body[:most]


def read_headers(raw: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name.decode("latin-1").lower(), _header_text(value)) for name, value in raw]


def _header_text(value: bytes) -> str:
    try:
        return value.decode().strip()
    except UnicodeDecodeError:
        return value.decode("latin-1").strip()


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _timestamp(date: str) -> float | None:
    try:
        moment = email.utils.parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
