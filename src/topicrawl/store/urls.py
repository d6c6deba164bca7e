"""The table of every URL that a crawl has seen, and the links between them."""

import math
import sqlite3
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from operator import attrgetter
from typing import Any

from xxhash import xxh3_64_intdigest

from topicrawl.focus.evidence import Evidence
from topicrawl.store.changes import note_changes
from topicrawl.store.reasons import READ, Reason
from topicrawl.urls.parsing import key_of

_BATCH = 500
_NO_TOP = (-math.inf, 0)
_OF_PAGES = READ | {Reason.REDIRECT, Reason.SKIPPED}
_WAITING = "reason = 'waiting' AND host = ? AND is_listing = ? AND subject = ?"


class Role(IntEnum):
    """Why a URL is in the crawl. All but LINK were given by the user, or are redirected to from one that was."""

    LINK = 0
    START = 1
    EXAMPLE = 2
    COUNTER_EXAMPLE = 3


class Standing(IntEnum):
    """The best that any page has said for a URL."""

    NOFOLLOW = 0
    LINKED = 1
    ENDORSED = 2
    """By a page on the topic, a start page or a listing."""


@dataclass(slots=True)
class Entry:
    id: int
    key: int
    url: str
    is_listing: bool
    depth: int
    """Links on the shortest known way from a start page."""
    parent: int | None
    """The step before this one on that way."""
    role: int = Role.LINK
    standing: int = Standing.NOFOLLOW
    reason: str = Reason.WAITING
    detail: str | None = None
    target: int | None = None
    """What it redirects to or is a duplicate of."""
    host: int | None = None
    score: float = 0.0
    is_paid: bool = False
    """Whether it has its place in the budget."""
    hops: int = 0
    """Redirects, or sitemap indexes, that led to it."""
    attempts: int = 0
    """Failed ones."""
    turn: int | None = None
    """How many pages had been claimed, with this one."""
    drought: int = 0
    """How long it is since anything new, on the best way to it, in pages. Once it has been fetched, it counts too."""
    evidence: Evidence = field(default_factory=Evidence)
    stored_reason: str | None = None
    """The reason in the database; None if the entry is not there yet."""

    def move_closer(self, depth: int, parent: int | None) -> bool:
        """Take this way to it, if that is shorter."""
        is_orphan = self.parent is None and depth == self.depth > 0  # Its parent was lost in a kill.
        if depth >= self.depth and not is_orphan:
            return False
        self.depth, self.parent = depth, parent
        return True


_OWN = [f.name for f in fields(Entry)][:-2]
_REASON = _OWN.index("reason")
_EVIDENCE = [f.name for f in fields(Evidence)]
_SELECT = f"SELECT {', '.join(_OWN + _EVIDENCE)} FROM urls"
_INSERT = f"INSERT INTO urls ({', '.join(_OWN + _EVIDENCE)}) VALUES ({', '.join('?' * len(_OWN + _EVIDENCE))})"
_UPDATE = f"UPDATE urls SET {', '.join(f'{name} = ?' for name in _OWN[2:] + _EVIDENCE)} WHERE id = ?"
_INSERTED = attrgetter(*_OWN, *(f"evidence.{name}" for name in _EVIDENCE))
_UPDATED = attrgetter(*_OWN[2:], *(f"evidence.{name}" for name in _EVIDENCE), "id")


def key_for(url: str, *, is_listing: bool = False) -> int:
    """A URL's 64-bit key. Listings have their own, so that a page named as a sitemap by mistake is still a page."""
    return xxh3_64_intdigest(key_of(url).encode(), seed=is_listing) - 2**63


class UrlTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._last_id: int = db.execute("SELECT max(id) FROM urls").fetchone()[0] or 0
        self.bonuses = [0.0]
        """What each topic's links gain over their stored scores."""
        self.tally: Counter[str] = Counter(dict(db.execute("SELECT reason, count FROM tally")))
        self._tops: dict[tuple[int | None, bool], list[tuple[float, int]]] = {}
        """By host and kind, as far as known: the score and id of each topic's best waiting URL."""

    def new(self, key: int, url: str, *, is_listing: bool, depth: int, parent: int | None) -> Entry:
        """An entry that `save` will add."""
        self._last_id += 1
        return Entry(self._last_id, key, url, is_listing, depth, parent)

    def save(self, entries: Iterable[Entry]) -> None:
        added, changed, decided = [], [], []
        for entry in entries:
            if entry.stored_reason is None:
                added.append(_INSERTED(entry))
            else:
                changed.append(_UPDATED(entry))
                self.tally[entry.stored_reason] -= 1
            if entry.reason != entry.stored_reason and not _OF_PAGES.isdisjoint([entry.reason, entry.stored_reason]):
                decided.append(entry.id)
            self.tally[entry.reason] += 1
            entry.stored_reason = entry.reason
            self._keep_tops(entry)
        if added:
            self._db.executemany(_INSERT, added)
        if changed:
            self._db.executemany(_UPDATE, changed)
        if decided:
            note_changes(self._db, decided)

    def finish(self, entry: Entry, reason: Reason, detail: str | None = None, target: int | None = None) -> None:
        entry.reason, entry.detail, entry.target = reason, detail, target
        self.save([entry])

    def save_tally(self) -> None:
        self._db.executemany("INSERT OR REPLACE INTO tally VALUES (?, ?)", self.tally.items())

    def get(self, url_id: int) -> Entry:
        return self._select("id = ?", [url_id])[0]

    def find(self, key: int) -> Entry | None:
        return next(iter(self._select("key = ?", [key])), None)

    def with_keys(self, keys: Sequence[int]) -> dict[int, Entry]:
        return {entry.key: entry for entry in self._among("key", keys)}

    def given(self) -> list[Entry]:
        return self._select("role > 0")

    def claimed(self) -> list[Entry]:
        return self._select("reason = 'fetching' ORDER BY id")

    def pointing_at(self, url_id: int) -> list[Entry]:
        """The URLs that redirect to this one or are duplicates of it."""
        return self._select("target = ?", [url_id])

    def end_of(self, entry: Entry, *, by_redirects_only: bool = False) -> Entry:
        """What an alias stands for, over any number of steps."""
        passed = set()
        while entry.target and entry.id not in passed and (entry.reason == Reason.REDIRECT or not by_redirects_only):
            passed.add(entry.id)
            entry = self.get(entry.target)
        return entry

    def with_ids(self, ids: Sequence[int]) -> list[Entry]:
        return self._among("id", ids)

    def latest(self, count: int) -> list[Entry]:
        """The pages that were read last, in their order."""
        reasons = ", ".join(repr(str(reason)) for reason in READ - {Reason.LISTING})
        return self._select(f"turn IS NOT NULL AND reason IN ({reasons}) ORDER BY turn DESC LIMIT ?", [count])[::-1]

    def best(self, host: int, *, is_listing: bool, limit: int = 1) -> list[Entry]:
        """A host's best waiting URLs, up to `limit` for each topic; among equals, those seen first."""
        where = f"{_WAITING} ORDER BY score DESC, id LIMIT ?"
        found = [
            e for subject in range(len(self.bonuses)) for e in self._select(where, [host, is_listing, subject, limit])
        ]
        return sorted(found, key=lambda entry: -entry.score - self.bonuses[entry.evidence.subject])

    def best_score(self, host: int, *, is_listing: bool) -> float | None:
        if (tops := self._tops.get((host, is_listing))) is None:
            query = f"SELECT score, id FROM urls WHERE {_WAITING} ORDER BY score DESC LIMIT 1"
            asked = ([host, is_listing, subject] for subject in range(len(self.bonuses)))
            tops = self._tops[host, is_listing] = [self._db.execute(query, own).fetchone() or _NO_TOP for own in asked]
        best = max([score + bonus for (score, _), bonus in zip(tops, self.bonuses, strict=True)])
        return best if best > -math.inf else None

    def after(self, url_id: int, limit: int) -> list[Entry]:
        return self._select("id > ? ORDER BY id LIMIT ?", [url_id, limit])

    def with_reasons(self, reasons: Iterable[Reason]) -> Iterator[list[Entry]]:
        """In batches, between which the table may be written to."""
        where = f"id > ? AND reason IN ({', '.join(repr(str(reason)) for reason in reasons)}) ORDER BY id LIMIT ?"
        last = 0
        while batch := self._select(where, [last, _BATCH]):
            last = batch[-1].id
            yield batch

    def set_links(self, source: int, targets: Sequence[int]) -> None:
        if targets:
            packed = struct.pack(f"<{len(targets)}q", *targets)
            self._db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", [source, packed])
        else:
            self._db.execute("DELETE FROM links WHERE source = ?", [source])

    def links_of(self, source: int) -> tuple[int, ...]:
        row = self._db.execute("SELECT targets FROM links WHERE source = ?", [source]).fetchone()
        return struct.unpack(f"<{len(row[0]) // 8}q", row[0]) if row else ()

    def linked_from(self, source: int, depth: int) -> list[Entry]:
        """Those of its links that might be brought closer by a way of this length, or a listing by one less."""
        where = "id IN (SELECT value FROM json_each(?)) AND depth + (parent IS NULL) + is_listing > ?"
        return self._select(where, [str(list(targets)), depth]) if (targets := self.links_of(source)) else []

    def _keep_tops(self, entry: Entry) -> None:
        if tops := self._tops.get(place := (entry.host, entry.is_listing)):
            if entry.id in [url_id for _, url_id in tops]:
                del self._tops[place]
            elif entry.reason == Reason.WAITING and entry.score > tops[entry.evidence.subject][0]:
                tops[entry.evidence.subject] = entry.score, entry.id

    def _among(self, column: str, values: Sequence[int]) -> list[Entry]:
        # One statement for any number of values, so that SQLite compiles it once.
        return self._select(f"{column} IN (SELECT value FROM json_each(?))", [str(list(values))])

    def _select(self, where: str, values: Sequence[Any] = ()) -> list[Entry]:
        rows, own = self._db.execute(f"{_SELECT} WHERE {where}", values), len(_OWN)
        return [Entry(*row[:own], Evidence(*row[own:]), row[_REASON]) for row in rows]  # type: ignore[call-arg]
