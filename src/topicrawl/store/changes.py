"""The log of URLs whose pages or records may have changed, by which the search index catches up."""

import sqlite3
from collections.abc import Iterable


def note_changes(db: sqlite3.Connection, url_ids: Iterable[int]) -> None:
    db.executemany("INSERT OR REPLACE INTO changes VALUES (NULL, ?)", [(url_id,) for url_id in url_ids])


def last_change(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM changes").fetchone()[0])


def changes_after(db: sqlite3.Connection, number: int, limit: int) -> dict[int, int]:
    """The URLs' ids, by the numbers of their latest changes, in order."""
    return dict(db.execute("SELECT number, id FROM changes WHERE number > ? ORDER BY number LIMIT ?", [number, limit]))


def count_changes_after(db: sqlite3.Connection, number: int) -> int:
    return int(db.execute("SELECT count(*) FROM changes WHERE number > ?", [number]).fetchone()[0])
