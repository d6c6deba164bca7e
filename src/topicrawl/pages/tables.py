"""Finds the tables that hold data, as against those that only lay a page out."""

from dataclasses import dataclass

from topicrawl.pages.layout import HEADINGS, Block, Box, Layout

_MAX_CELL_CHARACTERS = 1000
_MAX_COLUMNS = 100


@dataclass(slots=True)
class Table:
    """Rows of cells of blocks. Spanned places are empty cells, so that columns line up."""

    box: Box
    rows: list[list[list[Block]]]


def group_tables(layout: Layout, blocks: list[Block]) -> list[Block | Table]:
    """The given blocks in order, with those of each data table gathered into it."""
    wanted = set(blocks)
    table_of: dict[Block, Table] = {}
    for box, rows in _innermost_tables(layout).items():
        table = _data_table(box, [[(c, layout.blocks[c.first : c.end]) for c in row] for row in rows.values()], wanted)
        for row in table.rows if table else ():
            table_of.update((block, table) for cell in row for block in cell if table)
    items: list[Block | Table] = []
    for block in blocks:
        item = table_of.get(block, block)
        if not items or items[-1] is not item:
            items.append(item)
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


def _data_table(box: Box, rows: list[list[tuple[Box, list[Block]]]], wanted: set[Block]) -> Table | None:
    if len(rows) < 2 or not 2 <= max(map(len, rows)) <= _MAX_COLUMNS:
        return None
    grid: list[list[list[Block]]] = []
    taken_until: dict[int, int] = {}  # Column to the first row that is free of a cell from above.
    for number, row in enumerate(rows):
        cells: list[list[Block]] = []
        for cell, blocks in row:
            if sum(len(block.text) for block in blocks) > _MAX_CELL_CHARACTERS or any(map(_is_structure, blocks)):
                return None
            while taken_until.get(len(cells), 0) > number:
                cells.append([])
            for n in range(min(_span(cell, "colspan"), max(1, _MAX_COLUMNS - len(cells)))):
                taken_until[len(cells)] = number + _span(cell, "rowspan")
                cells.append([] if n else [block for block in blocks if block in wanted])
        if any(cells):
            while not cells[-1]:
                cells.pop()
            grid.append(cells)
    return Table(box, grid) if grid else None


def _is_structure(block: Block) -> bool:
    return block.box.tag in HEADINGS or (block.box.tag == "pre" and "\n" in block.text)


def _span(cell: Box, name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1
