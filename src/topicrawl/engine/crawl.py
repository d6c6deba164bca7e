"""A crawl's parts, put together from its folder, brought back to a sound state, and committed as one."""

import sqlite3
from dataclasses import asdict, astuple, replace

from topicrawl.engine.correcting import take_corrections
from topicrawl.engine.crew import Briefing
from topicrawl.engine.dispatch import Dispatch
from topicrawl.engine.frontier import Frontier
from topicrawl.engine.hosts import Hosts
from topicrawl.engine.linking import Linking
from topicrawl.engine.order import Order
from topicrawl.engine.permissions import Permissions
from topicrawl.engine.rescoring import Rescoring
from topicrawl.engine.revisits import Revisits, end_series
from topicrawl.engine.sameness import Clusters
from topicrawl.engine.scheduler import Scheduler
from topicrawl.engine.settings import Settings, stored_settings
from topicrawl.engine.skipping import Skipping
from topicrawl.engine.traps import Traps
from topicrawl.engine.verdicts import Verdicts
from topicrawl.errors import InputError
from topicrawl.focus.links import REMEMBERED, LinkScorer
from topicrawl.net.browser import has_extra
from topicrawl.net.identity import Identity
from topicrawl.net.resolving import guard_name
from topicrawl.store.archive import Archive, Position
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.corrections import Kind
from topicrawl.store.fetches import FetchTable
from topicrawl.store.folder import Folder, State
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import UNDECIDED, Ending, Reason
from topicrawl.store.records import RecordTable
from topicrawl.store.sections import SectionTable
from topicrawl.store.sites import SiteTables
from topicrawl.store.templates import Templates
from topicrawl.store.urls import Entry, Role, Standing, UrlTable
from topicrawl.urls.addresses import AddressGuard
from topicrawl.version import VERSION

_REFUSED_LATE = (Reason.ROBOTS, Reason.PRIVATE_ADDRESS)


