"""Politeness: when each host may be asked again, and each group of hosts that share a site or a server."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from topicrawl.frontier.requests import Request, ResourceRequest, RobotsRequest
from topicrawl.store.hosts import HostRow, HostTable
from topicrawl.store.priorities import Priority
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import host_of, hostname_of
from topicrawl.urls.scope import site_of

MAX_ATTEMPTS = 4
_PARALLEL_WITHOUT_GAP = 8
_FIRST_RETRY_SECONDS = 0.5  # It doubles with each attempt.
_MAX_RETRY_AFTER = 86_400.0
# A failure doubles the backoff, a gap that is kept on top of all else, and each success takes some of it off.
_MIN_BACKOFF, _MAX_BACKOFF, _RECOVERY = 0.25, 10.0, 0.7
# A host is slow when it takes this many seconds, and this many times its own best.
_SLOW_SECONDS, _SLOW_FACTOR = 0.5, 3
_LOSSES_BEFORE_SUSPENSION = 3
# A host that is down is left alone for twice as long each time, from the first of these to the second. One that has
# worked in this run is likely to be back soon.
_SUSPENSION = (600.0, 6 * 3600.0)
_SHORT_SUSPENSION = (2.0, 30.0)
_SUSPENSION_AFTER_LOSSES = (15.0, 600.0)
_SHORT_OUTAGE_SECONDS = 1800.0


@dataclass(slots=True, eq=False)
class HostGroup:
    """The hosts of one site, or of one address and port. The user's gap holds for them together."""

    delay: float
    active: int = 0
    not_before: float = 0.0
    name: str = ""
    is_away: bool = False
    """In a shard: it is an address, and it is not this shard's turn at it."""
    parked: dict["Host", Priority] = field(default_factory=dict)
    """Those that are ready, and wait only for the group."""

    @property
    def has_room(self) -> bool:
        return not self.is_away and self.active < (1 if self.delay else _PARALLEL_WITHOUT_GAP)


@dataclass(slots=True, eq=False)
class Host:
    """While there is a gap to keep, requests go one at a time and the gap runs from the end of one to the start of the
    next. So it holds in the server's own log, however late a request leaves us or arrives there.
    """

    delay: float
    id: int
    name: str
    pages: int = 0
    listings: int = 0
    crawl_delay: float = 0.0
    not_before: float = 0.0
    problem: str | None = None
    """Why the host is paused, for the user."""

    # The rest lasts for one run only, so that a new run tries a dead host at once.
    suspended_until: float = 0.0
    active: int = 0
    unjudged: int = 0
    """Its pages that have come, and are not through the pipeline yet."""
    backoff: float = 0.0
    backed_off_at: float = 0.0
    latency: float = 0.0
    best_latency: float = math.inf
    lost: list[int] = field(default_factory=list)
    """The URLs that were given up since a page last came."""
    suspensions: int = 0
    down_since: float | None = None
    answered_at: float = 0.0
    robots_at: float = 0.0
    """When its robots.txt last came."""
    awaits_robots: bool = False
    """Or its tdmrep.json."""
    groups: list[HostGroup] = field(default_factory=list)
    """Empty until its address has been looked up."""
    urgent_robots: deque[Request] = field(default_factory=deque)
    resources: deque[Request] = field(default_factory=deque)
    urgent: deque[Request] = field(default_factory=deque)
    """Requests that already have their place in the budget: retries, redirect hops, and those of a killed run."""

    @property
    def gap(self) -> float:
        is_slow = self.latency > max(_SLOW_SECONDS, _SLOW_FACTOR * self.best_latency)
        asked = max(self.delay, self.crawl_delay)
        return asked + max(self.backoff, min(self.latency, _MAX_BACKOFF) if is_slow else 0.0)

    @property
    def has_room(self) -> bool:
        return self.active < (1 if self.gap or not self.groups else _PARALLEL_WITHOUT_GAP)

    @property
    def ready_at(self) -> float:
        return max(self.not_before, self.suspended_until)

    def keep_gap(self, now: float) -> None:
        self.not_before = max(self.not_before, now + self.gap)

    def note_answer(self, latency: float, now: float, *, is_page: bool) -> list[int]:
        """Returns the URLs that were lost to an outage, if this ends one."""
        self.latency += 0.4 * (latency - self.latency)
        self.best_latency = min(self.best_latency, latency)
        self.answered_at = now
        self.backoff = self.backoff * _RECOVERY if self.backoff > 0.02 else 0.0
        if self.down_since is not None:
            self.backoff = min(self.backoff, 4 * _MIN_BACKOFF)
            self.down_since = None
        if self.lost and not is_page:
            return []
        lost, self.lost = self.lost, []
        self.suspensions = 0
        self.problem = None
        return lost if len(lost) >= _LOSSES_BEFORE_SUSPENSION else []

    def note_failure(self, request: Request, now: float, *, is_overload: bool) -> None:
        """`request.attempts` includes this one."""
        # Requests that were already under way tell nothing new, and nor does one broken page failing again.
        if request.sent_at >= self.backed_off_at and (is_overload or request.attempts == 1):
            self.backoff = min(_MAX_BACKOFF, max(_MIN_BACKOFF, 2 * self.backoff))
            self.backed_off_at = now
        pause = _FIRST_RETRY_SECONDS * 2 ** (request.attempts - 1) if request.attempts < MAX_ATTEMPTS else 0.0
        self.not_before = max(self.not_before, now + pause)

    def grant_pause(self, seconds: float, now: float) -> None:
        self.not_before = max(self.not_before, now + min(seconds, _MAX_RETRY_AFTER))
        self.problem = f"asked for a pause of {seconds:.0f} seconds (Retry-After)"

    def note_loss(self, url_id: int, problem: str, now: float) -> None:
        """Several in a row mean that all but robots.txt is down, and that the host's other URLs are better kept."""
        self.lost.append(url_id)
        if len(self.lost) >= _LOSSES_BEFORE_SUSPENSION:
            self.suspend(problem, now, _SUSPENSION_AFTER_LOSSES)

    def suspend(self, problem: str, now: float, seconds: tuple[float, float]) -> None:
        if now >= self.suspended_until:
            self.suspended_until = now + min(seconds[0] * 2 ** min(self.suspensions, 20), seconds[1])
            self.problem = problem
            self.suspensions += 1


