"""Holds the hosts that are ready while their site or their server is not."""

import heapq
from itertools import count

from topicrawl.frontier.politeness import Host, HostGroup
from topicrawl.store.priorities import Priority


class Parking:
    """A group lets out one host at a time, so a request costs no work for each of a site's thousand subdomains.

    A group that has parked hosts and room is always in the heap. Its place there may be too early, but never too late.
    """

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, HostGroup]] = []
        self._in_heap: set[HostGroup] = set()
        self._numbers = count()
        self.awaiting_turns: set[HostGroup] = set()
        """Those that may be away with hosts parked in them."""

    def park(self, host: Host, priority: Priority, now: float) -> bool:
        """False if it need not wait."""
        for group in host.groups:
            if not group.has_room or now < group.not_before:
                group.parked[host] = priority
                self.watch(group)
                return True
        return False

    def remove(self, host: Host) -> None:
        for group in host.groups:
            group.parked.pop(host, None)

    def watch(self, group: HostGroup) -> None:
        """It may have got room, or gone away."""
        if group.parked and group.is_away:
            self.awaiting_turns.add(group)
        if group.parked and group.has_room and group not in self._in_heap:
            self._in_heap.add(group)
            heapq.heappush(self._heap, (group.not_before, next(self._numbers), group))

    def take_due(self, now: float) -> list[Host]:
        """The best host of each group whose time has come."""
        due = []
        while self._heap and self._heap[0][0] <= now:
            due.append(heapq.heappop(self._heap)[2])
        self._in_heap.difference_update(due)
        hosts = []
        for group in due:
            if group.parked and group.has_room and group.not_before <= now:
                hosts.append(best := max(group.parked, key=group.parked.__getitem__))
                del group.parked[best]
            self.watch(group)
        return hosts

    def next_time(self) -> float | None:
        while self._heap and not (self._heap[0][2].parked and self._heap[0][2].has_room):
            self._in_heap.discard(heapq.heappop(self._heap)[2])
        return self._heap[0][0] if self._heap else None
