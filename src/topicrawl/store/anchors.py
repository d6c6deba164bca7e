"""The texts of the links to a page, for search. A URL's row holds one of them, and this table the others."""

import sqlite3

from topicrawl.store.changes import note_changes
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import UrlRecord

_MAX_ANCHORS, _MAX_CHARACTERS = 10, 100  # For a page. Each new one has the page indexed again.
_ADD = f"""
    INSERT OR IGNORE INTO anchors SELECT :id, :text
    WHERE (SELECT count(*) FROM anchors WHERE id = :id) < {_MAX_ANCHORS}
"""
_NOT_ABOUT_THE_TARGET = ("navigation", "footer", "ad", "site_image")


class AnchorTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, target: UrlRecord, text: str, label: str | None) -> None:
        first = target.features.anchor
        is_new = first != text and (first or target.reason == Reason.KEPT)
        if text and is_new and label not in _NOT_ABOUT_THE_TARGET and target.reason in (Reason.WAITING, Reason.KEPT):
            # The row's own may yet be displaced by a more promising one.
            rows = [(target.id, anchor[:_MAX_CHARACTERS]) for anchor in (first, text) if anchor]
            if (
                self._db.executemany(_ADD, [{"id": url_id, "text": text} for url_id, text in rows]).rowcount
                and target.reason == Reason.KEPT
            ):
                note_changes(self._db, [target.id])

    def of(self, url_ids: list[int]) -> list[str]:
        query = f"""
            SELECT text FROM anchors WHERE id IN (SELECT value FROM json_each(:ids))
            UNION SELECT substr(anchor, 1, {_MAX_CHARACTERS}) FROM urls
            WHERE id IN (SELECT value FROM json_each(:ids)) LIMIT {2 * _MAX_ANCHORS}
        """
        return [text for (text,) in self._db.execute(query, {"ids": str(url_ids)}) if text]
