"""Writes a page's body as plain text."""

from collections.abc import Collection

from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.pages.layout import Block
from topicrawl.pages.tables import Table

_ALL_BUT_CAPTIONS = frozenset(LABELS) - {"caption"}


def text_pieces(items: list[Block | Table], *, is_all_body: bool = False) -> list[str]:
    """One for each item, to be joined. An empty line sets it apart; a table has a row a line, with tabs.

    The piece of a caption or an image is empty. `is_all_body` is for items that were labelled as something else.
    """
    labels = _ALL_BUT_CAPTIONS if is_all_body else BODY_LABELS
    pieces, gap = [], ""
    for item in items:
        text = _table(item, labels) if isinstance(item, Table) else _text(item, labels)
        pieces.append(text and gap + text)
        if text:
            gap = "\n\n"
    return pieces


def _text(block: Block, labels: Collection[str]) -> str:
    return block.text if block.has_text and block.label in labels else ""


def _table(table: Table, labels: Collection[str]) -> str:
    cells = ([" ".join(_text(block, labels) for block in cell) for cell in row] for row in table.rows)
    rows = ("\t".join(" ".join(cell.split()) for cell in row) for row in cells)
    return "\n".join(row for row in rows if row.strip())
