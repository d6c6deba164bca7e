"""The texts of the links to a page, for search. A URL's row holds one of them, and this table the others."""

import sqlite3

from topicrawl.store.changes import note_changes
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry

_MOST, _LONGEST = 10, 100  # For a page. Each new one has the page indexed again.
_ADD = f"INSERT OR IGNORE INTO anchors SELECT ?1, ?2 WHERE (SELECT count(*) FROM anchors WHERE id = ?1) < {_MOST}"
_NOT_ABOUT_THE_TARGET = ("navigation", "footer", "ad", "site_image")


def add_anchor(db: sqlite3.Connection, target: Entry, text: str, label: str | None) -> None:
    first = target.evidence.anchor
    is_new = first != text and (first or target.reason == Reason.KEPT)
    if text and is_new and label not in _NOT_ABOUT_THE_TARGET and target.reason in (Reason.WAITING, Reason.KEPT):
        # The row's own may yet be displaced by a more promising one.
        added = db.executemany(_ADD, [(target.id, own[:_LONGEST]) for own in (first, text) if own]).rowcount
        note_changes(db, [target.id] if added and target.reason == Reason.KEPT else [])


def anchors_to(db: sqlite3.Connection, url_ids: list[int]) -> list[str]:
    query = f"""
        SELECT text FROM anchors WHERE id IN (SELECT value FROM json_each(?1))
        UNION SELECT substr(anchor, 1, {_LONGEST}) FROM urls WHERE id IN (SELECT value FROM json_each(?1)) LIMIT ?2
    """
    return [text for (text,) in db.execute(query, [str(url_ids), 2 * _MOST]) if text]
