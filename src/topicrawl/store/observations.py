"""The tables behind URL rules: each fetched URL's cluster, the rules that were given, and what rules have skipped."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple


class Observation(NamedTuple):
    cluster: int
    is_weak: bool
    title: int
    figures: int
    """These three are the page's `Signatures`."""
    canonical: int
    """A URL's key."""


class ObservationTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, url_id: int, site: str, observation: Observation) -> None:
        row = [url_id, site, *observation]
        self._db.execute("INSERT OR REPLACE INTO observations VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)

    def get(self, url_id: int) -> Observation | None:
        query = f"SELECT {', '.join(Observation._fields)} FROM observations WHERE id = ?"
        return next(map(Observation._make, self._db.execute(query, [url_id])), None)

    def has_cluster(self, cluster: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM observations WHERE cluster = ?", [cluster]).fetchone())

    def latest(self, site: str, count: int) -> list[tuple[str, int, bool]]:
        """Each URL with its cluster and whether it is weak, in their order."""
        query = "SELECT url, cluster, is_weak FROM observations AS o CROSS JOIN urls USING (id) WHERE site = ?"
        return self._db.execute(f"{query} ORDER BY o.turn DESC LIMIT ?", [site, count]).fetchall()[::-1]

    def sites_with_rules(self) -> list[str]:
        """Or that may have some, as they have duplicates."""
        query = "SELECT site FROM observations GROUP BY site HAVING count(*) > count(DISTINCT cluster)"
        return [site for (site,) in self._db.execute(f"{query} UNION SELECT site FROM given_rules")]

    def mirrors(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT site, home FROM mirrors"))

    def add_mirrors(self, mirrors: dict[str, str]) -> None:
        """What is known of a mirror goes over to its home."""
        for site, home in mirrors.items() - self.mirrors().items():
            self._db.execute("INSERT OR REPLACE INTO mirrors VALUES (?, ?)", [site, home])
            for table in "observations", "skips":
                self._db.execute(f"UPDATE {table} SET site = ? WHERE site = ?", [home, site])

    def give_rules(self, site: str, families: list[dict[str, Any]]) -> None:
        self._db.execute("INSERT OR REPLACE INTO given_rules VALUES (?, ?)", [site, json.dumps(families)])

    def given_rules(self, site: str) -> list[dict[str, Any]]:
        row = self._db.execute("SELECT families FROM given_rules WHERE site = ?", [site]).fetchone()
        return json.loads(row[0]) if row else []

    def add_skip(self, url_id: int, site: str, rules: Iterable[str]) -> None:
        self._db.execute("DELETE FROM skips WHERE id = ?", [url_id])
        self._db.executemany("INSERT OR IGNORE INTO skips VALUES (?, ?, ?)", [(url_id, rule, site) for rule in rules])

    def take_skips(self, site: str, rule: str) -> list[int]:
        """The URLs that a rule has had a part in skipping. They are then forgotten."""
        query = "DELETE FROM skips WHERE site = ? AND rule = ? RETURNING id"
        return [url_id for (url_id,) in self._db.execute(query, [site, rule]).fetchall()]

    def saved(self, site: str, rule: str) -> int:
        query = "SELECT count(*) FROM skips CROSS JOIN urls USING (id) WHERE site = ? AND rule = ? AND detail = rule"
        return int(self._db.execute(f"{query} AND reason = 'skipped'", [site, rule]).fetchone()[0])
