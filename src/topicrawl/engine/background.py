"""Runs a long job in a thread of its own, so that it works alike from a script, a notebook and a coroutine."""

import asyncio
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from topicrawl.plugins.calls import UserCodeError

_LOOK_SECONDS = 0.1  # On Windows, a wait without end does not hear Ctrl-C.


def _new_loop() -> asyncio.AbstractEventLoop:
    """Not by the policy. On Windows, Jupyter and Dask set one whose loops cannot start the browser."""
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()
    return asyncio.SelectorEventLoop()


@dataclass(frozen=True, slots=True)
class Control:
    stop: threading.Event = field(default_factory=threading.Event)
    """Set by the caller."""
    has_begun: threading.Event = field(default_factory=threading.Event)
    """Set by the job, once its options have been accepted and the folder is its own."""


class Background:
    def __init__(self, job: Callable[[Control], Coroutine[Any, Any, None]]) -> None:
        self._job = job
        self.control = Control()
        self._done: Future[BaseException | None] = Future()
        # A daemon, so that a second Ctrl-C ends the process at once; the folder survives that as it does a kill.
        self._thread = threading.Thread(target=self._work, name="topicrawl", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wait(self) -> bool:
        """For a moment. Returns whether the job has ended."""
        return bool(wait([self._done], timeout=_LOOK_SECONDS).done)

    async def wait_async(self) -> bool:
        return await asyncio.to_thread(self.wait)

    def stop(self) -> None:
        """Cleanly, and wait for that."""
        self.control.stop.set()
        if self._thread.ident not in (None, threading.get_ident()):
            while not self.wait():
                pass

    def raise_error(self) -> None:
        """If the job has ended in one. That of a user's own code is raised as it is."""
        if error := self._done.result():
            raise error.error if isinstance(error, UserCodeError) else error

    def complete(self) -> None:
        """Run to the end. On Ctrl-C, stop cleanly and pass the KeyboardInterrupt on."""
        try:
            self.start()
            while not self.wait():
                pass
        finally:
            self.stop()
        self.raise_error()

    def _work(self) -> None:
        try:
            with asyncio.Runner(loop_factory=_new_loop) as runner:
                runner.run(self._job(self.control))
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread.
            self._done.set_result(error)
        else:
            self._done.set_result(None)
