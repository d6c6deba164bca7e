"""What a run needs to know if it is one of a crawl's shards, and what it hands over to the code that joins them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from topicrawl.engine.assembly import Parts
from topicrawl.engine.checkpoint import Checkpoint
from topicrawl.engine.clock import Clock
from topicrawl.engine.coordinator import Checkpoints, Source
from topicrawl.engine.sources.fetching import Fetching
from topicrawl.engine.work import Work
from topicrawl.frontier.budget import Budget
from topicrawl.store.tables import Tables
from topicrawl.urls.addresses import AddressGuard


@dataclass(frozen=True, slots=True)
class Engine:
    tables: Tables
    parts: Parts
    budget: Budget
    fetching: Fetching
    work: Work
    source: Source
    checkpoint: Checkpoint
    guard: AddressGuard
    clock: Clock


class Membership(Protocol):
    number: int
    count: int
    fence: Callable[[], None]
    """It is called before each commit."""

    def join(self, engine: Engine) -> tuple[Source, Checkpoints]:
        """What the coordinator is to run in the place of the engine's own."""
