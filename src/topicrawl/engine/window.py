"""How many pages may be under way before they are judged.

Each link that is chosen before the last page is judged is chosen on older knowledge. That costs most while little is
known, and the more so the smaller the budget.
"""

from collections.abc import Collection

from topicrawl.engine.crawl import Crawl
from topicrawl.engine.hosts import Request

MOST_IN_FLIGHT = 200
"""Requests for each machine, whatever the window."""

# The first width, and the pages after which it grows by one. With no topic, only URL rules are learnt.
_FOCUSED, _UNFOCUSED, _WIDEST = (2, 40), (8, 10), 64
_HOSTS_A_WIDENING, _BUDGET_A_WIDENING = 8, 200  # It is wider from the start where there is much of both.
_SLOW_SECONDS = 0.25


def has_room(crawl: Crawl, unjudged: int, fetching: Collection[Request], machines: int, now: float) -> bool:
    """Outside the window are requests that nothing learnt could change, and slow ones, which must hold up nobody."""
    first, pages_a_widening = _FOCUSED if crawl.scorer.is_focused else _UNFOCUSED
    first += min(len(crawl.hosts) // _HOSTS_A_WIDENING, crawl.scheduler.budget[1] // _BUDGET_A_WIDENING)
    width = min(_WIDEST * machines, first + crawl.frontier.spent // pages_a_widening)
    if unjudged < width:
        return True
    outside = sum(own.entry is None or not own.depth or own.sent_at < now - _SLOW_SECONDS for own in fetching)
    return unjudged < min(MOST_IN_FLIGHT * machines, width + outside)
