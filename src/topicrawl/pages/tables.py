"""Finds the tables that hold data, as against those that only lay a page out."""

from dataclasses import dataclass

from topicrawl.pages.layout import HEADINGS, Block, Box, Layout

_MAX_COLUMNS = 100
# A cell of so many characters, with this share of its table's, holds the page's text. Set on the training folds.
_LONG_CELL, _LONG_CELL_SHARE = 2000, 0.7


@dataclass(slots=True)
class Table:
    """Rows of cells of blocks. Spanned places are empty cells, so that columns line up."""

    box: Box
    rows: list[list[list[Block]]]


def data_tables(layout: Layout) -> dict[Box, list[list[Box]]]:
    """The cells of each, by row."""
    tables = {box: list(rows.values()) for box, rows in _innermost_tables(layout).items()}
    return {box: rows for box, rows in tables.items() if _holds_data(box, rows, layout.blocks)}


def group_tables(layout: Layout, tables: dict[Box, list[list[Box]]], blocks: list[Block]) -> list[Block | Table]:
    """The given blocks in order, with those of each data table gathered into it."""
    wanted = set(blocks)
    table_of: dict[Block, Table] = {}
    for box, rows in tables.items():
        table = Table(box, _grid(rows, layout.blocks, wanted))
        table_of.update((block, table) for row in table.rows for cell in row for block in cell)
    items: list[Block | Table] = []
    placed: set[Box] = set()
    for block in blocks:
        if (found := table_of.get(block)) is None:
            items.append(block)
        elif found.box not in placed:
            placed.add(found.box)
            items.append(found)
    return items


def _innermost_tables(layout: Layout) -> dict[Box, dict[Box, list[Box]]]:
    """The cells by row by table, for tables with no table inside."""
    tables: dict[Box, dict[Box, list[Box]]] = {}
    latest = None
    for box in layout.boxes:
        if box.tag == "table":
            if latest and box.first < latest.end:
                tables.pop(latest, None)
            tables[latest := box] = {}
        elif box.tag in ("td", "th") and (row := box.parent) and row.parent and row.parent.parent in tables:
            tables[row.parent.parent].setdefault(row, []).append(box)
    return tables


def _holds_data(table: Box, rows: list[list[Box]], blocks: list[Block]) -> bool:
    full_rows = sum(sum(cell.first < cell.end for cell in row) > 1 for row in rows)
    if table.attributes.get("role") == "presentation" or not full_rows or max(map(len, rows)) > _MAX_COLUMNS:
        return False
    if len(rows) > 1 and len(rows[0]) > 1 and all(cell.tag == "th" for cell in rows[0]):
        return True
    if full_rows < 2 or any(block.box.tag in HEADINGS for block in blocks[table.first : table.end]):
        return False
    sizes = [sum(len(block.text) for block in blocks[cell.first : cell.end]) for row in rows for cell in row]
    return max(sizes) < max(_LONG_CELL, _LONG_CELL_SHARE * sum(sizes))


def _grid(rows: list[list[Box]], blocks: list[Block], wanted: set[Block]) -> list[list[list[Block]]]:
    grid: list[list[list[Block]]] = []
    taken_until: dict[int, int] = {}  # Column to the first row that is free of a cell from above.
    for number, row in enumerate(rows):
        cells: list[list[Block]] = []
        for cell in row:
            while taken_until.get(len(cells), 0) > number:
                cells.append([])
            for n in range(min(_span(cell, "colspan"), max(1, _MAX_COLUMNS - len(cells)))):
                taken_until[len(cells)] = number + _span(cell, "rowspan")
                cells.append([] if n else [block for block in blocks[cell.first : cell.end] if block in wanted])
        if any(cells):
            while not cells[-1]:
                cells.pop()
            grid.append(cells)
    return grid


def _span(cell: Box, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1
