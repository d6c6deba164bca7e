"""What is stored of each host that has had a URL in scope."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple


class HostRow(NamedTuple):
    id: int
    name: str
    pages: int
    listings: int
    crawl_delay: float
    not_before: float
    problem: str | None


class HostTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self) -> list[HostRow]:
        query = "SELECT id, name, pages, listings, crawl_delay, not_before, problem FROM hosts"
        return list(map(HostRow._make, self._db.execute(query)))

    def save(self, rows: Iterable[HostRow]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def has_site(self, site: str) -> bool:
        """Whether there is this host, or one under it."""
        query = "SELECT 1 FROM hosts WHERE substr('.' || name, -length(:site) - 1) = '.' || :site"
        return bool(self._db.execute(query, {"site": site}).fetchone())
