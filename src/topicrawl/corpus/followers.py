"""A follower of the log of changes, whose cursor is kept in the crawl's folder."""

from typing import Literal

from topicrawl.corpus.changes import Change, read_changes
from topicrawl.store.changes import last_page_change
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.state import FeedbackState

_BATCH = 100


class Follower:
    """Its cursor is saved after the changes have been handed on, so a kill can repeat some but skip none."""

    def __init__(self, folder: Folder, name: Literal["sink", "stream"]) -> None:
        """Before the run begins."""
        self._folder = folder
        self._name = name
        with open_feedback(folder) as feedback:
            self._saved = FeedbackState(feedback).cursors.get(name, 0)
        self.cursor = 0
        """Of the last change that has been handed on."""
        if self._saved and folder.has_crawl():
            with folder.snapshot() as db:
                # If the crawl is an older copy, what was handed on since then cannot be told, so all goes again.
                self.cursor = self._saved if self._saved <= last_page_change(db) else 0
        self.save()

    def next_batch(self) -> list[Change]:
        with self._folder.snapshot() as db:
            return read_changes(db, self.cursor, _BATCH)

    def save(self) -> None:
        if (cursor := self.cursor) != self._saved:
            with open_feedback(self._folder, to_write=True) as feedback:
                state = FeedbackState(feedback)
                state.cursors = state.cursors | {self._name: cursor}
            self._saved = cursor
