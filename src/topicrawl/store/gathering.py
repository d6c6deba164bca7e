"""Copies the tables of all shards into one database, in which URLs, hosts, lists and records keep their ids."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.store.archive import file_of_shard
from topicrawl.store.changes import last_change, note_changes
from topicrawl.store.state import CrawlState
from topicrawl.urls.scope import shard_of

Ids = NDArray[np.int64]
# What each column that holds an id refers to. Where two shards have a row, the first one's stays.
_COPIED: dict[str, dict[str, str]] = {
    "fetches": {"id": "url", "archive_file": "file"},
    "pages": {"id": "url", "host": "host"},
    "evidence": {"id": "url"},
    "settlements": {"host": "host"},
    "fingerprints": {"id": "serial", "page": "url"},
    "buckets": {"fingerprint": "serial"},
    "records": {"id": "record", "wrapper": "wrapper"},
    "sightings": {"record": "record", "page": "url"},
    "observations": {"turn": "serial", "id": "url", "cluster": "cluster"},
    "notices": {"first": "url"},
    **{table: {"id": "url"} for table in ("anchors", "dropped", "skips", "suspects", "unrendered")},
    **{table: {} for table in "sections robots reservations cookies lastmods renderings mirrors given_rules".split()},
    **{table: {} for table in ("seen", "streaks")},
}
_OF_URLS = {"id": "url", "parent": "url", "target": "url", "host": "host"}


def copy_shards(db: sqlite3.Connection, shards: Sequence[sqlite3.Connection]) -> None:
    """In the place of all that an earlier call has copied. Duplicates across shards are all pages again after it."""
    state = CrawlState(db)
    url_ids = _lasting_ids(db, shards, "urls", "key")
    record_ids = _lasting_ids(db, shards, "records", "identity")
    hosts, wrappers = _copy_hosts(db, shards), _copy_wrappers(db, shards)
    were_duplicates = [url_id for (url_id,) in db.execute("SELECT id FROM urls WHERE reason = 'duplicate'")]
    for table in "urls", "links", "tally", *_COPIED:
        db.execute(f"DELETE FROM {table}")
    copies = [
        _ShardCopy(db, shard, number, len(shards), url_ids[number], record_ids[number], hosts[number], wrappers[number])
        for number, shard in enumerate(shards)
    ]
    for copy, cursor in zip(copies, state.gathered or [0] * len(shards), strict=True):
        copy.copy("urls", _OF_URLS, "reason != 'elsewhere'")
        for table, ids in _COPIED.items():
            copy.copy(table, ids)
        copy.add_links()
        note_changes(db, copy.changed_after(cursor))
    for copy in copies:  # Only those are left whose owners have yet to hear of them.
        copy.copy("urls", _OF_URLS, "reason = 'elsewhere'")
    note_changes(db, were_duplicates)
    db.execute("INSERT INTO tally SELECT reason, count(*) FROM urls GROUP BY reason")
    state.gathered = list(map(last_change, shards))


def copy_corrections(db: sqlite3.Connection, shard: sqlite3.Connection) -> None:
    db.execute("DELETE FROM corrections")
    db.executemany("INSERT INTO corrections VALUES (?, ?, ?, ?)", shard.execute("SELECT * FROM corrections"))
    CrawlState(db).last_correction = CrawlState(shard).last_correction


def pages_alike_across_shards(db: sqlite3.Connection, count: int) -> list[int]:
    query = """
        SELECT DISTINCT page FROM buckets CROSS JOIN fingerprints ON id = fingerprint WHERE bucket IN (
            SELECT bucket FROM buckets GROUP BY bucket HAVING min(fingerprint % :count) != max(fingerprint % :count)
        ) ORDER BY page
    """
    return [page for (page,) in db.execute(query, {"count": count})]


def renumber_archive(db: sqlite3.Connection, numbers: dict[int, int]) -> None:
    rows = ((new, old) for old, new in numbers.items())
    db.executemany("UPDATE fetches SET archive_file = ? WHERE archive_file = ?", rows)


class _ShardCopy:
    def __init__(
        self,
        db: sqlite3.Connection,
        shard: sqlite3.Connection,
        number: int,
        count: int,
        urls: Ids,
        records: Ids,
        hosts: dict[int, int],
        wrappers: dict[int, int],
    ) -> None:
        self._db = db
        self._shard = shard
        self._urls = urls
        self._records = records
        self._new_id: dict[str, Callable[[int], int | None]] = {
            "url": urls.item,
            "record": records.item,
            "host": hosts.get,
            "wrapper": wrappers.get,
            "file": lambda file: file_of_shard(number, file),
            "serial": lambda serial: serial * count + number,
            # A cluster is named by a hash, or by the negative id of its only page.
            "cluster": lambda cluster: -urls.item(-cluster) if 0 < -cluster < len(urls) else cluster,
        }

    def copy(self, table: str, ids: dict[str, str], where: str = "1") -> None:
        rows = self._shard.execute(f"SELECT * FROM {table} WHERE {where}")
        names = [name for name, *_ in rows.description]
        changes = [(names.index(name), self._new_id[kind]) for name, kind in ids.items()]

        def changed() -> Iterator[list[Any]]:
            for row in map(list, rows):
                for place, new_id in changes:
                    row[place] = None if row[place] is None else new_id(row[place])
                yield row

        statement = f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        self._db.executemany(statement, changed() if changes else rows)

    def add_links(self) -> None:
        """Each shard has those of a page's links that lead to its own sites."""
        rows = (
            (self._urls.item(source), self._urls[np.frombuffer(targets, "<i8")].astype("<i8").tobytes())
            for source, targets in self._shard.execute("SELECT source, targets FROM links")
        )
        add = """INSERT INTO links VALUES (?, ?)
            ON CONFLICT DO UPDATE SET targets = CAST(targets || excluded.targets AS BLOB)"""
        self._db.executemany(add, rows)

    def changed_after(self, cursor: int) -> list[int]:
        changed = (old for (old,) in self._shard.execute("SELECT id FROM changes WHERE number > ?", [cursor]))
        return [self._urls.item(old) if old > 0 else -self._records.item(-old) for old in changed]


