"""`History`: a crawl's log of searches, clicks and marks, which stays in its folder."""

import os
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from topicrawl.errors import InputError
from topicrawl.search.feedback.clicks import tags_of
from topicrawl.search.feedback.sessions import log_click, log_search, question_of
from topicrawl.search.hits import Hits
from topicrawl.search.queries import Asked, parse
from topicrawl.store.feedback import open_feedback, vacuum_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.search_log import SearchLog, SearchRow
from topicrawl.store.state import FeedbackState
from topicrawl.store.times import timestamp


@dataclass(frozen=True, slots=True)
class LoggedSearch:
    query: str
    at: str
    """In UTC."""
    total: int
    is_reformulation: bool
    """Whether it was another try at the search before it."""
    clicks: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Vote:
    query: str
    url: str
    """The hit's key."""
    is_right: bool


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
            FeedbackState(db).history = on

    def erase(self) -> None:
        """All searches, clicks, votes, and tags. Their bytes are overwritten."""
        with open_feedback(self._folder, to_write=True) as db:
            SearchLog(db).erase()
        vacuum_feedback(self._folder)

    def sessions(self, limit: int = 20) -> list[list[LoggedSearch]]:
        """The latest first."""

        def logged(search: SearchRow) -> LoggedSearch:
            is_reformulation = search.reformulates is not None
            clicks = tuple(log.clicks(search.id))
            return LoggedSearch(search.query, timestamp(search.at), search.total, is_reformulation, clicks)

        with open_feedback(self._folder) as db:
            log = SearchLog(db)
            sessions = groupby(log.of_latest_sessions(limit), key=lambda search: search.session)
            return [list(map(logged, searches)) for _, searches in sessions]

    def click(self, search_id: str, url: str) -> bool:
        """Note that a hit was opened. False if nothing was noted: history is off, or that search had no such hit."""
        with open_feedback(self._folder, to_write=True) as db:
            return is_history_on(db) and log_click(
                SearchLog(db), *(own.encode(errors="replace").decode() for own in (search_id, url))
            )

    def vote(self, query: str, url: str, *, is_right: bool | None) -> None:
        """Say that a hit, by its `key` or URL, is a right or a wrong answer to a query. None takes the vote back."""
        if is_right is None:
            with open_feedback(self._folder, to_write=True) as db:  # Its page may have left the corpus since.
                asked = parse(query)
                if SearchLog(db).take_vote_back(asked.text, asked.stems, url.encode(errors="replace").decode()):
                    return
        url = self._url_of(url)
        with open_feedback(self._folder, to_write=True) as db:
            if not is_history_on(db):
                raise InputError("Votes are part of the history, which is off. Run `topicrawl history DIR --on`.")
            if (question := question_of(SearchLog(db), parse(query))) is None:
                raise InputError(f"The query {query!r} has no words that a page could answer. Give it some.")
            SearchLog(db).set_vote(question, url, 0 if is_right is None else 1 if is_right else -1)

    def votes(self, query: str) -> dict[str, bool]:
        """For the key of each hit that has a vote for this query, whether it is right."""
        with open_feedback(self._folder) as db:
            return {url: vote > 0 for url, vote in SearchLog(db).votes(parse(query).stems).items()}

    def all_votes(self) -> list[Vote]:
        with open_feedback(self._folder) as db:
            return [Vote(query, url, vote > 0) for query, url, vote in SearchLog(db).all_votes()]

    def tags(self, url: str, limit: int = 10) -> list[str]:
        """The queries that have led to a page, the most fitting first. A search for one finds the page."""
        key = self._url_of(url)
        with open_feedback(self._folder) as db:
            return tags_of(SearchLog(db), key, limit) if is_history_on(db) else []


def is_history_on(db: sqlite3.Connection) -> bool:
    return FeedbackState(db).history


def record_search(
    folder: Folder, client: str, asked: Asked, hits: Hits, offset: int, boosts: dict[str, float]
) -> str | None:
    """A folder that is read-only can still be searched."""
    if not asked.parts or not all(os.access(own, os.W_OK) for own in (folder.path, folder.feedback) if own.exists()):
        return None
    with open_feedback(folder, to_write=True) as db:
        return log_search(SearchLog(db), client, asked, hits, offset, boosts) if is_history_on(db) else None
