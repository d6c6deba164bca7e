"""The tables behind traps: what each site has shown already, and each URL pattern's run of pages with no news."""

import sqlite3
from collections.abc import Iterable
from zlib import crc32


class Seen:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, shelf: str, hashes: Iterable[int]) -> list[int]:
        """Returns those of these 32-bit hashes that are new on the shelf, such as one site's phrases."""
        base = _base_of(shelf)
        query = "INSERT OR IGNORE INTO seen SELECT value + ? FROM json_each(?) RETURNING hash"
        return [found - base for (found,) in self._db.execute(query, [base, str(list(hashes))]).fetchall()]

    def has_all(self, shelf: str, hashes: list[int]) -> bool:
        query = "SELECT 1 FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM seen WHERE hash = value + ?)"
        return not self._db.execute(query, [str(hashes), _base_of(shelf)]).fetchone()


def _base_of(shelf: str) -> int:
    return (crc32(shelf.encode()) >> 1) << 32


class Streaks:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def at_least(self, length: int) -> dict[str, int]:
        return dict(self._db.execute("SELECT pattern, length FROM streaks WHERE length >= ?", [length]))

    def lengthen(self, pattern: str) -> int:
        query = "INSERT INTO streaks VALUES (?, 1) ON CONFLICT DO UPDATE SET length = length + 1 RETURNING length"
        return int(self._db.execute(query, [pattern]).fetchall()[0][0])

    def end(self, patterns: Iterable[str]) -> None:
        self._db.executemany("DELETE FROM streaks WHERE pattern = ?", [[pattern] for pattern in patterns])
