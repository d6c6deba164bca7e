"""Commits all parts of a run as one, about four times a second."""

from collections.abc import Callable, Sequence

from topicrawl.engine.clock import Clock
from topicrawl.engine.progress import Meter
from topicrawl.models.timings import Stage, added_up, take_timings, timed
from topicrawl.store.archive import Archive
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.reasons import Ending, Reason
from topicrawl.store.tables import Tables

_COMMIT_SECONDS = 0.25


class Checkpoint:
    def __init__(
        self,
        tables: Tables,
        archive: Archive,
        journal: ClaimJournal,
        savers: Sequence[Callable[[], None]],
        is_urgent: Callable[[], bool],
        meter: Meter,
        clock: Clock,
    ) -> None:
        """`savers` write down what their parts hold in memory. `is_urgent` tells of what a kill must not undo."""
        self._tables = tables
        self._archive = archive
        self._journal = journal
        self._savers = savers
        self._is_urgent = is_urgent
        self._meter = meter
        self._clock = clock
        self._started_at = self._committed_at = clock()
        self._seconds_before = tables.state.seconds
        self.commits = 0

    def begin(self) -> None:
        self._tables.state.ending = Ending.RUNNING
        self._tables.state.was_rolled_back = False
        self.commit()

    def commit_if_due(self) -> None:
        if self._is_urgent() or self._clock() >= self._committed_at + _COMMIT_SECONDS:
            self.commit()
            self._show()

    def finish(self, ending: Ending) -> None:
        self._tables.state.ending = ending
        self.commit()
        self._show()

    @timed(Stage.COMMITS)
    def commit(self) -> None:
        """The archive goes first: if we die before the database follows, the next run cuts it back."""
        for save in self._savers:
            save()
        self._archive.sync()
        self._tables.state.archive = self._archive.end
        self._tables.state.seconds = round(self._seconds_before + self._clock() - self._started_at, 2)
        self._tables.state.timings = added_up(self._tables.state.timings, take_timings())
        self._tables.commit()
        self._journal.clear()
        self.commits += 1
        self._committed_at = self._clock()

    def _show(self) -> None:
        self._meter.show(self._tables.urls.tally[Reason.KEPT], self._clock() - self._started_at)
