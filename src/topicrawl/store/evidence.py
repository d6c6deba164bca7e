"""The evidence on each page, and which hosts' verdicts are due to be settled from it."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topicrawl.focus.evidence import Evidence, Floats

# A host is settled again whenever it has grown by this share, so that all of it takes time in proportion to its size.
_GROWTH, _MIN_CHANGES = 0.25, 8
_AMONG = "IN (SELECT value FROM json_each(?))"


class Settlement(NamedTuple):
    host: int
    waiting: int
    changes: int


class EvidenceTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.due: dict[int, None] = {}
        """The hosts that have changed much since they were settled, in order."""

    def put(self, url_id: int, evidence: Evidence, relevance: float) -> None:
        """`relevance` is the page's by itself."""
        self._db.execute("INSERT OR REPLACE INTO evidence VALUES (?, ?, NULL, ?)", [url_id, relevance, evidence.pack()])
        self._note_change(url_id)

    def remove(self, url_id: int) -> None:
        """While the page is still there."""
        if self._db.execute("DELETE FROM evidence WHERE id = ?", [url_id]).rowcount:
            self._note_change(url_id)

    def unsettle_all(self) -> None:
        hosts = self._db.execute("UPDATE settlements SET changes = changes + 1 RETURNING host").fetchall()
        self.due |= dict.fromkeys(host for (host,) in hosts)

    def settlements(self, only: int | None = None) -> list[Settlement]:
        where, values = ("", []) if only is None else ("WHERE host = ?", [only])
        return list(
            map(Settlement._make, self._db.execute(f"SELECT host, waiting, changes FROM settlements {where}", values))
        )

    def note_settled(self, before: Settlement, pages: int, waiting: int) -> None:
        """What has changed since `before` is still to be settled."""
        query = "UPDATE settlements SET pages = ?, waiting = ?, changes = changes - ? WHERE host = ?"
        self._db.execute(query, [pages, waiting, before.changes, before.host])

    def ids_of(self, host: int, *, best: int | None = None) -> list[int]:
        """In the order of their URLs; or only so many of those that are most relevant by themselves."""
        query = f"""SELECT id FROM pages CROSS JOIN evidence USING (id) CROSS JOIN urls USING (id) WHERE pages.host = ?
            ORDER BY {"alone DESC," if best else ""} url LIMIT ?"""
        return [url_id for (url_id,) in self._db.execute(query, [host, best or -1])]

    def with_ids(self, url_ids: Sequence[int]) -> dict[int, Evidence]:
        rows = self._db.execute(f"SELECT id, data FROM evidence WHERE id {_AMONG}", [str(list(url_ids))])
        return {url_id: Evidence.unpack(data) for url_id, data in rows}

    def set_worth_asking(self, worths: dict[int, float]) -> None:
        rows = ((worth, url_id) for url_id, worth in worths.items())
        self._db.executemany("UPDATE evidence SET worth_asking = ? WHERE id = ?", rows)

    def links_among(self, url_ids: Sequence[int]) -> list[Floats]:
        """For each of these pages, the places among them of its links' targets, or -1. An alias stands for its page."""
        places = {url_id: place for place, url_id in enumerate(url_ids)}
        found = list(url_ids)
        while found:
            aliases = self._db.execute(f"SELECT id, target FROM urls WHERE target {_AMONG}", [str(found)]).fetchall()
            found = [alias for alias, _ in aliases if alias not in places]
            places = {alias: places[target] for alias, target in aliases} | places
        packed = dict(
            self._db.execute(f"SELECT source, targets FROM links WHERE source {_AMONG}", [str(list(url_ids))])
        )
        lists = (np.frombuffer(packed.get(url_id, b""), "<i8").tolist() for url_id in url_ids)
        return [np.array([places.get(target, -1) for target in targets], np.int32) for targets in lists]

    def _note_change(self, url_id: int) -> None:
        query = """INSERT INTO settlements (host) SELECT host FROM pages WHERE id = ?
            ON CONFLICT DO UPDATE SET changes = changes + 1 RETURNING host, pages, changes"""
        for host, pages, changes in self._db.execute(query, [url_id]).fetchall():
            if changes >= max(_MIN_CHANGES, _GROWTH * pages):
                self.due[host] = None
