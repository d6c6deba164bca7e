"""The vectors that a transformer has made of passages, in the index's database. Each holds until its text changes."""

import sqlite3
from collections.abc import Mapping

from topicrawl.store.sketches import SketchTable

_CURRENT = (
    """FROM embeddings e CROSS JOIN passages p INDEXED BY passage_digests USING (key, digest) WHERE model = :model"""
)


class Embeddings:
    def __init__(self, db: sqlite3.Connection, model: str) -> None:
        self._db, self._model = db, model
        self.sketches = SketchTable(db, f"by {model}")

    def missing(self, after: int, limit: int) -> dict[int, int]:
        """The digests of the next passages that have no vector, by their keys."""
        query = """SELECT key, digest FROM passages p INDEXED BY passage_digests WHERE key > ? AND NOT EXISTS
            (SELECT 1 FROM embeddings WHERE model = ? AND key = p.key AND digest = p.digest) ORDER BY key LIMIT ?"""
        return dict(self._db.execute(query, [after, self._model, limit]))

    def counts(self) -> tuple[int, int]:
        """The passages of pages that have a vector, and all of them."""
        done = self._db.execute(f"SELECT count(*) {_CURRENT}", {"model": self._model}).fetchone()[0]
        return done, self._db.execute(
            "SELECT count(*) FROM passages INDEXED BY passage_digests WHERE key > 0"
        ).fetchone()[0]

    def of(self, keys: list[int]) -> dict[int, bytes]:
        query = f"SELECT key, e.vector {_CURRENT} AND key IN (SELECT value FROM json_each(:keys))"
        return dict(self._db.execute(query, {"model": self._model, "keys": str(keys)}))

    def add(self, vectors: dict[int, bytes], digests: Mapping[int, int]) -> None:
        with self._db:
            rows = [(self._model, key, digests[key], vector) for key, vector in vectors.items()]
            self._db.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?, ?, ?)", rows)
            self.sketches.add(vectors)

    def drop_outdated(self) -> None:
        with self._db:
            query = f"DELETE FROM embeddings WHERE model = :model AND rowid NOT IN (SELECT e.rowid {_CURRENT})"
            self._db.execute(query, {"model": self._model})
            keys = [key for (key,) in self._db.execute("SELECT key FROM embeddings WHERE model = ?", [self._model])]
            self.sketches.compact(len(keys), lambda: keys)
