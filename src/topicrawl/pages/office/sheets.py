"""A spreadsheet's sheets, as HTML and as tables."""

import re
from collections.abc import Sequence
from html import escape

from anydoc import Block, CellSlot, Document, Inline

from topicrawl.pages.blocks import tidy
from topicrawl.pages.office.grids import Row, grids_in
from topicrawl.pages.office.raised_text import AS_TAGS
from topicrawl.pages.plain import Sheet

# Text costs far more to read and to index than records do.
_MAX_CELLS_AS_TEXT = 50_000
_MAX_CELLS = 1_000_000
_WITHOUT_MARKS = dict.fromkeys(AS_TAGS)
# The ways of accountants to show a loss, perhaps with a currency's sign.
_NEGATIVE = re.compile(r"([^\w\s(]?) ?\(([^\w\s]? ?\d[\d., ]*%?)\)|()(\d[\d., ]*)-")


def read_sheets(document: Document) -> tuple[str, list[Sheet], str | None]:
    """And what was left out."""
    html, sheets, name, note = [], [], "", None
    text_room, room = _MAX_CELLS_AS_TEXT, _MAX_CELLS
    for block in document.blocks:
        if not block.table:
            name = _text_of([block])
            html.append(f"<h2>{escape(name)}</h2>")
            continue
        slots = block.table.grid
        rows = _rows_of(slots[: room // max([1, *map(len, slots)])])
        room -= sum(len(row.cells) for row in rows)
        for grid in grids_in(rows):
            shown = grid.body[: max(0, text_room) // len(grid.header)]
            text_room -= len(shown) * len(grid.header)
            if len(shown) < len(grid.body):
                note = f"its text ends after {_MAX_CELLS_AS_TEXT:,} cells, and its records after {_MAX_CELLS:,}"
            table = _html_of(grid.header, "th") + "".join(_html_of(row, "td") for row in shown)
            html += [*map(_paragraph, grid.above), f"<table>{table}</table>", *map(_paragraph, grid.below)]
            if grid.body:
                sheets.append(Sheet(name, grid.header, grid.body))
    return "".join(html), sheets, note


def _rows_of(grid: list[list[CellSlot]]) -> list[Row]:
    rows: list[Row] = []
    for slots in grid:
        rows.append(row := Row([], []))
        for place, slot in enumerate(slots):
            if slot.cell:
                text = _text_of(slot.cell.blocks)
                text = f"-{''.join(filter(None, loss.groups()))}" if (loss := _NEGATIVE.fullmatch(text)) else text
            else:
                text = "".join(rows[slot.origin_row or 0].cells[slot.origin_col : (slot.origin_col or 0) + 1])
            row.cells.append(text if slot.cell or slot.origin_col == place else "")
            row.spread.append(text)
    return rows


def _paragraph(line: str) -> str:
    return f"<p>{escape(line)}</p>"


def _html_of(cells: list[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _text_of(blocks: Sequence[Block]) -> str:
    return tidy(" ".join(_inline_text(block.content) for block in blocks).translate(_WITHOUT_MARKS))


def _inline_text(inlines: Sequence[Inline] | None) -> str:
    return "".join(inline.text or _inline_text(inline.content) or " " for inline in inlines or ())
