"""Writes pages, or their chunks, as JSON Lines, CSV, Parquet or Markdown files, one at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Literal, TextIO, get_args

from topicrawl.corpus.changes import Change
from topicrawl.corpus.writers import Row, check_writable, each, format_for, to_json, write_rows, writing_to
from topicrawl.errors import InputError
from topicrawl.pages.chunks import chunks_of
from topicrawl.store.stored_pages import StoredPage
from topicrawl.text.words import words

Format = Literal["jsonl", "csv", "parquet", "markdown"]

_PAGE_COLUMNS = [field.name for field in fields(StoredPage)]
_CHUNK_COLUMNS = ["id", "page_id", "chunk", "headings", *(c for c in _PAGE_COLUMNS if c not in ("id", "markdown"))]
_LEAST_CHUNK_SIZE = 100
_MOST_NAME_BYTES = 120
_TYPES = {"relevance": "real", "on_topic": "truth", "chunk": "integer", "annotations": "pairs"}
_TYPES |= dict.fromkeys(["opt_outs", "aliases", "headings", "keywords"], "texts")


def export(
    pages: Iterable[StoredPage],
    format: str | None,
    to: Path | TextIO,
    chunk_size: int | None,
    changes: list[Change] | None,
) -> int:
    """Returns the number of rows or files written."""
    format = format_for(to, format, get_args(Format))
    if chunk_size is not None and chunk_size < _LEAST_CHUNK_SIZE:
        raise InputError(f"--chunk-size is in characters, and must be {_LEAST_CHUNK_SIZE} or more.")
    columns = _PAGE_COLUMNS if chunk_size is None else _CHUNK_COLUMNS
    rows = _rows(pages, chunk_size)
    if changes is not None:
        columns, rows = ["change", *columns], _with_changes(rows, changes, columns)
    if format != "markdown":
        return write_rows(rows, {name: _TYPES.get(name, "text") for name in columns}, format, to)
    check_writable(format, to)
    assert isinstance(to, Path)
    with writing_to(to):
        return _write_markdown(rows, to)


def _rows(pages: Iterable[StoredPage], chunk_size: int | None) -> Iterator[Row]:
    for page in pages:
        row = {name: getattr(page, name) for name in _PAGE_COLUMNS}
        row["annotations"] = {own.name: own.text for own in page.annotations}
        if chunk_size is None:
            yield row
            continue
        for number, chunk in enumerate(chunks_of(page.markdown, chunk_size)):
            own = {"id": f"{page.id}-{number}", "page_id": page.id, "chunk": number, "headings": chunk.headings}
            merged = row | own | {"text": chunk.text}
            yield {name: merged[name] for name in _CHUNK_COLUMNS}


def _with_changes(rows: Iterator[Row], changes: list[Change], columns: list[str]) -> Iterator[Row]:
    """A page that has gone has only its id and its URL."""
    kinds = {own.id: own.kind for own in changes}
    for row in rows:
        yield {"change": kinds[row.get("page_id") or row["id"]]} | row
    for own in (own for own in changes if own.kind == "removed"):
        known = {"id": own.id, "page_id": own.id, "url": own.url}
        yield {"change": own.kind} | {name: known.get(name) for name in columns}


def _write_markdown(rows: Iterable[Row], folder: Path) -> int:
    """The id in each name keeps it apart from all others, and from the names that Windows reserves."""

    def write(row: Row) -> None:
        name = (
            "-".join(words(row["title"] or "")).encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip("-") or "page"
        )
        facts = [f"{key}: {to_json(value)}\n" for key, value in row.items() if key not in ("text", "markdown")]
        content = f"---\n{''.join(facts)}---\n\n{row.get('markdown', row['text']) or ''}\n"
        (folder / f"{name}-{row['id']}.md").write_text(content, encoding="utf-8", newline="\n")

    folder.mkdir(parents=True, exist_ok=True)
    return each(rows, write)
