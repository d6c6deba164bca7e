"""The index's own database: how far it has got, its files' checksums, and what ranking needs to know."""

import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64

from topicrawl.store import sketches
from topicrawl.store.sketches import SketchTable
from topicrawl.store.sqlite import uri_of
from topicrawl.store.state import IndexState

CURRENT = "current"
"""The file that names the folder of the index in use."""
LEDGER = "ledger.db"
PASSAGES_A_PAGE = 2**20
"""A passage's key is its document's number times this, plus its place in the document."""
_SCHEMA = f"""
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE checksums (file TEXT PRIMARY KEY, checksum TEXT NOT NULL);
CREATE TABLE documents (id INTEGER PRIMARY KEY, key TEXT NOT NULL, url TEXT NOT NULL, passages INTEGER NOT NULL,
    vector BLOB NOT NULL, tokens BLOB NOT NULL);
CREATE INDEX documents_by_key ON documents (key);
CREATE INDEX records_by_url ON documents (url) WHERE id < 0;
CREATE TABLE passages (key INTEGER PRIMARY KEY, digest INTEGER NOT NULL, traits BLOB NOT NULL, vector BLOB NOT NULL,
    lead_vector BLOB NOT NULL, tokens BLOB NOT NULL);
CREATE INDEX passage_digests ON passages (key, digest);
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT NOT NULL, term TEXT NOT NULL, vector BLOB NOT NULL,
    UNIQUE (term, word));
CREATE TABLE embeddings (model TEXT NOT NULL, key INTEGER NOT NULL, digest INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE UNIQUE INDEX embeddings_by_key ON embeddings (model, key, digest);
CREATE TABLE authorities (id INTEGER PRIMARY KEY, score REAL NOT NULL);
{sketches.SCHEMA}
"""
_TEXTS = "CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, digest INTEGER NOT NULL, terms BLOB NOT NULL)"
_SEGMENT_FILES = "**/" + "[0-9a-f]" * 32 + ".*"  # These never change once they are written.
_AMONG = "IN (SELECT value FROM json_each(?))"


class DocumentRow(NamedTuple):
    number: int
    key: str
    """What feedback knows it by."""
    url: str
    passages: int
    vector: bytes
    tokens: bytes
    authority: float = 0.0


class PassageRow(NamedTuple):
    key: int
    digest: int
    """Of its text."""
    traits: bytes
    vector: bytes
    lead_vector: bytes
    """Of its heading and its first words."""
    tokens: bytes


class TextTerms(NamedTuple):
    """What a document's own text gives its entry. Terms are joined by spaces."""

    parts: list[str]
    spellings: str
    passages: int


