"""`feedback.db`: what the user says of pages. Unlike the crawl's database, it can be written at any time."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from topicrawl.errors import FolderError
from topicrawl.store.folder import Folder

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA user_version = {FORMAT_VERSION};
-- `key` is the URL's. `is_on_topic` is null once a mark has been taken back.
CREATE TABLE IF NOT EXISTS marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL UNIQUE, is_on_topic INTEGER
);
COMMIT;
"""


def add_marks(folder: Folder, marks: Mapping[int, bool | None]) -> None:
    with _connect(folder) as db, db:
        db.executemany("INSERT OR REPLACE INTO marks (key, is_on_topic) VALUES (?, ?)", marks.items())


def marks_after(folder: Folder, last: int) -> list[tuple[int, int, bool | None]]:
    """Each later mark's id, URL key and verdict."""
    if not folder.feedback.exists():
        return []
    with _connect(folder) as db:
        return db.execute("SELECT id, key, is_on_topic FROM marks WHERE id > ? ORDER BY id", [last]).fetchall()


@contextmanager
def _connect(folder: Folder) -> Iterator[sqlite3.Connection]:
    with folder.errors(folder.feedback), closing(sqlite3.connect(folder.feedback, timeout=30)) as db:
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise FolderError(
                f"{folder.feedback} has format {version}, and this topicrawl reads up to {FORMAT_VERSION}. Upgrade it."
            )
        if not version:
            db.executescript(_SCHEMA)
        yield db
