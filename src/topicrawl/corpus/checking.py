"""Verifies a crawl's folder, and changes nothing."""

import sqlite3
from collections.abc import Iterator

from topicrawl.errors import FolderError
from topicrawl.store.archive import Position, archive_name, records_in
from topicrawl.store.feedback import open_feedback
from topicrawl.store.folder import Folder
from topicrawl.store.integrity import archived_offsets, broken_rules, damage_in
from topicrawl.store.state import CrawlState
from topicrawl.store.warc import has_right_digest

_RESTORE = "Restore a copy of the folder, or `topicrawl import` its archive into a new one."


def problems_of(folder: Folder) -> list[str]:
    """What lies in the archive past its committed length is no problem: the next run cuts it off."""
    problems: list[str] = []
    try:
        with folder.snapshot() as db:
            problems += _of_database(db)
            problems += _of_archive(folder, db)
            shards = CrawlState(db).shards
        for number in range(shards):
            with (shard := folder.shard(number)).snapshot() as db:
                problems += (f"shards/{number}/{fault}" for fault in (*_of_database(db), *_of_archive(shard, db)))
    except FolderError as error:
        problems.append(str(error))
    try:
        with open_feedback(folder) as feedback:
            if damage_in(feedback):
                problems.append("feedback.db is damaged. Delete it, which loses the history of searches.")
    except FolderError as error:
        problems.append(str(error))
    return problems


def _of_database(db: sqlite3.Connection) -> Iterator[str]:
    if damage := damage_in(db):
        yield f"crawl.db is damaged ({damage}). {_RESTORE}"
        return
    for fault, count in broken_rules(db).items():
        yield f"crawl.db: {count:,} {fault}. {_RESTORE}"


def _of_archive(folder: Folder, db: sqlite3.Connection) -> Iterator[str]:
    end = Position(*CrawlState(db).archive)
    loss = "The pages' text is safe, but `reread` needs the archive. Restore the file from a copy."
    for number in range(1, end.file + (end.offset > 0)):
        path = folder.archive / archive_name(number)
        if not path.is_file():
            yield f"archive/{path.name} is missing. {loss}"
            continue
        length, whole = end.offset if number == end.file else path.stat().st_size, 0
        wanted = archived_offsets(db, number)
        for record, stop in records_in(path):
            if whole >= length or not has_right_digest(record):
                break
            wanted.discard(whole)
            whole = stop
        if whole < length or wanted:
            where = f"at byte {whole:,}, with {len(wanted):,} responses from there on"
            yield f"archive/{path.name} is damaged or cut short {where}. {loss}"