class Hosts:
    """Every host that has had a URL in scope."""

    def __init__(self, table: HostTable, delay: float) -> None:
        self._table = table
        self._delay = delay
        self._by_name = {row.name: Host(delay, *row) for row in table.all()}
        self._sites: dict[str, HostGroup] = {}
        self.servers: dict[str, HostGroup] = {}
        self.takes_turns = False
        """With other shards, at each server."""
        self._earliest = 0.0
        self._unsaved: set[Host] = set()
        self._touched: set[Host] = set()
        self._long_suspended: dict[Host, float] = {}  # The latest last.
        self.has_binding_news = False
        """A host has asked for a pause, which a kill must not make us forget."""

    def __len__(self) -> int:
        return len(self._by_name)

    def __iter__(self) -> Iterator[Host]:
        return iter(self._by_name.values())

    def of(self, url: str) -> Host:
        name = host_of(url)
        if name not in self._by_name:
            self._by_name[name] = Host(self._delay, len(self._by_name) + 1, name, not_before=self._earliest)
            self._unsaved.add(self._by_name[name])
        return self._by_name[name]

    def place(self, host: Host, address: str | None) -> None:
        """In its groups. Ports are different servers, apart from the two that URLs leave unnamed."""
        url = f"http://{host.name}/"
        host.groups = [self._sites.setdefault(site_of(url), HostGroup(self._delay))]
        if address:
            name = f"{address} {host.name.rpartition(']')[2].partition(':')[2]}"
            if name not in self.servers:
                self.servers[name] = HostGroup(self._delay, is_away=self.takes_turns, name=name)
            host.groups.append(self.servers[name])

    def place_if_named_by_address(self, host: Host) -> None:
        if is_address(hostname := hostname_of(f"http://{host.name}/")):
            self.place(host, hostname)

    def touch(self, *hosts: Host) -> None:
        """Their next requests, or the times for those, may have changed."""
        self._touched.update(hosts)

    def take_touched(self) -> list[Host]:
        touched = sorted(self._touched, key=lambda host: host.id)
        self._touched.clear()
        return touched

    def note_change(self, host: Host) -> None:
        """To what is stored of it."""
        self._unsaved.add(host)
        self._touched.add(host)

    def add_urgent(self, request: Request) -> None:
        host = self.of(request.url)
        if isinstance(request, RobotsRequest):
            host.urgent_robots.append(request)
        elif isinstance(request, ResourceRequest):
            host.resources.append(request)
        else:
            host.urgent.append(request)
        self._touched.add(host)

    def suspend(self, host: Host, problem: str, now: float) -> None:
        """Its robots.txt cannot be had."""
        if host.answered_at and host.down_since is None:
            host.down_since = host.answered_at
        if host.down_since is not None and now < host.down_since + _SHORT_OUTAGE_SECONDS:
            host.suspend(problem, now, _SHORT_SUSPENSION)
            return
        host.suspend(problem, now, _SUSPENSION)
        self._long_suspended.pop(host, None)
        self._long_suspended[host] = now

    def wake_suspended_since(self, time: float) -> None:
        while self._long_suspended and next(reversed(self._long_suspended.values())) >= time:
            host, _ = self._long_suspended.popitem()
            host.suspended_until = 0.0
            host.suspensions = 0
            self.note_change(host)

    def keep_gaps_after_restart(self, now: float, *, was_killed: bool) -> None:
        """A killed run may have asked any host just now, even one that it never wrote down."""
        self._earliest = now + self._delay
        for host in self:
            host.not_before = max(host.not_before, now + host.gap if was_killed else self._earliest)
            if host.crawl_delay:
                self.note_change(host)

    def save(self) -> None:
        self._table.save(
            HostRow(host.id, host.name, host.pages, host.listings, host.crawl_delay, host.not_before, host.problem)
            for host in self._unsaved
        )
        self._unsaved.clear()
        self.has_binding_news = False
