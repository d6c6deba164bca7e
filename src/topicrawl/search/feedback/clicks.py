"""What clicks and votes say about pages, allowing for how seldom the lower results are looked at."""

import math
from collections import defaultdict

from topicrawl.store.search_log import SearchLog

# A position-based model: rank r is looked at 1/r as often as the first, and an ordinary result that is looked at gets
# this share of clicks. A page's boost is the log of its clicks over those that its places would have given any page.
_USUAL_CLICK_RATE, _PRIOR_CLICKS = 0.3, 1.0
# The best result scores about 1 without these. By judgement: clicks move a page some places, and a mark to an end.
_OF_CLICKS, _MAX_OF_CLICKS, _RIGHT, _WRONG = 0.15, 0.5, 1.5, -2.0
_MIN_LIKENESS = 0.5
_MAX_QUESTIONS = 20


def chance_of_a_look(rank: int) -> float:
    return 1 / rank


def boosts_for(log: SearchLog, stems: frozenset[str]) -> dict[str, float]:
    """By URL. A like question lends its evidence by the square of the share of stems that the two have in common."""
    alike = {question: shared / (len(stems) + size - shared) for question, size, shared in log.questions_sharing(stems)}
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for question in sorted(alike, key=lambda number: -alike[number])[:_MAX_QUESTIONS]:
        if alike[question] >= _MIN_LIKENESS:
            weight = alike[question] ** 2
            for url, outcome in log.outcomes_by_url(question).items():
                sums[url] = [total + weight * part for total, part in zip(sums[url], outcome, strict=True)]
    return {url: _boost(*totals) for url, totals in sums.items()}


def tags_of(log: SearchLog, url: str, count: int) -> list[str]:
    """The questions that the page has answered, the best answered first."""
    rated = {
        text: _boost(*outcome)
        for text, outcome in log.outcomes_by_question(url).items()
        if outcome.vote > 0 or (outcome.clicks and not outcome.vote)
    }
    return sorted(rated, key=lambda text: (-rated[text], text))[:count]


def _boost(clicks: float, looks: float, votes: float) -> float:
    surplus = _OF_CLICKS * math.log((clicks + _PRIOR_CLICKS) / (looks * _USUAL_CLICK_RATE + _PRIOR_CLICKS))
    return max(-_MAX_OF_CLICKS, min(_MAX_OF_CLICKS, surplus)) + min(1, abs(votes)) * (_RIGHT if votes > 0 else _WRONG)
