"""Chooses the next request: the best one among the hosts that are ready."""

import math
from typing import Literal

from topicrawl.engine.dispatch import Dispatch
from topicrawl.engine.frontier import EXAMPLE_SCORE, Frontier
from topicrawl.engine.host_queue import HostQueue
from topicrawl.engine.hosts import Host, Hosts, Request
from topicrawl.engine.revisits import Revisits
from topicrawl.store.urls import Entry, UrlTable

_Kind = Literal["errand", "page", "listing", "revisit"]
_ERRAND_SCORE = 4e6
_LISTING_SCORE, _SPARE_LISTING_SCORE = 1e6, -1e6
# Listings go before links, so that their pages are ranked with the rest, but an index of thousands of sitemaps must not
# starve the pages: a host gets a few, and then one for every few pages.
_FIRST_LISTINGS, _PAGES_A_LISTING = 3, 5


class Scheduler:
    def __init__(
        self,
        max_pages: int,
        urls: UrlTable,
        hosts: Hosts,
        frontier: Frontier,
        dispatch: Dispatch,
        revisits: Revisits | None,
    ) -> None:
        self._max_pages = max_pages
        self._urls = urls
        self._hosts = hosts
        self._frontier = frontier
        self._dispatch = dispatch
        self._revisits = revisits
        self._queue = HostQueue()
        self._floor: float | None = None
        self.wants_examples_only = True

    @property
    def budget(self) -> tuple[int, int]:
        """How much of it is used, and its size."""
        if self._revisits:
            return self._revisits.used(self._frontier.spent), self._revisits.budget
        return self._frontier.spent, self._max_pages + self._frontier.allowance

    @property
    def is_budget_spent(self) -> bool:
        used, size = self.budget
        return used >= size

    def next(self, now: float, *, errands_only: bool = False) -> Request | None:
        self._update_queue()
        while host := self._queue.pop(now, _ERRAND_SCORE if errands_only else -math.inf):
            request = self._request_for(host, now)
            if request:
                host.active += 1
                request.sent_at = now
            self._frontier.touched.add(host)
            self._update_queue()
            if request:
                return request
        return None

    def next_time(self) -> float | None:
        """When `next` will have something; None if that depends on requests that are under way."""
        self._update_queue()
        return self._queue.next_time()

    def release(self, request: Request, now: float) -> None:
        """The request is over, as far as its host can tell."""
        request.host.active -= 1
        request.host.keep_gap(now)
        self.note_change(request.host)

    def note_change(self, host: Host) -> None:
        self._hosts.mark_changed(host)
        self._frontier.touched.add(host)

    def add_errand(self, request: Request) -> None:
        (request.host.robots_errands if request.robots_for else request.host.errands).append(request)
        self._frontier.touched.add(request.host)

    def request_of(self, entry: Entry) -> Request:
        return self._dispatch.request_of(entry)

    def _update_queue(self) -> None:
        lowest = EXAMPLE_SCORE if self.wants_examples_only else self._revisits.floor if self._revisits else -math.inf
        floor = _ERRAND_SCORE if self.is_budget_spent else lowest
        touched = self._frontier.touched
        if floor != self._floor:
            self._floor = floor
            touched.update(self._hosts)
        for host in sorted(touched, key=lambda host: host.id):
            priority = self._best(host)[0] if host.has_room else None
            if priority is None or priority < floor:
                self._queue.remove(host)
            else:
                self._queue.put(host, priority)
        touched.clear()

    def _best(self, host: Host) -> tuple[float | None, _Kind]:
        """The priority of the host's next request, if it has one."""
        if host.robots_errands or (host.errands and not host.awaits_robots):
            return _ERRAND_SCORE, "errand"
        if host.awaits_robots:
            return None, "page"
        choices: list[tuple[float | None, _Kind]] = [(self._urls.best_score(host.id, is_listing=False), "page")]
        if self._urls.best_score(host.id, is_listing=True) is not None:
            is_due = host.pages and host.listings < _FIRST_LISTINGS + host.pages // _PAGES_A_LISTING
            choices.append((_LISTING_SCORE if is_due else _SPARE_LISTING_SCORE, "listing"))
        if self._revisits:
            choices.append((self._revisits.best_score(host.id), "revisit"))
        return max(choices, key=lambda choice: -math.inf if choice[0] is None else choice[0])

    def _request_for(self, host: Host, now: float) -> Request | None:
        """None if the host's next URL turns out to be forbidden, a duplicate, or no longer the best."""
        kind = self._best(host)[1]
        if kind == "errand":
            return host.robots_errands.popleft() if host.robots_errands else self._dispatch.errand(host, now)
        if kind == "revisit" and self._revisits:
            return self._dispatch.revisit(self._revisits, host, now)
        entry = self._frontier.best(host, is_listing=kind == "listing")
        return self._dispatch.first_visit(entry, host, now) if entry else None
