"""The URLs that are left out on a guess, in groups by host and cause. `UrlTable.save` keeps their table up."""

import sqlite3

from topicrawl.store.reasons import Guess

_MATCHING = "host = coalesce(:host, host) AND guess = coalesce(:guess, guess)"


class GuessTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def groups(
        self, host: str | None = None, guess: Guess | None = None, limit: int = -1
    ) -> list[tuple[str, Guess, int]]:
        """With their sizes, the largest first."""
        query = f"""SELECT host, guess, count(*) FROM dropped WHERE {_MATCHING}
            GROUP BY host, guess ORDER BY 3 DESC, host, guess LIMIT :limit"""
        rows = self._db.execute(query, {"host": host, "guess": guess, "limit": limit})
        return [(name, Guess(cause), count) for name, cause, count in rows]

    def members(self, host: str, guess: Guess, limit: int = -1) -> list[int]:
        query = "SELECT id FROM dropped WHERE host = ? AND guess = ? ORDER BY id LIMIT ?"
        return [url_id for (url_id,) in self._db.execute(query, [host, guess, limit])]
