"""A Dask cluster as a crawl's crew. Workers may come and go; each host is leased to one of them at a time."""

import asyncio
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from topicrawl.engine.cluster.link import Link, LostError
from topicrawl.engine.cluster.station import LEASE_SECONDS
from topicrawl.engine.crew import Briefing
from topicrawl.errors import CrawlError, InputError, MissingExtraError
from topicrawl.net.messages import Ask, Failure, Fault, Response
from topicrawl.urls.parsing import host_of

_LOOK_SECONDS, _CONNECT_SECONDS = 1.0, 15


async def connect(cluster: Any) -> Any:
    """A client of our own, in this loop. `cluster` is an address, a scheduler file, or Dask's client or cluster."""
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("A crawl on a cluster", "cluster") from None
    place, given = _way_to(cluster)
    try:
        return await Client(
            **given, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS, name="topicrawl"
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise CrawlError(
            f"Cannot reach the Dask scheduler at {place}: {error}. Check the address, and Dask's TLS settings."
        ) from error


def _way_to(cluster: Any) -> tuple[str, dict[str, Any]]:
    if not isinstance(cluster, str | os.PathLike):
        scheduler = getattr(cluster, "scheduler", None)
        if address := getattr(cluster, "scheduler_address", None) or getattr(scheduler, "address", None):
            return address, {"address": address, "security": cluster.security}
    elif Path(place := os.fspath(cluster)).is_file():
        return place, {"scheduler_file": place}
    elif re.search(r":\d+$", place):
        return place, {"address": place}
    raise InputError(
        "--cluster takes an address such as tcp://10.0.0.1:8786, a scheduler file, or a running Dask client."
    )


class ClusterCrew:
    def __init__(self, client: Any, crawl: str, briefing: Briefing, patience: float) -> None:
        """`crawl` is its identity. `patience` is how long to wait while the cluster has no worker."""
        self._client, self._crawl, self._briefing, self._patience = client, crawl, briefing, patience
        self._links: dict[str, tuple[Link, asyncio.Task[None]]] = {}
        self._leases: dict[str, Link] = {}
        self._watching = asyncio.create_task(self._watch())

    @property
    def size(self) -> int:
        return max(1, len(self._links))

    async def fetch(self, ask: Ask) -> Response | Failure:
        if (link := self._leases.get(host := host_of(ask.url))) is None or not link.is_open:
            links = await self._open_links()
            if (link := self._leases.get(host)) not in links or link is None:
                link = self._leases[host] = min(links, key=lambda own: own.hosts)
                link.hosts += 1
        try:
            answer: Response | Failure = await link.do(ask)
        except LostError:
            await asyncio.sleep(LEASE_SECONDS)  # It may be only cut off, and still at it.
            return Failure(Fault.LOST, "its worker was lost")
        return answer

    async def ask(self, job: tuple[object, ...]) -> Any:
        while True:
            with suppress(LostError):
                return await min(await self._open_links(), key=lambda own: len(own.waiting)).do(job)

    async def close(self) -> None:
        links, tasks = [own for own, _ in self._links.values() if own.is_open], [own for _, own in self._links.values()]
        for task in self._watching, *tasks:
            task.cancel()
        await asyncio.gather(self._watching, *tasks, *(own.close() for own in links), return_exceptions=True)

    async def _open_links(self) -> list[Link]:
        deadline = time.monotonic() + self._patience
        while not self._watching.done():
            if links := [own for own, _ in self._links.values() if own.is_open]:
                return links
            if time.monotonic() > deadline:
                raise CrawlError(
                    f"The cluster has had no worker for {self._patience:g} seconds. Start some, and resume."
                )
            await asyncio.sleep(0.05)
        raise self._watching.exception() or AssertionError()

    async def _watch(self) -> None:
        while True:
            for worker in [worker for worker, (_, task) in self._links.items() if task.done()]:
                self._links.pop(worker)[1].result()
            if self._client.status == "closed":
                raise CrawlError("The Dask scheduler has gone. Start it again, and resume: nothing is lost.")
            with suppress(OSError):
                for worker in (
                    await self._client.nthreads() if self._client.scheduler else {}
                ).keys() - self._links.keys():
                    link = Link(self._client, worker, self._crawl, self._briefing)
                    self._links[worker] = link, asyncio.create_task(link.run())
            await asyncio.sleep(_LOOK_SECONDS)
