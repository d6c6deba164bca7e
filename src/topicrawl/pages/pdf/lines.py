"""Puts a page's pieces into lines and tables, in reading order, without running heads and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from topicrawl.pages.pdf.columns import is_right_to_left, regions_of, rows_of
from topicrawl.pages.pdf.pieces import Piece
from topicrawl.pages.pdf.tables import Table, tables_in

_EDGE_ROWS = 2
_MAX_SPACES = 80
_MAX_PIECES = 5000  # A page with more is a map or a chart, and is read as it is stored.
_SAME_LINE = 0.6  # Of the size, which takes in a raised or lowered letter.
_NEXT_LINE = 1.9  # Times the size. The line after next is more than 2 away.


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    html: str
    size: float
    y: float
    page: int
    reach: float
    """How far across its column it goes, from 0 to 1."""
    is_hyphenated: bool
    code: str | None = None
    """With its spaces, if it is all in a monospaced font."""


def without_edges(pages: list[list[Piece]]) -> list[list[Piece]]:
    """A row at the top or the foot goes if it is there, apart from its numbers, on many pages."""

    def edges(page: list[Piece]) -> dict[tuple[str, int], list[Piece]]:
        rows = rows_of(page)
        outer = rows[:_EDGE_ROWS] + rows[-_EDGE_ROWS:]
        return {(re.sub(r"\d+", "0", " ".join(piece.text for piece in row)), round(row[0].y / 4)): row for row in outer}

    found = list(map(edges, pages))
    counts = Counter(key for rows in found for key in rows)
    least = max(2, min(len(pages) / 3, 8))
    kept = []
    for page, rows in zip(pages, found, strict=True):
        repeated = {piece for key, row in rows.items() if counts[key] >= least for piece in row}
        kept.append([piece for piece in page if piece not in repeated])
    return kept if any(kept) else pages


def lines_of(pieces: list[Piece], page: int) -> Iterator[Line | Table]:
    upright = [piece for piece in pieces if piece.is_upright]
    if 2 * len(upright) < len(pieces) or len(pieces) > _MAX_PIECES:
        upright = []
    for region in regions_of(upright) if upright else ():
        tables = list(tables_in(rows_of(region)))
        in_tables = {piece for table in tables for piece in table.pieces}
        flows = _flows(sorted(set(region) - in_tables, key=lambda piece: piece.order))
        placed: list[tuple[float, float, Sequence[Line | Table]]] = [
            (-table.pieces[0].y, 0.0, [table]) for table in tables
        ]
        left, right = min(piece.left for piece in region), max(piece.right for piece in region)
        for flow in flows:
            placed.append((-round(flow[0][0].y), flow[0][0].left, [_line(row, page, left, right) for row in flow]))
        yield from (line for *_, lines in sorted(placed, key=lambda place: place[:2]) for line in lines)
    for piece in pieces:
        if not (upright and piece.is_upright):
            yield Line(piece.text, piece.html, piece.size, 0.0, page, 1.0, piece.is_hyphenated)


def joined(parts: Sequence[Piece | Line], attribute: str) -> str:
    """Their text or their HTML. A word that was broken over two lines is whole again."""
    return "".join(getattr(part, attribute) + ("" if part.is_hyphenated else " ") for part in parts).rstrip()


def _flows(stored: list[Piece]) -> list[list[list[Piece]]]:
    """Where the file stores one line after the one above it, it is believed. So a box beside the text stays whole."""
    flows: list[list[list[Piece]]] = []
    for piece in stored:
        row = flows[-1][-1] if flows else [piece]
        size = max(piece.size, row[0].size)
        drop = max(row, key=lambda other: len(other.text)).y - piece.y
        is_further_on = piece.left > row[-1].left
        if flows and abs(drop) < _SAME_LINE * (size if is_further_on else min(piece.size, row[0].size)):
            row.append(piece)
        elif flows and -size < drop < _NEXT_LINE * size and piece.left < max(other.right for other in row) + 2 * size:
            flows[-1].append([piece])
        else:
            flows.append([[piece]])
    return flows


def _line(row: list[Piece], page: int, left: float, right: float) -> Line:
    longest = max(row, key=lambda piece: len(piece.text))
    reach = (
        right - min(piece.left for piece in row) if is_right_to_left(row) else max(piece.right for piece in row) - left
    )
    text, html = joined(row, "text"), joined(row, "html")
    return Line(
        text,
        html,
        longest.size,
        longest.y,
        page,
        reach / max(1.0, right - left),
        row[-1].is_hyphenated,
        _code(row, left),
    )


def _code(row: list[Piece], margin: float) -> str | None:
    if not all(piece.is_monospaced for piece in row):
        return None
    code, letter = "", max(1.0, (row[0].right - row[0].left) / len(row[0].text))
    for piece in row:
        spaces = min(_MAX_SPACES, round((piece.left - margin) / letter) - len(code))
        code += " " * max(bool(code), spaces) + piece.text + ("-" if piece.is_hyphenated else "")
    return code
