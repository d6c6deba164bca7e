"""A crawl folder: opening its database, locking it, and turning what can go wrong with it into clear errors."""

import os
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from topicrawl.errors import FolderBusyError, FolderError
from topicrawl.store.migrations import migrate
from topicrawl.store.reasons import Ending
from topicrawl.store.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA
from topicrawl.store.sqlite import check_sqlite, uri_of
from topicrawl.store.state import CrawlState

_CACHE_KIB = 65_536
_CHECKPOINT_PAGES = 16_000  # 64 MB. With the usual 4 MB, every busy commit is written twice.


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        check_sqlite()
        self.path = Path(path).expanduser()
        self.database = self.path / "crawl.db"
        self.archive = self.path / "archive"
        self.claims = self.path / "claims.jsonl"
        self.feedback = self.path / "feedback.db"
        self.index = self.path / "index"
        self.labels = self.path / "labels.txt"
        self.adapted_model = self.path / "adapted.npz"
        self.stop_request = self.path / "crawl.stop"
        self.log = self.path / "crawl.log"
        self.shards = self.path / "shards"
        self._upgraded_copy: tuple[Path, list[int]] | None = None
        self._lock = self.path / "crawl.lock"

    def shard(self, number: int) -> "Folder":
        """It has the user's corrections from this folder."""
        shard = Folder(self.shards / str(number))
        shard.feedback = self.feedback
        return shard

    def has_crawl(self) -> bool:
        with self.errors():
            if not self.database.is_file():
                return False
            with closing(self._connect_to_read()) as db:
                return self._has_schema(db)

    def read(self) -> sqlite3.Connection:
        """A connection for reading, which works while a crawl runs."""
        if not self.has_crawl():
            raise FolderError(f"There is no crawl in {self.path}. Give the folder that was the --out of a crawl.")
        with self.errors():
            db = self._connect_to_read()
            if _version_of(db) == FORMAT_VERSION:
                return db
            db.close()
        return self._read_upgraded()

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the crawl."""
        with self.errors(), closing(self.read()) as db, one_view(db):
            yield db

    @contextmanager
    def write(self, *, is_durable: bool = False) -> Iterator[sqlite3.Connection]:
        """The one connection that may write, inside a transaction. What is not committed is rolled back."""
        with self.errors():
            if self.path.is_file():
                raise FolderError(f"{self.path} is a file. Give a folder, or a name that is free, as --out.")
            self.path.mkdir(parents=True, exist_ok=True)
            with self._locked(), closing(sqlite3.connect(self.database, isolation_level=None, timeout=30)) as db:
                is_new = not self._has_schema(db)
                if is_new and any(self.archive.glob("*.warc.gz")):
                    raise FolderError(f"{self.path} has an archive but no crawl.db. Restore it, or use another --out.")
                db.execute("PRAGMA journal_mode = WAL")
                # Otherwise a power cut may lose the last commits, but never in part.
                db.execute(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
                db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
                db.execute(f"PRAGMA wal_autocheckpoint = {_CHECKPOINT_PAGES}")
                if not is_new:
                    migrate(db)
                db.executescript(f"BEGIN IMMEDIATE; {SCHEMA if is_new else ''}")
                yield db

    def owns(self, path: Path) -> bool:
        """Whether a path is one of the files that make up the crawl."""
        path, home = path.resolve(), self.path.resolve()
        own_files = self.database, self.feedback, self.claims, self.labels, self.log, self.stop_request, self._lock
        is_own_name = path.name.startswith((*(file.name for file in own_files), self.adapted_model.name, "index.lock"))
        is_inside = any(path.is_relative_to(home / folder.name) for folder in (self.archive, self.index, self.shards))
        return is_inside or (path.parent == home and is_own_name)

    def is_locked(self) -> bool:
        if not self._lock.exists():
            return False
        try:
            with FileLock(self._lock, timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # Read-only.
            return False

    @contextmanager
    def errors(self, database: Path | None = None) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:  # An export was sent to a program that has had enough.
            raise
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or error
            raise FolderError(
                f"Cannot use {self.path}: {cause}. Check its permissions and free space, then run the command again."
            ) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # A subclass is a bug of ours.
                raise
            remedy = "Delete it, which loses the history of searches" if database else "Restore a copy, or crawl anew"
            raise FolderError(f"{database or self.database} is damaged ({error}). {remedy}.") from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self._lock, timeout=1)  # `is_locked` holds it for an instant.
        try:
            lock.acquire()
        except Timeout:
            raise FolderBusyError(f"A crawl is running in {self.path}. Stop it first, or wait for its end.") from None
        try:
            yield
        finally:
            lock.release()

    def _read_upgraded(self) -> sqlite3.Connection:
        """A folder that is read-only, or that an earlier release is crawling into, is upgraded in a copy."""
        if not self.is_locked():
            with suppress(FolderError), self.write():
                pass
        with self.errors(), closing(self._connect_to_read()) as db:
            if _version_of(db) == FORMAT_VERSION:
                return self._connect_to_read()
            age = [path.stat().st_mtime_ns for path in self.path.glob("crawl.db*") if path.name != "crawl.db-shm"]
            if self._upgraded_copy is None or self._upgraded_copy[1] != age:
                home = Path(tempfile.mkdtemp(prefix="topicrawl-"))
                weakref.finalize(self, shutil.rmtree, home, ignore_errors=True)
                with closing(sqlite3.connect(home / self.database.name, isolation_level=None)) as copy:
                    db.backup(copy)
                    migrate(copy)
                self._upgraded_copy = home, age
            return Folder(self._upgraded_copy[0]).read()

    def _connect_to_read(self) -> sqlite3.Connection:
        # A reader of a database in WAL mode creates files beside it, unless it is told that nothing can change.
        is_frozen = not os.access(self.path, os.W_OK) and not self.database.with_name("crawl.db-wal").exists()
        uri = f"{uri_of(self.database.resolve())}?{'immutable=1' if is_frozen else 'mode=rw'}"
        db = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=30, check_same_thread=False)
        db.execute("PRAGMA query_only = ON")
        return db

    def _has_schema(self, db: sqlite3.Connection) -> bool:
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            return False
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise FolderError(f"{self.database} was not written by topicrawl. Use another folder.")
        if (version := _version_of(db)) > FORMAT_VERSION:
            raise FolderError(
                f"{self.path} has format {version}, and this topicrawl reads up to {FORMAT_VERSION}. Upgrade topicrawl."
            )
        return True


@contextmanager
def one_view(db: sqlite3.Connection) -> Iterator[None]:
    """All that is read meanwhile is of one commit."""
    db.execute("BEGIN")
    try:
        yield
    finally:
        with suppress(sqlite3.ProgrammingError):  # It may have been closed under an iterator that was left.
            db.rollback()


def _version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def roll_back(db: sqlite3.Connection) -> None:
    """After an error in mid-step: undo all since the last commit, and note that the run was stopped."""
    db.rollback()
    state = CrawlState(db)
    with suppress(sqlite3.Error), db:  # The error may be that the disk is full. It then counts as a kill.
        db.execute("BEGIN IMMEDIATE")
        if state.ending == Ending.RUNNING:
            state.ending = Ending.INTERRUPTED
            state.was_rolled_back = True
