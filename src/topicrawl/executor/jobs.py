"""What an executor is asked to do. It needs no knowledge of the crawl for any of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from topicrawl.net.messages import Failure, HttpRequest, Response
from topicrawl.net.options import FetchOptions
from topicrawl.pipeline.parsed import Document, Parsed
from topicrawl.pipeline.records import RecordsJob, RecordsResult
from topicrawl.pipeline.responses import Expectation, ReadOptions
from topicrawl.urls.addresses import AddressGuard


@dataclass(frozen=True, slots=True)
class FetchJob:
    request: HttpRequest
    expected: Expectation | None
    """None if the response is not to be read."""


@dataclass(frozen=True, slots=True)
class ReadJob:
    response: Response
    expected: Expectation


@dataclass(frozen=True, slots=True)
class Answer:
    """The server's part of a job is over. This is told at once, so that a host's gap need not wait for a reader."""

    result: Response | Failure
    unread_bytes: int | None = None
    """The size of the body if it is being read now. It may then be left out of `result`."""


class WorkerLostError(Exception):
    """The worker has left or died, or cannot be reached."""


class Readers(Protocol):
    async def read(self, job: ReadJob) -> Parsed: ...

    async def read_records(self, job: RecordsJob) -> RecordsResult:
        """A failure here costs the page only its records."""

    async def close(self) -> None: ...


class Executor(Readers, Protocol):
    @property
    def size(self) -> int:
        """In machines, or whatever stands for one."""

    async def address_of(self, url: str) -> str | None:
        """That of the URL's server, if the DNS tells."""

    async def fetch(self, job: FetchJob, on_answer: Callable[[Answer], None]) -> Document | None:
        """Fetch, call `on_answer` once, and read. None if nothing was to be read, or the request has failed.

        Raises WorkerLostError if the reading was lost after the answer.
        """


@dataclass(frozen=True, slots=True)
class ReaderConfig:
    options: ReadOptions
    model: bytes | None
    """The file of a block model; None for the built-in one."""
    count: int | None


@dataclass(frozen=True, slots=True)
class WorkerConfig:
    options: FetchOptions
    guard: AddressGuard
    readers: ReaderConfig
