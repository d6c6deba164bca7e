"""Runs a long job in a thread of its own, so that it works alike from a script, a notebook and a coroutine."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any


class Run:
    def __init__(self, job: Callable[[threading.Event], Coroutine[Any, Any, None]]) -> None:
        """`job` is given an event, which is set when it should stop."""
        self._job = job
        self._stop = threading.Event()
        self._done: Future[None] = Future()
        # A daemon, so that a second Ctrl-C ends the process at once; the folder survives that as it does a kill.
        self._thread = threading.Thread(target=self._work, name="topicrawl", daemon=True)

    def complete(self) -> None:
        """Run to the end. On Ctrl-C, stop cleanly and pass the KeyboardInterrupt on."""
        try:
            self._thread.start()
            self._wait()
        except KeyboardInterrupt:
            self._stop.set()
            self._wait()
            raise

    async def complete_async(self) -> None:
        """Run to the end. When cancelled, stop cleanly first."""
        self._thread.start()
        done = asyncio.wrap_future(self._done)
        try:
            await asyncio.shield(done)
        except asyncio.CancelledError:
            self._stop.set()
            await done
            raise

    def _wait(self) -> None:
        while not self._done.done():
            wait([self._done], timeout=0.2)  # On Windows, a wait without end does not hear Ctrl-C.
        self._done.result()

    def _work(self) -> None:
        self._done.set_running_or_notify_cancel()
        try:
            asyncio.run(self._job(self._stop))
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread.
            self._done.set_exception(error)
        else:
            self._done.set_result(None)
