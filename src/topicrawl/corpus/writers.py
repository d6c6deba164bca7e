"""Writes rows as JSON Lines, CSV, XLSX or Parquet, one at a time, so that text stays text."""

import csv
import datetime
import io
import json
import os
import re
import stat
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from topicrawl.errors import FolderError, InputError, InputWarning, MissingExtraError
from topicrawl.models.drafts import replacing
from topicrawl.text.cells import as_cell

Row = dict[str, Any]
Columns = dict[str, str]
"""For each name its type: text, texts, pairs, json, integer, real, truth or date."""

_TELLING_SUFFIXES = ("csv", "xlsx", "xls", "parquet", "md")
_PARQUET_ROWS = 500
_MAX_SHEET_ROWS, _WIDEST_SHEET_COLUMN = 1_048_575, 60
_LONGEST_CELL = 32_767
# Valid in JSON, but some tools break lines at them and terminals obey the first.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")


def format_for(to: Path | TextIO | None, format: str | None, choices: tuple[str, ...]) -> str:
    """By default as the file's suffix says, else jsonl."""
    suffix = to.suffix.lower().lstrip(".") if isinstance(to, Path) else ""
    if not format and suffix in _TELLING_SUFFIXES and suffix not in choices:
        raise InputError(
            f"This cannot be written as .{suffix}. Give another name, or a --format: {', '.join(choices)}."
        )
    if (format := format or (suffix if suffix in _TELLING_SUFFIXES else "jsonl")) not in choices:
        raise InputError(f"--format must be one of {', '.join(choices)}, not {format!r}.")
    return format


def place_for(to: str | os.PathLike[str] | TextIO, name: str, format: str | None) -> Path | TextIO:
    """In a folder, which is one that exists or a path that ends in a slash, the file has this name."""
    if not isinstance(to, str | os.PathLike):
        return to
    path = Path(to).expanduser()
    if format != "markdown" and (path.is_dir() or os.fspath(to).endswith(("/", os.sep))):
        return path / f"{name}.{format or 'jsonl'}"
    return path


def write_text(path: Path, text: str) -> None:
    with writing_to(path), replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_rows(rows: Iterator[Row], columns: Columns, format: str, to: Path | TextIO) -> int:
    """Returns how many."""
    write_lines = {"jsonl": _write_jsonl, "csv": _write_csv}.get(format)
    check_writable(format, to)
    if write_lines and not isinstance(to, Path):
        if format == "csv" and _is_new_file(to):
            to.write("\ufeff")
        return write_lines(rows, columns, to)
    assert isinstance(to, Path)
    with writing_to(to), replacing(to) as draft:
        if write_lines is None:
            return (_write_xlsx if format == "xlsx" else _write_parquet)(rows, columns, draft)
        # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        with draft.open("w", encoding="utf-8-sig" if format == "csv" else "utf-8", newline="") as file:
            return write_lines(rows, columns, file)


def write_bytes(rows: Iterator[Row], columns: Columns, format: str, to: BinaryIO) -> int:
    """As jsonl, csv or parquet, to a stream that cannot seek."""
    if format == "parquet":
        return _write_parquet(rows, columns, to)
    with io.TextIOWrapper(to, "utf-8-sig" if format == "csv" else "utf-8", newline="") as text:
        return (_write_csv if format == "csv" else _write_jsonl)(rows, columns, text)


def _is_new_file(stream: TextIO) -> bool:
    """Whether it is standard output, sent to a file with >."""
    with suppress(OSError, ValueError):
        found = os.fstat(stream.fileno())
        return stream is sys.stdout and stat.S_ISREG(found.st_mode) and not found.st_size
    return False


def check_writable(format: str, to: Path | TextIO | None) -> None:
    if not isinstance(to, Path) and format not in ("jsonl", "csv"):
        raise InputError(f"A {format} export cannot go to a stream. Say where to write it, with --to.")
    if format == "parquet":
        try:
            import_module("pyarrow")
        except ImportError:
            raise MissingExtraError("A Parquet export", "parquet") from None


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Makes the folder that it is in."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise FolderError(f"Cannot write {path}: {error.strerror or error}. Give another place as --to.") from error


