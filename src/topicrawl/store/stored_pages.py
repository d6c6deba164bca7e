"""The pages of a crawl, as they are given out."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from topicrawl.pages.facts.annotations import USER, Annotation
from topicrawl.pages.site_reading import Body
from topicrawl.store.corrections import Kind, corrected
from topicrawl.store.reasons import Reason
from topicrawl.store.reservations import ReservationTable
from topicrawl.store.stored_records import StoredRecords
from topicrawl.store.templates import Templates
from topicrawl.text.identification import all_languages
from topicrawl.text.keywords import keywords_of

_ALIASES = """
    WITH RECURSIVE found (id, url) AS (
        SELECT id, url FROM urls WHERE target = ?
        UNION SELECT urls.id, urls.url FROM found JOIN urls ON target = found.id LIMIT 100
    )
    SELECT id, url FROM found ORDER BY id
"""


@dataclass(frozen=True, slots=True)
class StoredPage:
    id: str
    """The same for the same URL in every crawl."""
    url: str
    """After redirects."""
    media_type: str
    """Such as text/html, application/pdf or text/plain."""
    title: str
    text: str
    markdown: str
    author: str | None
    date: str | None
    language: str | None
    unreadable: str | None
    """Why the text makes no sense, if so. Such a page was judged by its URL."""
    topic: str | None
    """The description that the page is closest to; None if it is off topic or the crawl has no description."""
    node: str | None
    """Its best node in the taxonomy, as a path."""
    relevance: float
    on_topic: bool
    fetched_at: str
    content_hash: str
    license: str | None
    """The URL of the licence that the page declares."""
    opt_outs: tuple[str, ...]
    """Those of noai, noimageai, noarchive and tdm-reservation that the page or its site declares."""
    aliases: tuple[str, ...]
    """The first 100 URLs that redirect to it or are duplicates of it."""
    keywords: tuple[str, ...]
    """The most telling first."""
    annotations: tuple[Annotation, ...]
    languages: tuple[str, ...] = ()
    """`language`, and then any others that a good part of the text is in."""
    structured_data: list[dict[str, Any]] = field(default_factory=list, hash=False)
    """Its JSON-LD as the page has it, and then its microdata in the same shape."""


def read_pages(
    db: sqlite3.Connection,
    *,
    include_off_topic: bool = False,
    licenses: Sequence[str] = (),
    respect_opt_outs: bool = False,
    only: Collection[int] | None = None,
) -> Iterator[StoredPage]:
    """In one transaction, so one consistent view, even while a crawl runs. `only` are URLs' ids."""
    templates, records = Templates(db), StoredRecords(db)
    reservations = ReservationTable(db)
    rows = db.execute(
        f"""
        SELECT urls.key, url, title, text, markdown, author, date, language, topic, relevance, reason, fetched_at,
            content_hash, license, opt_outs, pages.host, pieces, unreadable, node, id, annotations, media_type,
            structured_data, outline
        FROM pages CROSS JOIN urls USING (id) CROSS JOIN fetches USING (id)
        WHERE (reason = 'kept' OR (:all AND reason != 'removed'))
        {"" if only is None else "AND pages.id IN (SELECT value FROM json_each(:only))"} ORDER BY pages.id
        """,
        {"all": include_off_topic, "only": str(list(only or ()))},
    )
    for (
        key,
        url,
        title,
        text,
        markdown,
        author,
        date,
        language,
        topic,
        relevance,
        reason,
        *rest,
        things,
        outline,
    ) in rows:
        fetched_at, content_hash, licence, opt_outs, host, pieces, unreadable, node, url_id, stored, media_type = rest
        if licenses and not (licence and any(part == "any" or part.lower() in licence.lower() for part in licenses)):
            continue
        opt_outs = reservations.opt_outs(url, opt_outs.split())
        if opt_outs and respect_opt_outs:
            continue
        text, markdown = templates.read(host, Body(text, markdown, pieces, outline))
        on_topic, aliases = reason == Reason.KEPT, aliases_of(db, url_id)
        yield StoredPage(
            id=page_id(key),
            url=url,
            media_type=media_type,
            title=title,
            text=text,
            markdown=markdown,
            author=author,
            date=date,
            language=language,
            unreadable=unreadable,
            topic=topic if on_topic else None,
            node=node,
            relevance=relevance,
            on_topic=on_topic,
            fetched_at=fetched_at,
            content_hash=content_hash,
            license=licence,
            opt_outs=opt_outs,
            aliases=tuple(aliases.values()),
            keywords=() if unreadable else keywords_of(title, text, language),
            annotations=all_annotations(db, key, stored, records.about([url_id, *aliases])),
            languages=all_languages(text, language),
            structured_data=json.loads(things),
        )


class KeptPage(NamedTuple):
    """As it is stored, for the search index."""

    url: str
    key: int
    host: int
    pieces: bytes
    annotations: str
    title: str
    text: str
    markdown: str
    author: str | None
    date: str | None
    language: str | None
    topic: str | None
    node: str | None
    relevance: float
    unreadable: str | None
    vector: bytes
    outline: bytes
    media_type: str


def kept_page(db: sqlite3.Connection, url_id: int) -> KeptPage | None:
    query = """
        SELECT url, urls.key, pages.host, pieces, annotations, title, text, markdown, author, date, language, topic,
            node, relevance, unreadable, vector, outline, media_type
        FROM pages CROSS JOIN urls USING (id) WHERE id = ? AND reason = 'kept'
    """
    return next(map(KeptPage._make, db.execute(query, [url_id])), None)


def page_id(key: int) -> str:
    return f"{key + 2**63:016x}"


def aliases_of(db: sqlite3.Connection, url_id: int) -> dict[int, str]:
    return dict(db.execute(_ALIASES, [url_id]))


def all_annotations(db: sqlite3.Connection, key: int, stored: str, linked: list[Annotation]) -> tuple[Annotation, ...]:
    """The user's go before the page's own, and those before a record's."""
    found = {parts[0]: Annotation(*parts) for parts in json.loads(stored)}
    found |= {note.name: note for note in linked if note.name not in found}
    found |= {name: Annotation(name, text, USER) for name, text in corrected(db, Kind.ANNOTATION, key).items()}
    return tuple(note for note in found.values() if note.text)
