"""Stores a crawl's wrappers, and its records without repeats."""

import json
import sqlite3

from topicrawl.records.crawled import PageRecords
from topicrawl.records.tables import identity_of
from topicrawl.store.changes import note_changes
from topicrawl.store.urls import UrlRecord, key_for
from topicrawl.urls.parsing import host_of

_OF_SHEETS = "sheet"  # In place of a template. Their columns need no learning.
# A record that no page lists any more takes the values that it has now.
_ADD = """
    INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET wrapper = excluded.wrapper, text = excluded.text, fields = excluded.fields
    WHERE NOT EXISTS (SELECT 1 FROM sightings WHERE record = records.id)
"""


class RecordTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def wrappers(self, host: str, template: str) -> list[str]:
        query = "SELECT rules FROM wrappers WHERE host = ? AND template = ? AND rules IS NOT NULL ORDER BY id"
        return [rules for (rules,) in self._db.execute(query, [host, template])]

    def tries(self, host: str, template: str) -> tuple[int, int]:
        """How often a wrapper was sought for this template, and for any of its host."""
        query = "SELECT coalesce(sum(template = ?), 0), count(*) FROM wrappers WHERE host = ? AND template != ?"
        of_template, of_host = self._db.execute(query, [template, host, _OF_SHEETS]).fetchone()
        return of_template, of_host

    def add_try(self, host: str, template: str, wrapper: str | None) -> None:
        self._db.execute("INSERT INTO wrappers VALUES (NULL, ?, ?, ?)", [host, template, wrapper])

    def forget(self, url_id: int) -> None:
        """That a page lists its records. One that no page lists is given out no more."""
        listed = self._db.execute("DELETE FROM sightings WHERE page = ? RETURNING record", [url_id]).fetchall()
        note_changes(self._db, [-record for (record,) in listed])

    def add(self, page: UrlRecord, found: PageRecords, relevance: float) -> None:
        query = "SELECT id FROM wrappers WHERE host = ? AND rules = ?"
        if not self._db.execute(query, [host := host_of(page.url), found.wrapper]).fetchone():
            self.add_try(host, _OF_SHEETS, found.wrapper)
        (wrapper_id,) = self._db.execute(query, [host, found.wrapper]).fetchone()
        note_changes(self._db, [page.id])
        for record in found.records:
            identity, link = identity_of(record, host), record.fields.get("link")
            row = [
                identity,
                wrapper_id,
                key_for(link) if link else None,
                record.text,
                json.dumps(record.fields, ensure_ascii=False),
            ]
            self._db.execute(_ADD, row)
            sighting = "INSERT OR REPLACE INTO sightings SELECT id, ?, ? FROM records WHERE identity = ?"
            self._db.execute(sighting, [page.id, relevance, identity])
