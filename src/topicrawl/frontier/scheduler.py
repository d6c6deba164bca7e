"""Chooses the next request: the best one among the hosts that are ready, once robots.txt allows it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from topicrawl.frontier.host_queue import HostQueue
from topicrawl.frontier.parking import Parking
from topicrawl.frontier.politeness import Host, Hosts
from topicrawl.frontier.requests import (
    Lookup,
    Refused,
    Rejection,
    Request,
    ReservationsRequest,
    ResourceRequest,
    RobotsRequest,
    UrlRequest,
)
from topicrawl.frontier.retries import RetryPolicy, has_failed, is_malformed, needs_proof_of_life
from topicrawl.frontier.robots_gate import RobotsGate, RobotsNews
from topicrawl.net.messages import Failure, HttpRequest, Response
from topicrawl.store.priorities import Priority, Tier
from topicrawl.store.reasons import Reason

_MAX_TRIES = 200  # At finding a request in one go. A host may have any number of URLs that are skipped.


class RequestQueue(Protocol):
    def best_priority(self, host: Host) -> Priority | None:
        """Of the host's next request, if it has one."""

    def peek(self, host: Host) -> UrlRequest | None:
        """That request. None if the order has changed: ask again, of all hosts."""

    def take(self, request: UrlRequest) -> bool:
        """The one just peeked at may go. False if it is dropped after all."""


@dataclass(frozen=True, slots=True)
class Aftermath:
    """Of an answer."""

    has_failed: bool = False
    rejection: Rejection | None = None
    """If it has failed and is not tried again."""
    revived: Sequence[int] = ()
    """The URLs that were given up in an outage which is now over."""
    robots: RobotsNews | None = None


class Scheduler:
    def __init__(
        self, hosts: Hosts, robots: RobotsGate, queues: Sequence[RequestQueue] = (), max_unjudged: float = math.inf
    ) -> None:
        """A host with `max_unjudged` pages in the pipeline gets only immediate requests."""
        self._hosts = hosts
        self._robots = robots
        self._queues = queues
        self._max_unjudged = max_unjudged
        self._retries = RetryPolicy(hosts)
        self._ready = HostQueue()
        self.parking = Parking()
        self._floor: Tier | None = None

    def set_floor(self, tier: Tier) -> None:
        """Lower requests are left waiting, and count for nothing."""
        if tier != self._floor:
            self._floor = tier
            self._hosts.touch(*self._hosts)

    def next_request(self, now: float, min_tier: Tier = Tier.LIKELY_COPY) -> Request | Refused | None:
        """One that is refused must be taken out of its queue before this is called again."""
        for _ in range(_MAX_TRIES):
            self._hosts.touch(*self.parking.take_due(now))
            self._update()
            if not (ready := self._ready.pop(now, min_tier)):
                break
            host, priority = ready
            if not host.groups:
                self._hosts.place_if_named_by_address(host)
            if self.parking.park(host, priority, now):
                continue
            self._hosts.touch(host)
            found = self._request_for(host, now) if host.groups else Lookup(http=HttpRequest(f"http://{host.name}/"))
            if isinstance(found, Request):
                host.active += 1
                for group in host.groups:
                    group.active += 1
                found.sent_at = now
            if found:
                return found
        return None

    def best_priority(self, now: float) -> Priority | None:
        """Of the request that could go now."""
        self._hosts.touch(*self.parking.take_due(now))
        self._update()
        return self._ready.best(now)

    def next_time(self) -> float | None:
        """When there will be a request; None if that depends on those that are under way."""
        self._update()
        times = [time for time in (self._ready.next_time(), self.parking.next_time()) if time is not None]
        return min(times, default=None)

    def report_address(self, lookup: Lookup, address: str | None) -> None:
        host = self._hosts.of(lookup.url)
        host.active -= 1
        self._hosts.place(host, address)
        self._hosts.touch(host)

    def report(self, request: Request, result: Response | Failure, now: float) -> Aftermath:
        """The request is over, as far as its host can tell."""
        host = self._hosts.of(request.url)
        aftermath = self._take_result(request, host, result, now)
        if isinstance(request, ReservationsRequest):
            self._robots.take_reservations(request, result, now)
        if isinstance(result, Response) and (seconds := result.retry_after()):
            host.grant_pause(seconds, now)
            self._hosts.has_binding_news = True
        return aftermath

    def _take_result(self, request: Request, host: Host, result: Response | Failure, now: float) -> Aftermath:
        if isinstance(result, Failure) or has_failed(request, result):
            rejection = self._retries.take_failure(request, host, result, now)
            self.release(request, now)
            if rejection and isinstance(request, RobotsRequest):
                self._robots.give_up(request, rejection, now, is_lasting=is_malformed(result))
            elif rejection and isinstance(request, ResourceRequest):
                request.resolve(rejection)
            return Aftermath(has_failed=True, rejection=rejection)
        revived = self._retries.take_success(request, host, result.latency, now)
        self.release(request, now)
        if isinstance(request, ResourceRequest):
            request.resolve(Rejection(Reason.TOO_LARGE, "it is too large or too slow") if _is_cut(result) else result)
        robots = self._robots.take(request, result, now) if isinstance(request, RobotsRequest) else None
        return Aftermath(revived=revived, robots=robots)

    def release(self, request: Request, now: float) -> None:
        host = self._hosts.of(request.url)
        host.active -= 1
        host.keep_gap(now)
        for group in host.groups:
            group.active -= 1
            group.not_before = now + group.delay
            self.parking.watch(group)
        self._hosts.note_change(host)

    def _update(self) -> None:
        for host in self._hosts.take_touched():
            self.parking.remove(host)
            priority = self._best(host)[0] if host.has_room else None
            if priority is None or priority.tier < (self._floor or 0):
                self._ready.remove(host)
            else:
                self._ready.put(host, priority)

    def _best(self, host: Host) -> tuple[Priority | None, RequestQueue | None]:
        """The priority of the host's next request, and its queue unless it is urgent."""
        if host.urgent_robots or (host.resources and not host.awaits_robots):
            return Priority(Tier.IMMEDIATE), None
        if host.awaits_robots or host.unjudged >= self._max_unjudged:
            return None, None
        if host.urgent:
            return Priority(Tier.URGENT), None
        offers = [(priority, queue) for queue in self._queues if (priority := queue.best_priority(host))]
        return max(offers, key=lambda offer: offer[0]) if offers else (None, None)

    def _request_for(self, host: Host, now: float) -> Request | Refused | None:
        if host.urgent_robots:
            return host.urgent_robots.popleft()
        if (queue := self._best(host)[1]) is None:
            return self._urgent_request(host, now)
        if (request := queue.peek(host)) is None:
            return None
        if obstacle := self._robots.check(request, host, now, is_stale=False):
            return Refused(request, obstacle) if isinstance(obstacle, Rejection) else obstacle
        return request if queue.take(request) else None

    def _urgent_request(self, host: Host, now: float) -> Request | Refused | None:
        line = host.resources or host.urgent
        request = line[0]
        if isinstance(request, ResourceRequest) and not request.obeys_robots:
            return line.popleft()
        obstacle = self._robots.check(request, host, now, is_stale=needs_proof_of_life(request, host))
        if isinstance(obstacle, Request):
            return obstacle
        line.popleft()
        if obstacle is None:
            return request
        if isinstance(request, ResourceRequest):
            request.resolve(obstacle)
        return Refused(request, obstacle) if isinstance(request, UrlRequest) else None


def _is_cut(response: Response) -> bool:
    return response.truncated in ("length", "time")
