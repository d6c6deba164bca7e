"""A crawl's search index, which is derived: it catches up when it is used, and is made anew if it is lost or damaged.

`index/current` names the folder of the index in use. A new one is built beside it, as open files may not be removable.
"""

import os
import secrets
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
from filelock import FileLock, Timeout

from topicrawl.errors import FolderError, TopicrawlError
from topicrawl.search.indexing import OnProgress, catch_up
from topicrawl.search.parts import Parts, create_parts, open_parts
from topicrawl.search.view import View
from topicrawl.store.changes import last_change
from topicrawl.store.folder import Folder
from topicrawl.store.index_metadata import CURRENT
from topicrawl.store.state import CrawlState

LAYOUT = 3
"""Raise it with any change to fields or terms. An index of another layout is made anew."""
_PATIENCE_SECONDS = 1.0
"""For another process that is indexing a running crawl. After that, a search takes what is there."""
_Result = TypeVar("_Result")


class _DamageError(Exception):
    pass


class Index:
    def __init__(self, folder: Folder) -> None:
        self._folder, self._root = folder, folder.index
        self._mutex = threading.RLock()
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._open: tuple[str, Parts] | None = None
        self._view: View | None = None

    def close(self) -> None:
        with self._mutex:
            self._let_go()
            if self._scratch:
                self._scratch.cleanup()
                self._scratch, self._root = None, self._folder.index

    __del__ = close

    def use(self, work: Callable[[View], _Result], on_progress: OnProgress | None = None) -> _Result:
        """With the index as up to date as the crawl."""
        # OpenBLAS now and then flags a small product as invalid, though all its numbers are sound.
        with np.errstate(invalid="ignore"):
            return self._surely(lambda: work(self._fresh_view(on_progress)), on_progress)

    def update(self, stop: threading.Event) -> None:
        self._surely(lambda: self._catch_up(None, stop), None, stop)

    def _surely(
        self, work: Callable[[], _Result], on_progress: OnProgress | None, stop: threading.Event | None = None
    ) -> _Result:
        with self._mutex, self._folder.errors():
            try:
                with _noticing_damage():
                    return work()
            except _DamageError:
                self._let_go()
            try:
                with _noticing_damage():
                    with self._locked():
                        if not self._is_sound():
                            self._begin_anew()
                    self._catch_up(on_progress, stop or threading.Event())
                    return work()
            except _DamageError as error:
                raise FolderError(
                    f"Cannot use the index in {self._root}: {error}. Check the free space, or delete that folder."
                ) from error

    def _fresh_view(self, on_progress: OnProgress | None) -> View:
        parts = self._catch_up(on_progress, threading.Event())
        change = parts.metadata.state.change
        if self._view is None or self._view.change != change:
            searchers = parts.searchers()
            self._view = View(*searchers, parts.metadata, change)
            if not parts.holds_all(searchers) and not self._folder.is_locked():
                raise _DamageError("it does not hold the pages that it should")
        return self._view

    def _catch_up(self, on_progress: OnProgress | None, stop: threading.Event) -> Parts:
        parts, is_behind = self._opened()
        if is_behind:
            may_lag = parts.metadata.state.count and self._folder.is_locked()
            with suppress(Timeout), self._locked(_PATIENCE_SECONDS if may_lag else -1):
                parts, _ = self._opened()
                catch_up(self._folder, parts, on_progress, stop)
        return parts

    def _opened(self) -> tuple[Parts, bool]:
        """And whether it is behind the crawl."""
        if self._scratch is None and not os.access(self._folder.path, os.W_OK):
            self._move_to_scratch()
        name = (self._root / CURRENT).read_text(encoding="ascii")
        if self._open is None or self._open[0] != name or not (self._root / name / "meta.json").exists():
            self._let_go()
            self._open = name, open_parts(self._root / name)
        parts = self._open[1]
        indexed = parts.metadata.state.change
        identity, change = self._crawl_state()
        if parts.metadata.state.of != [LAYOUT, identity] or indexed > change:
            raise _DamageError("it is of another crawl or another version")
        return parts, indexed < change

    def _is_sound(self) -> bool:
        try:
            with _noticing_damage():
                parts, is_behind = self._opened()
                searchers = parts.searchers()
                return (is_behind or parts.holds_all(searchers)) and parts.metadata.is_sound()
        except _DamageError:
            return False

    def _begin_anew(self) -> None:
        self._let_go()
        if self._root.is_file():
            self._root.unlink()
        shutil.rmtree(self._root, ignore_errors=True)
        home = self._root / secrets.token_hex(4)
        create_parts(home, [LAYOUT, self._crawl_state()[0]])
        (self._root / CURRENT).write_text(home.name, encoding="ascii")

    def _crawl_state(self) -> tuple[str, int]:
        with self._folder.snapshot() as db:
            return CrawlState(db).identity, last_change(db)

    def _move_to_scratch(self) -> None:
        """Even reading an index writes beside it."""
        self._scratch = tempfile.TemporaryDirectory(prefix="topicrawl-index-", ignore_cleanup_errors=True)
        self._root = Path(self._scratch.name, self._folder.index.name)
        for path in filter(Path.is_file, self._folder.index.rglob("*")):
            (copy := self._root / path.relative_to(self._folder.index)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)

    def _locked(self, seconds: float = -1) -> FileLock:
        return FileLock(self._root.with_suffix(".lock"), timeout=seconds)

    def _let_go(self) -> None:
        if self._open:
            self._open[1].metadata.db.close()
        self._open = self._view = None


@contextmanager
def _noticing_damage() -> Iterator[None]:
    """tantivy reports all trouble as a ValueError, or else panics, which is no Exception."""
    try:
        yield
    except TopicrawlError as error:
        if not isinstance(error.__cause__, sqlite3.DatabaseError):
            raise
        raise _DamageError(error.__cause__) from error
    except BaseException as error:
        if isinstance(error, ValueError | OSError | sqlite3.DatabaseError) or type(error).__name__ == "PanicException":
            raise _DamageError(error) from error
        raise
