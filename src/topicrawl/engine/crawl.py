"""A crawl's parts, put together from its folder, brought back to a sound state, and committed as one."""

import sqlite3
from dataclasses import asdict
from functools import partial

from topicrawl.engine.frontier import Frontier
from topicrawl.engine.hosts import Hosts
from topicrawl.engine.order import Order
from topicrawl.engine.permissions import Permissions
from topicrawl.engine.rescoring import Rescoring
from topicrawl.engine.scheduler import Scheduler
from topicrawl.engine.settings import Settings, settle
from topicrawl.errors import InputError
from topicrawl.focus.genre import RECALLED
from topicrawl.focus.languages import Languages
from topicrawl.focus.links import LinkScorer
from topicrawl.focus.topic import Example, Topic
from topicrawl.net.fetcher import guard_name
from topicrawl.store.archive import Archive, Position
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.folder import Folder, State
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import UNDECIDED, Ending, Reason
from topicrawl.store.sections import SectionTable
from topicrawl.store.sites import SiteTables
from topicrawl.store.templates import Templates
from topicrawl.store.urls import Role, Standing, UrlTable
from topicrawl.urls.addresses import AddressGuard
from topicrawl.version import VERSION

_REFUSED_LATE = (Reason.ROBOTS, Reason.PRIVATE_ADDRESS)


class Crawl:
    """All writes go into one open transaction. Between two steps of the coordinator it is always fit to commit."""

    def __init__(self, folder: Folder, db: sqlite3.Connection, journal: ClaimJournal, order: Order, now: float) -> None:
        self._db = db
        self._journal = journal
        self.state = state = State(db)
        before = Settings(**stored) if (stored := state.get("settings")) else None
        self.settings = settings = settle(before, order.given)
        self.urls, self.pages, self.sites = UrlTable(db), PageTable(db), SiteTables(db)
        self.sections, self.templates = SectionTable(db), Templates(db)
        if not before:
            store_model(db, order.model)
        self.model = stored_model(db)
        if order.model not in (None, self.model):
            raise InputError(
                "This folder's pages were read with another model. Nothing was changed. Leave out --model, or first "
                "apply the new one with `topicrawl reread`."
            )
        self.hosts = Hosts(db, settings.delay)
        examples = list(map(Example.from_json, state.get("examples"))) if before else order.file_examples
        self.topic = Topic(settings.topics, examples)
        self.languages = Languages(settings.languages)
        learnt, judged = state.get("link_scorer", {}), partial(self.pages.latest, RECALLED)
        self.scorer = LinkScorer(self.topic, self.languages, settings.focus, learnt, judged)
        self.frontier = Frontier(settings, state, self.urls, self.sections, self.hosts, self.scorer)
        self.rescoring = Rescoring(state, self.urls, self.hosts, self.frontier, self.scorer)
        self.permissions = Permissions(self.sites, settings.agent)
        self.scheduler = Scheduler(settings.max_pages, self.urls, self.hosts, self.frontier, self.permissions, journal)
        given = [*settings.urls, *settings.example_urls, *settings.counter_example_urls]
        self.guard = AddressGuard(map(guard_name, given), state.get("pinned", {}), allow_all=settings.allow_private)
        committed = Position(*state.get("archive", (1, 0)))
        self.archive = Archive(folder.archive, committed, f"topicrawl/{VERSION}")
        self.must_commit = False
        """Set when something has been learnt that a kill must not undo, such as a Retry-After."""
        self._saved_learning = self.scorer.pages_learnt
        self._saved_pins = len(self.guard.pinned)

        if self.archive.end != committed:
            self.pages.forget_archive_from(self.archive.end)
        if before:
            self.hosts.keep_gaps_after_restart(now, was_killed=state.get("ending") == Ending.RUNNING)
        self._recover_claims()
        self._add_given()
        if before and not settings.admits_as(before):
            self.frontier.reconsider([*UNDECIDED, *_REFUSED_LATE, Reason.FETCHING])
        for entry in self.urls.claimed():
            self.scheduler.add_errand(self.scheduler.request_of(entry))
        state.set(settings=asdict(settings), ending=Ending.RUNNING)
        self.save_examples()
        self.commit()

    def save_examples(self) -> None:
        self.state.set(examples=[example.to_json() for example in self.topic.examples])

    def commit(self) -> None:
        """The archive goes first: if we die before the database follows, the next run cuts it back."""
        self.archive.sync()
        self.hosts.save()
        self.urls.save_tally()
        self.state.set(archive=self.archive.end, spent=self.frontier.spent)
        if self._saved_learning != self.scorer.pages_learnt:
            self._saved_learning = self.scorer.pages_learnt
            self.state.set(link_scorer=self.scorer.learnt())
        if self._saved_pins != len(self.guard.pinned):
            self._saved_pins = len(self.guard.pinned)
            self.state.set(pinned=self.guard.pinned)
        self._db.execute("COMMIT")
        self._journal.clear()
        self._db.execute("BEGIN IMMEDIATE")
        self.must_commit = False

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
            (settings.urls, Role.START),
        ):
            for url in urls:
                self.frontier.add_given(url, role)
        for entry in self.urls.given():  # Each run gives them a new chance, at no further cost.
            if entry.reason in (Reason.ERROR, *_REFUSED_LATE):
                entry.reason, entry.attempts, entry.hops = Reason.FETCHING if entry.is_paid else Reason.WAITING, 0, 0
                self.frontier.save([entry])
