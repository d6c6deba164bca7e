"""Takes the user's corrections into a crawl, whether it is running or not."""

import sqlite3
from collections.abc import Callable

from topicrawl.engine.rejudging import Rejudging
from topicrawl.store.corrections import Kind, Marks, Removals, corrections_after, store_correction
from topicrawl.store.folder import Folder
from topicrawl.store.state import CrawlState

_POLL_SECONDS = 0.25


class Corrections:
    is_pending = False

    def __init__(
        self,
        folder: Folder,
        db: sqlite3.Connection,
        marks: Marks,
        removals: Removals,
        rejudging: Rejudging,
    ) -> None:
        self._folder = folder
        self._db = db
        self._state = CrawlState(db)
        self._marks = marks
        self._removals = removals
        self._rejudging = rejudging
        self._polled_at = 0.0
        self.listeners: dict[Kind, Callable[[], None]] = {}
        """Each is called when corrections of its kind have been taken."""

    def step(self, now: float) -> None:
        if now >= self._polled_at + _POLL_SECONDS:
            self._polled_at = now
            self.take()

    def take(self) -> None:
        if not (new := corrections_after(self._folder, self._state.last_correction)):
            return
        self._state.last_correction = max(new)
        for correction in new.values():
            store_correction(self._db, correction)
        kinds = {correction.kind for correction in new.values()}
        if kinds & {Kind.MARK, Kind.PREFIX_MARK}:
            self._marks.reload()
            self._rejudging.request_settling()
        if kinds & {Kind.PAGE_REMOVAL, Kind.SITE_REMOVAL}:
            self._removals.reload()
            self._rejudging.request(judges_anew=False)
        for kind in kinds & self.listeners.keys():
            self.listeners[kind]()
