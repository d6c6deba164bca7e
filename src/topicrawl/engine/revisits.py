"""A refresh: which pages to ask for again and in what order, within a budget of its own."""

import math
import sqlite3
from collections.abc import Iterable
from typing import Any

import numpy as np

from topicrawl.store.baseline import take_baseline
from topicrawl.store.folder import State
from topicrawl.store.reasons import READ, Reason
from topicrawl.store.urls import Entry

# The order is: listings, hubs, the likeliest changes, new links, the other pages. Older links stay under the floor.
_FLOOR, _LATE, _FIRST_FLOOR, NEW_LINK, _EARLY, _HUB, _LISTING = 5e3, 6e3, 8e3, 1e4, 3e4, 4e4, 5e4
_EARLY_SHARE, _HUB_SHARE = 0.8, 0.4  # Of the budget.
_LEAST_HUB_LINKS = 5
# A page's changes are taken to come at random (Cho and Garcia-Molina). Its rate starts at one a month.
_PRIOR_CHANGES, _PRIOR_SECONDS = 0.5, 15 * 86_400
_LEAST_SECONDS = 600  # So that the seconds between the fetches of one run decide nothing.
_OF_UNKEPT = 0.1
REVISITED = frozenset({*READ, Reason.GONE} - {Reason.REMOVED})
_CANDIDATES = f"""
    SELECT id, host, is_listing OR reason = 'listing', is_listing, role > 0, reason = 'kept',
        changes, checked_at - known_since, checked_at
    FROM fetches CROSS JOIN urls USING (id) WHERE reason IN {tuple(map(str, REVISITED))} AND checked_at < ?
"""
_TABLE = """
    CREATE TEMP TABLE revisits (id INTEGER PRIMARY KEY, host INTEGER NOT NULL, score REAL NOT NULL, is_free INTEGER)
"""


class Revisits:
    """A page keeps its reason while it waits here, so a kill or a failure takes nothing from the corpus."""

    def __init__(self, db: sqlite3.Connection, budget: int | None, most_new: int, spent: int, now: float) -> None:
        """One that was interrupted goes on: its baseline stays, and what it has checked is not asked for again."""
        self._db, self._state = db, State(db)
        last = self._state.get("refresh") or {}
        if not last.get("is_open"):
            take_baseline(db)
            first = last.get("first_new_id") or db.execute("SELECT coalesce(max(id), 0) + 1 FROM urls").fetchone()[0]
            last = {"is_open": True, "started_at": now, "first_new_id": first, "checked": 0, "failed": 0}
            db.execute("DELETE FROM robots")
        self._facts, self.floor = last, _FIRST_FLOOR
        self.first_new_id: int = last["first_new_id"]
        rows = db.execute(_CANDIDATES, [last["started_at"]]).fetchall()
        self.budget = budget or len(rows) + most_new
        self._taken, self._spent_before = 0, spent
        db.execute(_TABLE)
        db.execute("CREATE INDEX temp.revisits_in_order ON revisits (host, score DESC)")
        db.executemany("INSERT INTO revisits VALUES (?, ?, ?, ?)", self._plan(rows, now))

    def used(self, spent: int) -> int:
        """`spent` is the crawl's count of pages, to which the new ones add."""
        return self._taken + spent - self._spent_before

    def let_others_in(self) -> bool:
        """They wait until no more new links can turn up. False if they are in already."""
        was_higher, self.floor = self.floor > _FLOOR, _FLOOR
        return was_higher

    def waiting(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM revisits").fetchone()[0])

    def best_score(self, host: int) -> float | None:
        score: float | None = self._db.execute("SELECT max(score) FROM revisits WHERE host = ?", [host]).fetchone()[0]
        return score

    def best(self, host: int) -> int:
        query = "SELECT id FROM revisits WHERE host = ? ORDER BY score DESC LIMIT 1"
        return int(self._db.execute(query, [host]).fetchone()[0])

    def take(self, url_id: int, *, is_fetched: bool = True) -> None:
        (is_free,) = self._db.execute("DELETE FROM revisits WHERE id = ? RETURNING is_free", [url_id]).fetchall()[0]
        self._taken += is_fetched and not is_free

    def hurry(self, entry: Entry) -> None:
        self._db.execute("INSERT OR REPLACE INTO revisits VALUES (?, ?, ?, 0)", [entry.id, entry.host, _HUB])

    def note(self, url: str, problem: str | None = None) -> None:
        """That it has been checked, or why it could not be."""
        self._facts["failed" if problem else "checked"] += 1
        if problem:
            self._facts.setdefault("problem", f"{url}: {problem}")

    def save(self, *, is_over: bool = False) -> None:
        left = {"is_open": False, "left": self.waiting()} if is_over else {}
        self._facts |= left
        self._state.set(refresh=self._facts)

    def _plan(self, rows: list[Any], now: float) -> Iterable[tuple[int, int, float, int]]:
        kept_links = self._kept_links({row[0] for row in rows if row[5]})
        hubs, pages = [], []
        for url_id, host, is_list, is_free, is_given, is_kept, changes, known_for, checked_at in rows:
            rate = (changes + _PRIOR_CHANGES) / (known_for + _PRIOR_SECONDS)
            chance = -math.expm1(-rate * (max(0.0, now - checked_at) + _LEAST_SECONDS))
            pages.append((chance * (1 if is_kept else _OF_UNKEPT), url_id, host))
            if is_list:
                yield pages.pop()[1], host, _LISTING + chance, is_free
            elif (links := kept_links.get(url_id, 0)) >= _LEAST_HUB_LINKS or is_given:
                hubs.append((chance * (links + _LEAST_HUB_LINKS * is_given), url_id))
        first = [url_id for _, url_id in sorted(hubs, reverse=True)[: math.ceil(_HUB_SHARE * self.budget)]]
        places = {url_id: _HUB - place / len(first) for place, url_id in enumerate(first)}
        room = _EARLY_SHARE * self.budget - len(first)
        for chance, url_id, host in sorted(pages, reverse=True):
            room -= url_id not in places
            yield url_id, host, places.get(url_id) or (_EARLY if room >= 0 else _LATE) + 100 * chance, False

    def _kept_links(self, kept: set[int]) -> dict[int, float]:
        """For each page, its links to kept pages. One that few other pages have counts most, so menus make no hub."""
        links = [(source, np.frombuffer(own, "<i8")) for source, own in self._db.execute("SELECT * FROM links")]
        if not links or not kept:
            return {}
        counts = np.bincount(np.concatenate([*(own for _, own in links), [max(kept)]]))
        worth = np.zeros(len(counts))
        worth[list(kept)] = np.minimum(1, 3 / np.maximum(1, counts[list(kept)]))
        return {source: float(worth[own].sum()) for source, own in links}


def end_series(state: State) -> None:
    """An ordinary run takes over the links that refreshes have found."""
    if last := state.get("refresh"):
        state.set(refresh=last | {"first_new_id": None, "is_open": False})
