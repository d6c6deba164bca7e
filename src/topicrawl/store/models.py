"""The block model that a crawl reads its pages with, where that is not the built-in one."""

import sqlite3


def stored_model(db: sqlite3.Connection) -> bytes | None:
    row = db.execute("SELECT data FROM models WHERE name = 'blocks'").fetchone()
    return row[0] if row else None


def store_model(db: sqlite3.Connection, data: bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO models VALUES ('blocks', ?)", [data])
