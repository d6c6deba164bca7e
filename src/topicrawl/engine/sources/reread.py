"""The crawl's own archive as a source: its pages are read, judged and de-duplicated anew, with no fetching."""

from collections.abc import Callable, Iterable
from pathlib import Path

from topicrawl.engine.progress import Counts
from topicrawl.engine.sources.in_order import InOrder
from topicrawl.engine.work import Event, Replay
from topicrawl.frontier.states import UrlStates
from topicrawl.pipeline.outcome import Verdict
from topicrawl.pipeline.parsed import ParsedPage, ReadFailure
from topicrawl.pipeline.pipeline import PagePipeline
from topicrawl.store.archive import Position, read_archived
from topicrawl.store.reasons import Ending, Reason
from topicrawl.store.urls import UrlTable


class RereadSource:
    def __init__(
        self, archive: Path, places: dict[int, Position], urls: UrlTable, pipeline: PagePipeline, states: UrlStates
    ) -> None:
        """`places` are by the URL's id."""
        self._replays = InOrder(Replay(read_archived(archive, place), url_id) for url_id, place in places.items())
        self._urls = urls
        self._pipeline = pipeline
        self._states = states
        self._total = len(places)
        self._done = 0
        # All at once, or a page would be taken for a duplicate of another's earlier reading.
        pipeline.forget(places)

    def step(self) -> None:
        """There is nothing to do on the side."""

    def ending(self) -> Ending | None:
        return Ending.EXHAUSTED if self._replays.is_over else None

    def next_job(self) -> Replay | None:
        return self._replays.next_replay()

    def next_time(self) -> None:
        return None

    def report(self, event: Event) -> None:
        for replay, document in self._replays.take(event):
            record = self._urls.get(replay.url_id)
            is_page = isinstance(document.parsed, ParsedPage | ReadFailure)
            self._states.settle(
                record, self._pipeline.take(record, document).verdict if is_page else Verdict(Reason.EMPTY)
            )
            self._done += 1

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        return ()

    def finish(self, ending: Ending) -> None:
        """Nothing is held."""

    def counts(self) -> Counts:
        return Counts(self._done, self._total, self._total - self._done)


class AllOrNothing:
    """In the place of checkpoints: one transaction, so that a stop or a kill leaves the crawl as it was."""

    def __init__(
        self, commit: Callable[[], None], counts: Callable[[], Counts], on_progress: Callable[[int, int], object] | None
    ) -> None:
        self._commit = commit
        self._counts = counts
        self._on_progress = on_progress
        self._shown = 0

    def commit_if_due(self) -> None:
        counts = self._counts()
        if self._on_progress and counts.fetched != self._shown:
            self._shown = counts.fetched
            self._on_progress(counts.fetched, counts.limit or 0)

    def finish(self, ending: Ending) -> None:
        if ending != Ending.INTERRUPTED:
            self._commit()
