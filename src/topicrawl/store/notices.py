"""The messages of doubtful walls, each with the URL that first showed it."""

import sqlite3
from typing import NamedTuple


class Notice(NamedTuple):
    first: int
    content_hash: str
    """Of the text that it had then."""
    is_confirmed: bool


class NoticeTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def meet(self, key: int, url_id: int, content_hash: str) -> Notice:
        self._db.execute("INSERT OR IGNORE INTO notices VALUES (?, ?, ?, 0)", [key, url_id, content_hash])
        query = "SELECT first, content_hash, is_confirmed FROM notices WHERE key = ?"
        return Notice(*self._db.execute(query, [key]).fetchone())

    def confirm(self, key: int) -> None:
        self._db.execute("UPDATE notices SET is_confirmed = 1 WHERE key = ?", [key])

    def is_confirmed(self, key: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM notices WHERE key = ? AND is_confirmed", [key]).fetchone())
