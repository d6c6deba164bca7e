"""A crew does the work that needs no knowledge of the crawl: it fetches and it reads, here or on a cluster."""

from dataclasses import dataclass
from typing import Any, Protocol

from topicrawl.engine.reader_pool import ReaderPool
from topicrawl.net.fetcher import Fetcher
from topicrawl.net.messages import Ask, Failure, Response
from topicrawl.net.options import FetchOptions
from topicrawl.urls.addresses import AddressGuard


class Crew(Protocol):
    @property
    def size(self) -> int:
        """In machines, or whatever stands for one."""

    async def fetch(self, ask: Ask) -> Response | Failure: ...

    async def ask(self, job: tuple[object, ...]) -> Any:
        """A reader's answer."""

    async def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Briefing:
    """All that a crew needs to know."""

    options: FetchOptions
    guard: AddressGuard
    model: bytes | None
    readers: int | None


class LocalCrew:
    size = 1

    def __init__(self, briefing: Briefing) -> None:
        self._fetcher = Fetcher(briefing.options, briefing.guard)
        self._readers = ReaderPool(briefing.readers, briefing.model)

    async def fetch(self, ask: Ask) -> Response | Failure:
        return await self._fetcher.fetch(ask)

    async def ask(self, job: tuple[object, ...]) -> Any:
        return await self._readers.ask(job)

    async def close(self) -> None:
        await self._readers.close()
        await self._fetcher.close()
