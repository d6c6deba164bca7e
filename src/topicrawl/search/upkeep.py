"""Keeps the index close behind a running crawl, so that no search has much to wait for."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from topicrawl.errors import FolderError
from topicrawl.store.folder import Folder

_EVERY_SECONDS = 30


@contextmanager
def index_kept_up(folder: Folder, stop: threading.Event) -> Iterator[None]:
    """At the end it catches up in full, unless `stop` is set or the crawl has failed."""
    ended = threading.Event()

    def follow() -> None:
        while not ended.wait(_EVERY_SECONDS):
            _update(folder, ended)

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
