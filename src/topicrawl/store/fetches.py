"""When each URL was fetched, where that is in the archive, and what a later request can tell a change by."""

import email.utils
import sqlite3
from contextlib import suppress
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from topicrawl.net.messages import Response
from topicrawl.store.archive import Position
from topicrawl.store.reasons import READ, Reason, sql_list
from topicrawl.store.times import timestamp

_ADD = """
    INSERT INTO fetches VALUES (:id, :status, :fetched_at, :file, :offset, :etag, :modified, :hash, :since, :at, 0)
    ON CONFLICT DO UPDATE SET status = :status, fetched_at = :fetched_at, archive_file = :file,
        archive_offset = :offset, etag = :etag, last_modified = :modified, body_hash = :hash, checked_at = :at
"""


class Validators(NamedTuple):
    etag: str | None = None
    last_modified: str | None = None
    body_hash: int | None = None

    @property
    def headers(self) -> dict[str, str]:
        asked = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in asked.items() if value and value.isascii() and value.isprintable()}

    @classmethod
    def of(cls, response: Response) -> "Validators":
        """What scripts have built may change though the page has not."""
        if response.status != 200 or (response.rendered is not None and not response.read_as):
            return cls()
        directives = "".join(value for name, value in response.headers if name == "x-robots-tag")
        body_hash = xxh3_64_intdigest(response.body + directives.encode(errors="replace")) - 2**63
        return cls(response.header("etag") or None, response.header("last-modified") or None, body_hash)


class FetchTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, url_id: int, response: Response, position: Position) -> None:
        validators = Validators.of(response)
        since = at = response.fetched_at
        with suppress(ValueError, OverflowError):
            since = min(at, email.utils.parsedate_to_datetime(validators.last_modified or "").timestamp())
        row = {"id": url_id, "status": response.status, "fetched_at": timestamp(at), "at": at, "since": since}
        row |= {"file": position.file, "offset": position.offset}
        row |= {"etag": validators.etag, "modified": validators.last_modified, "hash": validators.body_hash}
        self._db.execute(_ADD, row)

    def validators(self, url_id: int) -> Validators:
        row = self._db.execute("SELECT etag, last_modified, body_hash FROM fetches WHERE id = ?", [url_id]).fetchone()
        return Validators(*row or ())

    def checked_at(self, url_id: int) -> float:
        row = self._db.execute("SELECT checked_at FROM fetches WHERE id = ?", [url_id]).fetchone()
        return float(row[0]) if row else float("-inf")

    def note_unchanged(self, url_id: int, response: Response) -> None:
        query = """UPDATE fetches SET checked_at = ?, etag = coalesce(?, etag),
            last_modified = coalesce(?, last_modified) WHERE id = ?"""
        fresh = (response.header(name) or None for name in ("etag", "last-modified"))
        self._db.execute(query, [response.fetched_at, *fresh, url_id])

    def note_check(self, url_id: int, now: float) -> None:
        self._db.execute("UPDATE fetches SET checked_at = ? WHERE id = ?", [now, url_id])

    def note_change(self, url_id: int) -> None:
        self._db.execute("UPDATE fetches SET changes = changes + 1 WHERE id = ?", [url_id])

    def forget_validators(self, url_id: int) -> None:
        self._db.execute(
            "UPDATE fetches SET etag = NULL, last_modified = NULL, body_hash = NULL WHERE id = ?", [url_id]
        )

    def forget_archive_from(self, position: Position) -> None:
        """Drop pointers into a part of the archive that was lost. The pages stay, and a refresh archives them anew."""
        where = "archive_file = ? AND archive_offset >= ?"
        lost = "archive_file = NULL, archive_offset = NULL, etag = NULL, last_modified = NULL, body_hash = NULL"
        self._db.execute(f"UPDATE fetches SET {lost} WHERE {where}", position)

    def position(self, url_id: int) -> Position | None:
        query = "SELECT archive_file, archive_offset FROM fetches WHERE id = ? AND archive_file IS NOT NULL"
        row = self._db.execute(query, [url_id]).fetchone()
        return Position(*row) if row else None

    def archived(self) -> dict[int, Position]:
        """Where the response is, for each URL that was read as a page, or only said that it was not found."""
        query = f"""SELECT id, archive_file, archive_offset FROM fetches CROSS JOIN urls USING (id)
            WHERE archive_file IS NOT NULL AND status != 304 AND (
                reason IN {sql_list(READ - {Reason.LISTING})} OR (reason = 'error' AND id IN (SELECT id FROM dropped))
            )
            ORDER BY id"""
        return {url_id: Position(*place) for url_id, *place in self._db.execute(query)}
