"""The lines of text in a PDF, with their sizes, places and any legacy fonts, through PDFium."""

import ctypes
import math
import re
import threading
from contextlib import closing
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from topicrawl.pages.fonts import is_legacy_font
from topicrawl.pages.formats import UnreadableError

MAX_PAGES, _MAX_CHARACTERS = 1000, 3_000_000
_LINE = re.compile(r"[^\r\n]*[^\s]")
_BREAK_HYPHENS = str.maketrans("", "", "\x02\ufffe")  # PDFium has joined the two halves already.
_INDIC_SPACE = re.compile("(?<=[\u0900-\u0d7f]) (?=[\u0900-\u0d7f])")
_MIN_SPACE = 0.13  # Of the size. A space is about twice that, and the letters of a word touch or nearly so.
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads.


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    html: str
    size: float
    first_y: float
    last_y: float
    """They differ where a hyphenated word has joined two lines."""
    right: float


@dataclass(slots=True)
class Pdf:
    metadata: dict[str, str]
    page_count: int
    pages: list[list[Line]] = field(default_factory=list)
    pictured: int = 0
    """Pages that have an image and next to no text."""
    links: list[str] = field(default_factory=list)


def read_pdf(content: bytes) -> Pdf:
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(content)) as document:
            found, room = Pdf(_metadata(document), len(document)), _MAX_CHARACTERS
            while len(found.pages) < min(found.page_count, MAX_PAGES) and room > 0:
                with closing(document[len(found.pages)]) as page, closing(page.get_textpage()) as text:
                    found.pages.append(_lines(text, room))
                    room -= (size := text.count_chars())
                    found.pictured += size < 60 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3))
                    found.links += _links(document, page)
            return found
    except pdfium.PdfiumError as error:
        is_locked = "password" in str(error).lower()
        raise UnreadableError("a PDF that needs a password" if is_locked else "a damaged PDF") from error


def _metadata(document: pdfium.PdfDocument) -> dict[str, str]:
    try:
        return dict(document.get_metadata_dict())
    except UnicodeError:
        return {}


def _lines(page: pdfium.PdfTextPage, most: int) -> list[Line]:
    text, count = page.get_text_range(count=min(most, page.count_chars())), min(most, page.count_chars())
    if len(text) != count:  # Places in the text must be those of PDFium's characters.
        text = "".join(chr(min(raw.FPDFText_GetUnicode(page, n), 0x10FFFF)) for n in range(count))
    text = _without_false_spaces(page, text)
    lines, x, y = [], ctypes.c_double(), ctypes.c_double()
    for line in _LINE.finditer(text):
        start, end = line.start() + len(line[0]) - len(line[0].lstrip()), line.end() - 1
        middle = next((at for at in range((start + end) // 2, end) if text[at].isalnum()), start)
        raw.FPDFText_GetCharOrigin(page, start, x, y)
        first_y = y.value
        raw.FPDFText_GetCharOrigin(page, end, x, y)
        html = escape(own := _whole(text[start : end + 1]))
        if any(is_legacy_font(_font(page, at)) for at in (start, middle, end)):
            html = _with_fonts(page, text, start, end + 1)
        lines.append(Line(own, html, round(_size(page, middle), 1), first_y, y.value, x.value))
    return lines


def _without_false_spaces(page: pdfium.PdfTextPage, text: str) -> str:
    """PDFium takes an Indic syllable to end with its first glyph, and makes up a space for the rest. The ink tells."""
    made_up = [own.start() for own in _INDIC_SPACE.finditer(text) if raw.FPDFText_IsGenerated(page, own.start()) == 1]
    if not made_up:
        return text
    pieces, letters = list(page.page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=3)), list(text)
    places, bounds = {_address(own.raw): n for n, own in enumerate(pieces)}, [own.get_bounds() for own in pieces]
    for at in made_up:
        before, after = (places.get(_address(raw.FPDFText_GetTextObject(page, own)), -1) for own in (at - 1, at + 1))
        if 0 <= before < after:
            end = max((right for left, _, right, _ in bounds[before:after] if right > left), default=0.0)
            letters[at] = " " if bounds[after][0] - end > _MIN_SPACE * _size(page, at + 1) else "\x02"
    return "".join(letters)


def _address(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _size(page: pdfium.PdfTextPage, at: int) -> float:
    raw.FPDFText_GetMatrix(page, at, matrix := raw.FS_MATRIX())
    return float(raw.FPDFText_GetFontSize(page, at) * math.hypot(matrix.c, matrix.d))


def _with_fonts(page: pdfium.PdfTextPage, text: str, start: int, end: int) -> str:
    """So that legacy fonts are converted, or named, as in any page."""
    runs = groupby(range(start, end), lambda at: _font(page, at))
    pieces = ((font, _whole("".join(text[at] for at in places))) for font, places in runs)
    return "".join(f'<font face="{escape(font)}">{escape(own)}</font>' for font, own in pieces)


def _font(page: pdfium.PdfTextPage, at: int) -> str:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(page, at, name, len(name), None)
    return name.value.decode("latin-1").rpartition("+")[2]


def _whole(text: str) -> str:
    return text.translate(_BREAK_HYPHENS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _links(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> list[str]:
    found, place, link, url = [], ctypes.c_int(0), raw.FPDF_LINK(), ctypes.create_string_buffer(4096)
    while raw.FPDFLink_Enumerate(page, place, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 1 < raw.FPDFAction_GetURIPath(document, action, url, len(url)) <= len(url):
            found.append(url.value.decode(errors="replace"))
    return found
