"""Stores what was fetched and read, and finds the stored page that a new one duplicates."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from topicrawl.focus.topic import Judgement
from topicrawl.pages.facts.annotations import Annotation
from topicrawl.pages.fingerprints import Fingerprint
from topicrawl.pages.formats import HTML
from topicrawl.pages.rights import Rights
from topicrawl.pages.site_reading import Body
from topicrawl.store.changes import note_changes
from topicrawl.store.evidence import EvidenceTable
from topicrawl.store.urls import UrlRecord
from topicrawl.text.embeddings import Vector

# A bucket this full is one of shared boilerplate, and a true duplicate shares other buckets too.
_MAX_CANDIDATES_A_BUCKET = 20


@dataclass(frozen=True, slots=True)
class Content:
    title: str
    text: str
    markdown: str
    pieces: bytes
    author: str | None
    date: str | None
    language: str | None
    unreadable: str | None
    rights: Rights
    fingerprint: Fingerprint
    is_canonical: bool
    annotations: list[Annotation]
    media_type: str = HTML
    structured_data: Sequence[Mapping[str, object]] = ()
    outline: bytes = b""


@dataclass(frozen=True, slots=True)
class Stored:
    """What a stored page is judged by."""

    title: str
    text: str
    markdown: str
    language: str | None
    unreadable: str | None


class Candidate(NamedTuple):
    """A stored page whose fingerprint is like that of a new one."""

    id: int
    url: str
    host: int
    title: str
    is_identical: bool
    share: float


@dataclass(frozen=True, slots=True)
class Duplicate:
    id: int
    relevance: float
    """By itself, or by the user's word: what its site has added depends on when it came."""
    is_canonical: bool
    size: int


class PageTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.evidence = EvidenceTable(db)

    def has(self, url_id: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM pages WHERE id = ?", [url_id]).fetchone())

    def get(self, url_id: int) -> Stored | None:
        query = "SELECT title, text, markdown, language, unreadable FROM pages WHERE id = ?"
        row = self._db.execute(query, [url_id]).fetchone()
        return Stored(*row) if row else None

    def body(self, url_id: int) -> Body | None:
        query = "SELECT text, markdown, pieces FROM pages WHERE id = ?"
        row = self._db.execute(query, [url_id]).fetchone()
        return Body(*row) if row else None

    def content(self, url_id: int) -> Content | None:
        """As far as it takes to find its copies."""
        query = """SELECT pages.title, text, markdown, pieces, language, is_canonical,
            f.content_hash, sketch, f.title, size
            FROM pages CROSS JOIN fingerprints AS f ON page = pages.id WHERE pages.id = ?"""
        if not (row := self._db.execute(query, [url_id]).fetchone()):
            return None
        title, text, markdown, pieces, language, is_canonical, *fingerprint = row
        rights = Rights(True, True, None, ())
        return Content(
            title,
            text,
            markdown,
            pieces,
            None,
            None,
            language,
            None,
            rights,
            Fingerprint(*fingerprint),
            is_canonical,
            [],
        )

    def version(self, url_id: int) -> tuple[str, str] | None:
        """The hash of its text, and its title."""
        query = "SELECT content_hash, title FROM pages WHERE id = ?"
        row: tuple[str, str] | None = self._db.execute(query, [url_id]).fetchone()
        return row

    def relevances(self, url_ids: list[int]) -> dict[int, float]:
        query = "SELECT id, relevance FROM pages WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, [str(url_ids)]))

    def languages(self, url_ids: list[int]) -> dict[int, str | None]:
        query = "SELECT id, language FROM pages WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, [str(url_ids)]))

    def set_judgement(self, url_id: int, judgement: Judgement) -> None:
        """With evidence, the page keeps the verdict that it has until that is settled."""
        query = "UPDATE pages SET node = :node WHERE id = :id AND node IS NOT :node"
        if self._db.execute(query, {"node": judgement.node, "id": url_id}).rowcount:
            note_changes(self._db, [url_id])
        if judgement.evidence:
            self.evidence.put(url_id, judgement.evidence, judgement.relevance)
        else:
            self.evidence.remove(url_id)
            self.set_verdict(url_id, judgement.relevance, judgement.topic, judgement.grounds)

    def set_verdict(self, url_id: int, relevance: float, topic: str | None, grounds: str | None) -> None:
        before = self._db.execute("SELECT relevance, topic, grounds FROM pages WHERE id = ?", [url_id]).fetchone()
        if before[1] != topic:
            note_changes(self._db, [url_id])
        if before != (relevance, topic, grounds):
            query = "UPDATE pages SET relevance = ?, topic = ?, grounds = ? WHERE id = ?"
            self._db.execute(query, [relevance, topic, grounds, url_id])

    def forget(self, url_id: int) -> None:
        """Remove a page with its fingerprints."""
        query = "DELETE FROM fingerprints WHERE page = ? RETURNING id, content_hash, sketch, title, size"
        for number, *stored in self._db.execute(query, [url_id]).fetchall():
            rows = [(bucket, number) for bucket in Fingerprint(*stored).buckets()]
            self._db.executemany("DELETE FROM buckets WHERE bucket = ? AND fingerprint = ?", rows)
        self.evidence.remove(url_id)
        self._db.execute("DELETE FROM pages WHERE id = ?", [url_id])

    def add(self, record: UrlRecord, content: Content, judgement: Judgement, vector: Vector) -> None:
        rights = content.rights
        row: list[object] = [record.id, record.host, record.key, judgement.relevance, judgement.topic, judgement.node]
        row += [judgement.grounds, content.media_type, content.title, content.author]
        row += [content.date, content.language, content.unreadable, rights.license, " ".join(rights.opt_outs)]
        annotations = json.dumps(
            [(note.name, note.text, note.source) for note in content.annotations], ensure_ascii=False
        )
        row += [content.is_canonical, content.fingerprint.content_hash, vector.astype("<f2").data, annotations]
        row += [
            content.pieces,
            content.text,
            content.markdown,
            json.dumps(content.structured_data, ensure_ascii=False),
            content.outline,
        ]
        self._db.execute(f"INSERT INTO pages VALUES ({', '.join('?' * len(row))})", row)
        note_changes(self._db, [record.id])
        if judgement.evidence:
            self.evidence.put(record.id, judgement.evidence, judgement.relevance)
        self._add_fingerprint(content.fingerprint, record.id)

    def _add_fingerprint(self, fingerprint: Fingerprint, page: int) -> None:
        row = [page, fingerprint.content_hash, fingerprint.sketch, fingerprint.title, fingerprint.size]
        number = self._db.execute("INSERT INTO fingerprints VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        self._db.executemany(
            "INSERT OR IGNORE INTO buckets VALUES (?, ?)", [(b, number) for b in fingerprint.buckets()]
        )

    def candidates(self, fingerprint: Fingerprint) -> list[Candidate]:
        """The stored pages that may say the same, the likeliest first."""
        rows = self._db.execute(
            f"""
            SELECT DISTINCT f.page, f.content_hash, f.sketch, f.title, f.size FROM json_each(?) AS wanted
            JOIN fingerprints AS f ON f.id IN (
                SELECT fingerprint FROM buckets WHERE bucket = wanted.value LIMIT {_MAX_CANDIDATES_A_BUCKET}
            ) AND f.page IS NOT NULL
            """,
            [str(fingerprint.buckets())],
        )
        shares: dict[int, float] = {}
        for page, *other in rows.fetchall():
            if share := fingerprint.resemblance(Fingerprint(*other)):
                shares[page] = max(share, shares.get(page, 0.0))
        if not shares:
            return []
        query = """
            SELECT id, url, pages.host, title, (content_hash, title) = (?, ?) FROM pages CROSS JOIN urls USING (id)
            WHERE id IN (SELECT value FROM json_each(?))
        """
        values = [fingerprint.content_hash, fingerprint.title, str(list(shares))]
        found = [Candidate._make((*row, shares[row[0]])) for row in self._db.execute(query, values)]
        return sorted(found, key=lambda candidate: -candidate.share)

    def duplicate(self, page: int) -> Duplicate:
        largest = "SELECT max(size) FROM fingerprints WHERE page = pages.id"
        unsettled = "iif(relevance IN (0, 1), relevance, coalesce(alone, relevance))"
        query = f"SELECT {unsettled}, is_canonical, ({largest}) FROM pages LEFT JOIN evidence USING (id) WHERE id = ?"
        relevance, is_canonical, size = self._db.execute(query, [page]).fetchone()
        return Duplicate(page, relevance, bool(is_canonical), size)
