"""What is searched: the kept pages, and the records that have no page of their own in the crawl."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field

from xxhash import xxh3_64_hexdigest

from topicrawl.focus.features import page_vector
from topicrawl.pages.facts.annotations import MARKUP, Annotation
from topicrawl.pages.sections import has_section_urls
from topicrawl.pages.site_reading import Body
from topicrawl.pages.writing.escaping import escape, escape_line_starts
from topicrawl.records.tables import Record
from topicrawl.store.anchors import AnchorTable
from topicrawl.store.stored_pages import aliases_of, all_annotations, kept_page
from topicrawl.store.stored_records import StoredRecords, facts_of
from topicrawl.store.templates import Templates

RECORD_MARK = "#record-"


@dataclass(frozen=True, slots=True)
class Document:
    url: str
    title: str
    markdown: str
    annotations: list[Annotation]
    vector: bytes
    key: str
    """What feedback knows it by: its URL, with a mark if it is a record that has only its list's URL."""
    has_anchors: bool = False
    """Whether a browser can open it at a section."""
    anchors: list[str] = field(default_factory=list)
    date: str | None = None
    language: str | None = None
    topic: str | None = None
    node: str | None = None
    relevance: float = 0.0


def changed_documents(db: sqlite3.Connection, url_ids: list[int]) -> Iterator[tuple[int, Document | None]]:
    """All that depend on these URLs, with None for those that are gone. A record's id is negative."""
    records, templates = StoredRecords(db), Templates(db)
    record_ids = list({*records.around(url_ids), *(-number for number in url_ids if number < 0)})
    linked = records.linked_pages(record_ids)
    for url_id in dict.fromkeys(own for own in [*url_ids, *linked] if own > 0):
        yield url_id, _page(db, url_id, records, templates)
    unread = records.unread(record_ids)
    for record_id in record_ids:
        yield -record_id, _of_record(unread[record_id]) if record_id in unread else None


def _page(db: sqlite3.Connection, url_id: int, records: StoredRecords, templates: Templates) -> Document | None:
    if (page := kept_page(db, url_id)) is None:
        return None
    text = markdown = ""
    if not page.unreadable:
        text, markdown = templates.read(page.host, Body(page.text, page.markdown, page.pieces, page.outline))
    ids = [url_id, *aliases_of(db, url_id)]
    annotations = list(all_annotations(db, page.key, page.annotations, records.about(ids)))
    if page.author and all(annotation.name != "author" for annotation in annotations):
        annotations.append(Annotation("author", page.author, MARKUP))
    vector = page.vector
    if not any(vector):  # The first release stored zeros for most languages.
        vector = page_vector(page.title, text, page.language).astype("<f2").tobytes()
    about = page.date, page.language, page.topic, page.node, page.relevance
    has_places, links = has_section_urls(page.media_type, markdown), AnchorTable(db).of(ids)
    return Document(page.url, page.title, markdown, annotations, vector, page.url, has_places, links, *about)


def _of_record(record: Record) -> Document:
    link = record.fields.get("link", "")
    url = link if link.startswith(("http://", "https://")) else str(record.url)
    vector = page_vector(title := record.fields.get("title", ""), record.text, None)
    mark = xxh3_64_hexdigest(record.text.encode(errors="replace"))
    key = f"{url}{RECORD_MARK}{mark}" if url == record.url else url
    markdown = escape_line_starts(escape(record.text))
    return Document(url, title, markdown, facts_of(record), vector.astype("<f2").tobytes(), key)
