"""When pages last changed, by the word of their sitemaps and feeds."""

import sqlite3
from collections.abc import Mapping

# A date that has moved tells of a change, even if it names only a day, or the server's clock is wrong.
_NOTE = """
    INSERT INTO lastmods VALUES (:key, :stated, min(:stated, :now))
    ON CONFLICT DO UPDATE SET stated = :stated, changed_at = :now WHERE stated < :stated
"""


class LastmodTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note(self, lastmods: Mapping[int, float], now: float) -> None:
        """By the URLs' keys."""
        self._db.executemany(_NOTE, ({"key": key, "stated": stated, "now": now} for key, stated in lastmods.items()))
