"""Joins a PDF's lines into paragraphs, and finds the headings among them, by its outline and by their size."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from textwrap import dedent

from topicrawl.pages.pdf.columns import SENTENCE_ENDS
from topicrawl.pages.pdf.lines import Line, joined
from topicrawl.pages.pdf.pieces import Bookmark
from topicrawl.pages.pdf.tables import LEADER, Table

_HEADING_SIZE, _LONGEST_HEADING = 1.15, 200  # Times the body's size; characters.
_PARAGRAPH_GAP, _SHORT_LINE = 1.25, 0.8  # Times the usual step between lines; of the column's width.
_TYPEWRITTEN = 0.9  # With this share of its lines in a monospaced font, that is its font for prose.
_OPENING_PARAGRAPHS = 8
_MAX_HEADING_LINES = 3
_ITEM = re.compile(r"[•▪◦‣\uf0b7]|\d{1,2}[.)] ")
_NUMBERING = re.compile(r"(?:(?:chapter|appendix|part|section)\s+\w{1,4}\b|[A-Z]?[\d.]+(?=\s))", re.IGNORECASE)
_NO_LETTER = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Paragraph:
    text: str
    html: str
    size: float
    page: int
    level: int = 0
    """Of a heading, where 1 is the title's."""
    is_code: bool = False


def paragraphs_of(lines: list[Line | Table], bookmarks: list[Bookmark]) -> list[Paragraph | Table]:
    found = list(_paragraphs(_with_bookmarks(lines, bookmarks)))
    paragraphs = [item for item in found if isinstance(item, Paragraph)]
    sizes = Counter[float]()
    for paragraph in paragraphs:
        sizes[paragraph.size] += len(paragraph.text)
    least = _HEADING_SIZE * sizes.most_common(1)[0][0] if sizes else 0.0
    large = [item for item in paragraphs if _is_heading(item, least)]
    opening = {id(item) for item in paragraphs[:_OPENING_PARAGRAPHS]}
    headline = max((item for item in large if id(item) in opening), key=lambda item: item.size, default=None)
    level = 1
    for paragraph in paragraphs:
        if paragraph.level:
            level = paragraph.level
        elif _is_heading(paragraph, least):
            paragraph.level = 1 if paragraph is headline else level + 1
    return found


def _is_heading(paragraph: Paragraph, least_size: float) -> bool:
    """An entry in a table of contents is none."""
    is_large = paragraph.size > least_size and not paragraph.is_code
    return is_large and len(paragraph.text) < _LONGEST_HEADING and not LEADER.search(paragraph.text)


def _with_bookmarks(lines: list[Line | Table], bookmarks: list[Bookmark]) -> Iterator[Line | Table | Paragraph]:
    """An entry of the outline makes a heading of its own lines, or else stands where it points."""
    places: dict[int, list[int]] = defaultdict(list)
    for place, line in enumerate(lines):
        if isinstance(line, Line):
            places[line.page].append(place)
    headings: dict[int, list[Paragraph]] = defaultdict(list)
    taken: set[int] = set()
    for bookmark in bookmarks:
        free = {
            place: line
            for place in places[bookmark.page]
            if place not in taken and isinstance(line := lines[place], Line)
        }
        if not (free and bookmark.title):
            continue
        if run := _lines_of(bookmark, free):
            own = [free[place] for place in run]
            heading = Paragraph(joined(own, "text"), joined(own, "html"), own[-1].size, bookmark.page)
            taken.update(run)
        else:
            run = [next((place for place, line in free.items() if line.y <= (bookmark.y or math.inf)), min(free))]
            heading = Paragraph(bookmark.title, escape(bookmark.title), 0.0, bookmark.page)
        heading.level = bookmark.level + 2
        headings[run[0]].append(heading)
    for place, line in enumerate(lines):
        yield from headings.get(place, ())
        if place not in taken:
            yield line


def _lines_of(bookmark: Bookmark, free: dict[int, Line]) -> list[int] | None:
    """The largest that say its words, with or without a number before them."""
    wanted, runs = _letters(bookmark.title), []
    for start in free:
        text = ""
        for end in range(start, start + _MAX_HEADING_LINES):
            if end not in free or len(text := f"{text} {free[end].text}".strip()) > len(bookmark.title) + 30:
                break
            if _letters(text) == wanted:
                runs.append(list(range(start, end + 1)))
    return max(runs, key=lambda run: free[run[-1]].size, default=None)


def _letters(title: str) -> str:
    numbering = _NUMBERING.match(title)
    return _NO_LETTER.sub("", title[numbering.end() if numbering else 0 :].casefold()) or title


def _paragraphs(items: Iterator[Line | Table | Paragraph]) -> Iterator[Paragraph | Table]:
    listed = list(items)
    drops = defaultdict(list)
    for last, line in pairwise(item for item in listed if isinstance(item, Line)):
        if last.size == line.size and last.y - line.y > line.size / 2:
            drops[line.size].append(last.y - line.y)
    steps = {size: sorted(found)[len(found) // 4] for size, found in drops.items()}  # Most lie within paragraphs.
    lines = [item for item in listed if isinstance(item, Line)]
    is_typewritten = sum(line.code is not None for line in lines) > _TYPEWRITTEN * len(lines)
    held: list[Line] = []
    for item in [*listed, None]:
        if held and (
            not isinstance(item, Line) or _is_break(held[-1], item, steps.get(item.size, 0.0), is_typewritten)
        ):
            yield _paragraph(held, may_be_code=not is_typewritten)
            held = []
        if isinstance(item, Line):
            held.append(item)
        elif item:
            yield item


def _paragraph(lines: list[Line], *, may_be_code: bool) -> Paragraph:
    size, page = lines[0].size, lines[0].page
    if may_be_code and all(line.code for line in lines):
        code = dedent("\n".join(line.code or "" for line in lines))
        return Paragraph(code, escape(code), size, page, is_code=True)
    return Paragraph(joined(lines, "text"), joined(lines, "html"), size, page)


def _is_break(last: Line, line: Line, step: float, is_typewritten: bool) -> bool:
    drop, ends_sentence = last.y - line.y, last.text.endswith(SENTENCE_ENDS)
    if abs(line.size - last.size) > 0.1 * last.size or _ITEM.match(line.text):
        return True
    if last.code and line.code and not is_typewritten:
        return drop > 3 * line.size
    if bool(last.code) != bool(line.code) and (last.reach < _SHORT_LINE or ends_sentence):
        return True
    if drop < -last.size or line.page != last.page:  # A new column or page.
        return ends_sentence
    is_short = last.reach < _SHORT_LINE
    runs_on = not (ends_sentence or is_short) and line.text[0].islower()
    is_far = drop > min(2.5 * line.size, math.inf if runs_on else max(_PARAGRAPH_GAP * step, 1.4 * line.size))
    return is_far or (ends_sentence and is_short)
