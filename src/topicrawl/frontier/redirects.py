"""Follows redirects, one hop at a time, so that each hop passes the filters, robots.txt and the gap again."""

from dataclasses import replace

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.claims import Claims
from topicrawl.frontier.exchange import Exchange
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.requests import MAX_HOPS, TOO_MANY_HOPS, PageRequest
from topicrawl.frontier.states import Trigger, UrlStates, may_reopen
from topicrawl.frontier.sweeps import Reconsideration
from topicrawl.store.reasons import Reason
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import Role, UrlRecord, UrlTable, key_for
from topicrawl.urls.parsing import host_of
from topicrawl.urls.scope import Scope


class Redirects:
    def __init__(
        self,
        urls: UrlTable,
        states: UrlStates,
        hosts: Hosts,
        filters: Filters,
        admission: Admission,
        claims: Claims,
        exchange: Exchange,
    ) -> None:
        self._urls = urls
        self._states = states
        self._hosts = hosts
        self._filters = filters
        self._admission = admission
        self._claims = claims
        self._exchange = exchange

    def follow(self, source: UrlRecord, url: str) -> None:
        """The target is fetched at once, in the source's place in the budget, unless it has been dealt with."""
        if source.hops >= MAX_HOPS:
            self._states.move(source, Reason.ERROR, TOO_MANY_HOPS)
            return
        if self._exchange.is_foreign(url):
            self.note(source, url)
            self._exchange.send_redirect(source, url)
        else:
            self._reach(self._target_of(source, url), source, url)

    def follow_from_shard(self, source: UrlRecord, url: str) -> None:
        self._reach(
            self._admission.record_for(url, source.depth, parent=source.id, is_listing=source.is_listing), source, url
        )

    def _reach(self, target: UrlRecord, source: UrlRecord, url: str) -> None:
        if target.stored_reason is None:
            target.features = replace(source.features, margin=None)
            target.pages_since_new = source.pages_since_new
            target.standing = source.standing
        target.role = target.role or source.role
        target.standing = max(target.standing, source.standing)
        # A URL that redirected before is asked again, as a site may set a cookie and send us back.
        is_open = may_reopen(target, Trigger.REDIRECT)
        if is_open:
            target.url = url
            self._states.set(target, Reason.WAITING)
            # A hop within a host is not a further page of that host.
            if host_of(source.url) == host_of(url) and not self._filters.reject(target):
                target.is_counted = True
        self._admission.save_closer(target, source.depth, source.id)
        if is_open and target.reason == Reason.WAITING:
            target.hops = source.hops + 1
            target.attempts = 0
            self._claims.claim(target, is_free=True)
            self._hosts.add_urgent(PageRequest.of(target))

    def note(self, source: UrlRecord, url: str) -> None:
        """One that was followed elsewhere, as an import finds it."""
        target = self._target_of(source, url)
        if target.stored_reason is None:
            self._admission.save([target])

    def _target_of(self, source: UrlRecord, url: str) -> UrlRecord:
        target = self._admission.record_for(url, source.depth, parent=source.id, is_listing=source.is_listing)
        if target.id != source.id:
            self._states.move(source, Reason.REDIRECT, None, target.id)
            self._urls.set_links(source.id, [target.id])
        return target


class Landings:
    """A start URL that redirects, as to its www host, takes the scope along."""

    def __init__(
        self, start_urls: list[str], scope: Scope, urls: UrlTable, state: CrawlState, reconsideration: Reconsideration
    ) -> None:
        self._start_keys = set(map(key_for, start_urls))
        self._scope = scope
        self._urls = urls
        self._state = state
        self.urls = state.landings
        self._reconsideration = reconsideration

    def note(self, record: UrlRecord) -> None:
        if self._scope.holds(record.url):
            return
        first = record
        while first.key not in self._start_keys and first.parent is not None:
            first = self._urls.get(first.parent)
        is_from_shard = first.reason == Reason.ELSEWHERE and first.role == Role.START
        if first.key in self._start_keys or is_from_shard:
            self.add(record.url)

    def add(self, url: str) -> None:
        if not self._scope.holds(url):
            self._scope.widen(url)
            self.urls.append(url)
            self._state.landings = self.urls
            self._reconsideration.request(Trigger.SCOPE)
