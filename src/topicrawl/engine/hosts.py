"""Politeness: when each host may be asked again."""

import asyncio
import math
import sqlite3
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from topicrawl.net.messages import Ask, Response
from topicrawl.urls.parsing import host_of

MOST_ATTEMPTS = 4
_PARALLEL_WITHOUT_GAP = 8
_FIRST_BACK_OFF = 0.5  # Seconds; it doubles with each attempt.
_LONGEST_RETRY_AFTER = 86_400.0
# A failure doubles the strain, a gap that is kept on top of all else, and each success takes some of it off.
_LEAST_STRAIN, _MOST_STRAIN, _RECOVERY = 0.25, 10.0, 0.7
# A host is slow when it takes this many seconds, and this many times its own best.
_SLOW_SECONDS, _SLOW_FACTOR = 0.5, 3
_LOSSES_BEFORE_PARKING = 3
# A host that is down is left alone for twice as long each time, from the first of these to the second. One that has
# worked in this run is likely to be back soon.
_PARKING, _SHORT_PARKING, _SHORT_OUTAGE = (600.0, 6 * 3600.0), (2.0, 30.0), 1800.0
_PARKING_AFTER_LOSSES = (15.0, 600.0)


@dataclass(slots=True, eq=False)
class Request:
    ask: Ask
    host: "Host"
    entry: int | None = None
    """The URL's id; None for robots.txt, and for what the browser wants."""
    is_listing: bool = False
    is_revisit: bool = False
    robots_for: str = ""
    """For robots.txt: the URL that it is wanted for, which after a redirect may be on another host."""
    depth: int = 0
    hops: int = 0
    attempts: int = 0
    sent_at: float = 0.0
    reply: "asyncio.Future[Response | str] | None" = None
    """For the browser: the response, or why there is none."""

    @property
    def url(self) -> str:
        return self.ask.url

    def answer(self, outcome: Response | str) -> None:
        if self.reply and not self.reply.done():
            self.reply.set_result(outcome)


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
    parked_until: float = 0.0
    active: int = 0
    strain: float = 0.0
    strained_at: float = 0.0
    latency: float = 0.0
    best_latency: float = math.inf
    lost: list[int] = field(default_factory=list)
    """The URLs that were given up since a page last came."""
    parkings: int = 0
    down_since: float | None = None
    answered_at: float = 0.0
    robots_at: float = 0.0
    """When its robots.txt last came."""
    awaits_robots: bool = False
    robots_errands: deque[Request] = field(default_factory=deque)
    errands: deque[Request] = field(default_factory=deque)
    """Requests that already have their place in the budget: retries, redirect hops, and those of a killed run."""

    @property
    def gap(self) -> float:
        is_slow = self.latency > max(_SLOW_SECONDS, _SLOW_FACTOR * self.best_latency)
        asked = max(self.delay, self.crawl_delay)
        return asked + max(self.strain, min(self.latency, _MOST_STRAIN) if is_slow else 0.0)

    @property
    def has_room(self) -> bool:
        return self.active < (1 if self.gap else _PARALLEL_WITHOUT_GAP)

    @property
    def ready_at(self) -> float:
        return max(self.not_before, self.parked_until)

    def keep_gap(self, now: float) -> None:
        self.not_before = max(self.not_before, now + self.gap)

    def note_answer(self, latency: float, now: float, *, is_page: bool) -> list[int]:
        """Returns the URLs that were lost to an outage, if this ends one."""
        self.latency += 0.4 * (latency - self.latency)
        self.best_latency, self.answered_at = min(self.best_latency, latency), now
        self.strain = self.strain * _RECOVERY if self.strain > 0.02 else 0.0
        if self.down_since is not None:
            self.strain, self.down_since = min(self.strain, 4 * _LEAST_STRAIN), None
        if self.lost and not is_page:
            return []
        lost, self.lost, self.parkings, self.problem = self.lost, [], 0, None
        return lost if len(lost) >= _LOSSES_BEFORE_PARKING else []

    def note_trouble(self, request: Request, now: float, *, is_overload: bool, retry_after: float | None) -> None:
        """`request.attempts` includes this one."""
        # Requests that were already under way tell nothing new, and nor does one broken page failing again.
        if request.sent_at >= self.strained_at and (is_overload or request.attempts == 1):
            self.strain, self.strained_at = min(_MOST_STRAIN, max(_LEAST_STRAIN, 2 * self.strain)), now
        back_off = _FIRST_BACK_OFF * 2 ** (request.attempts - 1) if request.attempts < MOST_ATTEMPTS else 0.0
        self.not_before = max(self.not_before, now + back_off, now + min(retry_after or 0.0, _LONGEST_RETRY_AFTER))
        if retry_after:
            self.problem = f"asked for a pause of {retry_after:.0f} seconds (Retry-After)"

    def note_loss(self, url_id: int, problem: str, now: float) -> None:
        """Several in a row mean that all but robots.txt is down, and that the host's other URLs are better kept."""
        self.lost.append(url_id)
        if len(self.lost) >= _LOSSES_BEFORE_PARKING:
            self.park(problem, now, _PARKING_AFTER_LOSSES)

    def park(self, problem: str, now: float, seconds: tuple[float, float]) -> None:
        if now >= self.parked_until:
            self.parked_until, self.problem = now + min(seconds[0] * 2 ** min(self.parkings, 20), seconds[1]), problem
            self.parkings += 1


class Hosts:
    """Every host that has had a URL in scope."""

    def __init__(self, db: sqlite3.Connection, delay: float) -> None:
        self._db = db
        self._delay = delay
        rows = db.execute("SELECT id, name, pages, listings, crawl_delay, not_before, problem FROM hosts")
        self._by_name = {row[1]: Host(delay, *row) for row in rows}
        self._earliest = 0.0
        self._changed: set[Host] = set()
        self._long_parked: dict[Host, float] = {}  # The latest last.

    def __len__(self) -> int:
        return len(self._by_name)

    def __iter__(self) -> Iterator[Host]:
        return iter(self._by_name.values())

    def of(self, url: str) -> Host:
        name = host_of(url)
        if name not in self._by_name:
            self._by_name[name] = Host(self._delay, len(self._by_name) + 1, name, not_before=self._earliest)
            self.mark_changed(self._by_name[name])
        return self._by_name[name]

    def park(self, host: Host, problem: str, now: float) -> None:
        """Its robots.txt cannot be had."""
        if host.answered_at and host.down_since is None:
            host.down_since = host.answered_at
        if host.down_since is not None and now < host.down_since + _SHORT_OUTAGE:
            host.park(problem, now, _SHORT_PARKING)
            return
        host.park(problem, now, _PARKING)
        self._long_parked.pop(host, None)
        self._long_parked[host] = now

    def wake_parked_since(self, time: float) -> Iterator[Host]:
        while self._long_parked and next(reversed(self._long_parked.values())) >= time:
            host, _ = self._long_parked.popitem()
            host.parked_until, host.parkings = 0.0, 0
            yield host

    def keep_gaps_after_restart(self, now: float, *, was_killed: bool) -> None:
        """A killed run may have asked any host just now, even one that it never wrote down."""
        self._earliest = now + self._delay
        for host in self:
            host.not_before = max(host.not_before, now + host.gap if was_killed else self._earliest)
            if host.crawl_delay:
                self.mark_changed(host)

    def mark_changed(self, host: Host) -> None:
        self._changed.add(host)

    def save(self) -> None:
        rows = [(h.id, h.name, h.pages, h.listings, h.crawl_delay, h.not_before, h.problem) for h in self._changed]
        self._db.executemany("INSERT OR REPLACE INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        self._changed.clear()
