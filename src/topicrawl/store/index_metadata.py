"""The index's own database: how far it has got, its files' checksums, and each document's vector and authority."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from topicrawl.store.state import IndexState
from topicrawl.text.embeddings import DIMENSIONS, Vector

_SCHEMA = """
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE checksums (file TEXT PRIMARY KEY, checksum TEXT NOT NULL);
CREATE TABLE documents (id INTEGER PRIMARY KEY, url TEXT NOT NULL, vector BLOB NOT NULL);
CREATE INDEX documents_by_url ON documents (url);
CREATE TABLE authorities (id INTEGER PRIMARY KEY, score REAL NOT NULL);
"""
_SEGMENT_FILES = "[0-9a-f]" * 32 + ".*"  # These never change once they are written.


class IndexMetadata:
    def __init__(self, home: Path, *, is_new: bool = False) -> None:
        self._home = home
        uri = f"{(home / 'ledger.db').resolve().as_uri()}?mode={'rwc' if is_new else 'rw'}"
        self.db = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)
        self.state = IndexState(self.db)
        if is_new:
            self.db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")

    def put(self, number: int, url: str, vector: bytes) -> None:
        self.db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", [number, url, vector])

    def drop(self, number: int) -> None:
        self.db.execute("DELETE FROM documents WHERE id = ?", [number])

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM documents").fetchone()[0])

    def is_sound(self) -> bool:
        return self.db.execute("PRAGMA quick_check").fetchall() == [("ok",)]

    def set_authorities(self, scores: Iterable[tuple[int, float]]) -> None:
        self.db.execute("DELETE FROM authorities")
        self.db.executemany("INSERT INTO authorities VALUES (?, ?)", scores)

    def facts(self, numbers: list[int]) -> tuple[list[str], Vector, Vector]:
        """The URL, vector and authority of each; blanks for one that another process has just taken out."""
        query = """SELECT id, url, vector, coalesce(score, 0) FROM documents LEFT JOIN authorities USING (id)
            WHERE id IN (SELECT value FROM json_each(?))"""
        found = {number: rest for number, *rest in self.db.execute(query, [str(numbers)])}
        urls, vectors, scores = zip(
            *(found.get(number, ("", bytes(2 * DIMENSIONS), 0)) for number in numbers), strict=True
        )
        return list(urls), _matrix(vectors), np.array(scores, np.float32)

    def numbers_of(self, urls: Iterable[str]) -> list[int]:
        return [
            number for url in urls for (number,) in self.db.execute("SELECT id FROM documents WHERE url = ?", [url])
        ]

    def page_vectors(self) -> Iterator[tuple[list[int], Vector]]:
        rows = self.db.execute("SELECT id, vector FROM documents WHERE id > 0")
        while batch := rows.fetchmany(5000):
            yield [number for number, _ in batch], _matrix(vector for _, vector in batch)

    def note_files(self) -> None:
        known = {file for (file,) in self.db.execute("SELECT file FROM checksums")}
        files = {path.name for path in self._home.glob(_SEGMENT_FILES)}
        self.db.executemany("DELETE FROM checksums WHERE file = ?", [(file,) for file in known - files])
        self.db.executemany("INSERT INTO checksums VALUES (?, ?)", [(file, self._sum(file)) for file in files - known])

    def are_files_whole(self) -> bool:
        """tantivy notices a missing file by itself, but not a changed one."""
        rows = self.db.execute("SELECT file, checksum FROM checksums").fetchall()
        return all(self._sum(file) in (checksum, "") for file, checksum in rows)

    def _sum(self, file: str) -> str:
        digest = xxh3_64()
        try:
            with (self._home / file).open("rb") as stream:
                while chunk := stream.read(1 << 20):
                    digest.update(chunk)
        except FileNotFoundError:
            return ""
        return digest.hexdigest()


def _matrix(vectors: Iterable[bytes]) -> Vector:
    return np.frombuffer(b"".join(vectors), "<f2").reshape(-1, DIMENSIONS).astype(np.float32)
