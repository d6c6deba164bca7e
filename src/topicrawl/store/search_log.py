"""The tables of `feedback.db` that hold searches, clicks and votes."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

_TABLES = ("searches", "clicks", "questions", "question_stems", "outcomes", "workload")
_SEARCH = """
    SELECT id, token, session, reformulates, at, query, total, question, shown, boosts,
        EXISTS (SELECT 1 FROM clicks WHERE search = id)
    FROM searches
"""


class SearchRow(NamedTuple):
    id: int
    token: str
    session: int
    reformulates: int | None
    at: float
    query: str
    total: int
    question: int | None
    shown: dict[str, int]
    """Each hit's key and rank."""
    boosts: dict[str, float]
    """What clicks had added to hits when it began."""
    is_clicked: bool = False


class Outcome(NamedTuple):
    clicks: float
    looks: float
    vote: int


class SearchLog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def erase(self) -> None:
        for table in _TABLES:
            self._db.execute(f"DELETE FROM {table}")

    def next_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM searches").fetchone()[0])

    def add(self, client: str, search: SearchRow) -> None:
        row = [search.id, search.token, client, search.session, search.reformulates, search.at, search.query]
        row += [search.total, search.question, json.dumps(search.shown), json.dumps(search.boosts)]
        self._db.execute("INSERT INTO searches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def set_shown(self, search: int, shown: dict[str, int]) -> None:
        self._db.execute("UPDATE searches SET shown = ? WHERE id = ?", [json.dumps(shown), search])

    def last_of(self, client: str, query: str | None = None) -> SearchRow | None:
        where = "client = ? AND query = coalesce(?, query) ORDER BY id DESC LIMIT 1"
        return next(iter(self._searches(where, client, query)), None)

    def with_token(self, token: str) -> SearchRow | None:
        return next(iter(self._searches("token = ?", token)), None)

    def with_id(self, search: int | None) -> SearchRow | None:
        return next(iter(self._searches("id = ?", search)), None)

    def of_latest_sessions(self, limit: int) -> list[SearchRow]:
        latest = "SELECT DISTINCT session FROM searches ORDER BY session DESC LIMIT ?"
        return self._searches(f"session IN ({latest}) ORDER BY session DESC, id", min(limit, 2**62))

    def add_click(self, search: int, url: str) -> bool:
        """False if it was there."""
        return bool(self._db.execute("INSERT OR IGNORE INTO clicks VALUES (?, ?)", [search, url]).rowcount)

    def clicks(self, search: int) -> list[str]:
        return [url for (url,) in self._db.execute("SELECT url FROM clicks WHERE search = ?", [search])]

    def question(self, stems: Collection[str], text: str) -> int:
        """It is added if it is new."""
        self._db.execute("INSERT OR IGNORE INTO questions VALUES (NULL, ?, ?)", [_spelt(stems), text])
        (number,) = self._db.execute("SELECT id FROM questions WHERE stems = ?", [_spelt(stems)]).fetchone()
        self._db.executemany("INSERT OR IGNORE INTO question_stems VALUES (?, ?)", [(stem, number) for stem in stems])
        return int(number)

    def question_text(self, question: int) -> str:
        return str(self._db.execute("SELECT text FROM questions WHERE id = ?", [question]).fetchone()[0])

    def questions_sharing(self, stems: Collection[str]) -> list[tuple[int, int, int]]:
        """Each question that has any of these stems, with how many it has in all and how many of these."""
        query = """SELECT id, stems, count(*) FROM question_stems CROSS JOIN questions ON id = question
            WHERE stem IN (SELECT value FROM json_each(?)) GROUP BY id"""
        rows = self._db.execute(query, [json.dumps(sorted(stems))])
        return [(number, len(spelt.split()), shared) for number, spelt, shared in rows]

    def credit(self, question: int, url: str, clicks: float, looks: float) -> None:
        self._db.execute(
            """INSERT INTO outcomes (question, url, clicks, looks) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET clicks = clicks + excluded.clicks, looks = looks + excluded.looks""",
            [question, url, clicks, looks],
        )

    def set_vote(self, question: int, url: str, vote: int) -> None:
        query = """INSERT INTO outcomes (question, url, vote) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET vote = excluded.vote"""
        self._db.execute(query, [question, url, vote])

    def votes(self, stems: Collection[str]) -> dict[str, int]:
        query = "SELECT url, vote FROM questions CROSS JOIN outcomes ON question = id WHERE stems = ? AND vote"
        return dict(self._db.execute(query, [_spelt(stems)]))

    def all_votes(self) -> list[tuple[str, str, int]]:
        """Each with its question's text and its key, the latest question first."""
        query = "SELECT text, url, vote FROM outcomes CROSS JOIN questions ON id = question WHERE vote ORDER BY id DESC"
        return self._db.execute(query).fetchall()

    def take_vote_back(self, text: str, stems: Collection[str], url: str) -> bool:
        """False if there was none."""
        query = """UPDATE outcomes SET vote = 0
            WHERE url = ? AND vote AND question IN (SELECT id FROM questions WHERE text = ? OR stems = ?)"""
        return bool(self._db.execute(query, [url, text, _spelt(stems)]).rowcount)

    def outcomes_by_url(self, question: int) -> dict[str, Outcome]:
        rows = self._db.execute("SELECT url, clicks, looks, vote FROM outcomes WHERE question = ?", [question])
        return {url: Outcome(*rest) for url, *rest in rows}

    def outcomes_by_question(self, url: str) -> dict[str, Outcome]:
        """By the questions' texts."""
        query = "SELECT text, clicks, looks, vote FROM outcomes CROSS JOIN questions ON id = question WHERE url = ?"
        return {text: Outcome(*rest) for text, *rest in self._db.execute(query, [url])}

    def add_demand(self, values: Iterable[tuple[str, str]]) -> None:
        """Pairs of an attribute and the value that was asked for."""
        query = """INSERT INTO workload VALUES (?, 1, ?)
            ON CONFLICT DO UPDATE SET count = count + 1, value = excluded.value"""
        self._db.executemany(query, values)

    def workload(self) -> dict[str, int]:
        """How often each attribute was asked for."""
        return dict(self._db.execute("SELECT name, count FROM workload"))

    def asked_values(self) -> dict[str, str]:
        """For each attribute, the latest."""
        return dict(self._db.execute("SELECT name, value FROM workload"))

    def _searches(self, where: str, *values: object) -> list[SearchRow]:
        rows = map(SearchRow._make, self._db.execute(f"{_SEARCH} WHERE {where}", values))
        return [row._replace(shown=json.loads(str(row.shown)), boosts=json.loads(str(row.boosts))) for row in rows]


def _spelt(stems: Collection[str]) -> str:
    return " ".join(sorted(stems))