class IndexMetadata:
    def __init__(self, home: Path, *, is_new: bool = False) -> None:
        self.home = home
        uri = f"{uri_of((home / LEDGER).resolve())}?mode={'rwc' if is_new else 'rw'}"
        self.db = sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)
        self.state = IndexState(self.db)
        self.passage_sketches, self.word_sketches = SketchTable(self.db, "passages"), SketchTable(self.db, "words")
        if is_new:
            self.db.executescript(f"PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; {_SCHEMA}")

    def begin_writing(self) -> bool:
        """Returns whether an earlier writer has died, perhaps with tantivy holding other texts than are noted here."""
        with self.db:
            self.db.execute(_TEXTS)  # An earlier release's index has none.
            was_in_doubt = self.state.is_in_doubt
            self.state.is_in_doubt = True
        return was_in_doubt

    def text_terms(self, number: int, digest: int) -> TextTerms | None:
        """If the document was indexed with that text."""
        row = self.db.execute("SELECT terms FROM texts WHERE id = ? AND digest = ?", [number, digest]).fetchone()
        if row is None:
            return None
        try:
            passages, spellings, *parts = zlib.decompress(row[0]).decode(errors="replace").split("\n")
        except zlib.error as error:
            raise ValueError("a page's terms are damaged") from error
        return TextTerms(parts, spellings, int(passages))

    def put_text_terms(self, number: int, digest: int, text: TextTerms) -> None:
        lines = "\n".join([str(text.passages), text.spellings, *text.parts]).encode(errors="replace")
        self.db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", [number, digest, zlib.compress(lines, 1)])

    def put(self, documents: list[DocumentRow], passages: list[PassageRow]) -> None:
        self.db.executemany(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?)", [row[:-1] for row in documents]
        )
        self.db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", passages)
        self.state.passages += len(passages)

    def drop(self, number: int) -> None:
        if self.db.execute("DELETE FROM documents WHERE id = ?", [number]).rowcount:
            self.db.execute("DELETE FROM texts WHERE id = ?", [number])
            span = [number * PASSAGES_A_PAGE, (number + 1) * PASSAGES_A_PAGE - 1]
            self.state.passages -= self.db.execute("DELETE FROM passages WHERE key BETWEEN ? AND ?", span).rowcount

    def add_words(self, words: Iterable[tuple[str, str, bytes]]) -> None:
        """Each with its term and its vector. None is ever taken out."""
        new = {}
        for word in words:
            added = self.db.execute("INSERT OR IGNORE INTO words VALUES (NULL, ?, ?, ?)", word)
            if added.rowcount and added.lastrowid:
                new[added.lastrowid] = word[2]
        self.word_sketches.add(new)

    def compact_sketches(self) -> None:
        query = "SELECT key FROM passages INDEXED BY passage_digests"
        self.passage_sketches.compact(self.state.passages, lambda: (key for (key,) in self.db.execute(query)))

    def count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM documents").fetchone()[0])

    def is_sound(self) -> bool:
        return self.db.execute("PRAGMA quick_check").fetchall() == [("ok",)]

    def set_authorities(self, scores: Iterable[tuple[int, float]]) -> None:
        self.db.execute("DELETE FROM authorities")
        self.db.executemany("INSERT INTO authorities VALUES (?, ?)", scores)

    def documents(self, numbers: Iterable[int]) -> list[DocumentRow]:
        """Like the next three, in the order of their keys, and without any that another process has just taken out."""
        query = (
            f"SELECT documents.*, coalesce(score, 0) FROM documents LEFT JOIN authorities USING (id) WHERE id {_AMONG}"
        )
        return sorted(map(DocumentRow._make, self.db.execute(query, [str(list(numbers))])))

    def passages(self, keys: Iterable[int]) -> list[PassageRow]:
        query = f"SELECT * FROM passages WHERE key {_AMONG} ORDER BY key"
        return list(map(PassageRow._make, self.db.execute(query, [str(list(keys))])))

    def passage_vectors(self, keys: list[int]) -> dict[int, bytes]:
        return dict(self.db.execute(f"SELECT key, vector FROM passages WHERE key {_AMONG} ORDER BY key", [str(keys)]))

    def words(self, numbers: list[int]) -> list[tuple[str, bytes]]:
        """Their terms and vectors."""
        return self.db.execute(
            f"SELECT term, vector FROM words WHERE id {_AMONG} ORDER BY id", [str(numbers)]
        ).fetchall()

    def word_of_term(self, term: str) -> str | None:
        """The shortest, which is most often the dictionary's form."""
        query = "SELECT word FROM words WHERE term = ? ORDER BY length(word), word LIMIT 1"
        return next((word for (word,) in self.db.execute(query, [term])), None)

    def keys_by_number(self, keys: Iterable[str]) -> dict[int, str]:
        """Of the documents that have these keys. A record also answers to its list's URL, if no other does."""
        found: dict[int, str] = {}
        for key in keys:
            rows = self.db.execute("SELECT id FROM documents WHERE key = ? LIMIT 10", [key]).fetchall()
            listed = self.db.execute("SELECT id FROM documents WHERE url = ? AND id < 0 LIMIT 2", [key]).fetchall()
            found |= {number: key for (number,) in rows or (listed if len(listed) == 1 else [])}
        return found

    def note_files(self) -> None:
        known = {file for (file,) in self.db.execute("SELECT file FROM checksums")}
        files = {path.relative_to(self.home).as_posix() for path in self.home.glob(_SEGMENT_FILES)}
        self.db.executemany("DELETE FROM checksums WHERE file = ?", [(file,) for file in known - files])
        self.db.executemany("INSERT INTO checksums VALUES (?, ?)", [(file, self._sum(file)) for file in files - known])

    def are_files_whole(self) -> bool:
        """tantivy notices a missing file by itself, but not a changed one."""
        rows = self.db.execute("SELECT file, checksum FROM checksums").fetchall()
        return all(self._sum(file) in (checksum, "") for file, checksum in rows)

    def _sum(self, file: str) -> str:
        digest = xxh3_64()
        try:
            with (self.home / file).open("rb") as stream:
                while chunk := stream.read(1 << 20):
                    digest.update(chunk)
        except FileNotFoundError:
            return ""
        return digest.hexdigest()


def indexing_seconds(root: Path) -> float:
    """The CPU time that the index in use has taken to make. One that is missing or damaged has taken none."""
    try:
        metadata = IndexMetadata(root / (root / CURRENT).read_text(encoding="ascii"))
        with closing(metadata.db):
            return metadata.state.seconds
    except (OSError, ValueError, sqlite3.Error):
        return 0.0
