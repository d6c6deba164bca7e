"""How many pages may be under way before they are judged.

Each link that is chosen before the last page is judged is chosen on older knowledge. That costs most while little is
known, and the more so the smaller the budget.
"""

from topicrawl.engine.work import Work
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.outlinks import OutlinkBuffer
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.requests import UrlRequest

MAX_AT_JUDGE_A_HOST = 8
"""The user's judge may be slow. Its pages are outside the window, so that it holds up only their own hosts."""
_MAX_IN_FLIGHT = 200  # For each machine, whatever the window.
_MAX_UNREAD_BYTES = 100_000_000
# The first width, and the pages after which it grows by one. On Wikispeedia the harvest halves between widths of 4 and
# 64. With no topic, only URL rules are learnt, so the window can be wider.
_FOCUSED = (1, 35)
_UNFOCUSED = (8, 10)
_MAX_WIDTH = 64
# It is wider from the start where there is much of both.
_HOSTS_A_WIDENING = 8
_BUDGET_A_WIDENING = 200
_SLOW_SECONDS = 0.25
_PAGES_AN_OVERTAKE, _MAX_WAIT = 10, 10.0  # The wait is in seconds, for a page that a reader is stuck on.


class InFlightLimit:
    def __init__(self, work: Work, outlinks: OutlinkBuffer, hosts: Hosts, budget: Budget, *, is_focused: bool) -> None:
        self._work = work
        self._outlinks = outlinks
        self._hosts = hosts
        self._budget = budget
        self._is_focused = is_focused

    def has_room_for_immediate(self) -> bool:
        """Those go even when the window is full, as the pages in it may be waiting for their scripts."""
        return len(self._work.fetching) < _MAX_IN_FLIGHT * self._work.machines

    def has_room(self, now: float) -> bool:
        """Outside the window are requests that nothing learnt could change, and slow ones, lest they hold all up."""
        work = self._work
        unjudged = len(work) + self._outlinks.held_pages
        if work.unread_bytes > _MAX_UNREAD_BYTES or unjudged >= _MAX_IN_FLIGHT * work.machines:
            return False
        if self._is_focused and self._is_overtaking(now):
            return False
        width = self._width()
        return unjudged < width + work.at_judge or self.in_window(now) < width

    def in_window(self, now: float) -> int:
        outside = sum(
            not isinstance(request, UrlRequest) or not request.depth or request.sent_at < now - _SLOW_SECONDS
            for request in self._work.fetching
        )
        return len(self._work) + self._outlinks.held_pages - outside - self._work.at_judge

    def flush_links_if_due(self) -> None:
        """The links of judged pages wait while more pages than those are being read, and are then scored together."""
        work = self._work
        if self._outlinks.held_pages >= len(work) - len(work.fetching) - work.at_judge:
            self._outlinks.flush()

    def _is_overtaking(self, now: float) -> bool:
        """A long table of contents takes long to read, and small pages must not use up the budget meanwhile."""
        most = self._width() - 1 + self._budget.spent // _PAGES_AN_OVERTAKE
        reading = (own for own in self._work.reading if isinstance(own, UrlRequest) and own.sent_at > now - _MAX_WAIT)
        return any(self._work.overtakes(request) >= most for request in reading)

    def _width(self) -> int:
        budget = self._budget
        return window_width(budget.spent, budget.size, len(self._hosts), self._work.machines, self._is_focused)


def window_width(spent: int, size: int, hosts: int, machines: int, is_focused: bool) -> int:
    first_width, pages_a_widening = _FOCUSED if is_focused else _UNFOCUSED
    head_start = min(hosts // _HOSTS_A_WIDENING, size // _BUDGET_A_WIDENING)
    return min(_MAX_WIDTH * machines, first_width + head_start + spent // pages_a_widening)
