"""What the user has put right. It holds once it is in `crawl.db`, and for a running crawl queues in `feedback.db`."""

import sqlite3
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from topicrawl.store.changes import note_changes
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import Guess
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import key_for
from topicrawl.urls.parsing import host_of


class Kind(StrEnum):
    MARK = "mark"
    PREFIX_MARK = "prefix mark"
    PAGE_REMOVAL = "page removal"
    SITE_REMOVAL = "site removal"
    COLUMN_NAME = "column name"
    ANNOTATION = "annotation"
    PAGE_RESTORATION = "page restoration"
    GROUP_RESTORATION = "group restoration"


_LISTING_PAGES = "SELECT DISTINCT page FROM sightings"
# The pages whose entries in the search index a correction changes, though their reasons stay.
_TOUCHED = {
    Kind.ANNOTATION: "SELECT id FROM urls WHERE key = :subject",
    Kind.COLUMN_NAME: f"{_LISTING_PAGES} WHERE record IN (SELECT id FROM records WHERE wrapper = :subject)",
    Kind.SITE_REMOVAL: _LISTING_PAGES,
}


class Correction(NamedTuple):
    kind: Kind
    subject: int | str
    """A URL's key, the start of URLs, a host, or a wrapper's id."""
    name: str
    """Of a column, as it was learnt, of an annotation, or of a guess."""
    value: str | None
    """None takes it back. A mark is "on" or "off", and an empty text drops a column or an annotation."""


def add_corrections(folder: Folder, corrections: Iterable[Correction]) -> None:
    """Their ids go on from the last that the crawl has taken, even if `feedback.db` was lost or is an older copy."""
    with folder.snapshot() as crawl:
        taken = CrawlState(crawl).last_correction
    number = "(SELECT max(coalesce(max(id), 0), ?) + 1 FROM corrections)"
    with open_feedback(folder, to_write=True) as db:
        rows = [(taken, *correction) for correction in corrections]
        db.executemany(f"INSERT OR REPLACE INTO corrections VALUES ({number}, ?, ?, ?, ?)", rows)


def corrections_after(folder: Folder, last: int) -> dict[int, Correction]:
    """By their ids, in order."""
    if not folder.feedback.exists():
        return {}
    with open_feedback(folder) as db:
        rows = db.execute("SELECT * FROM corrections WHERE id > ? ORDER BY id", [last])
        return {number: Correction(Kind(kind), *rest) for number, kind, *rest in rows}


def store_correction(db: sqlite3.Connection, correction: Correction) -> None:
    if correction.value is None:
        db.execute("DELETE FROM corrections WHERE kind = ? AND subject = ? AND name = ?", correction[:3])
    else:
        db.execute("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?)", correction)
    if query := _TOUCHED.get(correction.kind):
        note_changes(db, [url_id for (url_id,) in db.execute(query, {"subject": correction.subject})])


def all_corrections(db: sqlite3.Connection) -> list[Correction]:
    """Those that hold."""
    return [Correction(Kind(kind), *rest) for kind, *rest in db.execute("SELECT * FROM corrections")]


def corrected(db: sqlite3.Connection, kind: Kind, subject: int) -> dict[str, str]:
    return dict(db.execute("SELECT name, value FROM corrections WHERE kind = ? AND subject = ?", [kind, subject]))


class Marks:
    """Whether the user has said that a page is on topic: by its URL's key, and by the start of its URL."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.reload()

    def reload(self) -> None:
        query = "SELECT subject, value FROM corrections WHERE kind = ? ORDER BY length(subject) DESC, subject"
        self.keys: dict[int, bool] = {key: value == "on" for key, value in self._db.execute(query, [Kind.MARK])}
        prefixes = self._db.execute(query, [Kind.PREFIX_MARK])
        self.prefixes: dict[str, bool] = {prefix: value == "on" for prefix, value in prefixes}

    def by_prefix(self, url: str) -> bool | None:
        """The longest one holds."""
        return next((is_on for prefix, is_on in self.prefixes.items() if url.startswith(prefix)), None)


class Restorations:
    """The URLs that no guess may drop, and the guesses that the user has overruled for a whole host."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.reload()

    def reload(self) -> None:
        query = "SELECT subject, name FROM corrections WHERE kind = ?"
        self.keys: set[int] = {key for key, _ in self._db.execute(query, [Kind.PAGE_RESTORATION])}
        self.groups: set[tuple[str, str]] = set(self._db.execute(query, [Kind.GROUP_RESTORATION]))

    def names(self, url: str) -> bool:
        return bool(self.keys) and key_for(url) in self.keys

    def covers(self, url: str, guess: Guess) -> bool:
        return self.names(url) or bool(self.groups and (host_of(url), guess) in self.groups)


class Removals:
    """The pages and sites that the user wants out of the corpus. A site is a host with its subdomains."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.reload()

    def reload(self) -> None:
        query = "SELECT subject FROM corrections WHERE kind = ?"
        self.keys: set[int] = {key for (key,) in self._db.execute(query, [Kind.PAGE_REMOVAL])}
        self.sites: set[str] = {site for (site,) in self._db.execute(query, [Kind.SITE_REMOVAL])}

    def has_site_of(self, url: str) -> bool:
        return any(f".{host_of(url)}".endswith(f".{site}") for site in self.sites)