def to_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=datetime.date.isoformat)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def each(rows: Iterable[Row], write: Callable[[Row], object]) -> int:
    count = 0
    for row in rows:
        write(row)
        count += 1
    return count


def _write_jsonl(rows: Iterable[Row], _columns: Columns, file: TextIO) -> int:
    return each(rows, lambda row: file.write(to_json(row) + "\n"))


def _write_csv(rows: Iterable[Row], columns: Columns, file: TextIO) -> int:
    writer, cut = csv.writer(file), 0

    def write(row: Row) -> None:
        nonlocal cut
        cells = [_cell(name, row.get(name)) for name in columns]
        writer.writerow(fitted := [_fitted(own) if isinstance(own, str) else own for own in cells])
        cut += fitted != cells

    writer.writerow(_cell("", name) for name in columns)
    count = each(rows, write)
    _warn_of_cuts(cut, "export as jsonl, or with --chunks" if "markdown" in columns else "export as jsonl")
    return count


def _warn_of_cuts(rows: int, remedy: str) -> None:
    if rows:
        problem = f"In {rows:,} of the rows a text was cut to the {_LONGEST_CELL:,} characters that a cell holds."
        warnings.warn(InputWarning(f"{problem} For all of it, {remedy}."), stacklevel=1)


def _fitted(text: str) -> str:
    """Excel counts in UTF-16, and spills a longer cell over the rows below."""
    if len(text) <= _LONGEST_CELL // 2 or len(units := text.encode("utf-16-le")) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * _LONGEST_CELL - 2].decode("utf-16-le", "ignore") + "…"


def _cell(name: str, value: object) -> object:
    if isinstance(value, tuple):
        value = {"headings": " > ", "keywords": ", "}.get(name, " ").join(value)
    elif isinstance(value, dict | list):
        value = to_json(value) if value else ""
    return as_cell(value) if isinstance(value, str) else value


def _write_xlsx(rows: Iterator[Row], columns: Columns, path: Path) -> int:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    widths, count = [len(name) for name in columns], 0
    cut: set[int] = set()
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for n, name in enumerate(columns):
            sheet.write_string(0, n, name, bold)
        for count, row in enumerate(rows, 1):
            if count > _MAX_SHEET_ROWS:
                raise InputError(f"A sheet holds {_MAX_SHEET_ROWS:,} rows, and there are more. Use csv or parquet.")
            for n, value in enumerate(map(row.get, columns)):
                if value not in (None, ""):
                    # Only `write_string` never takes text for a formula. Excel knows no day before 1900.
                    is_text = isinstance(value, str) or (isinstance(value, datetime.date) and value.year < 1900)
                    if is_text:
                        sheet.write_string(count, n, fitted := _fitted(str(value)))
                        cut.update([count] if fitted != str(value) else [])
                    else:
                        sheet.write(count, n, value)
                    widths[n] = max(widths[n], len(str(value)))
        for n, width in enumerate(widths):
            sheet.set_column(n, n, min(width, _WIDEST_SHEET_COLUMN) + 3)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, len(columns) - 1)
    _warn_of_cuts(len(cut), "export as jsonl")
    return count


def _write_parquet(rows: Iterator[Row], columns: Columns, path: Path | BinaryIO) -> int:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    text = pa.string()
    types = {"text": text, "texts": pa.list_(text), "pairs": pa.map_(text, text), "integer": pa.int32()}
    types |= {"real": pa.float64(), "truth": pa.bool_(), "date": pa.date32(), "json": text}
    schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
    as_json = [name for name, kind in columns.items() if kind == "json"]
    count = 0
    with ParquetWriter(path, schema, compression="zstd") as writer:
        while batch := list(islice(rows, _PARQUET_ROWS)):
            batch = [row | {name: to_json(row[name]) for name in as_json if row[name] is not None} for row in batch]
            writer.write_table(pa.Table.from_pylist(batch, schema))
            count += len(batch)
    return count
