"""What clicks and votes say about pages, allowing for how seldom the lower results are looked at."""

import math
from collections import defaultdict
from dataclasses import dataclass

from topicrawl.search.feedback.rewording import is_rewording
from topicrawl.store.search_log import Outcome, SearchLog

# A position-based model: rank r is looked at 1/r as often as the first, and an ordinary result that is looked at gets
# this share of clicks. A page's boost is the log of its clicks over those that its places would have given any page.
_USUAL_CLICK_RATE, _PRIOR_CLICKS = 0.3, 1.0
# The best result scores about 1 without these. By judgement: clicks move a page some places, and a mark to an end.
_OF_CLICKS, _MAX_OF_CLICKS, _RIGHT, _WRONG = 0.15, 0.5, 1.5, -2.0
_MIN_LIKENESS = 0.5
_MAX_QUESTIONS = 20


def chance_of_a_look(rank: int) -> float:
    return 1 / rank


@dataclass(slots=True)
class Evidence:
    """What the log says of one hit, for one query."""

    clicks: float = 0.0
    looks: float = 0.0
    votes: float = 0.0
    is_known_answer: bool = False

    @property
    def click_boost(self) -> float:
        surplus = _OF_CLICKS * math.log(
            (self.clicks + _PRIOR_CLICKS) / (self.looks * _USUAL_CLICK_RATE + _PRIOR_CLICKS)
        )
        return max(-_MAX_OF_CLICKS, min(_MAX_OF_CLICKS, surplus))

    @property
    def vote_boost(self) -> float:
        return min(1, abs(self.votes)) * (_RIGHT if self.votes > 0 else _WRONG)


def evidence_for(log: SearchLog, stems: frozenset[str]) -> dict[str, Evidence]:
    """By key. A like question lends its evidence by the square of the share of stems that the two have in common."""
    alike = {question: shared / (len(stems) + size - shared) for question, size, shared in log.questions_sharing(stems)}
    found: dict[str, Evidence] = defaultdict(Evidence)
    for question in sorted(alike, key=lambda number: -alike[number])[:_MAX_QUESTIONS]:
        if alike[question] < _MIN_LIKENESS:
            break
        weight = alike[question] ** 2
        for key, outcome in log.outcomes_by_url(question).items():
            clicks = _true_clicks(log, log.question_text(question), key, outcome)
            evidence = found[key]
            evidence.clicks += weight * clicks
            evidence.looks += weight * outcome.looks
            evidence.votes += weight * outcome.vote
            evidence.is_known_answer |= weight == 1 and _has_answered(clicks, outcome.vote)
    return dict(found)


def tags_of(log: SearchLog, key: str, count: int) -> list[str]:
    """The questions that the page has answered, the best answered first."""
    rated = {}
    for text, outcome in log.outcomes_by_question(key).items():
        evidence = Evidence(_true_clicks(log, text, key, outcome), outcome.looks, outcome.vote)
        if _has_answered(evidence.clicks, outcome.vote):
            rated[text] = evidence.click_boost + evidence.vote_boost
    return sorted(rated, key=lambda text: (-rated[text], text))[:count]


def _has_answered(clicks: float, vote: int) -> bool:
    return vote > 0 or (clicks > 0 and not vote)


def _true_clicks(log: SearchLog, question: str, key: str, outcome: Outcome) -> float:
    """Clicks with no look were made after a rewording. The first release took any next query for one."""
    if outcome.looks or not outcome.clicks:
        return outcome.clicks
    clicked = (text for text, other in log.outcomes_by_question(key).items() if other.clicks and other.looks)
    return outcome.clicks if any(is_rewording(question, text) for text in clicked) else 0.0
