"""The messages of doubtful walls, each with the URL that first showed it."""

import sqlite3
from typing import NamedTuple


class Notice(NamedTuple):
    first: int
    is_confirmed: bool


class NoticeTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def meet(self, key: int, url_id: int) -> Notice:
        self._db.execute("INSERT OR IGNORE INTO notices VALUES (?, ?, 0)", [key, url_id])
        return Notice(*self._db.execute("SELECT first, is_confirmed FROM notices WHERE key = ?", [key]).fetchone())

    def confirm(self, key: int) -> None:
        self._db.execute("UPDATE notices SET is_confirmed = 1 WHERE key = ?", [key])
