"""A shard's letters to the others. Each is written in the transaction of the page that it comes from."""

import sqlite3
from typing import NamedTuple


class Letter(NamedTuple):
    number: int
    """They rise, so a shard knows by the last that it has taken from a sender which are repeats."""
    shard: int
    """That it is for."""
    text: str


class Outbox:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, shard: int, text: str) -> None:
        self._db.execute("INSERT INTO outbox VALUES (NULL, ?, ?)", [shard, text])

    def after(self, number: int) -> list[Letter]:
        return list(map(Letter._make, self._db.execute("SELECT * FROM outbox WHERE number > ?", [number])))

    def remove(self, shard: int, up_to: int) -> None:
        self._db.execute("DELETE FROM outbox WHERE number <= ? AND shard = ?", [up_to, shard])

    def last_numbers(self) -> dict[int, int]:
        """By the shards that they are for."""
        return dict(self._db.execute("SELECT shard, max(number) FROM outbox GROUP BY shard"))
