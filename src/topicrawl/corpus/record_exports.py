"""Writes records as rows: each column's text, its typed value, and the page that the record is on."""

import datetime
import os
from collections.abc import Iterable, Iterator
from typing import Literal, TextIO, get_args

from topicrawl.corpus.writers import Columns, Row, format_for, place_for, write_rows
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.values import TYPED, Money
from topicrawl.records.tables import SOURCE_URL, Column, Record, free_name

RecordFormat = Literal["csv", "xlsx", "jsonl", "parquet"]
_LARGEST_EXACT = 2**53


def export_records(
    records: Iterable[Record], to: str | os.PathLike[str] | TextIO, format: RecordFormat | None = None
) -> int:
    """Write records to a file or a stream, by default as the file's suffix says, else as jsonl. Returns how many."""
    given = list(records)
    return write_records(given, (column for record in given for column in record.columns), to, format)


def write_records(
    records: Iterable[Record], columns: Iterable[Column], to: str | os.PathLike[str] | TextIO, format: str | None
) -> int:
    place = place_for(to, "records", format)
    kept = list(dict.fromkeys((column.name, column.type) for column in columns))
    taken = {name for name, _ in kept}
    types: Columns = {}
    typed: dict[tuple[str, bool], tuple[str, str]] = {}  # The columns of a value and of its currency.
    for name, kind in kept:
        types.setdefault(name, "text")
        if kind in TYPED and (key := (name, kind == kinds.DATE)) not in typed:
            typed[key] = free_name(f"{name}_value", taken), free_name(f"{name}_currency", taken)
            types[typed[key][0]] = "date" if kind == kinds.DATE else "real"
        if kind == kinds.MONEY:
            types[typed[name, False][1]] = "text"
    format = format_for(place, format, get_args(RecordFormat))
    return write_rows(_rows(records, types, typed), types | {SOURCE_URL: "text"}, format, place)


def _rows(records: Iterable[Record], types: Columns, typed: dict[tuple[str, bool], tuple[str, str]]) -> Iterator[Row]:
    for record in records:
        row: Row = dict(record.fields)
        for name, value in record.values.items():
            names = typed.get((name, isinstance(value, datetime.date)))
            if names and value is not None and not isinstance(value, str):
                row[names[0]] = value if isinstance(value, datetime.date) else _plain(value)
                row[names[1]] = value.currency if isinstance(value, Money) else None
        yield {name: None if row.get(name) == "" else row.get(name) for name in types} | {SOURCE_URL: record.url}


def _plain(value: Money | float) -> float:
    number = float(value.amount if isinstance(value, Money) else value)
    return int(number) if number.is_integer() and abs(number) < _LARGEST_EXACT else number
