"""Long work that a run does on the side, a step at a time, so that it never holds up fetching."""

from collections.abc import Sequence
from typing import Protocol

from topicrawl.engine.corrections import Corrections
from topicrawl.engine.rejudging import Rejudging
from topicrawl.store.reasons import Ending

PAUSE_SECONDS = 0.005
"""Between two steps while requests are under way: enough for their sockets to be served."""


class Chore(Protocol):
    @property
    def is_pending(self) -> bool:
        """Whether a run that has nothing else to do must wait for it."""

    def step(self, now: float) -> None: ...


class Chores:
    def __init__(self, corrections: Corrections, rejudging: Rejudging, others: Sequence[Chore]) -> None:
        self._corrections = corrections
        self._rejudging = rejudging
        self._all: list[Chore] = [corrections, rejudging, *others]

    @property
    def is_pending(self) -> bool:
        return any(chore.is_pending for chore in self._all)

    def step(self, now: float) -> None:
        for chore in self._all:
            chore.step(now)

    def finish(self, ending: Ending) -> None:
        """A run leaves no corpus half judged, unless it is told to stop. The next command then goes on with it."""
        if ending != Ending.INTERRUPTED:
            self._corrections.take()
            self._rejudging.complete()