def _lasting_ids(db: sqlite3.Connection, shards: Sequence[sqlite3.Connection], table: str, key: str) -> list[Ids]:
    """For each shard, by its own ids: the id that the key has had here, or else a new one."""

    def pairs(source: sqlite3.Connection) -> Ids:
        return np.fromiter(source.execute(f"SELECT {key}, id FROM {table} ORDER BY id"), np.dtype((np.int64, 2)))

    known, of_shards = pairs(db), list(map(pairs, shards))
    all_keys = np.concatenate([rows[:, 0] for rows in (known, *of_shards)])
    keys, first_places = np.unique(all_keys, return_index=True)
    ids = np.zeros(len(keys), np.int64)
    is_new = first_places >= len(known)
    ids[~is_new] = known[first_places[~is_new], 1]
    ids[is_new] = known[:, 1].max(initial=0) + 1 + first_places[is_new].argsort().argsort()
    found = []
    for rows in of_shards:
        found.append(new_ids := np.zeros(rows[:, 1].max(initial=0) + 1, np.int64))
        new_ids[rows[:, 1]] = ids[np.searchsorted(keys, rows[:, 0])]
    return found


def _copy_hosts(db: sqlite3.Connection, shards: Sequence[sqlite3.Connection]) -> list[dict[int, int]]:
    """A shard may know another's host, as from a redirect of robots.txt. The owner's row holds."""
    ids = dict(db.execute("SELECT name, id FROM hosts"))
    found: list[dict[int, int]] = [{} for _ in shards]
    for number, shard in enumerate(shards):
        for old, name, *rest in shard.execute("SELECT * FROM hosts"):
            found[number][old] = ids.setdefault(name, len(ids) + 1)
            verb = "REPLACE" if shard_of(f"http://{name}/", len(shards)) == number else "IGNORE"
            db.execute(f"INSERT OR {verb} INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?)", [ids[name], name, *rest])
    return found


def _copy_wrappers(db: sqlite3.Connection, shards: Sequence[sqlite3.Connection]) -> list[dict[int, int]]:
    ids = {tuple(row): wrapper for wrapper, *row in db.execute("SELECT * FROM wrappers")}
    found: list[dict[int, int]] = [{} for _ in shards]
    for number, shard in enumerate(shards):
        for old, *row in shard.execute("SELECT * FROM wrappers"):
            found[number][old] = ids.setdefault(tuple(row), len(ids) + 1)
            db.execute("INSERT OR IGNORE INTO wrappers VALUES (?, ?, ?, ?)", [found[number][old], *row])
    return found
