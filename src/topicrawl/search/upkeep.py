"""Keeps the index close behind a running crawl, so that no search has much to wait for.

A long crawl does that in a process of its own, which ends when its input does. A thread would hold up the coordinator.
"""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from topicrawl.engine.processes import command_for, process_options
from topicrawl.errors import FolderError
from topicrawl.store.folder import Folder

_EVERY_SECONDS = 30


@contextmanager
def index_kept_up(folder: Folder, stop: threading.Event) -> Iterator[None]:
    """At the end it catches up in full, unless `stop` is set or the crawl has failed."""
    ended = threading.Event()

    def follow() -> None:
        if not ended.wait(_EVERY_SECONDS):
            command, quiet = [*command_for(__name__), str(folder.path.absolute())], subprocess.DEVNULL
            with suppress(OSError), subprocess.Popen(command, stdin=subprocess.PIPE, stderr=quiet, **process_options()):
                ended.wait()

    thread = threading.Thread(target=follow, name="topicrawl index", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
    if not stop.is_set():
        _update(folder, stop)


def _update(folder: Folder, stop: threading.Event) -> None:
    from topicrawl.search.index import Index

    # Trouble with the index must not end a crawl. The next search tries again, and reports it.
    with suppress(FolderError), closing(Index(folder)) as index:
        index.update(stop)


def _serve(folder: Folder) -> None:
    def await_end() -> None:
        sys.stdin.buffer.read()
        ended.set()

    ended = threading.Event()
    threading.Thread(target=await_end).start()
    while not ended.is_set():
        _update(folder, ended)
        ended.wait(_EVERY_SECONDS)


if __name__ == "__main__":
    _serve(Folder(sys.argv[1]))
