"""The frontier: admits URLs, keeps their scores and depths current, and hands out places in the budget."""

import math
import sqlite3
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from topicrawl.engine.admission import Admission
from topicrawl.engine.hosts import Host, Hosts
from topicrawl.engine.revisits import NEW_LINK
from topicrawl.engine.settings import Settings
from topicrawl.engine.traps import Traps
from topicrawl.focus.links import LinkScorer
from topicrawl.focus.shares import Shares
from topicrawl.store.corrections import Removals
from topicrawl.store.folder import State
from topicrawl.store.reasons import UNDECIDED, Reason
from topicrawl.store.sections import SectionTable
from topicrawl.store.urls import Entry, Role, Standing, UrlTable, key_for
from topicrawl.urls.parsing import host_of

# What the user gave goes before any link, and examples before all, since pages are judged by them.
START_SCORE, EXAMPLE_SCORE = 2e6, 3e6
_EXPLORATION, _EXPLORED_RANK = 100, 40  # One fetch in so many is of a link this far down, to correct the link model.
_EXPLORED_GAP = 3.0  # At most, in log odds.
_STALE, _STALE_BATCH = 0.3, 20  # How far a score may have fallen unnoticed, and how many are then scored anew.
_MOST_INVALID_CHARACTERS = 200


class Frontier:
    """The waiting rows of the URL table, which an index keeps in order of score for each host."""

    def __init__(
        self,
        settings: Settings,
        db: sqlite3.Connection,
        urls: UrlTable,
        sections: SectionTable,
        hosts: Hosts,
        scorer: LinkScorer,
        traps: Traps,
        removals: Removals,
    ) -> None:
        self._settings = settings
        self._db = db
        self._state = state = State(db)
        self._urls = urls
        self._sections = sections
        self._hosts = hosts
        self._scorer = scorer
        self.admission = Admission(settings, state.get("landings", []), traps, removals)
        self._traps = traps
        self._start_keys = set(map(key_for, settings.start_urls))
        self.spent: int = state.get("spent", 0)
        self.allowance: int = state.get("allowance", 0)
        """Of the pages spent, those of refreshes and imports, which --max-pages does not count."""
        self.is_outside_budget = False
        self.first_new_id: float = math.inf
        """In a refresh, only the links from this one on are followed."""
        self.touched: set[Host] = set()
        """Hosts whose best URL may have changed; the scheduler empties it."""
        self.shares = Shares(state.get("shares") or [0] * max(1, len(settings.topics) + len(settings.nodes)))
        self._share_out()

    def entry_for(self, url: str, depth: int, *, parent: int | None = None, is_listing: bool = False) -> Entry:
        key = key_for(url, is_listing=is_listing)
        return self._urls.find(key) or self._urls.new(key, url, is_listing=is_listing, depth=depth, parent=parent)

    def add_given(self, url: str, role: Role) -> None:
        entry = self.entry_for(url, 0)
        entry.role, entry.standing = max(entry.role, role), Standing.ENDORSED
        if entry.reason == Reason.SKIPPED:
            self.put_back([entry])
        self._save_closer(entry, 0, None)

    def add_sitemap(self, url: str, depth: int) -> None:
        entry = self.entry_for(url, depth, is_listing=True)
        entry.standing = Standing.ENDORSED
        self.save([entry])

    def add_invalid(self, source: Entry, hrefs: Iterable[str]) -> None:
        for href in hrefs:
            entry = self.entry_for(href[:_MOST_INVALID_CHARACTERS], source.depth + 1, parent=source.id)
            if entry.stored_reason is None:
                entry.reason = Reason.INVALID
                self._urls.save([entry])

    def redirect(self, source: Entry, url: str) -> Entry | None:
        """End a URL as a redirect. Return its target if that is to be fetched now, in the source's place."""
        self._urls.finish(source, Reason.REDIRECT)
        target = self.entry_for(url, source.depth, parent=source.id, is_listing=source.is_listing)
        if target.id != source.id:
            source.target = target.id
            self._urls.save([source])
            self._urls.set_links(source.id, [target.id])
        if target.stored_reason is None:
            target.evidence, target.drought = replace(source.evidence, margin=None), source.drought
        target.role, target.standing = target.role or source.role, max(target.standing, source.standing)
        # A URL that redirected before is asked again, as a site may set a cookie and send us back.
        is_open = target.reason in UNDECIDED or target.reason in (Reason.REDIRECT, Reason.SKIPPED)
        if is_open:
            target.url, target.reason, target.target = url, Reason.WAITING, None
        is_same_host = host_of(source.url) == host_of(url)
        # A hop within a host is not a further page of that host.
        if is_open and is_same_host and not self.admission.refusal(target):
            target.is_paid = True
        self._save_closer(target, source.depth, source.id)
        if not is_open or target.reason != Reason.WAITING:
            return None
        target.hops, target.attempts = source.hops + 1, 0
        self.claim(target, is_free=True)
        return target

    def best(self, host: Host, *, is_listing: bool) -> Entry | None:
        """The host's best waiting URL. None if that has lost rank since it was scored: ask again, of all hosts."""
        entry = self._urls.best(host.id, is_listing=is_listing)[0]
        if entry.role != Role.LINK or is_listing:
            return entry
        if self._score(entry) <= entry.score - _STALE or self._traps.refusal(entry):
            self.save(self._urls.best(host.id, is_listing=False, limit=_STALE_BATCH))
            return None
        if self._scorer.is_learning and self.spent % _EXPLORATION == _EXPLORATION - 1:
            near = self._urls.best(host.id, is_listing=False, limit=_EXPLORED_RANK)
            return [other for other in near if other.score > entry.score - _EXPLORED_GAP][-1]
        return entry

    def claim(self, entry: Entry, *, is_free: bool = False) -> None:
        """Take a URL out of the frontier to fetch it, and count it unless it has been counted before."""
        host = self._hosts.of(entry.url)
        was_paid, entry.is_paid, entry.reason, entry.host = entry.is_paid, True, Reason.FETCHING, host.id
        if not entry.is_listing and (not was_paid or entry.turn is None):
            entry.turn = self.spent + (not is_free)
        self._urls.save([entry])
        if was_paid:
            return
        self._hosts.mark_changed(host)
        if entry.is_listing:
            host.listings += 1
            return
        self.spent += not is_free
        self.allowance += self.is_outside_budget and not is_free
        if not is_free and entry.role == Role.LINK and self._scorer.is_learning:
            self.shares.spent[entry.evidence.subject] += 1
            self._share_out()
        host.pages += 1
        self._sections.add(entry.url, fetched=1)
        while self._is_full(host) and (rest := self._urls.best(host.id, is_listing=False, limit=1000)):
            for other in rest:
                other.reason = Reason.HOST_LIMIT
            self._urls.save(rest)
            self.touched.add(host)

    def reopen(self, entry: Entry) -> None:
        """Give a URL that has failed a new chance, at no further cost."""
        entry.reason, entry.attempts, entry.hops = Reason.FETCHING if entry.is_paid else Reason.WAITING, 0, 0
        self.save([entry])

    def note_landing(self, entry: Entry) -> None:
        """A start URL that redirects, as to its www host, takes the scope along."""
        if self.admission.scope.holds(entry.url):
            return
        first = entry
        while first.key not in self._start_keys and first.parent is not None:
            first = self._urls.get(first.parent)
        if first.key in self._start_keys:
            self.admission.scope.widen(entry.url)
            self._state.set(landings=[*self._state.get("landings", []), entry.url])
            self.reconsider([Reason.OUT_OF_SCOPE])

    def reconsider(self, reasons: Iterable[Reason]) -> None:
        """Admit and score anew all URLs that have one of these reasons."""
        for entries in self._urls.with_reasons(reasons):
            for entry in entries:
                entry.evidence.margin = None
                if entry.reason != Reason.FETCHING or self.admission.refusal(entry):
                    entry.reason, entry.target = Reason.WAITING, None
            self.save(entries)

    def put_back(self, entries: list[Entry]) -> None:
        """Those of them that a rule has skipped."""
        skipped = [entry for entry in entries if entry.reason == Reason.SKIPPED]
        for entry in skipped:
            entry.reason, entry.target, entry.evidence.margin = Reason.WAITING, None, None
        self.save(skipped)

    def save(self, entries: list[Entry]) -> None:
        """Store entries, each undecided one with the reason and the score that it should have now."""
        admitted = [entry for entry in entries if entry.reason in UNDECIDED and self._admit(entry)]
        self._scorer.look_at(admitted)
        for entry in admitted:
            given = START_SCORE if entry.role == Role.START else EXAMPLE_SCORE
            entry.score = self._score(entry) if entry.role == Role.LINK else given
        self._urls.save(entries)

    def pass_depth_on(self, moved: list[Entry]) -> None:
        """Best-first order may reach a page by a long way. When a shorter one turns up, all below it moves up."""
        pending = deque(moved)
        while pending:
            source = pending.popleft()
            step = source.reason != Reason.REDIRECT
            below = self._urls.linked_from(source.id, source.depth + step)
            closer = [own for own in below if own.move_closer(source.depth + (step and not own.is_listing), source.id)]
            if closer:
                self.save(closer)
                pending += closer

    def _admit(self, entry: Entry) -> bool:
        if refusal := self.admission.refusal(entry):
            if entry.stored_reason == Reason.WAITING:
                self.touched.add(self._hosts.of(entry.url))
            entry.reason, entry.detail = refusal
            return False
        host = self._hosts.of(entry.url)
        is_over = self._is_full(host) and not entry.is_listing and not entry.is_paid
        entry.reason, entry.detail, entry.host = Reason.HOST_LIMIT if is_over else Reason.WAITING, None, host.id
        self.touched.add(host)
        return True

    def _score(self, entry: Entry) -> float:
        own = self._scorer.score(entry, self._sections.yield_at(entry.url)) - self._traps.penalty(entry)
        return own + NEW_LINK if entry.id >= self.first_new_id else own

    def _is_full(self, host: Host) -> bool:
        return self._settings.max_pages_per_host is not None and host.pages >= self._settings.max_pages_per_host

    def _share_out(self) -> None:
        self._urls.bonuses = self.shares.bonuses()
        # The hosts' places in the queue depend on the bonuses. With very many hosts they may lag a little.
        if len(self.shares.spent) > 1 and self.spent % (1 + len(self._hosts) // 20) == 0:
            self.touched.update(self._hosts)

    def _save_closer(self, entry: Entry, depth: int, parent: int | None) -> None:
        is_closer = entry.move_closer(depth, parent)
        self.save([entry])
        self.pass_depth_on([entry] if is_closer else [])
