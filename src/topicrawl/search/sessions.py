"""Logs searches, groups them into sessions, and credits a click to the queries that led to it."""

import json
import secrets
import sqlite3
from datetime import UTC, datetime
from typing import NamedTuple

from topicrawl.search.clicks import chance_of_a_look
from topicrawl.search.filters import OF_EVERY_PAGE
from topicrawl.search.hits import Hits
from topicrawl.search.queries import Asked, parse

_SESSION_GAP_SECONDS = 30 * 60  # The convention in studies of search logs.
_SECOND_TRY_SECONDS = 120  # Within this, a query after one with no click is another try, even in other words.
_OF_EARLIER_TRY, _MOST_TRIES = 0.5, 3


class _Last(NamedTuple):
    id: int
    token: str
    session: int
    at: float
    query: str
    shown: str
    is_clicked: bool


def log_search(db: sqlite3.Connection, client: str, asked: Asked, hits: Hits, offset: int) -> str:
    """Returns its token. Further pages of the same query, and coming back to it, are the same search."""
    now, shown = datetime.now(UTC).timestamp(), {hit.url: offset + n for n, hit in enumerate(hits, 1)}
    query = """SELECT id, token, session, at, query, shown, EXISTS (SELECT 1 FROM clicks WHERE search = id)
        FROM searches WHERE client = ? ORDER BY id DESC LIMIT 1"""
    row = db.execute(query, [client]).fetchone()
    last = _Last(*row) if row and now - row[3] < _SESSION_GAP_SECONDS else None
    if last and last.query == asked.text:
        db.execute("UPDATE searches SET shown = ? WHERE id = ?", [json.dumps(shown | json.loads(last.shown)), last.id])
        return last.token
    number = db.execute("SELECT coalesce(max(id), 0) + 1 FROM searches").fetchone()[0]
    earlier = last.id if last and _is_reformulation(last, asked, now) else None
    row = [number, token := secrets.token_urlsafe(9), client, last.session if last else number, earlier, now]
    row += [asked.text, hits.total, question_of(db, asked), json.dumps(shown)]
    db.execute("INSERT INTO searches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    _note_demand(db, asked, last)
    return token


def log_click(db: sqlite3.Connection, token: str, url: str) -> bool:
    """False if that search did not show the page. Only searches with a click count as having been looked at."""
    row = db.execute("SELECT id, question, shown, reformulates FROM searches WHERE token = ?", [token]).fetchone()
    if row is None or url not in (shown := json.loads(row[2])):
        return False
    search, question, _, earlier = row
    if not db.execute("INSERT OR IGNORE INTO clicks VALUES (?, ?)", [search, url]).rowcount:
        return True
    for other, rank in shown.items():  # A rank is set to 0 once its look has been counted.
        _credit(db, question, other, other == url, chance_of_a_look(rank) if rank else 0.0)
    db.execute("UPDATE searches SET shown = ? WHERE id = ?", [json.dumps(dict.fromkeys(shown, 0)), search])
    credited = {question}
    for _ in range(_MOST_TRIES):
        query = "SELECT question, reformulates FROM searches WHERE id = ?1 AND ?1 NOT IN (SELECT search FROM clicks)"
        question, earlier = db.execute(query, [earlier]).fetchone() or (None, None)
        if question not in credited:
            credited.add(question)
            _credit(db, question, url, _OF_EARLIER_TRY, 0.0)
    return True


def question_of(db: sqlite3.Connection, asked: Asked) -> int | None:
    if not asked.stems:
        return None
    stems, text = " ".join(sorted(asked.stems)), " ".join(p.typed for p in asked.parts if not (p.name or p.is_excluded))
    db.execute("INSERT OR IGNORE INTO questions VALUES (NULL, ?, ?)", [stems, text])
    (question,) = db.execute("SELECT id FROM questions WHERE stems = ?", [stems]).fetchone()
    db.executemany("INSERT OR IGNORE INTO question_stems VALUES (?, ?)", [(stem, question) for stem in asked.stems])
    return int(question)


def _is_reformulation(last: _Last, asked: Asked, now: float) -> bool:
    is_second_try = not last.is_clicked and now - last.at < _SECOND_TRY_SECONDS
    return bool(parse(last.query).stems & asked.stems) or is_second_try


def _credit(db: sqlite3.Connection, question: int | None, url: str, clicks: float, looks: float) -> None:
    if question is not None:
        db.execute(
            """INSERT INTO outcomes (question, url, clicks, looks) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET clicks = clicks + ?3, looks = looks + ?4""",
            [question, url, clicks, looks],
        )


def _note_demand(db: sqlite3.Connection, asked: Asked, last: _Last | None) -> None:
    """Also for attributes that no page has yet. A filter that stays on while the query is changed counts once."""
    before = {part.typed for part in parse(last.query).parts} if last else set()
    new = {part.name: part.value for part in asked.parts if part.name and part.typed not in before}
    query = "INSERT INTO workload VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, value = ?2"
    db.executemany(query, new.items())


def workload_of(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT name, count FROM workload"))


def asked_values(db: sqlite3.Connection) -> dict[str, str]:
    """For each attribute, the latest."""
    return {name: value for name, value in db.execute("SELECT name, value FROM workload") if name not in OF_EVERY_PAGE}
