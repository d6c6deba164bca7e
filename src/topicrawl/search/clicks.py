"""What clicks and votes say about pages, allowing for how seldom the lower results are looked at."""

import json
import math
import sqlite3
from collections import defaultdict

# A position-based model: rank r is looked at 1/r as often as the first, and an ordinary result that is looked at gets
# this share of clicks. A page's boost is the log of its clicks over those that its places would have given any page.
_USUAL_CLICK_RATE, _PRIOR_CLICKS = 0.3, 1.0
# The best result scores about 1 without these. By judgement: clicks move a page some places, and a mark to an end.
_OF_CLICKS, _MOST_OF_CLICKS, _RIGHT, _WRONG = 0.15, 0.5, 1.5, -2.0
_LEAST_LIKENESS = 0.5
_MOST_QUESTIONS = 20
_ALIKE = """
    SELECT id, stems, count(*) FROM question_stems CROSS JOIN questions ON id = question
    WHERE stem IN (SELECT value FROM json_each(?)) GROUP BY id
"""


def chance_of_a_look(rank: int) -> float:
    return 1 / rank


def boosts_for(db: sqlite3.Connection, stems: frozenset[str]) -> dict[str, float]:
    """By URL. A like question lends its evidence by the square of the share of stems that the two have in common."""
    rows = db.execute(_ALIKE, [json.dumps(sorted(stems))])
    alike = {question: shared / (len(stems) + len(own.split()) - shared) for question, own, shared in rows}
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for question in sorted(alike, key=lambda own: -alike[own])[:_MOST_QUESTIONS]:
        if alike[question] >= _LEAST_LIKENESS:
            for url, *own in db.execute("SELECT url, clicks, looks, vote FROM outcomes WHERE question = ?", [question]):
                sums[url] = [total + alike[question] ** 2 * part for total, part in zip(sums[url], own, strict=True)]
    return {url: _boost(*own) for url, own in sums.items()}


def tags_of(db: sqlite3.Connection, url: str, count: int) -> list[str]:
    """The questions that the page has answered, the best answered first."""
    query = "SELECT text, clicks, looks, vote FROM outcomes CROSS JOIN questions ON id = question WHERE url = ?"
    rows = db.execute(query, [url])
    rated = {
        text: _boost(clicks, looks, vote) for text, clicks, looks, vote in rows if vote > 0 or (clicks and not vote)
    }
    return sorted(rated, key=lambda text: (-rated[text], text))[:count]


def _boost(clicks: float, looks: float, votes: float) -> float:
    surplus = _OF_CLICKS * math.log((clicks + _PRIOR_CLICKS) / (looks * _USUAL_CLICK_RATE + _PRIOR_CLICKS))
    return max(-_MOST_OF_CLICKS, min(_MOST_OF_CLICKS, surplus)) + min(1, abs(votes)) * (_RIGHT if votes > 0 else _WRONG)
