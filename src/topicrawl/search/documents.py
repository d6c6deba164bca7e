"""What is searched: the kept pages, and the records that have no page of their own in the crawl."""

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field

from topicrawl.focus.features import page_features
from topicrawl.pages.facts.annotations import MARKUP, Annotation
from topicrawl.pages.template import without_template
from topicrawl.records.tables import Record
from topicrawl.store.anchors import anchors_to
from topicrawl.store.stored_pages import aliases_of, all_annotations
from topicrawl.store.stored_records import StoredRecords, facts_of
from topicrawl.store.templates import Templates

_HEADING = re.compile(r"^#{2,6} (.+)", re.M)
_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")
_PAGE = """
    SELECT url, urls.key, pages.host, pieces, annotations, title, text, markdown, author, date, language, topic, node,
        relevance, unreadable, vector
    FROM pages CROSS JOIN urls USING (id) WHERE id = ? AND reason = 'kept'
"""
_RECORDS_AROUND = """
    SELECT record FROM sightings WHERE page IN (SELECT value FROM json_each(?1))
    UNION SELECT id FROM records WHERE link IN (SELECT key FROM urls WHERE id IN (SELECT value FROM json_each(?1)))
"""
_LINKED_PAGES = """
    SELECT coalesce(target, urls.id) FROM records CROSS JOIN urls ON key = link
    WHERE records.id IN (SELECT value FROM json_each(?))
"""


@dataclass(frozen=True, slots=True)
class Document:
    url: str
    title: str
    text: str
    annotations: list[Annotation]
    vector: bytes
    headings: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    date: str | None = None
    language: str | None = None
    topic: str | None = None
    node: str | None = None
    relevance: float = 0.0


def changed_documents(db: sqlite3.Connection, url_ids: list[int]) -> Iterator[tuple[int, Document | None]]:
    """All that depend on these URLs, with None for those that are gone. A record's id is negative."""
    records, templates = StoredRecords(db), Templates(db)
    record_ids = [record_id for (record_id,) in db.execute(_RECORDS_AROUND, [str(url_ids)])]
    record_ids = list({*record_ids, *(-own for own in url_ids if own < 0)})
    linked = [url_id for (url_id,) in db.execute(_LINKED_PAGES, [str(record_ids)])]
    for url_id in dict.fromkeys(own for own in [*url_ids, *linked] if own > 0):
        yield url_id, _page(db, url_id, records, templates)
    unread = records.unread(record_ids)
    for record_id in record_ids:
        yield -record_id, _of_record(unread[record_id]) if record_id in unread else None


def _page(db: sqlite3.Connection, url_id: int, records: StoredRecords, templates: Templates) -> Document | None:
    if (row := db.execute(_PAGE, [url_id]).fetchone()) is None:
        return None
    url, key, host, pieces, stored, title, text, markdown, author, date, language, topic, node, relevance, *rest = row
    text, markdown = ("", "") if rest[0] else without_template(text, markdown, pieces, templates.of(host))
    ids = [url_id, *aliases_of(db, url_id)]
    annotations = list(all_annotations(db, key, stored, records.about(ids)))
    if author and all(own.name != "author" for own in annotations):
        annotations.append(Annotation("author", author, MARKUP))
    headings = [_LINK_TARGET.sub("", line) for line in _HEADING.findall(markdown)]
    return Document(
        url, title, text, annotations, rest[1], headings, anchors_to(db, ids), date, language, topic, node, relevance
    )


def _of_record(record: Record) -> Document:
    link = record.fields.get("link", "")
    url = link if link.startswith(("http://", "https://")) else str(record.url)
    vector = page_features(title := record.fields.get("title", ""), record.text, None).vector
    return Document(url, title, record.text, facts_of(record), vector.astype("<f2").tobytes())
