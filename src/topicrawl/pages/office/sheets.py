"""Finds the table in each sheet of a spreadsheet, under any title and among any empty rows and columns."""

from collections.abc import Sequence
from html import escape
from statistics import median

from anydoc import Block, CellSlot, Document, Inline

from topicrawl.pages.blocks import tidy
from topicrawl.pages.facts import kinds
from topicrawl.pages.office.raised_text import AS_TAGS
from topicrawl.pages.plain import Sheet

# As text, a cell takes some 0.1 ms to read and 1 KB. The records have all rows.
_MAX_CELLS_AS_TEXT = 50_000
_MAX_CELLS = 1_000_000
_WITHOUT_MARKS = dict.fromkeys(AS_TAGS)


def read_sheets(document: Document) -> tuple[str, list[Sheet], str | None]:
    """As HTML and as tables, and what was left out."""
    html, sheets, name, note = [], [], "", None
    text_room, room = _MAX_CELLS_AS_TEXT, _MAX_CELLS
    for block in document.blocks:
        if not block.table:
            name = _text_of([block])
            html.append(f"<h2>{escape(name)}</h2>")
            continue
        grid = block.table.grid
        rows = _filled(grid[: room // max(1, *map(len, grid))] if grid else [])
        room -= sum(map(len, rows))
        above, header, body = _parts_of(rows)
        html += [f"<p>{escape(line)}</p>" for line in above]
        shown = body[: max(0, text_room) // max(1, len(header))]
        text_room -= len(shown) * len(header)
        if len(shown) < len(body):
            note = f"its text ends after {_MAX_CELLS_AS_TEXT:,} cells, and its records after {_MAX_CELLS:,}"
        html.append(f"<table>{_row_of(header, 'th')}{''.join(_row_of(row, 'td') for row in shown)}</table>")
        if body:
            sheets.append(Sheet(name, header, body))
    return "".join(html), sheets, note


def _filled(grid: list[list[CellSlot]]) -> list[list[str]]:
    """A cell that spans rows holds for each of them."""
    rows: list[list[str]] = []
    for number, slots in enumerate(grid):
        rows.append(row := [])
        for place, slot in enumerate(slots):
            is_below = slot.origin_col == place and slot.origin_row != number and place < len(rows[-2])
            row.append(_text_of(slot.cell.blocks) if slot.cell else rows[-2][place] if is_below else "")
    used = sorted({place for row in rows for place, text in enumerate(row) if text})
    return [[row[place] if place < len(row) else "" for place in used] for row in rows if any(row)]


def _parts_of(rows: list[list[str]]) -> tuple[list[str], list[str], list[list[str]]]:
    """The lines above the table, its header and its rows. A first row with figures in it is no header."""
    if not rows:
        return [], [], []
    counts = [sum(map(bool, row)) for row in rows]
    usual = median(counts[len(counts) // 2 :])
    start = next(number for number, count in enumerate(counts) if count > usual / 2)
    above = [" ".join(filter(None, row)) for row in rows[:start]]
    first = list(filter(None, rows[start]))
    figures = [text for text in first if kinds.kind_of(text) != kinds.TEXT]
    are_years = all(text.isdigit() and len(text) == 4 for text in figures) and len(figures) > 1
    if 3 * len(figures) >= len(first) and not are_years:
        return above, [""] * len(rows[start]), rows[start:]
    return above, rows[start], [row for row in rows[start + 1 :] if row != rows[start]]


def _row_of(cells: list[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _text_of(blocks: Sequence[Block]) -> str:
    return tidy(" ".join(_inline_text(block.content) for block in blocks).translate(_WITHOUT_MARKS))


def _inline_text(inlines: Sequence[Inline] | None) -> str:
    return "".join(inline.text or _inline_text(inline.content) or " " for inline in inlines or ())
