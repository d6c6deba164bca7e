"""Takes the user's corrections into a crawl, whether it is running or not."""

import sqlite3
from collections.abc import Callable

from topicrawl.engine.rejudging import Rejudging
from topicrawl.focus.examples import Example
from topicrawl.focus.features import features_of
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.corrections import Correction, Kind, Removals, corrections_after, store_correction
from topicrawl.store.folder import Folder
from topicrawl.store.pages import PageTable
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import UrlTable

_POLL_SECONDS = 0.25


class Corrections:
    is_pending = False

    def __init__(
        self,
        folder: Folder,
        db: sqlite3.Connection,
        urls: UrlTable,
        pages: PageTable,
        removals: Removals,
        relevance: Relevance,
        rejudging: Rejudging,
    ) -> None:
        self._folder = folder
        self._db = db
        self._state = CrawlState(db)
        self._urls = urls
        self._pages = pages
        self._removals = removals
        self._relevance = relevance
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
        if marks := [correction for correction in new.values() if correction.kind == Kind.MARK]:
            self._relevance.set_marks({int(mark.subject): self._example_of(mark) for mark in marks})
            self._rejudging.request(judges_anew=True)
        if kinds & {Kind.PAGE_REMOVAL, Kind.SITE_REMOVAL}:
            self._removals.reload()
            self._rejudging.request(judges_anew=False)
        for kind in kinds & self.listeners.keys():
            self.listeners[kind]()

    def _example_of(self, mark: Correction) -> Example | None:
        if mark.value and (record := self._urls.find(int(mark.subject))) and (page := self._pages.get(record.id)):
            return Example.of(features_of(record.url, page), is_positive=mark.value == "on")
        return None
