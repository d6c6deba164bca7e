"""The tables of a refresh: the URLs that it has yet to ask for, and the changes that it is holding back."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicrawl.store.priorities import Priority
from topicrawl.store.reasons import JUDGED, Reason, sql_list

_KNOWN = """
    SELECT id, host, reason, is_listing, role > 0, coalesce(changes, 0), coalesce(checked_at - known_since, 0),
        coalesce(checked_at, :now), changed_at > checked_at
    FROM urls LEFT JOIN fetches USING (id) LEFT JOIN lastmods USING (key)
    WHERE is_paid AND reason IN {} AND coalesce(checked_at, 0) < :start
"""
_HOLD = """
    INSERT INTO suspects VALUES (?, ?, 1, ?, ?, ?) ON CONFLICT DO UPDATE SET
        sightings = iif(kind = excluded.kind, sightings + (refresh != excluded.refresh), 1),
        kind = excluded.kind, refresh = excluded.refresh, fetched_at = excluded.fetched_at, response = excluded.response
    RETURNING sightings
"""


class KnownUrl(NamedTuple):
    id: int
    host: int
    reason: Reason
    is_listing: bool
    is_given: bool
    changes: int
    known_for: float
    """The seconds over which those changes were seen."""
    checked_at: float
    is_said_to_have_changed: bool | None
    """Since then, by a listing. None if none gives it a date."""


class Planned(NamedTuple):
    id: int
    host: int
    tier: int
    score: float
    is_free: bool = False


class RecrawlTable:
    """The queue lasts for one run. An interrupted refresh plans it anew, from what has not been checked."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TEMP TABLE recrawls (id INTEGER PRIMARY KEY, host, tier, score, is_free)")
        db.execute("CREATE INDEX temp.recrawls_in_order ON recrawls (host, tier DESC, score DESC)")

    def unchecked(self, reasons: Collection[Reason], started_at: float, now: float) -> list[KnownUrl]:
        """The URLs that were once asked for, with no answer taken in since the refresh began.

        What an interrupted refresh was holding back is among them: by now its site may be up again.
        """
        rows = self._db.execute(_KNOWN.format(sql_list(reasons)), {"start": started_at, "now": now})
        return list(map(KnownUrl._make, rows))

    def pages_checked(self, started_at: float) -> Counter[int]:
        """By host: the stored pages whose answers have been taken in since the refresh began."""
        query = f"""
            SELECT host, count(*) FROM fetches CROSS JOIN urls USING (id) WHERE reason IN {sql_list(JUDGED)}
            AND checked_at >= ? GROUP BY host
        """
        return Counter(dict(self._db.execute(query, [started_at])))

    def links(self) -> Iterator[tuple[int, NDArray[np.int64]]]:
        """Each page with the ids that it links to."""
        for source, targets in self._db.execute("SELECT source, targets FROM links"):
            yield source, np.frombuffer(targets, "<i8")

    def add(self, rows: Iterable[Planned]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO recrawls VALUES (?, ?, ?, ?, ?)", rows)

    def promote_changed(self, keys: Collection[int], tier: int) -> list[int]:
        """Those of these waiting URLs that a listing says have changed. Returns their hosts."""
        query = """
            UPDATE recrawls SET tier = :tier, score = 1e9 WHERE tier <= :tier AND id IN (
                SELECT id FROM lastmods CROSS JOIN urls USING (key) CROSS JOIN fetches USING (id)
                WHERE lastmods.key IN (SELECT value FROM json_each(:keys)) AND changed_at > checked_at
            ) RETURNING host
        """
        return list({host for (host,) in self._db.execute(query, {"tier": tier, "keys": str(list(keys))})})

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM recrawls").fetchone()[0])

    def best(self, host: int) -> tuple[int, Priority] | None:
        query = "SELECT id, tier, score FROM recrawls WHERE host = ? ORDER BY tier DESC, score DESC LIMIT 1"
        row = self._db.execute(query, [host]).fetchone()
        return (row[0], Priority(*row[1:])) if row else None

    def remove(self, url_id: int) -> bool:
        """Returns whether asking for it costs a page of the budget."""
        return self._db.execute("DELETE FROM recrawls WHERE id = ? RETURNING is_free", [url_id]).fetchall() == [(0,)]


class SymptomKind(StrEnum):
    GONE = "gone"
    REDIRECT = "redirect"
    TEMPORARY_REDIRECT = "temporary redirect"
    TEXT = "text"
    BLANK = "blank"
    NOINDEX = "noindex"
    ROBOTS = "robots"


class Symptom(NamedTuple):
    """A way in which a URL has changed that could be an outage."""

    kind: SymptomKind
    subject: str = ""
    """A redirect's target, or the opening of a text."""
    is_shrunk: bool = False
    """The new text is far shorter than the old."""

    @property
    def is_loss(self) -> bool:
        return self.kind != SymptomKind.TEXT or self.is_shrunk


class Suspect(NamedTuple):
    id: int
    host: int
    symptom: Symptom
    place: int | None
    """Among its host's stored pages, in the order of their checks. None if the URL has no stored page."""
    sightings: int
    """The refreshes in a row that have found this kind of symptom."""
    is_redirect: bool
    is_loss: bool
    """Of its own symptom, where `symptom` may be that of a page which is much like it."""


class SuspectTable:
    def __init__(self, db: sqlite3.Connection, started_at: float) -> None:
        self._db = db
        self._refresh = started_at

    def hold(self, url_id: int, kind: SymptomKind, fetched_at: float | None, packed: bytes | None) -> int:
        """Returns its sightings. `packed` is the response as WARC records; a refusal by robots.txt has none."""
        return int(self._db.execute(_HOLD, [url_id, kind, self._refresh, fetched_at, packed]).fetchall()[0][0])

    def has(self, url_id: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM suspects WHERE id = ?", [url_id]).fetchone())

    def response(self, url_id: int) -> tuple[float, bytes] | None:
        query = "SELECT fetched_at, response FROM suspects WHERE id = ? AND response IS NOT NULL"
        row: tuple[float, bytes] | None = self._db.execute(query, [url_id]).fetchone()
        return row

    def clear(self, url_id: int) -> None:
        self._db.execute("DELETE FROM suspects WHERE id = ?", [url_id])

    def drop_responses(self) -> None:
        """Only the count of sightings is of use to the next refresh."""
        self._db.execute("UPDATE suspects SET response = NULL WHERE response IS NOT NULL")
