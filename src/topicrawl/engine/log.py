"""The log in a crawl's folder: when each run began and ended, and whatever went wrong in it."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from logging.handlers import RotatingFileHandler
from pathlib import Path

from topicrawl.errors import TopicrawlError

MAX_BYTES = 1_000_000
"""Of the log, and of the one older file that is kept beside it."""
FORMAT = "%(asctime)s %(levelname)s %(message)s"
_MIN_SECRET_CHARACTERS = 3  # A shorter one is part of every word.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_package = logging.getLogger("topicrawl")
_package.addHandler(logging.NullHandler())
run_log = logging.getLogger("topicrawl.runs")
"""For beginnings and endings. The folder always gets them, so they are kept from the application's own handlers."""
run_log.setLevel(logging.INFO)
run_log.propagate = False
run_log.addHandler(logging.NullHandler())
_current: ContextVar["_FolderHandler | None"] = ContextVar("log", default=None)


class SafeFormatter(logging.Formatter):
    """Leaves out the current run's secrets, and what could command a terminal."""

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        if handler := _current.get():
            for secret in sorted(handler.secrets(), key=len, reverse=True):
                if len(secret) >= _MIN_SECRET_CHARACTERS:
                    text = text.replace(secret, "[secret]")
        return _CONTROLS.sub("\ufffd", text)


class _FolderHandler(RotatingFileHandler):
    def __init__(self, path: Path, secrets: Callable[[], Iterable[str]]) -> None:
        # The file is made by the first record, so a run that is refused leaves the folder as it was.
        super().__init__(path, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8", errors="replace", delay=True)
        self.secrets = secrets
        self.setFormatter(SafeFormatter(FORMAT))
        self.addFilter(lambda _: _current.get() is self)  # One process may run several crawls at once.

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported by the crawl itself."""


@contextmanager
def logging_to(path: Path, secrets: Callable[[], Iterable[str]]) -> Iterator[None]:
    """For this context, with the tasks and threads that inherit it."""
    handler = _FolderHandler(path, secrets)
    token = _current.set(handler)
    _package.addHandler(handler)
    run_log.addHandler(handler)
    try:
        yield
    finally:
        _package.removeHandler(handler)
        run_log.removeHandler(handler)
        _current.reset(token)
        with suppress(OSError):
            handler.close()


def log_failure(error: Exception) -> None:
    """One of our own errors says all there is to say, and needs no traceback."""
    is_expected = isinstance(error, TopicrawlError)
    run_log.error("The run was stopped by an error: %s", error, exc_info=None if is_expected else error)
