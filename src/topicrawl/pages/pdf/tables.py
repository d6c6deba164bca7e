"""Finds tables by the gaps that run down through their rows."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from topicrawl.pages.pdf.columns import Row, is_running_text
from topicrawl.pages.pdf.pieces import Piece

Span = tuple[float, float]
_MIN_ROWS = 3
_MAX_STEP = 3.5  # Times the size, from row to row.
_WITHIN_CELL = 0.85  # Of the usual step between rows. A line that is closer belongs to the row above.
_MARKER = re.compile(r"\W{1,2}|\(?(?:[a-z]|[ivx]+|\d+)[.)]|\[\d+]")
LEADER = re.compile(r"(?: ?\.){5,} ?")


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[list[Piece]]]
    """The pieces of each cell."""
    pieces: list[Piece]


def tables_in(rows: list[Row]) -> Iterator[Table]:
    start = 0
    while start < len(rows):
        end, columns = _reach(rows, start)
        if end - start >= _MIN_ROWS and (table := _table_of(rows[start:end], columns)):
            yield table
        start = max(end, start + 1) if end - start >= _MIN_ROWS else start + 1


def _reach(rows: list[Row], start: int) -> tuple[int, list[Span]]:
    """The end of the rows that keep the gaps of the first, and their columns."""
    columns = _merged([], rows[start])
    end, found = start + 1, columns
    for number in range(start + 1, len(rows) if len(columns) > 1 else 0):
        row, step = rows[number], rows[number - 1][0].y - rows[number][0].y
        spans_two = any(sum(left < piece.right and piece.left < right for left, right in columns) > 1 for piece in row)
        if spans_two or step > _MAX_STEP * row[0].size or abs(row[0].size - rows[start][0].size) > 0.25 * row[0].size:
            break
        columns = _merged(columns, row)
        if len(row) > 1 or row[0].left > columns[0][1]:
            end, found = number + 1, columns
    return end, found


def _merged(columns: list[Span], row: Row) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*columns, *((piece.left, piece.right) for piece in row)]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _table_of(rows: list[Row], columns: list[Span]) -> Table | None:
    """None for a list with its markers, a table of contents, code, or text beside text."""
    lefts = [left for left, _ in columns]
    lines = [
        [[piece for piece in row if bisect(lefts, piece.left) == n + 1] for n in range(len(columns))] for row in rows
    ]
    pieces = [piece for row in rows for piece in row]
    by_column = [[piece for line in lines for piece in line[n]] for n in range(len(columns))]
    is_list = len(columns) == 2 and all(_MARKER.fullmatch(piece.text) for piece in by_column[0])
    if is_list or any(LEADER.search(piece.text) for piece in pieces) or sum(len(row) > 1 for row in rows) < _MIN_ROWS:
        return None
    if all(piece.is_monospaced for piece in pieces):
        return None
    stored = sorted(pieces, key=lambda piece: piece.order)
    returns = sum(bisect(lefts, piece.left) < bisect(lefts, last.left) for last, piece in pairwise(stored))
    if returns < 2 and any(map(is_running_text, by_column)):
        return None
    if 2 * sum(map(len, by_column)) < len(columns) * sum(len(row) > 1 for row in rows):  # As the labels of a figure.
        return None
    return Table(_with_cells_joined(lines, [upper[0].y - lower[0].y for upper, lower in pairwise(rows)]), pieces)


def _with_cells_joined(lines: list[list[list[Piece]]], steps: list[float]) -> list[list[list[Piece]]]:
    """A cell's further lines are closer than the next row. Where all are as close, they have no first cell."""
    usual = sorted(steps)[-2] if len(steps) > 2 else max(steps)
    is_even = min(steps) >= _WITHIN_CELL * usual
    rows = [lines[0]]
    for line, step in zip(lines[1:], steps, strict=True):
        is_full = all(line)
        if not line[0] if is_even else step < _WITHIN_CELL * usual and not (is_full and len(line) > 2):
            rows[-1] = [above + below for above, below in zip(rows[-1], line, strict=True)]
        else:
            rows.append(line)
    return rows
