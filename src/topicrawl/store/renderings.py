"""What the browser has brought on each site's pages of one `Emptiness`."""

import sqlite3
from typing import NamedTuple


class RenderingRecord(NamedTuple):
    gains: int = 0
    misses: int = 0
    """In a row."""


class RenderingTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, site: str, emptiness: int) -> RenderingRecord:
        query = "SELECT gains, misses FROM renderings WHERE site = ? AND emptiness = ?"
        return RenderingRecord(*self._db.execute(query, [site, emptiness]).fetchone() or ())

    def add(self, site: str, emptiness: int, *, is_gain: bool) -> None:
        self._db.execute(
            """INSERT INTO renderings VALUES (?1, ?2, ?3, NOT ?3)
            ON CONFLICT DO UPDATE SET gains = gains + ?3, misses = iif(?3, 0, misses + 1)""",
            [site, emptiness, is_gain],
        )

    def forget_misses(self) -> None:
        self._db.execute("DELETE FROM renderings WHERE NOT gains")
