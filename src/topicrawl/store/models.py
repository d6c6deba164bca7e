"""A crawl's own models: "blocks", where that is not the built-in one, and the map of a multilingual "bridge"."""

import sqlite3
from typing import Literal

Name = Literal["blocks", "bridge"]


def stored_model(db: sqlite3.Connection, name: Name) -> bytes | None:
    row = db.execute("SELECT data FROM models WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def store_model(db: sqlite3.Connection, name: Name, data: bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO models VALUES (?, ?)", [name, data])
