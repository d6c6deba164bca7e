"""Cuts a page's Markdown into chunks for retrieval, each knowing its place in the page.

Where a section is cut depends on that section alone, so an edit elsewhere changes none of its chunks.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, takewhile

from topicrawl.pages.sections import Heading, Section, sections_of

_MIN_CHARACTERS = 100  # A shorter chunk says too little to be found by, or to answer with.
_LEAD_IN = re.compile(r"(?:[^\n]{1,100}  \n){0,9}[^\n]{0,300}[^.!?।。\n]")  # Such as the terms of a definition.
_TABLE_HEAD = re.compile(r".*\n[ >]*\| --- \|.*\n")
_CODE_HEAD = re.compile(r"([ >]*`{3,})[^`\n]*\n")
SENTENCE_END = r"[.!?।]\s|[。！？]"
_CUT_PLACES = [re.compile(place) for place in (r"\n", SENTENCE_END, r"\s")]  # Best first.


@dataclass(frozen=True, slots=True)
class Passage:
    path: tuple[Heading, ...]
    """From the page's title down to the passage's own section."""
    text: str
    lead: str | None = None
    """If it opens a section: the heading, as Markdown that sets it off from a passage before it."""


def passages_of(markdown: str, size: int) -> Iterator[Passage]:
    """Each of at most `size` characters. A paragraph, table or code block is cut only if it is longer by itself.

    A section too short to stand alone is joined to a neighbour, with its heading.
    """
    held: list[Passage] = []
    length = 0
    for section in sections_of(markdown):
        for passage in split_section(section, size):
            added = len(_with_lead(passage)) + 2
            is_short = min(length, len(passage.text)) < min(_MIN_CHARACTERS, size // 4)
            if held and _may_follow(held[-1], passage) and is_short and length + added <= size:
                held.append(passage)
                length += added
                continue
            if held:
                yield _joined(held)
            held, length = [passage], len(passage.text)
    if held:
        yield _joined(held)


def _may_follow(earlier: Passage, passage: Passage) -> bool:
    """Within a section, or as the first or the next of its subsections. Others would stand under a wrong heading."""
    if passage.lead is None:
        return passage.path == earlier.path
    return len(passage.path) >= len(earlier.path)


def _with_lead(passage: Passage) -> str:
    return f"{passage.lead}\n\n{passage.text}" if passage.lead else passage.text


def _joined(passages: list[Passage]) -> Passage:
    """It has the headings of the passage that is most of it, or else those that all have."""
    text = "\n\n".join([passages[0].text, *map(_with_lead, passages[1:])])
    longest = max(passages, key=lambda passage: len(passage.text))
    if 2 * len(longest.text) >= sum(len(passage.text) for passage in passages):
        return Passage(longest.path, dedented(text))
    levels = zip(*(passage.path for passage in passages), strict=False)
    shared = takewhile(lambda level: len(set(level)) == 1, levels)
    return Passage(tuple(level[0] for level in shared), dedented(text))


def dedented(text: str) -> str:
    """Without the indent of the list that it begins in, which by itself would make it code."""
    indent = len(text) - len(text.lstrip(" "))
    return re.sub(rf"(?m)^ {{1,{indent}}}", "", text) if indent else text


def split_section(section: Section, size: int) -> Iterator[Passage]:
    pieces = [piece for paragraph in section.paragraphs for piece in _pieces(paragraph, size)]
    before = [0, *accumulate(len(piece) + 2 for piece in pieces)]
    runs = [(0, len(pieces))] if pieces else []
    while runs:
        first, end = runs.pop()
        if before[end] - before[first] - 2 <= size:
            yield Passage(section.path, "\n\n".join(pieces[first:end]), None if first else section.lead)
        else:
            cut = _best_cut(pieces, before, first, end, size)
            runs += [(cut, end), (first, cut)]


def _best_cut(pieces: list[str], before: list[int], first: int, end: int, size: int) -> int:
    """Among the good places, a hash of the text chooses, so that the choice outlasts most edits around it."""
    length = before[end] - before[first]
    enough = max(size / 3, length / 10)

    def badness(cut: int) -> tuple[bool, bool, float, bool, int]:
        shorter = min(before[cut] - before[first], before[end] - before[cut])
        is_after_lead_in = bool(_LEAD_IN.fullmatch(pieces[cut - 1]))
        is_scrap = shorter < min(_MIN_CHARACTERS, size // 4)
        return (
            is_scrap,
            is_after_lead_in and length < 4 * size,
            -min(shorter, enough),
            is_after_lead_in,
            _hash(pieces[cut]),
        )

    return min(range(first + 1, end), key=badness)


def _hash(piece: str) -> int:
    return zlib.crc32(piece[:200].encode(errors="replace"))


def _pieces(paragraph: str, size: int) -> Iterator[str]:
    """Each piece of a table has its header, and each piece of code its fences, unless those take most of the room."""
    before = after = ""
    if len(paragraph) > size:
        if head := _TABLE_HEAD.match(paragraph):
            before = head[0]
        elif (head := _CODE_HEAD.match(paragraph)) and paragraph.endswith(f"\n{head[1]}"):
            before, after = head[0], f"\n{head[1]}"
    if len(before + after) > size // 3:
        before = after = ""
    inner = paragraph.removeprefix(before).removesuffix(after)
    return (before + piece + after for piece in _cut(inner, size - len(before + after)))


def _cut(text: str, size: int) -> Iterator[str]:
    start = 0
    while len(text) - start > size:
        last = min(start + size, len(text) - min(_MIN_CHARACTERS, size // 4))  # The rest must be no scrap.
        places = (match.end() for place in _CUT_PLACES for match in _last(place, text, start + size // 2, last))
        end = next(places, last)
        if piece := text[start:end].rstrip():
            yield piece
        start = end
    if text[start:].strip():
        yield text[start:]


def _last(place: re.Pattern[str], text: str, start: int, end: int) -> list[re.Match[str]]:
    return list(place.finditer(text, start, end))[-1:]
