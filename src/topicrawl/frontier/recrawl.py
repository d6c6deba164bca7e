"""A refresh's queue: which known URLs to ask for again, and in what order."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from topicrawl.frontier.budget import OwnBudget
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Host, Hosts
from topicrawl.frontier.requests import RecrawlRequest, UrlRequest
from topicrawl.frontier.states import Trigger, may_reopen, reopened_by
from topicrawl.net.messages import HttpRequest
from topicrawl.pages.media_types import MAX_FILE_BYTES
from topicrawl.pipeline.parsed import ParsedListing
from topicrawl.pipeline.responses import Expectation
from topicrawl.pipeline.symptoms import Screen, Screening
from topicrawl.store.fetches import FetchTable, Validators
from topicrawl.store.priorities import Priority, Tier
from topicrawl.store.reasons import JUDGED, READ, UNREVEALED, Reason
from topicrawl.store.recrawls import KnownUrl, Planned, RecrawlTable
from topicrawl.store.urls import UrlRecord, UrlTable

_EARLY_SHARE, _HUB_SHARE = 0.8, 0.4  # Of the budget.
_MIN_HUB_LINKS = 5
_LINKS_IN_A_MENU = 3  # A page that more pages link to adds less to each one's worth as a hub.
# A page's changes are taken to come at random (Cho and Garcia-Molina). Its rate starts at one a month.
_PRIOR_CHANGES, _PRIOR_SECONDS = 0.5, 15 * 86_400
_MIN_SECONDS = 600  # So that the seconds between the fetches of one run decide nothing.
_OF_UNKEPT = 0.1
_OF_OLD_LASTMOD = 0.1  # Many sites do not keep their dates true, so such a page is put off and not left out.
_HELD_AS_READ = READ - UNREVEALED  # A browser, or the user's cookies, may make more of the same URL.


class RecrawlPlan:
    """The order is: listings, what they say has changed, hubs, the likeliest changes, new links, the other URLs."""

    def __init__(self, table: RecrawlTable, started_at: float, now: float) -> None:
        self._table = table
        self._now = now
        self._known = table.unchecked(reopened_by([Trigger.REFRESH]), started_at, now)

    def __len__(self) -> int:
        return len(self._known)

    def pages_by_host(self) -> Counter[int]:
        return Counter(known.host for known in self._known if known.reason in JUDGED)

    def queue(self, budget: int) -> None:
        self._table.add(self._planned(budget))
        self._known = []

    def _planned(self, budget: int) -> Iterator[Planned]:
        kept_links = self._kept_links()
        hubs, pages = [], []
        for known in self._known:
            chance = self._chance_of_change(known)
            if known.is_listing or known.reason == Reason.LISTING:
                yield Planned(known.id, known.host, Tier.LISTING_RECRAWL, chance, is_free=known.is_listing)
                continue
            if known.is_said_to_have_changed:
                yield Planned(known.id, known.host, Tier.HUB_RECRAWL, math.inf)
                continue
            if known.is_said_to_have_changed is not None:
                chance *= _OF_OLD_LASTMOD
            pages.append((chance if known.reason == Reason.KEPT else _OF_UNKEPT * chance, known.id, known.host))
            links = kept_links.get(known.id, 0.0) + (_MIN_HUB_LINKS if known.is_given else 0)
            if links >= _MIN_HUB_LINKS:
                hubs.append((chance * links, known.id))
        best_hubs = {url_id: worth for worth, url_id in sorted(hubs, reverse=True)[: math.ceil(_HUB_SHARE * budget)]}
        room = _EARLY_SHARE * budget - len(best_hubs)
        for chance, url_id, host in sorted(pages, reverse=True):
            if url_id in best_hubs:
                yield Planned(url_id, host, Tier.HUB_RECRAWL, best_hubs[url_id])
            else:
                room -= 1
                yield Planned(url_id, host, Tier.EARLY_RECRAWL if room >= 0 else Tier.LATE_RECRAWL, chance)

    def _chance_of_change(self, known: KnownUrl) -> float:
        rate = (known.changes + _PRIOR_CHANGES) / (known.known_for + _PRIOR_SECONDS)
        return -math.expm1(-rate * (max(0.0, self._now - known.checked_at) + _MIN_SECONDS))

    def _kept_links(self) -> dict[int, float]:
        """For each page, its links to kept pages. One that few other pages have counts most, so menus make no hub."""
        kept = [known.id for known in self._known if known.reason == Reason.KEPT]
        links = dict(self._table.links())
        if not links or not kept:
            return {}
        counts = np.bincount(np.concatenate([*links.values(), [max(kept)]]))
        worth = np.zeros(len(counts))
        worth[kept] = np.minimum(1, _LINKS_IN_A_MENU / np.maximum(1, counts[kept]))
        return {source: float(worth[targets].sum()) for source, targets in links.items()}


class RecrawlQueue:
    """A URL keeps its state while it waits here, so a kill or a failure takes nothing from the corpus."""

    def __init__(
        self,
        table: RecrawlTable,
        urls: UrlTable,
        fetches: FetchTable,
        hosts: Hosts,
        filters: Filters,
        screening: Screening,
        budget: OwnBudget,
    ) -> None:
        self._table = table
        self._urls = urls
        self._fetches = fetches
        self._hosts = hosts
        self._filters = filters
        self._screening = screening
        self._budget = budget
        self._reading_listings: set[Host] = set()

    def __len__(self) -> int:
        return self._table.count()

    def best_priority(self, host: Host) -> Priority | None:
        best = self._table.best(host.id)
        if not (host.active or host.unjudged):
            self._reading_listings.discard(host)
        # A listing may change the order of the pages, so they wait for it.
        is_held = best and host in self._reading_listings and best[1].tier < Tier.LISTING_RECRAWL
        return best[1] if best and not is_held else None

    def peek(self, host: Host) -> UrlRequest | None:
        best = self._table.best(host.id)
        assert best
        record = self._urls.get(best[0])
        if may_reopen(record, Trigger.REFRESH) and not self._filters.reject_known(record):
            return self.request_for(record, record.url)
        self._table.remove(record.id)
        return None

    def take(self, request: UrlRequest) -> bool:
        if request.expected.is_listing:
            self._reading_listings.add(self._hosts.of(request.url))
        if self._table.remove(request.url_id):
            self._budget.spend_on_known_url()
        return True

    def drop(self, url_id: int) -> None:
        self._table.remove(url_id)

    def hurry(self, url_ids: list[int]) -> None:
        for record in self._urls.with_ids(url_ids):
            host = self._hosts.of(record.url)
            self._table.add([Planned(record.id, host.id, Tier.HUB_RECRAWL, math.inf)])
            self._hosts.touch(host)

    def hurry_changed(self, listing: ParsedListing) -> None:
        host_ids = self._table.promote_changed(listing.lastmods, Tier.HUB_RECRAWL)
        self._hosts.touch(*(host for host in self._hosts if host.id in host_ids) if host_ids else ())

    def request_for(self, record: UrlRecord, url: str) -> RecrawlRequest:
        """Only what the crawl still holds can be unchanged. A 304 could not say that a noindex header was lifted."""
        validators = self._fetches.validators(record.id) if record.reason in _HELD_AS_READ else Validators()
        if record.reason == Reason.NOINDEX:
            validators = Validators(body_hash=validators.body_hash)
        http = HttpRequest(url, MAX_FILE_BYTES if record.is_listing else None, validators.headers)
        expected = Expectation(bool(record.is_listing), validators if validators != Validators() else None)
        screen = Screen(self._screening, record.id)
        return RecrawlRequest(http=http, depth=record.depth, url_id=record.id, expected=expected, screen=screen)

    def probe_for(self, record: UrlRecord, url: str) -> RecrawlRequest:
        """For a URL that the record's own has redirected to."""
        http = HttpRequest(url, MAX_FILE_BYTES if record.is_listing else None)
        screen = Screen(self._screening, record.id, is_probe=True)
        expected = Expectation(bool(record.is_listing))
        return RecrawlRequest(http=http, depth=record.depth, url_id=record.id, expected=expected, screen=screen)
