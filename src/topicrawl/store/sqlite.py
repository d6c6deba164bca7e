"""What all the databases need of SQLite itself."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

from topicrawl.errors import FolderError

_MIN_VERSION = (3, 35)  # For RETURNING, and ON CONFLICT without a target.


@cache
def check_sqlite() -> None:
    remedy = "Use a Python with a newer one, such as those of python.org, uv and conda."
    if sqlite3.sqlite_version_info < _MIN_VERSION:
        needed = ".".join(map(str, _MIN_VERSION))
        raise FolderError(f"This Python has SQLite {sqlite3.sqlite_version}, and {needed} or later is needed. {remedy}")
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("SELECT json('1')")
        except sqlite3.OperationalError:
            raise FolderError(f"This Python's SQLite was built without JSON. {remedy}") from None


def uri_of(path: Path) -> str:
    """Of an absolute path. SQLite refuses a server's name as the authority, so on a network drive it is in the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
