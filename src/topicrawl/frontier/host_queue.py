"""Finds the best host among those that are ready."""

import heapq
from itertools import count

from topicrawl.frontier.politeness import Host
from topicrawl.store.priorities import Priority, Tier

_Place = tuple[tuple[float, ...], int, Host]


class HostQueue:
    """Two heaps: hosts wait in one by the time at which they are ready, then move to the other, by priority.

    A host has at most one ticket. A place in a heap counts only while its number is that of the host's ticket, so a
    host is moved or removed without being searched for.
    """

    def __init__(self) -> None:
        self._tickets: dict[Host, tuple[int, float, Priority]] = {}  # Number, time and priority.
        self._numbers = count()
        self._waiting: list[_Place] = []
        self._ready: list[_Place] = []

    def put(self, host: Host, priority: Priority) -> None:
        if (held := self._tickets.get(host)) and held[1:] == (host.ready_at, priority):
            return
        number = next(self._numbers)
        self._tickets[host] = number, host.ready_at, priority
        heapq.heappush(self._waiting, ((host.ready_at,), number, host))
        if len(self._waiting) + len(self._ready) > 100 + 4 * len(self._tickets):
            self._waiting = sorted(((time,), number, host) for host, (number, time, _) in self._tickets.items())
            self._ready = []

    def remove(self, host: Host) -> None:
        self._tickets.pop(host, None)

    def best(self, now: float) -> Priority | None:
        """Of the hosts that are ready."""
        while (place := self._first(self._waiting)) and place[0][0] <= now:
            _, number, host = heapq.heappop(self._waiting)
            tier, score = self._tickets[host][2]
            heapq.heappush(self._ready, ((-tier, -score), number, host))
        return self._tickets[place[2]][2] if (place := self._first(self._ready)) else None

    def pop(self, now: float, min_tier: Tier) -> tuple[Host, Priority] | None:
        if not (best := self.best(now)) or best.tier < min_tier:
            return None
        host = heapq.heappop(self._ready)[2]
        del self._tickets[host]
        return host, best

    def next_time(self) -> float | None:
        """When a host will be ready, which may be in the past; None if there is no host."""
        if self._first(self._ready):
            return 0.0
        return place[0][0] if (place := self._first(self._waiting)) else None

    def _first(self, heap: list[_Place]) -> _Place | None:
        while heap and self._tickets.get(heap[0][2], (None,))[0] != heap[0][1]:
            heapq.heappop(heap)
        return heap[0] if heap else None
