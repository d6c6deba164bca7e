"""Turns at a server that has sites of several shards. Only one shard may ask it at a time, so its gap holds."""

from collections import deque
from dataclasses import dataclass, field

from topicrawl.frontier.parking import Parking
from topicrawl.frontier.politeness import Hosts

_UNUSED_SECONDS = 0.5  # A turn that has not been used by then is given back.


@dataclass(slots=True)
class _Server:
    holder: int | None = None
    free_at: float = 0.0
    waiting: deque[int] = field(default_factory=deque)


class Turns:
    """The controller's side. A shard keeps a server until another asks for it."""

    def __init__(self, count: int) -> None:
        self._servers: dict[str, _Server] = {}
        self.given: list[dict[str, float]] = [{} for _ in range(count)]
        """What each shard has yet to be told: its new turns, with their times."""
        self.recalled: list[list[str]] = [[] for _ in range(count)]

    def ask(self, shard: int, name: str) -> None:
        server = self._servers.setdefault(name, _Server())
        if shard != server.holder and shard not in server.waiting:
            server.waiting.append(shard)
            self._move_on(name, server)

    def give_back(self, name: str, free_at: float) -> None:
        server = self._servers[name]
        server.holder, server.free_at = None, free_at
        self._move_on(name, server)

    def forget(self, shard: int, free_at: float) -> None:
        """It has died."""
        for name, server in self._servers.items():
            if shard in server.waiting:
                server.waiting.remove(shard)
            if server.holder == shard:
                self.give_back(name, free_at)
        self.given[shard], self.recalled[shard] = {}, []

    def _move_on(self, name: str, server: _Server) -> None:
        if server.holder is None and server.waiting:
            server.holder = server.waiting.popleft()
            self.given[server.holder][name] = server.free_at
        if server.holder is not None and server.waiting:
            self.recalled[server.holder].append(name)


class TurnTaking:
    """A shard's side."""

    def __init__(self, hosts: Hosts, parking: Parking) -> None:
        self._servers = hosts.servers
        self._parking = parking
        self._given_for: dict[str, float] = {}  # The servers that it holds, with the time at which each turn began.
        self._asked: set[str] = set()
        self._recalled: set[str] = set()

    @property
    def is_waiting(self) -> bool:
        return any(group.parked and group.is_away for group in self._parking.awaiting_turns)

    def take(self, turns: dict[str, float], recalled: list[str], now: float) -> None:
        for name, seconds in turns.items():
            group = self._servers[name]
            group.is_away = False
            self._given_for[name] = group.not_before = max(group.not_before, now + seconds)
            self._asked.discard(name)
            self._parking.watch(group)
        self._recalled.update(self._given_for.keys() & recalled)

    def give_back(self, now: float) -> dict[str, float]:
        """Those that are recalled, once it has had a request there."""
        returned = {}
        for name in self._recalled:
            group, began = self._servers[name], self._given_for[name]
            if not group.active and (group.not_before > began or now > began + _UNUSED_SECONDS):
                group.is_away = True
                del self._given_for[name]
                returned[name] = max(0.0, group.not_before - now)
                self._parking.watch(group)
        self._recalled.difference_update(returned)
        return returned

    def newly_wanted(self) -> list[str]:
        parking = self._parking
        parking.awaiting_turns = {group for group in parking.awaiting_turns if group.parked and group.is_away}
        wanted = {group.name for group in parking.awaiting_turns} - self._asked
        self._asked |= wanted
        return sorted(wanted)
