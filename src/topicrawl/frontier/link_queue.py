"""The frontier's own queue: the waiting rows of the URL table, which an index keeps in order for each host."""

from topicrawl.frontier.admission import Admission, Ranking
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.claims import Claims
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Host
from topicrawl.frontier.requests import PageRequest, UrlRequest
from topicrawl.frontier.url_dedup import DuplicateUrlFilter
from topicrawl.store.claims import Claim, ClaimJournal
from topicrawl.store.priorities import Priority, Tier
from topicrawl.store.urls import Role, UrlRecord, UrlTable

# One fetch in so many is of a link this far down, and at most this much worse in log odds, to correct the link model.
_EXPLORATION, _EXPLORED_RANK, _EXPLORED_GAP = 100, 40, 3.0
_STALE, _STALE_BATCH = 0.3, 20  # How far a score may have fallen unnoticed, and how many are then scored anew.
# Listings go before links, so that their pages are ranked with the rest, but an index of thousands of sitemaps must not
# starve the pages: a host gets a few, and then one for every few pages.
_FIRST_LISTINGS, _PAGES_A_LISTING = 3, 5


class LinkQueue:
    def __init__(
        self,
        urls: UrlTable,
        filters: Filters,
        ranking: Ranking,
        admission: Admission,
        url_dedup: DuplicateUrlFilter,
        claims: Claims,
        journal: ClaimJournal,
        budget: Budget,
    ) -> None:
        self._urls = urls
        self._filters = filters
        self._ranking = ranking
        self._admission = admission
        self._url_dedup = url_dedup
        self._claims = claims
        self._journal = journal
        self._budget = budget
        self._peeked: UrlRecord | None = None

    def best_priority(self, host: Host) -> Priority | None:
        return self._best_kind(host)[0]

    def peek(self, host: Host) -> UrlRequest | None:
        is_listing = self._best_kind(host)[1]
        record = self._urls.best(host.id, is_listing=is_listing)[0]
        if self._is_stale(record):
            self._admission.save(self._urls.best(host.id, is_listing=is_listing, limit=_STALE_BATCH))
            return None
        is_link = record.role == Role.LINK and not is_listing
        if is_link and self._ranking.scorer.is_learning and self._budget.spent % _EXPLORATION == _EXPLORATION - 1:
            record = self._explored(host, record)
        self._peeked = record
        return PageRequest.of(record)

    def take(self, request: UrlRequest) -> bool:
        record = self._peeked
        assert record
        if self._url_dedup.skip(record):
            return False
        self._claims.claim(record)
        if not record.is_listing:
            self._journal.add(Claim(record.url, record.depth, record.role))
        return True

    def _best_kind(self, host: Host) -> tuple[Priority | None, bool]:
        """The priority of the host's next request, and whether that is for a listing."""
        of_page = self._urls.best_priority(host.id, is_listing=False)
        if self._urls.best_priority(host.id, is_listing=True) is None:
            return of_page, False
        is_due = host.pages and host.listings < _FIRST_LISTINGS + host.pages // _PAGES_A_LISTING
        of_listing = Priority(Tier.LISTING if is_due else Tier.SPARE_LISTING)
        return (of_page, False) if of_page and of_page > of_listing else (of_listing, True)

    def _is_stale(self, record: UrlRecord) -> bool:
        """The filters are asked once more, so that no pass over all URLs has to be waited for."""
        if self._filters.reject(record):
            return True
        if record.role != Role.LINK or record.is_listing:
            return False
        if self._ranking.scorer.is_final:
            return self._ranking.tier(record) < record.tier
        return self._ranking.priorities([record])[0] <= (record.tier, record.score - _STALE)

    def _explored(self, host: Host, best: UrlRecord) -> UrlRecord:
        near = self._urls.best(host.id, is_listing=False, limit=_EXPLORED_RANK)
        worst = [link for link in near if link.tier == best.tier and link.score > best.score - _EXPLORED_GAP][-1]
        return best if self._filters.reject(worst) else worst
