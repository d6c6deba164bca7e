"""What a fetch asks, and what it comes to: a response or a failure. All are plain data that can cross processes."""

import email.utils
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC
from enum import Enum, auto
from http import HTTPStatus
from typing import Literal
from urllib.parse import quote

from topicrawl.net.raw_bytes import as_text
from topicrawl.pages.compression import decoded

_LISTED_VALUE = re.compile(r'(?:[^",]|"(?:[^"\\]|\\.)*+"?)++')
_MEDIA_TYPE = re.compile(r"[\w!#$%&'*+.^`|~-]+/[\w!#$%&'*+.^`|~-]+", re.ASCII)
_GONE = (404, 410)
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
    MALFORMED = auto()
    """The answer is not HTTP that can be read. It would be the same again, and says nothing against the host."""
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
    def content_type(self) -> str:
        return content_type(joined(self.headers, "content-type"))

    @property
    def media_type(self) -> str:
        return media_type(self.content_type)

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

    def content(self, most: int, *, may_be_cut: bool = False) -> bytes:
        """The body without its Content-Encoding, cut off after `most` bytes. Raises ValueError if it is corrupt."""
        must_be_whole = not (may_be_cut or self.truncated)
        return decoded(self.body, joined(self.headers, "content-encoding"), most, must_be_whole=must_be_whole)


def made_response(
    url: str, status: int, headers: Headers, body: bytes, truncated: Truncation, fetched_at: float
) -> Response:
    """Of what was fetched elsewhere."""
    headers = [(name, " ".join(value.split()).encode(errors="replace").decode()) for name, value in headers]
    head = "\r\n".join([f"HTTP/1.1 {status} ", *(f"{name}: {value}" for name, value in headers)]).encode()
    return Response(url, status, headers, body, truncated, head, b"", fetched_at, 0.0)


def is_retryable(answer: Response | Failure) -> bool:
    """Whether the same request may well have a better answer soon."""
    if isinstance(answer, Failure):
        return True
    if answer.status >= 400 and answer.status not in _GONE and answer.retry_after():  # As rate limiters send with 403.
        return True
    return answer.status in (408, 429) or (500 <= answer.status < 600 and answer.status not in (501, 505))


def describe(answer: Response | Failure) -> str:
    """What is wrong with it, for the user."""
    if isinstance(answer, Failure):
        return answer.problem
    if answer.truncated == "time" and answer.status < 300:
        return "it was still coming when --timeout was up"
    return f"HTTP {answer.status} {_PHRASES.get(answer.status, '')}".strip()


def read_headers(raw: Iterable[tuple[bytes, bytes]]) -> Headers:
    named = ((name.decode("latin-1").lower(), value) for name, value in raw)
    return [(name, _header_text(name, value.strip())) for name, value in named]


def _header_text(name: str, value: bytes) -> str:
    """What is sent back to the server keeps its bytes, in whatever encoding they are."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        if name in ("location", "refresh"):
            return quote(value, safe=bytes(range(128)))
        return as_text(value) if name == "set-cookie" else value.decode("latin-1")


def joined(headers: Headers, name: str) -> str:
    """A header that is repeated is one list."""
    return ", ".join(value for key, value in headers if key == name)


def content_type(listed: str) -> str:
    """Of a list, the last valid one, with the parameters of its earlier mentions (Fetch, "extract a MIME type")."""
    if "," not in listed:
        return listed
    chosen = ""
    for value in map(str.strip, _LISTED_VALUE.findall(listed)):
        kind = media_type(value)
        is_repeated = kind == media_type(chosen) and "charset" not in value.lower()
        if _MEDIA_TYPE.fullmatch(kind) and kind != "*/*" and not is_repeated:
            chosen = value
    return chosen


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _timestamp(date: str) -> float | None:
    try:
        moment = email.utils.parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
