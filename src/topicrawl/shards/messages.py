"""What the controller and a shard tell each other. Either may die, so each message says how things stand."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from topicrawl.config.run_config import RunConfig
from topicrawl.executor.jobs import Executor, WorkerConfig
from topicrawl.store.outbox import Letter
from topicrawl.store.priorities import Priority
from topicrawl.store.reasons import Ending

SILENCE_SECONDS = 10.0
"""A shard that has had no order for so long ends itself. After that, another can take its place."""
HEARTBEAT_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class RefreshTerms:
    max_pages: int | None
    accepts_outages: bool


@dataclass(frozen=True, slots=True)
class Start:
    folder: Path
    """The whole crawl's."""
    number: int
    count: int
    config: RunConfig
    plugins: dict[str, Any]
    """By their names."""
    refresh: RefreshTerms | None
    version: str
    is_on_cluster: bool
    make_executor: Callable[[WorkerConfig], Executor] | None = None


@dataclass(slots=True)
class Order:
    serial: int = 0
    lease: int = 0
    """What the shard's `used` may come to."""
    is_closed: bool = False
    """The whole budget is spent."""
    window: int = 1
    """Its even share of the pages that may be in flight."""
    is_halting: bool = False
    """It is to fetch no more, and only to pass on and take in letters."""
    ending: Ending | None = None
    letters: list[tuple[int, Letter]] = field(default_factory=list)
    """Each after its sender."""
    delivered: dict[int, int] = field(default_factory=dict)
    """The last of its own letters that each shard has committed."""
    lessons: list[bytes] = field(default_factory=list)
    turns: dict[str, float] = field(default_factory=dict)
    """The servers that are now its to ask, each after so many seconds."""
    recalled: list[str] = field(default_factory=list)
    """The servers that another shard is waiting for."""


@dataclass(slots=True)
class Report:
    serial: int
    """Of the last order that it has taken in."""
    used: int
    size: int
    """Its budget, if it were alone."""
    spent: int
    in_window: int
    best: Priority | None
    """Of the request that it could send now."""
    ending: Ending | None
    """How its run would end if it were alone. None while it has anything to do or to commit."""
    is_paused: bool
    is_focused: bool
    hosts: int
    tally: dict[str, int]
    taken: dict[int, int]
    """The last letter from each shard that it has committed."""
    letters: list[Letter] = field(default_factory=list)
    lessons: list[bytes] = field(default_factory=list)
    wanted: list[str] = field(default_factory=list)
    """The servers at which it asks for a turn."""
    returned: dict[str, float] = field(default_factory=dict)
    """The servers that it gives back, each with the seconds that are left of its gap."""


@dataclass(frozen=True, slots=True)
class Failed:
    error: Exception
