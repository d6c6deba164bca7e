"""Takes dropped pages in again from the archive: restored ones, and duplicates whose page has changed."""

from collections import deque
from collections.abc import Iterable

from topicrawl.engine.work import Replay, Replayed
from topicrawl.frontier.frontier import Frontier
from topicrawl.pipeline.parsed import ParsedPage, ReadFailure
from topicrawl.pipeline.pipeline import PagePipeline
from topicrawl.store.archive import Archive, Position
from topicrawl.store.fetches import FetchTable
from topicrawl.store.reasons import JUDGED
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import UrlTable

_AT_ONCE = 8


class Retakes:
    """What a kill leaves undone is done by the next import or restoration."""

    def __init__(
        self,
        state: CrawlState,
        urls: UrlTable,
        fetches: FetchTable,
        archive: Archive,
        pipeline: PagePipeline,
        frontier: Frontier,
    ) -> None:
        self._state = state
        self._urls = urls
        self._fetches = fetches
        self._archive = archive
        self._pipeline = pipeline
        self._frontier = frontier
        self._waiting = deque(state.retakes)
        self._under_way: dict[Replay, Position] = {}

    def __len__(self) -> int:
        return len(self._waiting) + len(self._under_way)

    def add(self, url_ids: Iterable[int]) -> None:
        self._waiting += url_ids

    def next_replay(self) -> Replay | None:
        while self._waiting and len(self._under_way) < _AT_ONCE:
            if position := self._fetches.position(url_id := self._waiting.popleft()):
                replay = Replay(self._archive.read(position), url_id)
                self._under_way[replay] = position
                return replay
        return None

    def take(self, event: Replayed) -> bool:
        """Returns whether it was one of ours."""
        if not (position := self._under_way.pop(event.replay, None)):
            return False
        record = self._urls.get(event.replay.url_id)
        is_current = position == self._fetches.position(record.id) and record.reason not in JUDGED
        if is_current and isinstance(event.document.parsed, ParsedPage | ReadFailure):
            self._pipeline.forget([record.id])
            self._frontier.report(record, self._pipeline.take(record, event.document))
        return True

    def save(self) -> None:
        self._state.retakes = [*(replay.url_id for replay in self._under_way), *self._waiting]
