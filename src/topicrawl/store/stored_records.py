"""The records of a crawl, as they are given out, and what they say about the pages that they link to."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from topicrawl.errors import InputError
from topicrawl.pages.facts.annotations import RECORD, Annotation
from topicrawl.records.tables import Column, Record
from topicrawl.store.corrections import Kind, corrected
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import key_for

if TYPE_CHECKING:
    from topicrawl.records.files import Rules

_LINKS_TO = """
    SELECT coalesce(final.reason, own.reason) FROM urls AS own LEFT JOIN urls AS final ON final.id = own.target
    WHERE own.key = records.link
"""
# A record is on topic if a page that lists it is, or the page that it links to. A list may have no body text to keep.
_LISTED_ON = f"""
    SELECT page.url FROM sightings CROSS JOIN urls AS page ON page.id = sightings.page
    LEFT JOIN urls AS twin ON twin.id = page.target
    WHERE record = records.id AND page.reason != 'removed' AND ({_LINKS_TO}) IS NOT 'removed' AND (
        :all OR coalesce(twin.reason, page.reason) = 'kept' OR (page.reason = 'empty' AND relevance >= :least)
        OR ({_LINKS_TO}) = 'kept'
    ) AND NOT EXISTS (
        SELECT 1 FROM corrections CROSS JOIN hosts ON hosts.id = page.host
        WHERE kind = '{Kind.SITE_REMOVAL}' AND substr('.' || hosts.name, -length(subject) - 1) = '.' || subject
    )
    ORDER BY page.id LIMIT 1
"""
_RECORDS = f"SELECT wrapper, text, fields, ({_LISTED_ON}) AS url, id FROM records"
_IS_LISTED = "EXISTS (SELECT 1 FROM sightings WHERE record = records.id)"
_NOT_ABOUT_THE_PAGE = ("link", "image", "number", "rank", "text")
_CONFIRMED = "you said so"


@dataclass(frozen=True, slots=True)
class RecordList:
    """The records that one of a crawl's wrappers has read."""

    number: int
    url: str
    """Of one of its pages."""
    count: int
    columns: tuple[Column, ...]
    name: str = ""
    """The title of that page, if it has one."""


class StoredRecords:
    """Records are stored under the names that were learnt. The user's names are put on as they are read."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._least = CrawlState(db).min_relevance
        self._columns: dict[int, dict[str, Column]] = {}

    def lists(self, *, include_off_topic: bool = False) -> list[RecordList]:
        query = f"SELECT wrapper, min(url), count(*) FROM ({_RECORDS}) WHERE url IS NOT NULL GROUP BY wrapper"
        rows = self._db.execute(query, {"all": include_off_topic, "least": self._least}).fetchall()
        return [
            RecordList(number, url, count, (*self.columns(number).values(),), self.title_at(url))
            for number, url, count in rows
        ]

    def title_at(self, url: str) -> str:
        query = "SELECT title FROM urls CROSS JOIN pages ON pages.id = coalesce(target, urls.id) WHERE urls.key = ?"
        return next((title for (title,) in self._db.execute(query, [key_for(url)])), "")

    def read(self, number: int | None, *, include_off_topic: bool = False) -> Iterator[Record]:
        if number is not None:
            self.columns(number)
        where = "wrapper = coalesce(:number, wrapper) ORDER BY wrapper, id"
        return (record for _, record in self._select(where, all=include_off_topic, number=number))

    def unread(self, ids: list[int]) -> dict[int, Record]:
        """Those of these that are on topic, and whose own pages the crawl has not judged."""
        judged = "'kept', 'off_topic', 'other_language', 'noindex'"
        where = f"id IN (SELECT value FROM json_each(:ids)) AND coalesce(({_LINKS_TO}), '') NOT IN ({judged})"
        return dict(self._select(where, all=False, ids=str(ids)))

    def around(self, url_ids: list[int]) -> list[int]:
        """The records that are on these pages or link to them."""
        query = """
            SELECT record FROM sightings WHERE page IN (SELECT value FROM json_each(:ids)) UNION
            SELECT id FROM records WHERE link IN (SELECT key FROM urls WHERE id IN (SELECT value FROM json_each(:ids)))
        """
        return [record_id for (record_id,) in self._db.execute(query, {"ids": str(url_ids)})]

    def linked_pages(self, record_ids: list[int]) -> list[int]:
        query = """SELECT coalesce(target, urls.id) FROM records CROSS JOIN urls ON key = link
            WHERE records.id IN (SELECT value FROM json_each(?))"""
        return [url_id for (url_id,) in self._db.execute(query, [str(record_ids)])]

    def about(self, url_ids: list[int]) -> list[Annotation]:
        """From the first record that links to one of a page's URLs."""
        keys = "SELECT key FROM urls WHERE id IN (SELECT value FROM json_each(?))"
        query = f"SELECT wrapper, fields FROM records WHERE link IN ({keys}) AND {_IS_LISTED} ORDER BY id LIMIT 1"
        row = self._db.execute(query, [str(url_ids)]).fetchone()
        return facts_of(self._record(row[0], "", row[1], None)) if row else []

    def columns(self, number: int) -> dict[str, Column]:
        """By the names that were learnt."""
        if number not in self._columns:
            said, learnt = corrected(self._db, Kind.COLUMN_NAME, min(abs(number), 2**62)), self.learnt(number)
            self._columns[number] = {
                name: replace(column, name=said[name], confidence=1.0, evidence=(_CONFIRMED,))
                if name in said
                else column
                for name, column in ((placed.column.name, placed.column) for placed in learnt.columns)
                if said.get(name) != ""
            }
        return self._columns[number]

    def rules(self, number: int) -> "Rules":
        learnt, columns = self.learnt(number), self.columns(number)
        kept = [
            replace(placed, column=columns[placed.column.name])
            for placed in learnt.columns
            if placed.column.name in columns
        ]
        return replace(learnt, columns=kept)

    def learnt(self, number: int) -> "Rules":
        from topicrawl.records.files import from_json  # A search should not wait for the whole of records.

        query = "SELECT rules FROM wrappers WHERE id = ? AND rules IS NOT NULL"
        if (row := self._db.execute(query, [max(0, min(number, 2**62))]).fetchone()) is None:
            raise InputError(f"The crawl has no list {number}. `topicrawl records DIR --lists` shows those it has.")
        return from_json(row[0], f"List {number}")

    def _select(self, where: str, **values: object) -> Iterator[tuple[int, Record]]:
        rows = self._db.execute(f"{_RECORDS} WHERE {where}", values | {"least": self._least})
        return ((record_id, self._record(*row)) for *row, record_id in rows if row[-1] is not None)

    def _record(self, wrapper: int, text: str, stored: str, url: str | None) -> Record:
        columns, fields = self.columns(wrapper), json.loads(stored)
        return Record(
            text, {column.name: fields[learnt] for learnt, column in columns.items()}, url, (*columns.values(),)
        )


def facts_of(record: Record) -> list[Annotation]:
    """What a record says of the thing that it stands for."""
    bare = {name: name.rstrip("_0123456789") for name in record.fields}
    return [
        Annotation(name, text, RECORD)
        for name, text in record.fields.items()
        if text and not bare[name].endswith("_link") and bare[name] not in _NOT_ABOUT_THE_PAGE
    ]
