"""Keeps the index close behind a running crawl, so that no search has much to wait for.

A long crawl does that in a process of its own, which ends when its input does. A thread would hold up the coordinator.
"""

import contextvars
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import IO, TYPE_CHECKING

from topicrawl.errors import FolderError
from topicrawl.models.processes import command_for, process_options
from topicrawl.store.folder import Folder

if TYPE_CHECKING:
    from topicrawl.search.index import Index

EVERY_SECONDS = 30.0
_log = logging.getLogger(__name__)


@contextmanager
def index_kept_up(folder: Folder, stop: threading.Event) -> Iterator[None]:
    """At the end it catches up in full, unless `stop` is set or the crawl has failed."""
    ended = threading.Event()
    thread = _thread(lambda: _run_indexer(folder, ended))
    try:
        yield
    finally:
        ended.set()
        thread.join()
    if not stop.is_set():
        from topicrawl.search.index import Index

        with closing(Index(folder)) as index:
            _update(index, stop)


def follow(folder: Folder, ended: threading.Event) -> None:
    """The index stays open between rounds, since opening it checks every byte of it."""
    from topicrawl.search.index import Index

    with closing(Index(folder)) as index:
        while not ended.is_set():
            _update(index, ended)
            ended.wait(EVERY_SECONDS)


def _update(index: "Index", stop: threading.Event) -> None:
    try:
        index.update(stop)
    except FolderError:  # It must not end a crawl. The next search tries again, and reports it.
        _log.exception("The search index could not be brought up to date")


def _run_indexer(folder: Folder, ended: threading.Event) -> None:
    if ended.wait(EVERY_SECONDS):
        return
    command = [*command_for(__name__), str(folder.path.absolute())]
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, **process_options()) as process:
            assert process.stdin
            relay = _thread(lambda: _relay(process.stderr))
            ended.wait()
            process.stdin.close()
            relay.join()
    except OSError:
        _log.exception("The indexer could not be started")


def _relay(errors: IO[bytes] | None) -> None:
    for line in errors or ():
        _log.error("The indexer says: %s", line.decode(errors="replace").rstrip())


def _thread(work: Callable[[], None]) -> threading.Thread:
    """With our context, which says what folder to log to."""
    thread = threading.Thread(target=contextvars.copy_context().run, args=[work], name="topicrawl index", daemon=True)
    thread.start()
    return thread


def _serve(folder: Folder) -> None:
    def await_end() -> None:
        os.read(sys.stdin.fileno(), 1)
        ended.set()

    logging.basicConfig(format="%(message)s")
    ended = threading.Event()
    _thread(await_end)
    follow(folder, ended)


if __name__ == "__main__":
    _serve(Folder(sys.argv[1]))
