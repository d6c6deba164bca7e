"""The records of a crawl, as they are given out, and what they say about the pages that they link to."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from topicrawl.errors import InputError
from topicrawl.pages.facts.annotations import RECORD, Annotation
from topicrawl.records.files import from_json
from topicrawl.records.tables import Column, Record
from topicrawl.store.folder import State

# A record is on topic if a page that lists it is, or the page that it links to. A list may have no body text to keep.
_LISTED_ON = """
    SELECT page.url FROM sightings CROSS JOIN urls AS page ON page.id = sightings.page
    LEFT JOIN urls AS twin ON twin.id = page.target
    WHERE record = records.id AND (
        :all OR coalesce(twin.reason, page.reason) = 'kept' OR (page.reason = 'empty' AND relevance >= :least)
        OR EXISTS (
            SELECT 1 FROM urls AS own LEFT JOIN urls AS final ON final.id = own.target
            WHERE own.key = records.link AND coalesce(final.reason, own.reason) = 'kept'
        )
    )
    ORDER BY page.id LIMIT 1
"""
_RECORDS = f"SELECT wrapper, text, fields, ({_LISTED_ON}) AS url FROM records"
_NOT_ABOUT_THE_PAGE = ("link", "image", "number", "rank", "text")


@dataclass(frozen=True, slots=True)
class RecordList:
    """The records that one of a crawl's wrappers has read."""

    number: int
    url: str
    """Of one of its pages."""
    count: int
    columns: tuple[Column, ...]


def read_lists(db: sqlite3.Connection, *, include_off_topic: bool) -> list[RecordList]:
    query = f"SELECT wrapper, min(url), count(*) FROM ({_RECORDS}) WHERE url IS NOT NULL GROUP BY wrapper"
    rows = db.execute(query, _values(db, include_off_topic)).fetchall()
    return [RecordList(number, url, count, _columns(db, number)) for number, url, count in rows]


def read_records(db: sqlite3.Connection, number: int | None, *, include_off_topic: bool) -> Iterator[Record]:
    columns = {} if number is None else {number: _columns(db, number)}
    query = f"{_RECORDS} WHERE wrapper = coalesce(:number, wrapper) ORDER BY wrapper, id"
    for wrapper, text, fields, url in db.execute(query, _values(db, include_off_topic) | {"number": number}):
        if url is not None:
            if wrapper not in columns:
                columns[wrapper] = _columns(db, wrapper)
            yield Record(text, json.loads(fields), url, columns[wrapper])


def linked_annotations(db: sqlite3.Connection, url_ids: list[int]) -> Iterator[Annotation]:
    """From the first record that links to one of a page's URLs."""
    keys = "SELECT key FROM urls WHERE id IN (SELECT value FROM json_each(?))"
    row = db.execute(
        f"SELECT fields FROM records WHERE link IN ({keys}) ORDER BY id LIMIT 1", [str(url_ids)]
    ).fetchone()
    for name, text in json.loads(row[0]).items() if row else ():
        if (
            text
            and not name.rstrip("_0123456789").endswith("_link")
            and name.rstrip("_0123456789") not in _NOT_ABOUT_THE_PAGE
        ):
            yield Annotation(name, text, RECORD)


def _values(db: sqlite3.Connection, include_off_topic: bool) -> dict[str, object]:
    return {"all": include_off_topic, "least": State(db).get("settings")["min_relevance"]}


def _columns(db: sqlite3.Connection, number: int) -> tuple[Column, ...]:
    row = db.execute("SELECT rules FROM wrappers WHERE id = ? AND rules IS NOT NULL", [min(number, 2**62)]).fetchone()
    if row is None:
        raise InputError(f"The crawl has no list {number}. `topicrawl records DIR --lists` shows those that it has.")
    return tuple(placed.column for placed in from_json(row[0], f"List {number}").columns)
