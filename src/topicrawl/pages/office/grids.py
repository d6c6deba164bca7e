"""Finds the tables in a sheet's cells, with their headers, among titles, notes and empty rows and columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from statistics import median

from topicrawl.pages.facts import kinds

_FULL = 0.8  # Of the cells that a table's rows usually fill.
_SAMPLED_ROWS = 20
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?")


@dataclass(frozen=True, slots=True)
class Row:
    cells: list[str]
    """A cell that spans rows is in each of them."""
    spread: list[str]
    """Also one that spans columns."""

    @property
    def count(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True, slots=True)
class Grid:
    above: list[str]
    header: list[str]
    body: list[list[str]]
    below: list[str]


def grids_in(rows: list[Row]) -> Iterator[Grid]:
    for block in _blocks(rows):
        used = sorted({place for row in block for place, text in enumerate(row.cells) if text})
        yield _grid([Row(_at(row.cells, used), _at(row.spread, used)) for row in block])


def _at(cells: list[str], places: list[int]) -> list[str]:
    return [cells[place] if place < len(cells) else "" for place in places]


def _blocks(rows: list[Row]) -> list[list[Row]]:
    """After an empty row, another table begins if it has a header of its own and the last one has its rows."""
    blocks: list[list[Row]] = []
    wide_rows = 0
    for is_filled, run in groupby(rows, lambda row: row.count > 0):
        if not is_filled:
            continue
        stretch = list(run)
        wide = [row for row in stretch if row.count > 1]
        is_headed = len(wide) > 1 and not _has_figures(wide[0]) and any(map(_has_figures, wide[1:_SAMPLED_ROWS]))
        is_new = is_headed and wide_rows > 1 and _has_figures(_last_wide(blocks[-1]))
        if is_new or not blocks:
            blocks.append([])
            wide_rows = 0
        blocks[-1] += stretch
        wide_rows += len(wide)
    return blocks


def _last_wide(rows: list[Row]) -> Row:
    return next(row for row in reversed(rows) if row.count > 1)


def _grid(rows: list[Row]) -> Grid:
    with_figures = [row for row in rows[:: 1 + len(rows) // 200] if row.count > 1 and _has_figures(row)]
    usual = median(row.count for row in with_figures or rows[len(rows) // 2 :])
    # A note in the rows above may fill many cells, but the header fills more.
    opening = takewhile(lambda row: row.count < _FULL * usual or not _has_figures(row), rows[:_SAMPLED_ROWS])
    least = max([_FULL * usual, *(row.count for row in opening if with_figures)])
    start = next(n for n, row in enumerate(rows) if row.count >= least or _is_over_header(rows, n))
    end = len(rows)
    while (
        end > start + 2
        and rows[end - 1].count < _FULL * usual
        and (with_figures or usual > 2)
        and not _has_figures(rows[end - 1])
    ):
        end -= 1
    header, first = rows[start].cells, start + 1
    if _is_over_header(rows, start):
        pairs = zip(rows[start].spread, rows[first].cells, strict=True)
        header, first = [" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs], first + 1
    elif not _is_header(header, rows[first : first + _SAMPLED_ROWS]):
        header, first = [""] * len(header), start
    body = [row.cells for row in rows[first:end] if row.cells != header]
    above, below = ([" ".join(filter(None, row.cells)) for row in part] for part in (rows[:start], rows[end:]))
    return Grid(above, header, body, below)


def _is_over_header(rows: list[Row], number: int) -> bool:
    """Whether its cells span groups of the next row's headings. A title spans alone."""
    row = rows[number]
    is_grouping = row.spread != row.cells and row.count > 1 and number + 2 < len(rows)
    if not is_grouping:
        return False
    under = rows[number + 1]
    is_filled = all(
        text for text, group in zip(under.cells, row.spread, strict=True) if row.spread.count(group) > 1 and group
    )
    return is_filled and _is_header(under.cells, rows[number + 2 : number + _SAMPLED_ROWS])


def _is_header(cells: list[str], below: list[Row]) -> bool:
    """Its figures are few, or are years and dates over columns that hold something else."""
    figures = 0
    for place, text in enumerate(cells):
        if text and (kind := _kind_of(text)) != kinds.TEXT:
            under = [_kind_of(row.cells[place]) for row in below if row.cells[place]]
            figures += kind not in (kinds.DATE, "year") or 2 * under.count(kind) >= len(under)
    return 3 * figures < sum(map(bool, cells))


def _has_figures(row: Row) -> bool:
    return any(text and _kind_of(text) not in (kinds.TEXT, "year") for text in row.cells)


def _kind_of(text: str) -> str:
    return "year" if _YEAR.fullmatch(text) else kinds.kind_of(text)
