"""Keeps what takes a pass over the whole crawl, so that a large crawl's screens need not wait for it."""

import sqlite3
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from topicrawl.errors import TopicrawlError
from topicrawl.store.changes import last_change
from topicrawl.store.folder import Folder
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState

_T = TypeVar("_T")
_FEW_URLS = 5000  # Up to this many, any pass is quick enough to wait for.
_REST = 10  # Keeping up with a large crawl may take a tenth of a core.
_PATIENCE_SECONDS = 0.1
_MAX_KEPT = 12


@dataclass(frozen=True, slots=True)
class Summary(Generic[_T]):
    value: _T | None
    """None until it has first been made."""
    is_fresh: bool


@dataclass(frozen=True, slots=True)
class _Kept:
    version: object
    value: Any
    due: float


class Summaries:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._kept: dict[Hashable, _Kept] = {}
        self._threads: dict[Hashable, threading.Thread] = {}
        self._errors: dict[Hashable, TopicrawlError] = {}
        """From the background, for whoever asks next."""
        self._mutex = threading.Lock()

    def fresh(self, name: Hashable, make: Callable[[sqlite3.Connection], _T]) -> _T:
        with self._folder.snapshot() as db:
            kept, version, start = self._kept.get(name), _version(db), time.thread_time()
            if kept is None or kept.version != version:
                value = make(db)
                kept = _Kept(version, value, time.monotonic() + _REST * (time.thread_time() - start))
        with self._mutex:
            self._kept.pop(name, None)
            self._kept = dict([*self._kept.items(), (name, kept)][-_MAX_KEPT:])
        return kept.value  # type: ignore[no-any-return]

    def latest(self, name: Hashable, make: Callable[[sqlite3.Connection], _T]) -> Summary[_T]:
        """Of a large crawl it may be an earlier one, while the next is being made."""
        with self._folder.snapshot() as db:
            version, is_small = _version(db), sum(Reports(db).tally().values()) <= _FEW_URLS
        if error := self._errors.pop(name, None):
            raise error
        kept = self._kept.get(name)
        if is_small or (kept and kept.version == version):
            return Summary(self.fresh(name, make), True)
        with self._mutex:
            is_resting = kept and time.monotonic() < kept.due and self._folder.is_locked()
            if not (is_resting or name in self._threads):
                self._threads[name] = threading.Thread(target=self._make, args=[name, make], daemon=True)
                self._threads[name].start()
            thread = self._threads.get(name)
        if thread:
            thread.join(_PATIENCE_SECONDS)
        kept = self._kept.get(name)
        return Summary(kept.value if kept else None, bool(kept and kept.version == version))

    def close(self) -> None:
        for thread in list(self._threads.values()):
            thread.join()

    def _make(self, name: Hashable, make: Callable[[sqlite3.Connection], Any]) -> None:
        try:
            self.fresh(name, make)
        except TopicrawlError as error:
            self._errors[name] = error
        finally:
            with self._mutex:
                del self._threads[name]


def _version(db: sqlite3.Connection) -> object:
    state = CrawlState(db)
    counters = last_change(db), state.last_correction, state.seconds, state.min_relevance
    return state.identity, counters, state.settings, Reports(db).tally()
