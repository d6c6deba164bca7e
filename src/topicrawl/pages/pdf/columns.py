"""Cuts a page into regions that are each read from top to bottom, in whatever order the file stores its text."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from topicrawl.pages.pdf.pieces import Piece

Row = list[Piece]
SENTENCE_ENDS = (".", "!", "?", "।", ":", "。")
_SAME_ROW = 0.45  # Of the size, between baselines.
_MIN_GUTTER = 0.6  # Of the size.
_MAX_GUTTERS, _MAX_DEPTH = 12, 12  # That are tried in one region; regions within regions.
# Running text: this many lines of this many characters, most of which fill their column and run on into the next.
_MIN_LINES, _MIN_CHARACTERS, _FULL_LINE, _MIN_FULL, _MIN_RUNNING_ON = 3, 16, 0.75, 0.5, 0.4
_MIN_BALANCE = 0.3  # The narrower column's width, of the wider one's.
_LEAP, _MAX_STRETCHES = 7, 8  # Times the size. A page with more stretches is stored in no order.
_FAR = 2.5  # Times the size, from a column to a line above or below it that is no part of it.


def rows_of(pieces: list[Piece]) -> list[Row]:
    """From the top, each from the left."""
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: -piece.y):
        if rows and rows[-1][0].y - piece.y < _SAME_ROW * max(piece.size, rows[-1][0].size):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def regions_of(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Most files store their columns one after the other, which tells more than a gutter that a formula may cross."""
    stretches = _stored_stretches(pieces)
    is_mirrored = is_right_to_left(pieces)
    ordered: list[list[Piece]] = []
    for stretch in stretches if len(stretches) <= _MAX_STRETCHES else [pieces]:
        if swapped := [other for other in ordered if _is_before_and_beside(stretch, other, is_mirrored)]:
            swapped[0] += stretch  # The gutter will tell.
        else:
            below = (place for place, other in enumerate(ordered) if _is_above(stretch, other))
            ordered.insert(next(below, len(ordered)), stretch)
    for stretch in ordered:
        yield from _cut_at_gutters(stretch, 0)


def _stored_stretches(pieces: list[Piece]) -> list[list[Piece]]:
    """Between the leaps far up the page. Those from one of a table's columns to the next do not count."""
    stretches = [[pieces[0]]]
    for last, piece in pairwise(pieces):
        if piece.y - last.y > _LEAP * piece.size:
            stretches.append([])
        stretches[-1].append(piece)
    joined = stretches[:1]
    for last_stretch, stretch in pairwise(stretches):
        if _has_long_lines(last_stretch) or _has_long_lines(stretch):
            joined.append(stretch)
        else:
            joined[-1] = joined[-1] + stretch
    return joined


def _has_long_lines(pieces: list[Piece]) -> bool:
    return sum(len(piece.text) >= 2 * _MIN_CHARACTERS for piece in pieces) >= _MIN_LINES


def _is_above(one: list[Piece], other: list[Piece]) -> bool:
    is_higher = min(piece.y for piece in one) > max(piece.y for piece in other)
    return is_higher and min(piece.left for piece in one) < max(piece.right for piece in other)


def _is_before_and_beside(one: list[Piece], other: list[Piece], is_mirrored: bool) -> bool:
    foot, top = min(piece.y for piece in one), max(piece.y for piece in one)
    beside = [piece for piece in other if foot <= piece.y <= top]
    first, second = (beside, one) if is_mirrored else (one, beside)
    return bool(beside) and max(piece.right for piece in first) < min(piece.left for piece in second)


def _cut_at_gutters(pieces: list[Piece], depth: int) -> Iterator[list[Piece]]:
    """What is above two columns of running text, each of them, and what is below; and so on within those."""
    rows = rows_of(pieces)
    edges = Counter(round(piece.left) for piece in pieces if len(piece.text) >= _MIN_CHARACTERS)
    gutters = [x - 1 for x, count in edges.most_common(_MAX_GUTTERS) if count > 1 and depth < _MAX_DEPTH]
    bands = [(end - start, x, start, end) for x in gutters for start, end in _bands(rows, x)]
    if not bands:
        yield pieces
        return
    _, x, start, end = max(bands)
    inside = [piece for row in rows[start:end] for piece in row]
    sides = [[piece for piece in inside if piece.left < x], [piece for piece in inside if piece.left >= x]]
    if is_right_to_left(inside):
        sides.reverse()
    above, below = ([piece for row in part for piece in row] for part in (rows[:start], rows[end:]))
    for part in filter(None, [above, *sides, below]):
        yield from _cut_at_gutters(part, depth + 1)


def is_running_text(lines: list[Piece]) -> bool:
    """The cells of a table's column may be as long, but each starts anew."""
    if len(lines) < _MIN_LINES:
        return False
    width = _width(lines)
    full = [
        line for line in lines if line.right - line.left >= _FULL_LINE * width and len(line.text) >= _MIN_CHARACTERS
    ]
    running_on = sum(
        not (last.text.endswith(SENTENCE_ENDS) or line.text[0].isupper() or line.text[0].isdigit())
        for last, line in pairwise(lines)
    )
    return len(full) >= _MIN_FULL * len(lines) and running_on >= _MIN_RUNNING_ON * (len(lines) - 1)


def is_right_to_left(pieces: list[Piece]) -> bool:
    return 2 * sum(unicodedata.bidirectional(piece.text[0]) in ("R", "AL") for piece in pieces) > len(pieces)


def _bands(rows: list[Row], x: float) -> Iterator[tuple[int, int]]:
    """The runs of rows that leave a gutter before `x`, with running text on both sides of it."""

    def is_clear(number: int) -> bool:
        return not any(piece.left < x < piece.right + _MIN_GUTTER * piece.size - 1 for piece in rows[number])

    for is_band, numbers in groupby(range(len(rows)), is_clear):
        run = list(numbers)
        start, end = run[0], run[-1] + 1
        while is_band and end - start > 1 and _are_far(rows[start], rows[start + 1]):
            start += 1
        while is_band and end - start > 1 and _are_far(rows[end - 2], rows[end - 1]):
            end -= 1
        if is_band and _has_two_columns(rows[start:end], x):
            yield start, end


def _are_far(upper: Row, lower: Row) -> bool:
    return upper[0].y - lower[0].y > _FAR * lower[0].size


def _has_two_columns(rows: list[Row], x: float) -> bool:
    """One may hold a table, a figure or a list, if the file at least stores the two one after the other."""
    left = [before[-1] for row in rows if (before := [piece for piece in row if piece.left < x])]
    right = [after[0] for row in rows if (after := [piece for piece in row if piece.left >= x])]
    if not (left and right) or left[-1].y > right[0].y or right[-1].y > left[0].y:
        return False
    are_running = is_running_text(left), is_running_text(right)
    if all(are_running):
        narrow, wide = sorted([_width(left), _width(right)])
        return narrow >= _MIN_BALANCE * wide
    stored = sorted([*left, *right], key=lambda piece: piece.order)
    return any(are_running) and len(list(groupby(stored, lambda piece: piece.left < x))) <= 2


def _width(lines: list[Piece]) -> float:
    return sorted(line.right - line.left for line in lines)[len(lines) * 4 // 5]
