"""The pool of reader processes.

They are plain subprocesses, not `multiprocessing` children, so that they need neither fork nor a `__main__` guard.
"""

import asyncio
import os
import pickle
import subprocess
import time
from contextlib import suppress
from typing import Any

from topicrawl.engine import reader_process
from topicrawl.engine.processes import command_for, process_options
from topicrawl.engine.reader_process import LENGTH_BYTES, framed
from topicrawl.engine.reading import Unread
from topicrawl.errors import CrawlError
from topicrawl.store.reasons import Reason

SECONDS_A_PAGE = 30.0


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ReaderPool:
    def __init__(self, count: int | None, model: bytes | None) -> None:
        """`model` is the file of a block model; None for the built-in one."""
        self._all = [_Reader(model) for _ in range(count or _usable_cores())]
        # Last in, first out: a process is started only when all that have been started are busy.
        self._idle: asyncio.LifoQueue[_Reader] = asyncio.LifoQueue()
        for reader in self._all:
            self._idle.put_nowait(reader)

    async def close(self) -> None:
        await asyncio.gather(*(reader.stop() for reader in self._all))

    async def ask(self, job: tuple[object, ...]) -> Any:
        reader = await self._idle.get()
        try:
            for _ in range(2):  # The first death may not be the page's doing.
                try:
                    return await reader.ask((SECONDS_A_PAGE, *job))
                except _DiedError as death:
                    if death.seconds >= SECONDS_A_PAGE:
                        return Unread(Reason.TOO_LARGE, f"reading it took over {SECONDS_A_PAGE:g} seconds")
            return Unread(Reason.ERROR, "reading it crashed twice")
        finally:
            self._idle.put_nowait(reader)


class _DiedError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class _Reader:
    def __init__(self, model: bytes | None) -> None:
        self._model = model
        self._process: asyncio.subprocess.Process | None = None

    async def ask(self, job: object) -> Any:
        process, started = self._process or await self._start(), time.monotonic()
        assert process.stdin
        try:
            process.stdin.write(framed(job))
            return await _receive(process)
        except (asyncio.IncompleteReadError, ConnectionError):
            await self.stop()
            raise _DiedError(time.monotonic() - started) from None

    async def stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                process.kill()
            assert process.stdin
            process.stdin.close()
            await process.communicate()

    async def _start(self) -> asyncio.subprocess.Process:
        command = command_for(reader_process.__name__)
        for _ in range(3):
            self._process = await asyncio.create_subprocess_exec(
                *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, limit=2**22, **process_options()
            )
            assert self._process.stdin
            try:
                self._process.stdin.write(framed(self._model))
                await _receive(self._process)
            except asyncio.IncompleteReadError:
                await self.stop()
            else:
                return self._process
        raise CrawlError("A reader process would not start. Check the free memory, or install topicrawl again.")


async def _receive(process: asyncio.subprocess.Process) -> Any:
    assert process.stdout
    length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
    return pickle.loads(await process.stdout.readexactly(length))
