"""Runs a crawl in the background, and meanwhile hands its changes to the sink or the stream, on the caller's side."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator

from topicrawl.config.run_config import RunConfig
from topicrawl.corpus.changes import Change
from topicrawl.corpus.followers import Follower
from topicrawl.engine.background import Background, Control
from topicrawl.engine.log import logging_to
from topicrawl.engine.session import Run
from topicrawl.errors import InputError
from topicrawl.models.timings import Stage, timed
from topicrawl.plugins.calls import UserCodeError
from topicrawl.search.background import index_kept_up
from topicrawl.store.folder import Folder


class Running:
    def __init__(self, config: RunConfig, work: Callable[[Run], Awaitable[None]], *, is_streamed: bool = False) -> None:
        if not config.out:
            raise InputError("The crawl needs a folder. Give one as --out.")
        self.folder = Folder(config.out)
        self._config = config
        self._work = work
        self._background = Background(self._job)
        self._sink = Follower(self.folder, "sink") if config.plugins.sink else None
        self._stream = Follower(self.folder, "stream") if is_streamed else None

    def complete(self) -> None:
        """On Ctrl-C, stop cleanly and pass the KeyboardInterrupt on."""
        for _ in self.changes():
            pass

    async def complete_async(self) -> None:
        """When cancelled, stop cleanly first."""
        async for _ in self.changes_async():
            pass

    def changes(self) -> Generator[Change, None, None]:
        """A plain sink is called in the caller's own thread, where its database connections work."""
        try:
            self._background.start()
            is_over = is_behind = False
            while is_behind or not is_over:
                is_over = is_over or (not is_behind and self._background.wait())
                for_sink, for_stream = self._next_batches()
                if for_sink and (sink := self._config.plugins.sink):
                    sink.call_and_wait(list(for_sink))
                    self._note_sunk(for_sink)
                for change in for_stream:
                    yield change
                    self._note_streamed(change)
                is_behind = bool(for_sink or for_stream)
        finally:
            self.close()
        self._background.raise_error()

    async def changes_async(self) -> AsyncGenerator[Change, None]:
        sink_error = None
        try:
            self._background.start()
            is_over = is_behind = False
            while is_behind or not is_over:
                is_over = is_over or (not is_behind and await self._background.wait_async())
                for_sink, for_stream = await asyncio.to_thread(self._next_batches)
                if for_sink and (sink := self._config.plugins.sink):
                    await sink.call(list(for_sink))
                    await asyncio.to_thread(self._note_sunk, for_sink)
                for change in for_stream:
                    yield change
                    self._note_streamed(change)
                is_behind = bool(for_sink or for_stream)
        except UserCodeError as raised:
            sink_error = raised.error
        finally:
            await asyncio.to_thread(self.close)
        if sink_error:
            raise sink_error
        self._background.raise_error()

    def close(self) -> None:
        self._background.stop()
        if self._stream:
            self._stream.save()

    async def _job(self, control: Control) -> None:
        log = logging_to(self.folder.log, self._config.secrets.values)
        with log, index_kept_up(self.folder, control.stop), timed(Stage.START):
            await self._work(Run(self.folder, self._config, control))

    def _next_batches(self) -> tuple[list[Change], list[Change]]:
        """A run that is refused hands on nothing."""
        if not self._background.control.has_begun.is_set():
            return [], []
        if self._stream:
            self._stream.save()
        return self._sink.next_batch() if self._sink else [], self._stream.next_batch() if self._stream else []

    def _note_sunk(self, changes: list[Change]) -> None:
        assert self._sink
        self._sink.cursor = changes[-1].cursor
        self._sink.save()

    def _note_streamed(self, change: Change) -> None:
        """Only when the caller asks for the next. The one at which a loop was left may not have been dealt with."""
        assert self._stream
        self._stream.cursor = change.cursor
