"""The pool of reader processes.

They are plain subprocesses, not `multiprocessing` children, so that they need neither fork nor a `__main__` guard.
"""

import asyncio
import logging
import os
import pickle
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from topicrawl.errors import CrawlError
from topicrawl.executor import reader_process
from topicrawl.executor.jobs import ReaderConfig, ReadJob
from topicrawl.models.frames import framed, read_frame
from topicrawl.models.processes import command_for, process_options
from topicrawl.models.timings import Stage, add_timings, take_timings, timed
from topicrawl.pipeline.parsed import Parsed, ReadFailure
from topicrawl.pipeline.records import RecordsJob, RecordsResult
from topicrawl.pipeline.responses import triage
from topicrawl.store.reasons import Reason

SECONDS_A_PAGE = 30.0
_log = logging.getLogger(__name__)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ReaderPool:
    """Each process has a thread that feeds it. So it gets its next job without waiting for the event loop's turn, and
    the loop need not be one that can start processes, which those of Jupyter and Dask on Windows cannot.
    """

    def __init__(self, config: ReaderConfig) -> None:
        self._config = config
        self._options = config.options
        self._readers: list[_Reader] = []
        self._of_thread = threading.local()
        self._is_closed = threading.Event()
        # It starts a thread only when all that it has are busy.
        self._threads = ThreadPoolExecutor(config.count or usable_cores(), "topicrawl-reader")

    async def close(self) -> None:
        self._is_closed.set()
        self._threads.shutdown(wait=False, cancel_futures=True)
        for reader in self._readers:
            reader.kill()
        await asyncio.to_thread(self._threads.shutdown)
        for reader in self._readers:
            reader.stop()

    async def read(self, job: ReadJob) -> Parsed:
        parsed: Parsed = triage(job.response, job.expected, self._options) or await self._run(job)
        return parsed

    async def read_records(self, job: RecordsJob) -> RecordsResult:
        found: RecordsResult = await self._run(job)
        if isinstance(found, ReadFailure):
            _log.error("Could not read the records of %s: %s\n%s", job.response.url, found.detail, found.traceback)
        return found

    async def _run(self, job: ReadJob | RecordsJob) -> Any:
        for _ in range(2):  # The first death may not be the page's doing.
            try:
                result, timings = await asyncio.wrap_future(self._threads.submit(self._run_in_thread, job))
            except _DiedError as death:
                _log.warning("A reader died after %.1f seconds on %s", death.seconds, job.response.url)
                if death.seconds >= SECONDS_A_PAGE:
                    return ReadFailure(Reason.TOO_LARGE, f"reading it took over {SECONDS_A_PAGE:g} seconds")
            else:
                add_timings(timings)
                return result
        return ReadFailure(Reason.ERROR, "reading it crashed twice")

    def _run_in_thread(self, job: ReadJob | RecordsJob) -> tuple[Any, dict[str, float]]:
        if not hasattr(self._of_thread, "reader"):
            self._of_thread.reader = _Reader(self._config, self._is_closed)
            self._readers.append(self._of_thread.reader)
        with timed(Stage.MESSAGES):
            return self._of_thread.reader.run(job), take_timings()


class _DiedError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class _Reader:
    def __init__(self, config: ReaderConfig, is_closed: threading.Event) -> None:
        self._config = config
        self._is_closed = is_closed
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: ReadJob | RecordsJob) -> Any:
        if self._process and self._process.poll() is not None:
            self.stop()
        if not self._process:
            self._start()
        return self._ask((SECONDS_A_PAGE, job))

    def kill(self) -> None:
        """From any thread."""
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:  # Which closes its pipes, and waits for it.
                pass
            process.wait()

    def _start(self) -> None:
        command = command_for(reader_process.__name__)
        for _ in range(3):
            with suppress(_DiedError, OSError):
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **process_options()
                )
                if not self._is_closed.is_set():
                    self._ask(self._config)
                    return
                self.stop()
                break
        raise CrawlError("A reader process would not start. Check the free memory, or install topicrawl again.")

    def _ask(self, message: object) -> Any:
        process, started = self._process, time.monotonic()
        assert process
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(framed(message))
            process.stdin.flush()
            result, timings = pickle.loads(read_frame(process.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise _DiedError(time.monotonic() - started) from None
        add_timings(timings)
        return result
