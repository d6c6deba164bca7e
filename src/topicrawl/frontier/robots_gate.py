"""Lets no request out unless its origin's robots.txt allows it, and none for a page before its tdmrep.json is read."""

from contextlib import suppress
from typing import NamedTuple

from topicrawl.frontier.politeness import Host, Hosts
from topicrawl.frontier.requests import MAX_HOPS, Rejection, Request, ReservationsRequest, RobotsRequest, UrlRequest
from topicrawl.frontier.robots_cache import LIFETIME, RobotsCache
from topicrawl.net import reservations, robots
from topicrawl.net.messages import Failure, HttpRequest, Response, is_retryable
from topicrawl.store.reasons import Reason
from topicrawl.store.reservations import ReservationTable
from topicrawl.urls.parsing import origin_of, resolve


class RobotsNews(NamedTuple):
    origin: str
    sitemaps: list[str]
    has_changed: bool


class RobotsGate:
    def __init__(self, cache: RobotsCache, hosts: Hosts, reserved: ReservationTable) -> None:
        self._reserved = reserved
        self._cache = cache
        self._hosts = hosts

    def check(self, request: Request, host: Host, now: float, *, is_stale: bool) -> Request | Rejection | None:
        """The request that must go first, or why this one must not go. With `is_stale`, the file is asked for anew."""
        rules = self._cache.of(request.url, now)
        if isinstance(rules, Rejection):
            return rules
        if rules is None or is_stale:
            host.awaits_robots = True
            http = HttpRequest(f"{origin_of(request.url)}/robots.txt", robots.MAX_BYTES)
            return RobotsRequest(http=http, depth=request.depth, for_url=request.url)
        host.crawl_delay = max(host.crawl_delay, rules.crawl_delay)
        if not rules.allow(request.url):
            return Rejection(Reason.ROBOTS)
        is_for_page = isinstance(request, UrlRequest) and not request.expected.is_listing
        if is_for_page and self._reserved.asked_at(origin := origin_of(request.url)) + LIFETIME < now:
            if rules.allow(origin + reservations.PATH):
                host.awaits_robots = True
                return ReservationsRequest(http=HttpRequest(origin + reservations.PATH, reservations.MAX_BYTES))
            self._reserved.set(origin, None, now)
        return None

    def take_reservations(self, request: ReservationsRequest, result: Response | Failure, now: float) -> None:
        rules = None
        if isinstance(result, Response) and not is_retryable(result):
            with suppress(ValueError):
                rules = reservations.rules_in(result.content(reservations.MAX_BYTES)) if result.is_success else []
        self._reserved.set(origin_of(request.url), rules, now)
        self._hosts.of(request.url).awaits_robots = False

    def take(self, request: RobotsRequest, response: Response, now: float) -> RobotsNews | None:
        if response.location and request.hops < MAX_HOPS and (url := resolve(response.location, request.url)):
            http = HttpRequest(url, robots.MAX_BYTES)
            self._hosts.add_urgent(
                RobotsRequest(http=http, depth=request.depth, for_url=request.for_url, hops=request.hops + 1)
            )
            return None
        try:  # Any other answer means that there is no file, which allows everything (RFC 9309 2.3.1.3).
            text = robots.robots_text(response.content(robots.MAX_BYTES)) if response.is_success else ""
        except ValueError as error:
            self.give_up(request, Rejection(Reason.ERROR, f"robots.txt: {error}"), now)
            return None
        rules, has_changed = self._cache.learn(request.for_url, text, now)
        host = self._hosts.of(request.for_url)
        host.awaits_robots = False
        host.robots_at = now
        # Only a delay that was there before can have come from the other scheme's file.
        host.crawl_delay = self._cache.crawl_delay(request.for_url) if host.crawl_delay else rules.crawl_delay
        host.keep_gap(now)
        self._hosts.note_change(host)
        self._hosts.has_binding_news |= bool(rules.crawl_delay)
        sitemaps = [url for href in rules.sitemaps if (url := resolve(href, response.url))]
        return RobotsNews(origin_of(request.for_url), sitemaps, has_changed)

    def give_up(self, request: RobotsRequest, rejection: Rejection, now: float, *, is_lasting: bool = False) -> None:
        """Without its robots.txt nothing of an origin may be fetched (RFC 9309 2.3.1.4)."""
        url = request.for_url
        host = self._hosts.of(url)
        if is_lasting or rejection.reason == Reason.PRIVATE_ADDRESS:
            self._cache.reject_origin(url, rejection, now)
        elif self._cache.only_other_scheme_works(url, now):  # A stray http link must not suspend an https site.
            self._cache.reject_origin(url, Rejection(Reason.ERROR, rejection.detail), now)
        else:
            self._hosts.suspend(host, str(rejection), now)
        host.awaits_robots = False
        self._hosts.note_change(host)
