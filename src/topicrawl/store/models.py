"""A crawl's own models: "blocks", where that is not the built-in one, and the map of a multilingual "bridge"."""

import sqlite3
from typing import Literal

Name = Literal["blocks", "previous blocks", "bridge"]


def stored_model(db: sqlite3.Connection, name: Name) -> bytes | None:
    row = db.execute("SELECT data FROM models WHERE name = ?", [name]).fetchone()
    return row[0] if row else None


def has_stored(db: sqlite3.Connection, name: Name) -> bool:
    """True also where what was stored is None, for the built-in model."""
    return bool(db.execute("SELECT 1 FROM models WHERE name = ?", [name]).fetchone())


def store_model(db: sqlite3.Connection, name: Name, data: bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO models VALUES (?, ?)", [name, data])