class Crawl:
    """All writes go into one open transaction. Between two steps of the coordinator it is always fit to commit."""

    def __init__(self, folder: Folder, db: sqlite3.Connection, journal: ClaimJournal, order: Order, now: float) -> None:
        self._folder, self.db = folder, db
        self._journal = journal
        folder.stop_request.unlink(missing_ok=True)
        self.state = state = State(db)
        before = stored_settings(db) if state.get("settings") else None
        settings, fetch_options, credentials = order.settled(before)
        self.settings = settings
        self.urls, self.pages, self.sites = UrlTable(db), PageTable(db), SiteTables(db)
        self.sections, self.templates, self.records = SectionTable(db), Templates(db), RecordTable(db)
        self.fetches = FetchTable(db)
        if not before:
            store_model(db, "blocks", order.model)
            examples = [example.to_json() for example in order.file_examples]
            state.set(examples=examples, taxonomy=list(map(astuple, order.outline)))
        self.model = stored_model(db, "blocks")
        if order.model not in (None, self.model):
            raise InputError(
                "This folder's pages were read with another model. Nothing was changed. Leave out --model, or first "
                "apply the new one with `topicrawl reread`."
            )
        self.hosts = Hosts(db, settings.delay)
        self.verdicts = Verdicts(db, settings, self.urls)
        self.topic, languages = self.verdicts.topic, self.verdicts.languages
        is_foreign = bool(set(settings.languages) - {"en"}) or not "".join(settings.topics).isascii()
        self.scorer = LinkScorer(self.topic, languages, settings.focus, may_be_romanised=is_foreign)
        self.traps, self.clusters = Traps(db, self.urls, now, is_on=settings.url_rules), Clusters(db)
        self.frontier = Frontier(
            settings, db, self.urls, self.sections, self.hosts, self.scorer, self.traps, self.verdicts.removals
        )
        self.skipping = Skipping(db, self.urls, self.frontier, order.rules, is_on=settings.url_rules)
        self.linking = Linking(db, self.urls, self.frontier, self.scorer)
        self.rescoring = Rescoring(db, self.urls, self.hosts, self.frontier, self.linking, self.scorer)
        self.permissions = Permissions(self.sites, settings.agent)
        self.revisits = self._plan_refresh(order, now)
        dispatch = Dispatch(
            self.urls, self.fetches, self.hosts, self.frontier, self.permissions, self.skipping, journal, self.forget
        )
        self.scheduler = Scheduler(settings.max_pages, self.urls, self.hosts, self.frontier, dispatch, self.revisits)
        given = [*settings.urls, *settings.example_urls, *settings.counter_example_urls, *filter(None, [settings.wiki])]
        self.guard = AddressGuard(map(guard_name, given), state.get("pinned", {}), allow_all=settings.allow_private)
        self.briefing = Briefing(fetch_options, self.guard, self.model, settings.workers)
        self.identity = Identity(credentials, self.sites.cookies)
        committed = Position(*state.get("archive", (1, 0)))
        self.archive = Archive(folder.archive, committed, f"topicrawl/{VERSION}")
        self.must_commit = False
        """Set when something has been learnt that a kill must not undo, such as a Retry-After."""
        self._saved_pins = len(self.guard.pinned)

        if self.archive.end < committed:
            self.fetches.forget_archive_from(self.archive.end)
        if before:
            self.hosts.keep_gaps_after_restart(now, was_killed=state.get("ending") == Ending.RUNNING)
            take_corrections(folder, db, self.verdicts)
            if settings.min_relevance != before.min_relevance:
                self.verdicts.give_reasons()
            self._recall()
        self._recover_claims()
        for entry in self.urls.claimed():
            self.skipping.release(entry.id)
        self._add_given()
        if before and not settings.admits_as(before):
            self.frontier.reconsider([*UNDECIDED, *_REFUSED_LATE, Reason.SKIPPED, Reason.FETCHING])
        self._keep_off_removed_sites()
        self._reopen(order, before)
        for entry in self.urls.claimed():
            self.scheduler.add_errand(self.scheduler.request_of(entry))
        lasting = replace(settings, max_time=before.max_time) if before and order.is_refresh else settings
        state.set(settings=asdict(lasting), ending=Ending.RUNNING)
        self.commit()

    def take_corrections(self) -> None:
        """Those that the user makes while the crawl runs."""
        kinds = take_corrections(self._folder, self.db, self.verdicts)
        if Kind.SITE_REMOVAL in kinds:
            self._keep_off_removed_sites()
        if Kind.MARK in kinds:
            self.scorer.topic_changed()
            self.rescoring.refresh()

    def commit(self) -> None:
        """The archive goes first: if we die before the database follows, the next run cuts it back."""
        self.linking.flush()
        self.archive.sync()
        self.hosts.save()
        self.urls.save_tally()
        self.state.set(archive=self.archive.end, spent=self.frontier.spent, shares=self.frontier.shares.spent)
        if self.frontier.is_outside_budget:
            self.state.set(allowance=self.frontier.allowance)
        if self.revisits:
            self.revisits.save()
        if self._saved_pins != len(self.guard.pinned):
            self._saved_pins = len(self.guard.pinned)
            self.state.set(pinned=self.guard.pinned)
        self.db.execute("COMMIT")
        self._journal.clear()
        self.db.execute("BEGIN IMMEDIATE")
        self.must_commit = False

    def forget(self, entry: Entry, new_hash: str | None = None) -> None:
        """Take back what a page has said; the caller gives it its new reason. Its copies are then read again."""
        self.records.forget(entry.id)
        if (old_hash := self.pages.forget(entry.id)) == new_hash:
            return
        if old_hash:
            self.fetches.note_change(entry.id)
        aliases = self.urls.pointing_at(entry.id)
        for alias in (own for own in aliases if own.reason == Reason.DUPLICATE):
            self.fetches.forget_validators(alias.id)
            if self.revisits:
                self.revisits.hurry(alias)
                self.scheduler.note_change(self.hosts.of(alias.url))
        if new_hash is None:
            self.frontier.put_back(aliases)
            self.urls.set_links(entry.id, [])

    def is_asked_to_stop(self) -> bool:
        """By another process, in a way that works on every system."""
        if is_asked := self._folder.stop_request.exists():
            self._folder.stop_request.unlink(missing_ok=True)
        return is_asked

    def _plan_refresh(self, order: Order, now: float) -> Revisits | None:
        if not order.is_refresh:
            end_series(self.state)
            return None
        revisits = Revisits(self.db, order.refresh_pages, self.settings.max_pages, self.frontier.spent, now)
        self.frontier.is_outside_budget, self.frontier.first_new_id = True, revisits.first_new_id
        return revisits

    def _reopen(self, order: Order, before: Settings | None) -> None:
        """Failed URLs if that is asked for; shells too, and also when they can be rendered for the first time."""
        can_render = has_extra() and self.settings.render != "never"
        is_new_chance = order.retry_failed or self.state.get("rendered_as") != [can_render, self.settings.render]
        self.state.set(rendered_as=[can_render, self.settings.render])
        reasons = [Reason.ERROR] * order.retry_failed + [Reason.SHELL] * (can_render and is_new_chance)
        if before and reasons and not order.is_import:
            self.db.execute("DELETE FROM renderings WHERE NOT gains")
            for entries in self.urls.with_reasons(reasons):
                for entry in entries:
                    self.frontier.reopen(entry)

    def _keep_off_removed_sites(self) -> None:
        if (sites := sorted(self.verdicts.removals.sites)) != self.state.get("avoided_sites", []):
            self.state.set(avoided_sites=sites)
            self.frontier.reconsider([Reason.WAITING, Reason.EXCLUDED])

    def _recall(self) -> None:
        """A fetched URL's evidence stays as it was, so the link scorer can learn all again from the tables."""
        entries = self.urls.latest(REMEMBERED)
        relevances = self.pages.relevances([entry.id for entry in entries])
        for entry in entries:
            self.scorer.learn(entry, relevances.get(entry.id, 0.0) * (entry.reason in (Reason.KEPT, Reason.OFF_TOPIC)))
        self.rescoring.refresh()

    def _recover_claims(self) -> None:
        for claim in self._journal.read():
            entry = self.frontier.entry_for(claim.url, claim.depth)
            if entry.reason in UNDECIDED:
                entry.role, entry.standing = claim.role, Standing.ENDORSED
                entry.depth = min(entry.depth, claim.depth)
                self.frontier.claim(entry)

    def _add_given(self) -> None:
        settings = self.settings
        for urls, role in (
            (settings.example_urls, Role.EXAMPLE),
            (settings.counter_example_urls, Role.COUNTER_EXAMPLE),
            ([*settings.urls, *settings.discovered], Role.START),
        ):
            for url in urls:
                self.frontier.add_given(url, role)
        for entry in self.urls.given():  # Each run gives them a new chance, at no further cost.
            if entry.reason in (Reason.ERROR, *_REFUSED_LATE):
                self.frontier.reopen(entry)
