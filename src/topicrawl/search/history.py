"""`History`: a crawl's log of searches, clicks and marks, which stays in its folder."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from topicrawl.errors import InputError
from topicrawl.search.clicks import tags_of
from topicrawl.search.hits import Hits
from topicrawl.search.queries import Asked, parse
from topicrawl.search.sessions import log_click, log_search, question_of
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder, State
from topicrawl.store.warc import timestamp

_TABLES = ("searches", "clicks", "questions", "question_stems", "outcomes", "workload")
_LATEST = """
    SELECT session, id, query, at, total, reformulates IS NOT NULL FROM searches
    WHERE session IN (SELECT DISTINCT session FROM searches ORDER BY session DESC LIMIT ?) ORDER BY session DESC, id
"""


@dataclass(frozen=True, slots=True)
class LoggedSearch:
    query: str
    at: str
    """In UTC."""
    total: int
    is_reformulation: bool
    """Whether it was another try at the search before it."""
    clicks: tuple[str, ...]


class History:
    """Get it as `Corpus.history`."""

    def __init__(self, folder: Folder, url_of: Callable[[str], str]) -> None:
        self._folder, self._url_of = folder, url_of

    @property
    def is_on(self) -> bool:
        with open_feedback(self._folder) as db:
            return is_history_on(db)

    def switch(self, *, on: bool) -> None:
        """While it is off, nothing is logged, and what was logged has no effect."""
        with open_feedback(self._folder, to_write=True) as db:
            State(db).set(history=on)

    def erase(self) -> None:
        """All searches, clicks, votes, and tags. Their bytes are overwritten."""
        with open_feedback(self._folder, to_write=True) as db:
            for table in _TABLES:
                db.execute(f"DELETE FROM {table}")
        with self._folder.errors(), closing(sqlite3.connect(self._folder.feedback, timeout=30)) as db:
            db.execute("VACUUM")

    def sessions(self, limit: int = 20) -> list[list[LoggedSearch]]:
        """The latest first."""

        def logged(number: int, query: str, at: float, total: int, is_reformulation: int) -> LoggedSearch:
            clicks = tuple(url for (url,) in db.execute("SELECT url FROM clicks WHERE search = ?", [number]))
            return LoggedSearch(query, timestamp(at), total, bool(is_reformulation), clicks)

        with open_feedback(self._folder) as db:
            groups = groupby(db.execute(_LATEST, [min(limit, 2**62)]).fetchall(), key=lambda row: row[0])
            return [[logged(*row[1:]) for row in rows] for _, rows in groups]

    def click(self, search_id: str, url: str) -> bool:
        """Note that a hit was opened. False if nothing was noted: history is off, or that search had no such hit."""
        with open_feedback(self._folder, to_write=True) as db:
            return is_history_on(db) and log_click(
                db, *(own.encode(errors="replace").decode() for own in (search_id, url))
            )

    def vote(self, query: str, url: str, *, is_right: bool | None) -> None:
        """Say that a page is a right or a wrong answer to a query. None takes the vote back."""
        url = self._url_of(url)
        with open_feedback(self._folder, to_write=True) as db:
            if not is_history_on(db):
                raise InputError("Marks are part of the history, which is off. Run `topicrawl history DIR --on`.")
            if (question := question_of(db, parse(query))) is None:
                raise InputError(f"The query {query!r} has no words that a page could answer. Give it some.")
            upsert = "INSERT INTO outcomes (question, url, vote) VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET vote = ?3"
            db.execute(upsert, [question, url, 0 if is_right is None else 1 if is_right else -1])

    def votes(self, query: str) -> dict[str, bool]:
        """For each page that has a vote for this query, whether it is right."""
        sql = "SELECT url, vote FROM questions CROSS JOIN outcomes ON question = id WHERE stems = ? AND vote"
        with open_feedback(self._folder) as db:
            return {url: vote > 0 for url, vote in db.execute(sql, [" ".join(sorted(parse(query).stems))])}

    def tags(self, url: str, limit: int = 10) -> list[str]:
        """The queries that have led to a page, the most fitting first. A search for one finds the page."""
        with open_feedback(self._folder) as db:
            return tags_of(db, self._url_of(url), limit)


def is_history_on(db: sqlite3.Connection) -> bool:
    return bool(State(db).get("history", True))


def record_search(folder: Folder, client: str, asked: Asked, hits: Hits, offset: int) -> str | None:
    """A folder that is read-only can still be searched."""
    if not asked.parts or not all(os.access(own, os.W_OK) for own in (folder.path, folder.feedback) if own.exists()):
        return None
    with open_feedback(folder, to_write=True) as db:
        return log_search(db, client, asked, hits, offset) if is_history_on(db) else None
