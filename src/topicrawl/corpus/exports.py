"""Writes pages, or their chunks, as JSON Lines, CSV, Parquet or Markdown files, one at a time."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TextIO, get_args

from topicrawl.corpus.pages import StoredPage
from topicrawl.errors import FolderError, InputError, MissingExtraError
from topicrawl.pages.chunks import chunks_of
from topicrawl.text.words import words

Format = Literal["jsonl", "csv", "parquet", "markdown"]
Row = dict[str, Any]

_PAGE_COLUMNS = [field.name for field in fields(StoredPage)]
_CHUNK_COLUMNS = ["id", "page_id", "chunk", "headings", *(c for c in _PAGE_COLUMNS if c not in ("id", "markdown"))]
_LEAST_CHUNK_SIZE = 100
_PARQUET_ROWS = 500
_MOST_NAME_BYTES = 120
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Valid in JSON, but some tools break lines at them and terminals obey the first.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")


def export(pages: Iterable[StoredPage], format: Format, to: Path | TextIO, chunk_size: int | None) -> int:
    """Returns the number of rows or files written."""
    if format not in get_args(Format):
        raise InputError(f"--format must be one of {', '.join(get_args(Format))}, not {format!r}.")
    if chunk_size is not None and chunk_size < _LEAST_CHUNK_SIZE:
        raise InputError(f"--chunk-size is in characters, and must be {_LEAST_CHUNK_SIZE} or more.")
    columns = _PAGE_COLUMNS if chunk_size is None else _CHUNK_COLUMNS
    rows = _rows(pages, chunk_size)
    write_text = {"jsonl": _write_jsonl, "csv": _write_csv}.get(format)
    if not isinstance(to, Path):
        if write_text is None:
            raise InputError(f"A {format} export cannot go to a stream. Say where to write it, with --to.")
        return write_text(rows, columns, to)
    try:
        if format == "markdown":
            return _write_markdown(rows, to)
        with _replacing(to) as draft:
            if write_text is None:
                return _write_parquet(rows, columns, draft)
            # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
            with draft.open("w", encoding="utf-8-sig" if format == "csv" else "utf-8", newline="") as file:
                return write_text(rows, columns, file)
    except OSError as error:
        raise FolderError(f"Cannot write {to}: {error.strerror or error}. Give another place as --to.") from error


def to_json(value: object) -> str:
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def _rows(pages: Iterable[StoredPage], chunk_size: int | None) -> Iterator[Row]:
    for page in pages:
        row = {name: getattr(page, name) for name in _PAGE_COLUMNS}
        if chunk_size is None:
            yield row
            continue
        for number, chunk in enumerate(chunks_of(page.markdown, chunk_size)):
            own = {"id": f"{page.id}-{number}", "page_id": page.id, "chunk": number, "headings": chunk.headings}
            merged = row | own | {"text": chunk.text}
            yield {name: merged[name] for name in _CHUNK_COLUMNS}


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place only when it is complete. A pipe or a device is written to directly."""
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _each(rows: Iterable[Row], write: Callable[[Row], object]) -> int:
    count = 0
    for row in rows:
        write(row)
        count += 1
    return count


def _write_jsonl(rows: Iterable[Row], _columns: list[str], file: TextIO) -> int:
    return _each(rows, lambda row: file.write(to_json(row) + "\n"))


def _write_csv(rows: Iterable[Row], columns: list[str], file: TextIO) -> int:
    writer = csv.writer(file)
    writer.writerow(columns)
    return _each(rows, lambda row: writer.writerow(_cell(name, value) for name, value in row.items()))


def _cell(name: str, value: object) -> object:
    if isinstance(value, tuple):
        value = (" > " if name == "headings" else " ").join(value)
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def _write_parquet(rows: Iterator[Row], columns: list[str], path: Path) -> int:
    try:
        import pyarrow as pa
        from pyarrow.parquet import ParquetWriter
    except ImportError:
        raise MissingExtraError("A Parquet export", "parquet") from None
    texts = pa.list_(pa.string())
    types = {
        "relevance": pa.float64(),
        "on_topic": pa.bool_(),
        "chunk": pa.int32(),
        "opt_outs": texts,
        "aliases": texts,
        "headings": texts,
    }
    schema = pa.schema([(name, types.get(name, pa.string())) for name in columns])
    count = 0
    with ParquetWriter(path, schema, compression="zstd") as writer:
        while batch := list(islice(rows, _PARQUET_ROWS)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
            count += len(batch)
    return count


def _write_markdown(rows: Iterable[Row], folder: Path) -> int:
    """The id in each name keeps it apart from all others, and from the names that Windows reserves."""

    def write(row: Row) -> None:
        name = "-".join(words(row["title"])).encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip("-") or "page"
        facts = [f"{key}: {to_json(value)}\n" for key, value in row.items() if key not in ("text", "markdown")]
        content = f"---\n{''.join(facts)}---\n\n{row.get('markdown', row['text'])}\n"
        (folder / f"{name}-{row['id']}.md").write_text(content, encoding="utf-8", newline="\n")

    folder.mkdir(parents=True, exist_ok=True)
    return _each(rows, write)
