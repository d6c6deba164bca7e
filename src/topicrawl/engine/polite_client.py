"""Fetches single URLs with all the politeness and guards of a crawl, for callers that wait for each response."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from topicrawl.config.run_config import Connection
from topicrawl.config.settings import Settings
from topicrawl.engine.clock import Clock, steady_clock
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.requests import MAX_HOPS, TOO_MANY_HOPS, Lookup, Rejection, Request, ResourceRequest
from topicrawl.frontier.robots_cache import RobotsCache
from topicrawl.frontier.robots_gate import RobotsGate
from topicrawl.frontier.scheduler import Scheduler
from topicrawl.net.fetcher import Fetcher, HttpFetcher
from topicrawl.net.identity import Identity
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.net.resolver import guard_name
from topicrawl.store.reasons import Reason
from topicrawl.store.tables import scratch_tables
from topicrawl.urls.addresses import AddressGuard
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import site_of

# A caller waits for no host that is paused for longer than this, and no longer than this and so many gaps in all.
_PATIENCE_SECONDS = 120.0
_PATIENCE_GAPS = 100
_LOOK_SECONDS = 0.1


class PoliteClient:
    """It queues its requests with their hosts. A crawl's coordinator sends them, or else `open_client` does."""

    def __init__(self, hosts: Hosts, clock: Clock, on_queued: Callable[[], None]) -> None:
        self._hosts = hosts
        self._clock = clock
        self._on_queued = on_queued

    async def get(self, http: HttpRequest, *, obeys_robots: bool = True) -> Response | Rejection:
        """The response at the end of any redirects."""
        for _ in range(MAX_HOPS + 1):
            result = await self._hop(http, obeys_robots)
            if not (url := _redirect_of(result)):
                return result
            http = replace(http, url=url)
        return Rejection(Reason.ERROR, TOO_MANY_HOPS)

    async def get_for_script(self, http: HttpRequest, reject: Callable[[str], Rejection | None]) -> Response | str:
        """Or why there is none. Each hop must pass `reject`, and one to another site goes without our identity."""
        for _ in range(MAX_HOPS + 1):
            result = reject(http.url) or await self._hop(http, obeys_robots=True)
            if not (url := _redirect_of(result)):
                return str(result) if isinstance(result, Rejection) else result
            is_elsewhere = site_of(url) != site_of(http.url)
            http = HttpRequest(url, http.max_bytes, is_anonymous=True) if is_elsewhere else replace(http, url=url)
        return TOO_MANY_HOPS

    async def _hop(self, http: HttpRequest, obeys_robots: bool) -> Response | Rejection:
        host = self._hosts.of(http.url)
        request = ResourceRequest(
            http=http, reply=asyncio.get_running_loop().create_future(), obeys_robots=obeys_robots
        )
        deadline = self._clock() + _PATIENCE_SECONDS + _PATIENCE_GAPS * host.gap
        self._hosts.add_urgent(request)
        self._on_queued()
        try:
            while not request.reply.done():
                now = self._clock()
                if now > deadline or host.ready_at > now + _PATIENCE_SECONDS + host.delay:
                    return Rejection(Reason.WAITING, host.problem or "its host asks for a long pause")
                await asyncio.wait([request.reply], timeout=_LOOK_SECONDS)
            return request.reply.result()
        finally:
            if request in host.resources:
                host.resources.remove(request)
                self._hosts.touch(host)


def _redirect_of(result: Response | Rejection) -> str | None:
    return resolve(result.location, result.url) if isinstance(result, Response) and result.location else None


@asynccontextmanager
async def open_client(settings: Settings, connection: Connection, given: Iterable[str]) -> AsyncIterator[PoliteClient]:
    """Outside a crawl. Only the hosts of the `given` URLs may be on private addresses."""
    clock, wake = steady_clock(), asyncio.Event()
    with scratch_tables() as tables:
        hosts = Hosts(tables.hosts, settings.delay)
        scheduler = Scheduler(hosts, RobotsGate(RobotsCache(tables.sites, settings.agent), hosts, tables.reservations))
        fetcher = HttpFetcher(
            connection.options, AddressGuard(map(guard_name, given), {}, allow_all=settings.allow_private)
        )
        sending = asyncio.create_task(
            _send(scheduler, fetcher, Identity(connection.credentials, tables.sites), wake, clock)
        )
        try:
            yield PoliteClient(hosts, clock, wake.set)
        finally:
            sending.cancel()
            with suppress(asyncio.CancelledError):
                await sending
            await fetcher.close()


async def _send(scheduler: Scheduler, fetcher: Fetcher, identity: Identity, wake: asyncio.Event, clock: Clock) -> None:
    """One request at a time."""
    while True:
        wake.clear()
        request = scheduler.next_request(clock())
        if isinstance(request, Lookup):
            scheduler.report_address(request, await fetcher.address_of(request.url))
            continue
        if isinstance(request, Request):
            result = await fetcher.fetch(identity.sign(request.http))
            if isinstance(result, Response):
                identity.note(result)
            scheduler.report(request, result, clock())
            continue
        next_time = scheduler.next_time()
        with suppress(TimeoutError):
            await asyncio.wait_for(wake.wait(), None if next_time is None else next_time - clock())
