"""The table of every URL that a crawl has seen, and the links between them."""

import sqlite3
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from operator import attrgetter
from typing import Any

from xxhash import xxh3_64_intdigest

from topicrawl.focus.link_features import LinkFeatures
from topicrawl.protocols import Candidate
from topicrawl.store.changes import note_changes
from topicrawl.store.priorities import Priority, Tier
from topicrawl.store.reasons import MAY_BE_GUESSED, READ, Reason, guess_of, sql_list
from topicrawl.urls.parsing import host_of, key_of

_MAX_ROWS_A_SCAN = 50_000  # Some milliseconds, where none of them matches.
_NO_TOP = (0, 0.0, 0)
_BEST_FIRST = "ORDER BY tier DESC, score DESC"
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

    GUESSED = -1
    """Nothing has named it: it is where a sitemap usually is."""
    NOFOLLOW = 0
    LINKED = 1
    ENDORSED = 2
    """By a page on the topic, a start page or a listing."""
    SITEMAP = 3
    """A sitemap that the robots.txt of a host in scope names, or that such a one leads to. It may lie on any host."""


@dataclass(slots=True)
class UrlRecord:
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
    """Only `frontier.states` changes it."""
    detail: str | None = None
    target: int | None = None
    """What it redirects to or is a duplicate of."""
    host: int | None = None
    tier: int = Tier.LINK
    score: float = 0.0
    is_counted: bool = False
    """Whether it has its place in the budget."""
    hops: int = 0
    """Redirects, or sitemap indexes, that led to it."""
    attempts: int = 0
    """Failed ones."""
    fetch_order: int | None = None
    """How many pages had been claimed, with this one."""
    pages_since_new: int = 0
    """How long it is since anything new, on the best way to it, in pages. Once it has been fetched, it counts too."""
    features: LinkFeatures = field(default_factory=LinkFeatures)
    stored_reason: str | None = None
    """The reason in the database; None if the record is not there yet."""

    def as_candidate(self) -> Candidate:
        features = self.features
        mean = features.relevance_sum / features.parents if features.parents else 0.0
        return Candidate(
            self.url, features.anchor, self.depth, features.label, features.parents, mean, features.best_parent
        )

    def move_closer(self, depth: int, parent: int | None) -> bool:
        """Take this way to it, if that is shorter."""
        is_orphan = self.parent is None and depth == self.depth > 0  # Its parent was lost in a kill.
        if depth >= self.depth and not is_orphan:
            return False
        self.depth, self.parent = depth, parent
        return True


# The columns of the table, in the order of the fields of `UrlRecord`, by the fields' names.
_COLUMNS = {
    "id": "id",
    "key": "key",
    "url": "url",
    "is_listing": "is_listing",
    "depth": "depth",
    "parent": "parent",
    "role": "role",
    "standing": "standing",
    "reason": "reason",
    "detail": "detail",
    "target": "target",
    "host": "host",
    "tier": "tier",
    "score": "score",
    "is_counted": "is_paid",
    "hops": "hops",
    "attempts": "attempts",
    "fetch_order": "turn",
    "pages_since_new": "drought",
}
_FEATURE_COLUMNS = """anchor label parents on_topic_parents relevance_sum best_parent best_parents_subject context_sum
    best_context language_hint subject hub section genre echo word_match margin
    siblings beside vouched closeness""".split()
_ALL = _COLUMNS | {f"features.{name}": name for name in _FEATURE_COLUMNS}
_REASON = list(_COLUMNS).index("reason")
_SELECT = f"SELECT {', '.join(_ALL.values())} FROM urls"
_INSERT = f"INSERT INTO urls ({', '.join(_ALL.values())}) VALUES ({', '.join('?' * len(_ALL))})"
_UPDATE = f"UPDATE urls SET {', '.join(f'{column} = ?' for column in list(_ALL.values())[2:])} WHERE id = ?"
_INSERTED = attrgetter(*_ALL)
_UPDATED = attrgetter(*list(_ALL)[2:], "id")


def key_for(url: str, *, is_listing: bool = False) -> int:
    """A URL's 64-bit key. Listings have their own, so that a page named as a sitemap by mistake is still a page."""
    return xxh3_64_intdigest(key_of(url).encode(), seed=is_listing) - 2**63


class UrlTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.last_id: int = db.execute("SELECT max(id) FROM urls").fetchone()[0] or 0
        self.bonuses = [0.0]
        """What each topic's links gain over their stored scores."""
        self.tally: Counter[str] = Counter(dict(db.execute("SELECT reason, count FROM tally")))
        self._tops: dict[tuple[int | None, bool], list[tuple[int, float, int]]] = {}
        """By host and kind, as far as known: the tier, score and id of each topic's best waiting URL."""

    def new(self, key: int, url: str, *, is_listing: bool, depth: int, parent: int | None) -> UrlRecord:
        """A record that `save` will add."""
        self.last_id += 1
        return UrlRecord(self.last_id, key, url, is_listing, depth, parent)

    def save(self, records: Iterable[UrlRecord]) -> None:
        added, changed, decided = [], [], []
        for record in records:
            if record.reason in MAY_BE_GUESSED or record.stored_reason in MAY_BE_GUESSED:
                self._note_guess(record)
            if record.stored_reason is None:
                added.append(_INSERTED(record))
            else:
                changed.append(_UPDATED(record))
                self.tally[record.stored_reason] -= 1
            if record.reason != record.stored_reason and not _OF_PAGES.isdisjoint(
                [record.reason, record.stored_reason]
            ):
                decided.append(record.id)
            self.tally[record.reason] += 1
            record.stored_reason = record.reason
            self._keep_tops(record)
        if added:
            self._db.executemany(_INSERT, added)
        if changed:
            self._db.executemany(_UPDATE, changed)
        if decided:
            note_changes(self._db, decided)

    def save_tally(self) -> None:
        self._db.executemany("INSERT OR REPLACE INTO tally VALUES (?, ?)", self.tally.items())

    def get(self, url_id: int) -> UrlRecord:
        return self._select("id = ?", [url_id])[0]

    def find(self, key: int) -> UrlRecord | None:
        return next(iter(self._select("key = ?", [key])), None)

    def with_keys(self, keys: Sequence[int]) -> dict[int, UrlRecord]:
        return {record.key: record for record in self._among("key", keys)}

    def given(self) -> list[UrlRecord]:
        return self._select("role > 0")

    def claimed(self) -> list[UrlRecord]:
        return self._select("reason = 'fetching' ORDER BY id")

    def pointing_at(self, url_id: int) -> list[UrlRecord]:
        """The URLs that redirect to this one or are duplicates of it."""
        return self._select("target = ?", [url_id])

    def end_of(self, record: UrlRecord, *, by_redirects_only: bool = False) -> UrlRecord:
        """What an alias stands for, over any number of steps."""
        passed = set()
        while record.target and record.id not in passed and (record.reason == Reason.REDIRECT or not by_redirects_only):
            passed.add(record.id)
            record = self.get(record.target)
        return record

    def with_ids(self, ids: Sequence[int]) -> list[UrlRecord]:
        return self._among("id", ids)

    def latest(self, count: int) -> list[UrlRecord]:
        """The pages that were read last, in their order."""
        where = f"turn IS NOT NULL AND reason IN {sql_list(READ - {Reason.LISTING})} ORDER BY turn DESC LIMIT ?"
        return self._select(where, [count])[::-1]

    def best(self, host: int, *, is_listing: bool, limit: int = 1) -> list[UrlRecord]:
        """A host's best waiting URLs, up to `limit` for each topic; among equals, those seen first."""
        where = f"{_WAITING} {_BEST_FIRST}, id LIMIT ?"
        subjects = range(len(self.bonuses))
        found = [record for subject in subjects for record in self._select(where, [host, is_listing, subject, limit])]
        return sorted(found, key=lambda record: (-record.tier, -record.score - self.bonuses[record.features.subject]))

    def best_priority(self, host: int, *, is_listing: bool) -> Priority | None:
        if (tops := self._tops.get((host, is_listing))) is None:
            query = f"SELECT tier, score, id FROM urls WHERE {_WAITING} {_BEST_FIRST} LIMIT 1"
            tops = self._tops[host, is_listing] = [
                self._db.execute(query, [host, is_listing, subject]).fetchone() or _NO_TOP
                for subject in range(len(self.bonuses))
            ]
        best = max([(tier, score + bonus) for (tier, score, _), bonus in zip(tops, self.bonuses, strict=True)])
        return Priority(*best) if best[0] else None

    def rank_of(self, record: UrlRecord) -> int:
        """Among its host's waiting links."""
        query = """SELECT count(*) + 1 FROM urls
            WHERE reason = 'waiting' AND host = ? AND is_listing = 0 AND (tier, score) > (?, ?)"""
        return int(self._db.execute(query, [record.host, record.tier, record.score]).fetchone()[0])

    def after(self, url_id: int, limit: int) -> list[UrlRecord]:
        return self._select("id > ? ORDER BY id LIMIT ?", [url_id, limit])

    def scan(self, reasons: Iterable[Reason], after: int, limit: int) -> tuple[list[UrlRecord], int | None]:
        """One bounded step of a pass over the URLs with these reasons, and the id to go on after, if there is more."""
        end = after + _MAX_ROWS_A_SCAN
        where = f"id > ? AND id <= ? AND reason IN {sql_list(reasons)} ORDER BY id LIMIT ?"
        records = self._select(where, [after, end, limit])
        reached = records[-1].id if len(records) == limit else end
        return records, reached if reached < self.last_id else None

    def set_links(self, source: int, targets: Sequence[int]) -> None:
        if targets:
            packed = struct.pack(f"<{len(targets)}q", *targets)
            self._db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", [source, packed])
        else:
            self._db.execute("DELETE FROM links WHERE source = ?", [source])

    def links_of(self, source: int) -> tuple[int, ...]:
        row = self._db.execute("SELECT targets FROM links WHERE source = ?", [source]).fetchone()
        return struct.unpack(f"<{len(row[0]) // 8}q", row[0]) if row else ()

    def has_any_under(self, prefix: str) -> bool:
        return bool(self._select("substr(url, 1, ?) = ? LIMIT 1", [len(prefix), prefix]))

    def count_waiting(self, host: int) -> int:
        query = "SELECT count(*) FROM urls WHERE reason = 'waiting' AND host = ? AND is_listing = 0"
        return int(self._db.execute(query, [host]).fetchone()[0])

    def best_scores(self, limit: int) -> list[float]:
        """Of the waiting links of all hosts."""
        query = f"SELECT score FROM urls WHERE reason = 'waiting' AND tier = ? AND is_listing = 0 {_BEST_FIRST} LIMIT ?"
        return [score for (score,) in self._db.execute(query, [Tier.LINK, limit])]

    def linked_from(self, source: int, depth: int) -> list[UrlRecord]:
        """Those of its links that might be brought closer by a way of this length, or a listing by one less."""
        where = "id IN (SELECT value FROM json_each(?)) AND depth + (parent IS NULL) + is_listing > ?"
        return self._select(where, [str(list(targets)), depth]) if (targets := self.links_of(source)) else []

    def _note_guess(self, record: UrlRecord) -> None:
        if not record.is_listing and (guess := guess_of(record.reason, record.detail)):
            self._db.execute("INSERT OR REPLACE INTO dropped VALUES (?, ?, ?)", [record.id, host_of(record.url), guess])
        else:
            self._db.execute("DELETE FROM dropped WHERE id = ?", [record.id])

    def _keep_tops(self, record: UrlRecord) -> None:
        if tops := self._tops.get(place := (record.host, record.is_listing)):
            if record.id in [url_id for _, _, url_id in tops]:
                del self._tops[place]
            elif record.reason == Reason.WAITING and (record.tier, record.score) > tops[record.features.subject][:2]:
                tops[record.features.subject] = record.tier, record.score, record.id

    def _among(self, column: str, values: Sequence[int]) -> list[UrlRecord]:
        # One statement for any number of values, so that SQLite compiles it once.
        return self._select(f"{column} IN (SELECT value FROM json_each(?))", [str(list(values))])

    def _select(self, where: str, values: Sequence[Any] = ()) -> list[UrlRecord]:
        rows = self._db.execute(f"{_SELECT} WHERE {where}", values)
        width = len(_COLUMNS)
        return [UrlRecord(*row[:width], LinkFeatures(*row[width:]), row[_REASON]) for row in rows]  # type: ignore[call-arg]
