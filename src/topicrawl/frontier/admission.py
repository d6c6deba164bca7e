"""Lets URLs into the frontier: each that has not been fetched gets the reason and the priority that it should have."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import add

from topicrawl.focus.link_scorer import LinkScorer, YieldAt
from topicrawl.frontier.exchange import Exchange
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Host, Hosts
from topicrawl.frontier.requests import PageRequest
from topicrawl.frontier.scoring import looks_like_a_file
from topicrawl.frontier.states import Trigger, UrlStates, may_reopen
from topicrawl.frontier.traps import Traps
from topicrawl.store.corrections import Marks
from topicrawl.store.priorities import Priority, Tier
from topicrawl.store.reasons import UNDECIDED, Reason
from topicrawl.store.urls import Role, Standing, UrlRecord, UrlTable, key_for

_MAX_INVALID_CHARACTERS = 200
_OF_MARKED_PREFIX = {True: 10.0, False: -20.0, None: 0.0}  # In log odds: enough to go first, or last.
_NEW_TIERS = (Tier.NEW_FILE, Tier.NEW_LINK)


@dataclass(frozen=True, slots=True)
class Ranking:
    scorer: LinkScorer
    traps: Traps
    yield_at: YieldAt
    marks: Marks
    custom_types: Collection[str]
    """The media types that the user has readers for."""
    favours_new_links: bool
    """Over those that waited before, as a refresh does."""

    def priorities(self, links: list[UrlRecord]) -> list[Priority]:
        scores = self.scorer.score(links, self.yield_at)
        if not self.scorer.is_final:
            scores = [score - self.traps.penalty(link) for link, score in zip(links, scores, strict=True)]
            if self.marks.prefixes:
                bonuses = [_OF_MARKED_PREFIX[self.marks.by_prefix(link.url)] for link in links]
                scores = list(map(add, scores, bonuses))
        return list(map(Priority, map(self.tier, links), scores))

    def tier(self, link: UrlRecord) -> Tier:
        is_file = not self.scorer.is_final and looks_like_a_file(link.url, self.custom_types)
        if self.favours_new_links and (link.stored_reason != Reason.WAITING or link.tier in _NEW_TIERS):
            return Tier.NEW_FILE if is_file else Tier.NEW_LINK
        return Tier.FILE if is_file else Tier.LINK


class Admission:
    def __init__(
        self,
        urls: UrlTable,
        states: UrlStates,
        hosts: Hosts,
        filters: Filters,
        ranking: Ranking,
        exchange: Exchange,
        max_pages_per_host: int | None,
    ) -> None:
        self._urls = urls
        self._states = states
        self._hosts = hosts
        self._filters = filters
        self._ranking = ranking
        self._exchange = exchange
        self._max_pages_per_host = max_pages_per_host

    def record_for(self, url: str, depth: int, *, parent: int | None = None, is_listing: bool = False) -> UrlRecord:
        """The stored one, or a new one that has yet to be saved."""
        key = key_for(url, is_listing=is_listing)
        return self._urls.find(key) or self._urls.new(key, url, is_listing=is_listing, depth=depth, parent=parent)

    def add_given(self, url: str, role: Role) -> None:
        record = self.record_for(url, 0)
        record.role = max(record.role, role)
        record.standing = Standing.ENDORSED
        self.save_closer(record, 0, None)

    def add_endorsed(self, url: str, depth: int, *, parent: int) -> None:
        """One that the site itself points out."""
        record = self.record_for(url, depth, parent=parent)
        record.standing = Standing.ENDORSED
        self.save([record])

    def endorse_links_of(self, pages: Iterable[UrlRecord]) -> None:
        """They have turned out to be on topic."""
        for page in pages:
            links = [link for link in self._urls.with_ids(self._urls.links_of(page.id)) if link.reason in UNDECIDED]
            for link in links:
                link.standing = Standing.ENDORSED
            self.save(links)

    def add_invalid(self, source: UrlRecord, hrefs: Iterable[str]) -> None:
        for href in hrefs:
            record = self.record_for(href[:_MAX_INVALID_CHARACTERS], source.depth + 1, parent=source.id)
            if record.stored_reason is None:
                self._states.move(record, Reason.INVALID)

    def save(self, records: list[UrlRecord]) -> None:
        admitted = [record for record in records if record.reason in UNDECIDED and self._admit(record)]
        links = [record for record in admitted if record.role == Role.LINK and record.standing != Standing.GUESSED]
        for link, priority in zip(links, self._ranking.priorities(links), strict=True):
            link.tier, link.score = priority
        for record in admitted:
            if record.role != Role.LINK:
                record.tier, record.score = Priority(Tier.START if record.role == Role.START else Tier.EXAMPLE)
        self._urls.save(records)

    def reopen(self, records: Iterable[UrlRecord], *triggers: Trigger) -> None:
        """Those of them that a trigger gives another chance. One that was asked for before costs no further page."""
        reopened = [record for record in records if any(may_reopen(record, trigger) for trigger in triggers)]
        for record in reopened:
            record.features.margin = None
            if record.is_counted and record.reason not in UNDECIDED and not self._filters.reject(record):
                record.attempts = record.hops = 0
                self._states.set(record, Reason.FETCHING)
                self._hosts.add_urgent(PageRequest.of(record))
            else:
                self._states.set(record, Reason.WAITING)
        self.save(reopened)

    def save_closer(self, record: UrlRecord, depth: int, parent: int | None) -> None:
        is_closer = record.move_closer(depth, parent)
        self.save([record])
        if is_closer:
            self.pass_depth_on([record])

    def pass_depth_on(self, moved: list[UrlRecord]) -> None:
        """Best-first order may reach a page by a long way. When a shorter one turns up, all below it moves up."""
        while moved:
            closer: dict[int, UrlRecord] = {}
            for source in moved:
                depth = source.depth + (source.reason != Reason.REDIRECT)
                for stored in self._urls.linked_from(source.id, depth):
                    link = closer.get(stored.id, stored)
                    if link.move_closer(source.depth if link.is_listing else depth, source.id):
                        closer[link.id] = link
            self.save(moved := list(closer.values()))

    def is_full(self, host: Host) -> bool:
        return self._max_pages_per_host is not None and host.pages >= self._max_pages_per_host

    def _admit(self, record: UrlRecord) -> bool:
        if self._exchange.is_foreign(record.url):
            self._states.set(record, Reason.ELSEWHERE)
            return False
        if rejection := self._filters.reject(record):
            if record.stored_reason == Reason.WAITING:
                self._hosts.touch(self._hosts.of(record.url))
            self._states.set(record, *rejection)
            return False
        host = self._hosts.of(record.url)
        is_over = self.is_full(host) and not record.is_listing and not record.is_counted
        self._states.set(record, Reason.HOST_LIMIT if is_over else Reason.WAITING)
        record.host = host.id
        self._hosts.touch(host)
        return True
