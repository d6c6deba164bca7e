"""What the browser has brought on each site's pages of one `Emptiness` or `ScriptSign`, and what it has yet to see."""

import sqlite3
from typing import NamedTuple


class RenderingRecord(NamedTuple):
    gains: int = 0
    misses: int = 0
    """In a row."""


class RenderingTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, site: str, kind: int) -> RenderingRecord:
        query = "SELECT gains, misses FROM renderings WHERE site = ? AND emptiness = ?"
        return RenderingRecord(*self._db.execute(query, [site, kind]).fetchone() or ())

    def add(self, site: str, kind: int, *, is_gain: bool) -> None:
        self._db.execute(
            """INSERT INTO renderings VALUES (:site, :kind, :gain, NOT :gain)
            ON CONFLICT DO UPDATE SET gains = gains + :gain, misses = iif(:gain, 0, misses + 1)""",
            {"site": site, "kind": kind, "gain": is_gain},
        )

    def give_new_chance(self) -> None:
        """What was in vain is tried again, and a refresh takes no page for unchanged that the browser has not seen."""
        self._db.execute("DELETE FROM renderings WHERE NOT gains")
        self._db.execute(
            """UPDATE fetches SET etag = NULL, last_modified = NULL, body_hash = NULL
            WHERE id IN (SELECT id FROM unrendered)"""
        )

    def note_sign(self, url_id: int, sign: int | None) -> None:
        if sign:
            self._db.execute("INSERT OR REPLACE INTO unrendered VALUES (?, ?)", [url_id, sign])
        else:
            self._db.execute("DELETE FROM unrendered WHERE id = ?", [url_id])

    def unrendered(self) -> list[tuple[int, int, str]]:
        """Each sign, with the number of its pages and the URL of one."""
        query = """SELECT sign, pages, url
            FROM (SELECT sign, count(*) AS pages, min(id) AS id FROM unrendered GROUP BY sign)
            CROSS JOIN urls USING (id) ORDER BY sign"""
        return self._db.execute(query).fetchall()
