"""The pool of reader processes.

They are plain subprocesses, not `multiprocessing` children, so that they need neither fork nor a `__main__` guard.
"""

import asyncio
import logging
import os
import pickle
import subprocess
import time
from contextlib import suppress
from typing import Any

from topicrawl.errors import CrawlError
from topicrawl.executor import reader_process
from topicrawl.executor.jobs import ReaderConfig, ReadJob
from topicrawl.executor.reader_process import LENGTH_BYTES, framed
from topicrawl.models.processes import command_for, process_options
from topicrawl.pipeline.parsed import Parsed, ReadFailure
from topicrawl.pipeline.records import RecordsJob, RecordsResult
from topicrawl.pipeline.responses import triage
from topicrawl.store.reasons import Reason

SECONDS_A_PAGE = 30.0
_log = logging.getLogger(__name__)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ReaderPool:
    def __init__(self, config: ReaderConfig) -> None:
        self._options = config.options
        self._all = [_Reader(config) for _ in range(config.count or _usable_cores())]
        # Last in, first out: a process is started only when all that have been started are busy.
        self._idle: asyncio.LifoQueue[_Reader] = asyncio.LifoQueue()
        for reader in self._all:
            self._idle.put_nowait(reader)

    async def close(self) -> None:
        await asyncio.gather(*(reader.stop() for reader in self._all))

    async def read(self, job: ReadJob) -> Parsed:
        parsed: Parsed = triage(job.response, job.expected, self._options) or await self._run(job)
        return parsed

    async def read_records(self, job: RecordsJob) -> RecordsResult:
        found: RecordsResult = await self._run(job)
        if isinstance(found, ReadFailure):
            _log.error("Could not read the records of %s: %s\n%s", job.response.url, found.detail, found.traceback)
        return found

    async def _run(self, job: ReadJob | RecordsJob) -> Any:
        reader = await self._idle.get()
        try:
            for _ in range(2):  # The first death may not be the page's doing.
                try:
                    return await reader.run(job)
                except _DiedError as death:
                    _log.warning("A reader died after %.1f seconds on %s", death.seconds, job.response.url)
                    if death.seconds >= SECONDS_A_PAGE:
                        return ReadFailure(Reason.TOO_LARGE, f"reading it took over {SECONDS_A_PAGE:g} seconds")
            return ReadFailure(Reason.ERROR, "reading it crashed twice")
        finally:
            self._idle.put_nowait(reader)


class _DiedError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class _Reader:
    def __init__(self, config: ReaderConfig) -> None:
        self._config = config
        self._process: asyncio.subprocess.Process | None = None

    async def run(self, job: ReadJob | RecordsJob) -> Any:
        process = self._process or await self._start()
        started = time.monotonic()
        assert process.stdin
        try:
            process.stdin.write(framed((SECONDS_A_PAGE, job)))
            return await _receive(process)
        except (asyncio.IncompleteReadError, ConnectionError):
            await self.stop()
            raise _DiedError(time.monotonic() - started) from None
        except asyncio.CancelledError:  # Its answer would pass for that of the next job.
            await self.stop()
            raise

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
                self._process.stdin.write(framed(self._config))
                await _receive(self._process)
            except asyncio.IncompleteReadError:
                await self.stop()
            except asyncio.CancelledError:
                await self.stop()
                raise
            else:
                return self._process
        raise CrawlError("A reader process would not start. Check the free memory, or install topicrawl again.")


async def _receive(process: asyncio.subprocess.Process) -> Any:
    assert process.stdout
    length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
    return pickle.loads(await process.stdout.readexactly(length))
