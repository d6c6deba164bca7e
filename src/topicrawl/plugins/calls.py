"""Calls a user's function, plain or async, away from the crawl's event loop."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from topicrawl.errors import InputError


class UserCodeError(Exception):
    """Carries a user's exception past our own handlers, which would take an OSError for a fault of the folder."""

    def __init__(self, name: str, error: BaseException) -> None:
        super().__init__(f"your {name} raised {type(error).__name__}")
        self.error = error


@contextmanager
def user_code(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        raise UserCodeError(name, error) from error


def wrong_result(name: str, wanted: str, result: object) -> InputError:
    return InputError(f"Your {name} must return {wanted}, but it returned {result!r:.80}. Mend it, and resume.")


@dataclass(frozen=True, slots=True)
class Plugin:
    name: str
    """The option that it was given as."""
    function: Callable[..., Any]
    loop: asyncio.AbstractEventLoop | None = None
    """The caller's own, if it has one that runs meanwhile. Its clients and queues work only there."""

    def call_here(self, *arguments: object) -> Any:
        """For what must be quick."""
        with user_code(self.name):
            return self.function(*arguments)

    async def call(self, *arguments: object) -> Any:
        """It runs in a thread if it is plain, and on the users' event loop if it is async."""
        future = asyncio.run_coroutine_threadsafe(self._run(arguments), self.loop or _shared_loop())
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise UserCodeError(self.name, error) from error  # It is the user's own, and must not end only our task.

    def call_and_wait(self, *arguments: object) -> None:
        """In this thread, which must not be the crawl's. What it raises is raised as it is."""

        async def finish(result: Awaitable[object]) -> None:
            await result

        if inspect.isawaitable(result := self.function(*arguments)):
            future = asyncio.run_coroutine_threadsafe(finish(result), _shared_loop())
            try:
                future.result()
            finally:
                future.cancel()

    async def _run(self, arguments: tuple[object, ...]) -> Any:
        if inspect.iscoroutinefunction(self.function):
            result = self.call_here(*arguments)
        else:
            result = await asyncio.wrap_future(_in_thread(lambda: self.call_here(*arguments)))
        return await self._await(result) if inspect.isawaitable(result) else result

    async def _await(self, result: Awaitable[Any]) -> Any:
        with user_code(self.name):
            return await result


def _in_thread(work: Callable[[], Any]) -> Future[Any]:
    """A daemon of its own, where a pool's thread would hold up Ctrl-C until a slow call has ended."""

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:  # noqa: BLE001 - raised again where the future is awaited.
                future.set_exception(error)

    future: Future[Any] = Future()
    threading.Thread(target=run, name="topicrawl plug-in", daemon=True).start()
    return future


@cache
def _shared_loop() -> asyncio.AbstractEventLoop:
    """One for the whole process, so that an async client which is made once works in every crawl."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="topicrawl plug-ins", daemon=True).start()
    return loop
