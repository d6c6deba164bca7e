"""Writes pages, or their chunks, as JSON Lines, CSV, Parquet or Markdown files, one at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, TextIO, get_args

from topicrawl.corpus.chunks import check_size, chunks_of
from topicrawl.corpus.markdown_folder import write_markdown
from topicrawl.corpus.serialise import PAGE_FIELDS, page_row
from topicrawl.corpus.writers import Columns, Row, check_writable, format_for, write_rows, writing_to
from topicrawl.store.changes import PageChange
from topicrawl.store.stored_pages import StoredPage, page_id

Format = Literal["jsonl", "csv", "parquet", "markdown"]

_CHUNK_COLUMNS = [
    "id",
    "page_id",
    "chunk",
    "headings",
    *(c for c in PAGE_FIELDS if c not in ("id", "markdown", "languages", "structured_data")),
    "content_id",
    "section_url",
]
_OF_CHUNK = ("id", "content_id", "section_url", "headings", "text", "language")
_TYPES = {"relevance": "real", "on_topic": "truth", "chunk": "integer", "cursor": "integer", "annotations": "pairs"}
_TYPES |= dict.fromkeys(["opt_outs", "aliases", "headings", "keywords", "languages"], "texts")
_TYPES["structured_data"] = "json"


def export(
    pages: Iterable[StoredPage],
    format: str | None,
    to: Path | TextIO,
    chunk_size: int | None,
    changes: list[PageChange] | None,
    crawl: str,
    *,
    has_cursors: bool,
) -> int:
    """Returns the number of rows or files written. `crawl` is its identity."""
    format = format_for(to, format, get_args(Format))
    rows, columns = table_of(pages, chunk_size, changes, has_cursors=has_cursors)
    if format != "markdown":
        return write_rows(rows, columns, format, to)
    check_writable(format, to)
    assert isinstance(to, Path)
    with writing_to(to):
        return write_markdown(rows, to, crawl, is_whole=changes is None)


def table_of(
    pages: Iterable[StoredPage], chunk_size: int | None, changes: list[PageChange] | None, *, has_cursors: bool
) -> tuple[Iterator[Row], Columns]:
    if chunk_size is not None:
        check_size(chunk_size)
    names = PAGE_FIELDS if chunk_size is None else _CHUNK_COLUMNS
    rows = _rows(pages, chunk_size)
    if changes is not None:
        rows = _with_changes(rows, changes, names, has_cursors)
        names = ["change", "cursor", *names] if has_cursors else ["change", *names]
    return rows, {name: _TYPES.get(name, "text") for name in names}


def _rows(pages: Iterable[StoredPage], chunk_size: int | None) -> Iterator[Row]:
    for page in pages:
        row = page_row(page)
        if chunk_size is None:
            yield row
            continue
        for chunk in chunks_of(page, chunk_size):
            merged = row | {"page_id": page.id, "chunk": chunk.number}
            merged |= {name: getattr(chunk, name) for name in _OF_CHUNK}
            yield {name: merged[name] for name in _CHUNK_COLUMNS}


def _with_changes(
    rows: Iterator[Row], changes: list[PageChange], columns: list[str], has_cursors: bool
) -> Iterator[Row]:
    """A page that has gone has only its id and its URL. Every row has the one cursor to go on from."""
    cursor = {"cursor": changes[-1].number} if has_cursors and changes else {}
    kinds = {page_id(change.key): change.kind for change in changes}
    for row in rows:
        yield {"change": kinds[row.get("page_id") or row["id"]]} | cursor | row
    for change in changes:
        if change.kind == "removed":
            known = {"id": page_id(change.key), "page_id": page_id(change.key), "url": change.url}
            yield {"change": change.kind} | cursor | {name: known.get(name) for name in columns}
