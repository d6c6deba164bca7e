"""`feedback.db`: what users say and search for. Unlike the crawl's database, it can be written at any time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from topicrawl.errors import FolderError
from topicrawl.store.folder import Folder

FORMAT_VERSION = 2
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA user_version = {FORMAT_VERSION};

CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- In order, for the coordinator to take in. The columns are described on `store.corrections.Correction`.
CREATE TABLE IF NOT EXISTS corrections (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    subject NOT NULL,
    name TEXT NOT NULL,
    value TEXT,
    UNIQUE (kind, subject, name)
);

CREATE TABLE IF NOT EXISTS searches (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    client TEXT NOT NULL,
    session INTEGER NOT NULL,
    reformulates INTEGER,  -- An earlier search.
    at REAL NOT NULL,
    query TEXT NOT NULL,
    total INTEGER NOT NULL,
    question INTEGER,
    shown TEXT NOT NULL,  -- JSON: each hit's key and rank. A page's key is its URL.
    boosts TEXT NOT NULL DEFAULT '{{}}'  -- JSON: what clicks had added to hits when it began.
);
CREATE INDEX IF NOT EXISTS searches_of_client ON searches (client);
CREATE TABLE IF NOT EXISTS clicks (search INTEGER, url TEXT, PRIMARY KEY (search, url)) WITHOUT ROWID;

-- Queries that have the same stems are one question. `text` is how it was first put.
CREATE TABLE IF NOT EXISTS questions (id INTEGER PRIMARY KEY, stems TEXT NOT NULL UNIQUE, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS question_stems (stem TEXT, question INTEGER, PRIMARY KEY (stem, question)) WITHOUT ROWID;
-- How a page has fared for a question. `looks` is how often it was probably looked at, and `vote` is -1, 0 or 1.
CREATE TABLE IF NOT EXISTS outcomes (
    question INTEGER,
    url TEXT,
    clicks REAL NOT NULL DEFAULT 0,
    looks REAL NOT NULL DEFAULT 0,
    vote INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (question, url)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS outcomes_of_page ON outcomes (url);

-- How often each attribute was asked for, and the latest value that was.
CREATE TABLE IF NOT EXISTS workload (name TEXT PRIMARY KEY, count INTEGER NOT NULL, value TEXT NOT NULL);
COMMIT;
"""


@contextmanager
def open_feedback(folder: Folder, *, to_write: bool = False) -> Iterator[sqlite3.Connection]:
    """In one transaction. A reader of a folder that has no feedback gets empty tables."""
    is_there = to_write or (folder.feedback.exists() and folder.feedback.stat().st_size > 0)
    place = folder.feedback if is_there else ":memory:"
    with folder.errors(folder.feedback), ExitStack() as stack:
        db = stack.enter_context(closing(sqlite3.connect(place, timeout=30, isolation_level=None)))
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise FolderError(
                f"{folder.feedback} has format {version}, and this topicrawl reads up to {FORMAT_VERSION}. Upgrade it."
            )
        if not version:
            db.executescript(_SCHEMA)
        elif version < FORMAT_VERSION:
            db = stack.enter_context(_migrated(db, in_place=to_write))
        db.execute("PRAGMA secure_delete = ON")
        db.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
        with db:
            yield db


@contextmanager
def _migrated(db: sqlite3.Connection, *, in_place: bool) -> Iterator[sqlite3.Connection]:
    """From format 1, in one transaction. A reader migrates a copy, as its folder may be read-only."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        if not in_place:
            db.backup(copy)
            db = copy
        db.execute("BEGIN IMMEDIATE")
        with db:
            if db.execute("PRAGMA user_version").fetchone()[0] == 1:  # Another process may have been quicker.
                db.execute("ALTER TABLE searches ADD COLUMN boosts TEXT NOT NULL DEFAULT '{}'")
                db.execute("PRAGMA user_version = 2")
        yield db


def vacuum_feedback(folder: Folder) -> None:
    with folder.errors(), closing(sqlite3.connect(folder.feedback, timeout=30)) as db:
        db.execute("VACUUM")
