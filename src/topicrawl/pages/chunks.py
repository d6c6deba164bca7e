"""Cuts a page's Markdown into chunks for retrieval, each within one section and knowing its headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_HEADING = re.compile(r"(#{1,6}) (.*)")
_FENCE = re.compile(r"(?:[ >]|- |\d+\. )*(`{3,})")
_ESCAPE = re.compile(r"\\([^\w\s]|_)")
_LEAD_IN = re.compile(r"[^\n]{0,300}[^.!?।。\n]")
_CUT_PLACES = [re.compile(place) for place in (r"\n", r"[.!?।]\s|[。！？]", r"\s")]  # Best first.


@dataclass(frozen=True, slots=True)
class Chunk:
    headings: tuple[str, ...]
    """From the page's title down to the chunk's own section."""
    text: str


def chunks_of(markdown: str, size: int) -> Iterator[Chunk]:
    """Chunks of at most `size` characters. A paragraph, table or code block is cut only if it is longer by itself."""
    path: dict[int, str] = {}
    held: list[str] = []
    for paragraph in _paragraphs(markdown):
        heading = _HEADING.fullmatch(paragraph)
        for piece in [""] if heading else _pieces(paragraph, size):
            if held and (heading or _length([*held, piece]) > size):
                end = len(held) if heading else _end_before(held, piece, size)
                yield Chunk(tuple(path.values()), "\n\n".join(held[:end]))
                held = held[end:]
            held += [piece] * bool(piece)
        if heading:
            level = len(heading[1])
            path = {above: text for above, text in path.items() if above < level}
            path[level] = _ESCAPE.sub(r"\1", heading[2])
    if held:
        yield Chunk(tuple(path.values()), "\n\n".join(held))


def _length(pieces: list[str]) -> int:
    return sum(map(len, pieces)) + 2 * (len(pieces) - 1)


def _end_before(held: list[str], piece: str, size: int) -> int:
    """A term or a lead-in goes with what it introduces, where there is room."""
    end = len(held)
    while end > 1 and _LEAD_IN.fullmatch(held[end - 1]) and _length([*held[end - 1 :], piece]) <= size:
        end -= 1
    return end


def _pieces(paragraph: str, size: int) -> Iterator[str]:
    """Each piece of a table has its header, and each piece of code its fences, unless those take most of the room."""
    lines, before, after = paragraph.split("\n"), "", ""
    if len(paragraph) > size and len(lines) > 2:
        if lines[1].startswith("| --- |"):
            before = f"{lines[0]}\n{lines[1]}\n"
        elif lines[0].startswith("```") and lines[-1].startswith("```"):
            before, after = f"{lines[0]}\n", f"\n{lines[-1]}"
    if len(before + after) > size // 3:
        before = after = ""
    inner = paragraph.removeprefix(before).removesuffix(after)
    return (before + piece + after for piece in _cut(inner, size - len(before + after)))


def _paragraphs(markdown: str) -> Iterator[str]:
    lines: list[str] = []
    fence = ""
    for line in markdown.split("\n"):
        if match := _FENCE.match(line):
            fence = match[1] if not fence else "" if match[1] == fence else fence
        if line or fence:
            lines.append(line)
        elif lines:
            yield "\n".join(lines)
            lines = []
    if lines:
        yield "\n".join(lines)


def _cut(text: str, size: int) -> Iterator[str]:
    start = 0
    while len(text) - start > size:
        places = (match.end() for place in _CUT_PLACES for match in _last(place, text, start + size // 2, start + size))
        end = next(places, start + size)
        if piece := text[start:end].rstrip():
            yield piece
        start = end
    if text[start:].strip():
        yield text[start:]


def _last(place: re.Pattern[str], text: str, start: int, end: int) -> list[re.Match[str]]:
    return list(place.finditer(text, start, end))[-1:]
