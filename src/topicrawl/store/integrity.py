"""What must hold in a sound `crawl.db`."""

import hashlib
import sqlite3

from topicrawl.store.reasons import JUDGED, sql_list

_JUDGED = sql_list(JUDGED)
_MUST_BE_EMPTY = {
    "URLs are kept or judged but have no page": f"""
        SELECT id FROM urls WHERE reason IN {_JUDGED} AND id NOT IN (SELECT id FROM pages)""",
    "pages belong to no URL that was judged": f"""
        SELECT id FROM pages LEFT JOIN urls USING (id) WHERE coalesce(reason, '') NOT IN {_JUDGED}""",
    "pages have no record of their fetch": "SELECT id FROM pages WHERE id NOT IN (SELECT id FROM fetches)",
    "URLs stand for one that is not there": """
        SELECT id FROM urls WHERE target IS NOT NULL AND target NOT IN (SELECT id FROM urls)""",
    "of the counts of reasons are wrong": """
        SELECT reason, count(*) FROM urls GROUP BY reason EXCEPT SELECT reason, count FROM tally""",
    "pages have a text that does not match its hash": "SELECT id FROM pages WHERE sha256(text) != content_hash",
}


def damage_in(db: sqlite3.Connection) -> str | None:
    """The first that SQLite itself finds, in any of our databases."""
    found = db.execute("PRAGMA integrity_check(1)").fetchone()[0]
    return None if found == "ok" else " ".join(found.split())


def broken_rules(db: sqlite3.Connection) -> dict[str, int]:
    """Each fault, with how often it occurs."""
    db.create_function("sha256", 1, lambda text: hashlib.sha256(text.encode()).hexdigest())
    counts = {
        fault: db.execute(f"SELECT count(*) FROM ({query})").fetchone()[0] for fault, query in _MUST_BE_EMPTY.items()
    }
    return {fault: count for fault, count in counts.items() if count}


def archived_offsets(db: sqlite3.Connection, file: int) -> set[int]:
    return {offset for (offset,) in db.execute("SELECT archive_offset FROM fetches WHERE archive_file = ?", [file])}
