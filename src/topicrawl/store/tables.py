"""All tables of an open `crawl.db`, and its transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from topicrawl.store.anchors import AnchorTable
from topicrawl.store.changes import log_page_changes
from topicrawl.store.corrections import Marks, Removals, Restorations
from topicrawl.store.fetches import FetchTable
from topicrawl.store.hosts import HostTable
from topicrawl.store.lastmods import LastmodTable
from topicrawl.store.notices import NoticeTable
from topicrawl.store.novelty import Seen, Streaks
from topicrawl.store.observations import ObservationTable
from topicrawl.store.outbox import Outbox
from topicrawl.store.pages import PageTable
from topicrawl.store.records import RecordTable
from topicrawl.store.renderings import RenderingTable
from topicrawl.store.reservations import ReservationTable
from topicrawl.store.schema import SCHEMA
from topicrawl.store.sections import SectionTable
from topicrawl.store.sites import SiteTables
from topicrawl.store.sqlite import check_sqlite
from topicrawl.store.state import CrawlState
from topicrawl.store.templates import Templates
from topicrawl.store.urls import UrlTable


class Tables:
    """Some hold counts and caches, so one run has one of each. Code that assembles a run hands them out singly."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.state = CrawlState(db)
        self.urls = UrlTable(db)
        self.anchors = AnchorTable(db)
        self.hosts = HostTable(db)
        self.sites = SiteTables(db)
        self.reservations = ReservationTable(db)
        self.lastmods = LastmodTable(db)
        self.sections = SectionTable(db)
        self.fetches = FetchTable(db)
        self.pages = PageTable(db)
        self.templates = Templates(db)
        self.records = RecordTable(db)
        self.renderings = RenderingTable(db)
        self.observations = ObservationTable(db)
        self.notices = NoticeTable(db)
        self.seen = Seen(db)
        self.streaks = Streaks(db)
        self.removals = Removals(db)
        self.restorations = Restorations(db)
        self.marks = Marks(db)
        self.outbox = Outbox(db)

    def commit(self) -> None:
        """And begin the next transaction."""
        self.urls.save_tally()
        log_page_changes(self.db)
        self.db.execute("COMMIT")
        self.db.execute("BEGIN IMMEDIATE")


@contextmanager
def scratch_tables() -> Iterator[Tables]:
    """In a temporary database, which goes to the disk only if it grows large."""
    check_sqlite()
    with closing(sqlite3.connect("", isolation_level=None)) as db:
        db.executescript(f"BEGIN; {SCHEMA}")
        yield Tables(db)
