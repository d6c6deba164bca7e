"""Chooses the next request: the best one among the hosts that are ready."""

from topicrawl.engine.frontier import EXAMPLE_SCORE, Frontier
from topicrawl.engine.host_queue import HostQueue
from topicrawl.engine.hosts import Host, Hosts, Request
from topicrawl.engine.permissions import Permissions
from topicrawl.engine.skipping import Skipping
from topicrawl.net.robots import RobotsRules
from topicrawl.store.claims import Claim, ClaimJournal
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, Role, UrlTable
from topicrawl.urls.parsing import origin_of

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
        permissions: Permissions,
        skipping: Skipping,
        journal: ClaimJournal,
    ) -> None:
        self._max_pages = max_pages
        self._urls = urls
        self._hosts = hosts
        self._frontier = frontier
        self._permissions = permissions
        self._skipping = skipping
        self._journal = journal
        self._queue = HostQueue()
        self._floor: float | None = None
        self.wants_examples_only = True

    @property
    def is_budget_spent(self) -> bool:
        return self._frontier.spent >= self._max_pages

    def next(self, now: float) -> Request | None:
        self._update_queue()
        while host := self._queue.pop(now):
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
        (request.host.robots_errands if request.entry is None else request.host.errands).append(request)
        self._frontier.touched.add(request.host)

    def request_of(self, entry: Entry) -> Request:
        host, is_given = self._hosts.of(entry.url), entry.role != Role.LINK
        return Request(
            entry.url, host, entry.id, entry.is_listing, is_given, "", entry.depth, entry.hops, entry.attempts
        )

    def _update_queue(self) -> None:
        floor = _ERRAND_SCORE if self.is_budget_spent else EXAMPLE_SCORE if self.wants_examples_only else -float("inf")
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

    def _best(self, host: Host) -> tuple[float | None, bool]:
        """The priority of the host's next request, if it has one, and whether that is for a listing."""
        if host.robots_errands or (host.errands and not host.awaits_robots):
            return _ERRAND_SCORE, False
        if host.awaits_robots:
            return None, False
        page = self._urls.best_score(host.id, is_listing=False)
        if self._urls.best_score(host.id, is_listing=True) is None:
            return page, False
        is_due = host.pages and host.listings < _FIRST_LISTINGS + host.pages // _PAGES_A_LISTING
        listing = _LISTING_SCORE if is_due else _SPARE_LISTING_SCORE
        return (page, False) if page is not None and page > listing else (listing, True)

    def _request_for(self, host: Host, now: float) -> Request | None:
        """None if the host's next URL turns out to be forbidden, a duplicate, or no longer the best."""
        if host.robots_errands:
            return host.robots_errands.popleft()
        errand = host.errands[0].entry if host.errands else None
        entry = self._urls.get(errand) if errand else self._frontier.best(host, is_listing=self._best(host)[1])
        if entry is None:
            return None
        rules = self._permissions.of(entry.url, now)
        if rules is None:
            host.awaits_robots = True
            return Request(f"{origin_of(entry.url)}/robots.txt", host, robots_for=entry.url, depth=entry.depth)
        is_errand = bool(host.errands and host.errands.popleft())
        if not isinstance(rules, RobotsRules):
            self._urls.finish(entry, *rules)
            return None
        host.crawl_delay = max(host.crawl_delay, rules.crawl_delay)
        if not rules.allow(entry.url):
            self._urls.finish(entry, Reason.ROBOTS)
            return None
        if not is_errand:
            if self._skipping.skip(entry):
                return None
            self._frontier.claim(entry)
            if not entry.is_listing:
                self._journal.add(Claim(entry.url, entry.depth, entry.role))
        return self.request_of(entry)
