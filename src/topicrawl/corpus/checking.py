"""Verifies a crawl's folder, and changes nothing."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from topicrawl.errors import FolderError
from topicrawl.store.archive import Position, archive_name, records_in
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder, State
from topicrawl.store.reasons import JUDGED
from topicrawl.store.warc import has_right_digest

_JUDGED = ", ".join(repr(str(reason)) for reason in JUDGED)
_RESTORE = "Restore a copy of the folder, or `topicrawl import` its archive into a new one."
_MUST_BE_EMPTY = {
    "URLs are kept or judged but have no page": f"""
        SELECT id FROM urls WHERE reason IN ({_JUDGED}) AND id NOT IN (SELECT id FROM pages)""",
    "pages belong to no URL that was judged": f"""
        SELECT id FROM pages LEFT JOIN urls USING (id) WHERE coalesce(reason, '') NOT IN ({_JUDGED})""",
    "pages have no record of their fetch": "SELECT id FROM pages WHERE id NOT IN (SELECT id FROM fetches)",
    "URLs stand for one that is not there": """
        SELECT id FROM urls WHERE target IS NOT NULL AND target NOT IN (SELECT id FROM urls)""",
    "of the counts of reasons are wrong": """
        SELECT reason, count(*) FROM urls GROUP BY reason EXCEPT SELECT reason, count FROM tally""",
    "pages have a text that does not match its hash": "SELECT id FROM pages WHERE sha256(text) != content_hash",
}


def problems_of(folder: Folder) -> list[str]:
    """What lies in the archive past its committed length is no problem: the next run cuts it off."""
    problems: list[str] = []
    try:
        with folder.errors(), closing(folder.read()) as db:
            db.execute("BEGIN")
            problems += _of_database(db)
            problems += _of_archive(folder, db)
    except FolderError as error:
        problems.append(str(error))
    try:
        with open_feedback(folder) as feedback:
            if feedback.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                problems.append("feedback.db is damaged. Delete it, which loses the history of searches.")
    except FolderError as error:
        problems.append(str(error))
    return problems


def _of_database(db: sqlite3.Connection) -> Iterator[str]:
    if (found := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        yield f"crawl.db is damaged ({' '.join(found.split())}). {_RESTORE}"
        return
    db.create_function("sha256", 1, lambda text: hashlib.sha256(text.encode()).hexdigest())
    for fault, query in _MUST_BE_EMPTY.items():
        if count := db.execute(f"SELECT count(*) FROM ({query})").fetchone()[0]:
            yield f"crawl.db: {count:,} {fault}. {_RESTORE}"


def _of_archive(folder: Folder, db: sqlite3.Connection) -> Iterator[str]:
    end = Position(*State(db).get("archive", (1, 0)))
    loss = "The pages' text is safe, but `reread` needs the archive. Restore the file from a copy."
    for number in range(1, end.file + (end.offset > 0)):
        path = folder.archive / archive_name(number)
        if not path.is_file():
            yield f"archive/{path.name} is missing. {loss}"
            continue
        length, whole = end.offset if number == end.file else path.stat().st_size, 0
        wanted = {own for (own,) in db.execute("SELECT archive_offset FROM fetches WHERE archive_file = ?", [number])}
        for record, stop in records_in(path):
            if whole >= length or not has_right_digest(record):
                break
            wanted.discard(whole)
            whole = stop
        if whole < length or wanted:
            where = f"at byte {whole:,}, with {len(wanted):,} responses from there on"
            yield f"archive/{path.name} is damaged or cut short {where}. {loss}"
