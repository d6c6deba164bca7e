"""Finds near vectors by their signs alone, 32 bytes for 256 dimensions, which the caller then compares in full.

Unlike a graph index, it costs nothing to build and commits with the rest.
"""

import sqlite3
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from topicrawl.text.embeddings import Vector

SCHEMA = "CREATE TABLE sketches (kind TEXT NOT NULL, count INTEGER NOT NULL, keys BLOB NOT NULL, signs BLOB NOT NULL);"
_A_ROW = 100_000


def packed(vector: Vector) -> bytes:
    """A byte for each dimension. Only its direction is kept."""
    return packed_rows(vector[None])[0]


def packed_rows(vectors: Vector) -> list[bytes]:
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    return list(map(bytes, np.rint(vectors * (127 / np.where(largest, largest, 1))).astype(np.int8)))


def unpacked(vectors: Sequence[bytes], dimensions: int) -> Vector:
    """Unit vectors or zeros, in rows."""
    rows = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, dimensions).astype(np.float32)
    return np.asarray(rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1)[:, None])


class Sketches:
    """Those of one kind, in memory. Some keys may have gone, or have another vector by now."""

    def __init__(self, keys: NDArray[np.int64], signs: NDArray[np.uint64]) -> None:
        self.keys = keys
        self.columns = np.ascontiguousarray(signs.T)

    def nearest(self, vector: Vector, count: int) -> list[int]:
        if len(self.keys) <= count:
            return list(dict.fromkeys(self.keys.tolist()))
        distances = np.zeros(len(self.keys), np.uint16)
        for column, signs in zip(self.columns, _signs(vector[None])[0], strict=True):
            distances += np.bitwise_count(column ^ signs)
        farthest = np.searchsorted(np.bincount(distances).cumsum(), count)
        near = np.flatnonzero(distances <= farthest)
        return list(dict.fromkeys(self.keys[near[np.argsort(distances[near], kind="stable")[:count]]].tolist()))


class SketchTable:
    """It is only added to, until `compact`."""

    def __init__(self, db: sqlite3.Connection, kind: str) -> None:
        self._db, self._kind = db, kind

    def add(self, vectors: dict[int, bytes]) -> None:
        """`vectors` are `packed`."""
        if known := {key: vector for key, vector in vectors.items() if vector.strip(b"\0")}:
            rows = np.frombuffer(b"".join(known.values()), np.int8).reshape(len(known), -1)
            self._insert(np.fromiter(known, np.int64), _signs(rows))

    def load(self) -> Sketches:
        rows = self._db.execute("SELECT keys, signs FROM sketches WHERE kind = ? ORDER BY rowid", [self._kind])
        parts = rows.fetchall()
        keys = np.frombuffer(b"".join(part[0] for part in parts), np.int64)
        signs = np.frombuffer(b"".join(part[1] for part in parts), np.uint64)
        return Sketches(keys, signs.reshape(len(keys), len(signs) // max(1, len(keys))))

    def compact(self, live_count: int, live_keys: Callable[[], Iterable[int]]) -> None:
        """If a third of them are out of date, keeps only the latest for each key that is still there."""
        query = "SELECT coalesce(sum(count), 0) FROM sketches WHERE kind = ?"
        if self._db.execute(query, [self._kind]).fetchone()[0] <= 1.5 * live_count:
            return
        sketches = self.load()
        keys, places = np.unique(sketches.keys[::-1], return_index=True)
        is_live = np.isin(keys, np.fromiter(live_keys(), np.int64))
        keys, signs = keys[is_live], sketches.columns.T[::-1][places[is_live]]
        self._db.execute("DELETE FROM sketches WHERE kind = ?", [self._kind])
        for start in range(0, len(keys), _A_ROW):
            self._insert(keys[start : start + _A_ROW], signs[start : start + _A_ROW])

    def _insert(self, keys: NDArray[np.int64], signs: NDArray[np.uint64]) -> None:
        row = [self._kind, len(keys), keys.tobytes(), signs.tobytes()]
        self._db.execute("INSERT INTO sketches VALUES (?, ?, ?, ?)", row)


def _signs(rows: NDArray[np.int8] | Vector) -> NDArray[np.uint64]:
    bits = np.pad(rows > 0, [(0, 0), (0, -rows.shape[1] % 64)])
    return np.packbits(bits, axis=1).view(np.uint64)
