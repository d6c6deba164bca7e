"""What each origin's tdmrep.json says."""

import json
import sqlite3
from functools import lru_cache

from topicrawl.net.reservations import Rules, is_reserved
from topicrawl.pages.rights import TDM_ALLOWED, TDM_RESERVED
from topicrawl.urls.parsing import origin_of

_MAX_IN_MEMORY = 1000


class ReservationTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._rules_of = lru_cache(_MAX_IN_MEMORY)(self._stored_rules)

    def asked_at(self, origin: str) -> float:
        row = self._db.execute("SELECT fetched_at FROM reservations WHERE origin = ?", [origin]).fetchone()
        return float(row[0]) if row else 0.0

    def set(self, origin: str, rules: Rules | None, now: float) -> None:
        """With None, the file could not be had, and what it said before stands."""
        stored = json.dumps(self._stored_rules(origin) if rules is None else rules)
        self._db.execute("INSERT OR REPLACE INTO reservations VALUES (?, ?, ?)", [origin, stored, now])
        self._rules_of.cache_clear()

    def opt_outs(self, url: str, declared: list[str]) -> tuple[str, ...]:
        """What a page says of itself goes before its site's file."""
        if TDM_ALLOWED in declared:
            return tuple(word for word in declared if word != TDM_ALLOWED)
        rules = self._rules_of(origin_of(url))
        return tuple(sorted({*declared, TDM_RESERVED}) if rules and is_reserved(url, rules) else declared)

    def _stored_rules(self, origin: str) -> Rules:
        row = self._db.execute("SELECT rules FROM reservations WHERE origin = ?", [origin]).fetchone()
        return list(map(tuple, json.loads(row[0]))) if row else []
