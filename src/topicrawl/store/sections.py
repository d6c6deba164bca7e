"""How many pages each section of a site has cost, and how many of them were worth it."""

import sqlite3
from functools import lru_cache

from topicrawl.focus.link_features import Yield, section_of


class SectionTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._cached = lru_cache(maxsize=50_000)(self._load)

    def yield_at(self, url: str) -> Yield:
        return self._cached(section_of(url))

    def add(self, url: str, *, fetched: int = 0, kept: int = 0) -> None:
        record = self.yield_at(url)
        record.fetched += fetched
        record.kept = max(0, record.kept + kept)
        row = [section_of(url), record.fetched, record.kept]
        self._db.execute("INSERT OR REPLACE INTO sections VALUES (?, ?, ?)", row)

    def _load(self, section: str) -> Yield:
        return Yield(*self._db.execute("SELECT fetched, kept FROM sections WHERE name = ?", [section]).fetchone() or ())
