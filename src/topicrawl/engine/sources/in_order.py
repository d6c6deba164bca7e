"""Has many responses read at once, and gives them back in their own order, so that a run can be repeated exactly."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from topicrawl.engine.work import Event, Replay, Replayed
from topicrawl.pipeline.parsed import Document

_AT_ONCE = 32
_MAX_BYTES = 50_000_000


class InOrder:
    def __init__(self, replays: Iterable[Replay]) -> None:
        self._replays = iter(replays)
        self._under_way: deque[Replay] = deque()
        self._done: dict[Replay, Document] = {}
        self._is_exhausted = False

    @property
    def is_over(self) -> bool:
        return self._is_exhausted and not self._under_way

    def next_replay(self, is_wanted: Callable[[Replay], bool] = lambda _: True) -> Replay | None:
        """None also after many in a row that are not wanted, so that the run can show its progress, or stop."""
        size = sum(len(replay.response.body) for replay in self._under_way)
        if len(self._under_way) >= _AT_ONCE or size > _MAX_BYTES:
            return None
        for _ in range(_AT_ONCE):
            if (replay := next(self._replays, None)) is None:
                self._is_exhausted = True
                break
            if is_wanted(replay):
                self._under_way.append(replay)
                return replay
        return None

    def take(self, event: Event) -> Iterator[tuple[Replay, Document]]:
        """Those whose turn it now is."""
        assert isinstance(event, Replayed)
        self._done[event.replay] = event.document
        while self._under_way and self._under_way[0] in self._done:
            replay = self._under_way.popleft()
            yield replay, self._done.pop(replay)
