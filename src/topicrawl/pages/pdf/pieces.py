"""The pieces of text in a PDF, with their sizes, places and any legacy fonts, and its outline, through PDFium."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from html import escape
from itertools import groupby, islice
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from topicrawl.pages.fonts import is_legacy_font
from topicrawl.pages.formats import UnreadableError

MAX_PAGES, _MAX_CHARACTERS = 1000, 3_000_000
_MAX_BOOKMARKS = 5000
_MIN_CHARACTERS = 60  # Of a page with a picture. With fewer, it is a scan.
# PDFium puts one of the first two for a hyphen at the end of a line, and goes on with the next line.
_BREAK_HYPHENS, _FALSE_SPACE = ("\x02", "\ufffe"), "\x03"
_WITHOUT_MARKS = str.maketrans("", "", "".join([*_BREAK_HYPHENS, _FALSE_SPACE]))
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_MIN_GAP = 0.85  # Of the size, between two pieces. LaTeX's columns are 1 apart, and few spaces are stretched as far.
_MONOSPACED = re.compile(
    r"Mono(?!type)|Courier|Consol|Typewriter|Menlo|NimbusMon|^(?:CM|SF|t1x|tx)S?L?TT", re.IGNORECASE
)
_DOTS_AN_INCH, _MAX_DOTS = 300, 5000
_INDIC_SPACE = re.compile("(?<=[\u0900-\u0d7f]) (?=[\u0900-\u0d7f])")
_AFTER_SIGN = re.compile("(?:(?<=[ँंुूेै])|(?<=र्[क-ह]))(?=[0-9A-Za-zअ-ह](?![ि्]))")
_MIN_LOST_SPACE = 0.2
_MIN_SPACE = 0.13  # Of the size. A space is about twice that, and the letters of a word touch or nearly so.
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads.


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """Words on one line with no wide gap between them."""

    text: str
    html: str
    size: float
    left: float
    right: float
    y: float
    """Of its baseline, upward from the foot of the page."""
    order: int
    """Among the page's pieces, as they are stored."""
    is_upright: bool = True
    is_hyphenated: bool = False
    is_monospaced: bool = False


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float | None


@dataclass(slots=True)
class Pdf:
    metadata: dict[str, str]
    page_count: int
    bookmarks: list[Bookmark]
    pages: list[list[Piece]] = field(default_factory=list)
    scanned: list[int] = field(default_factory=list)
    """The pages that have a picture and next to no text, counted from 0."""
    damaged: list[int] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


def read_pdf(content: bytes) -> Pdf:
    try:
        with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(content)) as document:
            found, room = Pdf(_metadata(document), len(document), list(_bookmarks(document))), _MAX_CHARACTERS
            while len(found.pages) < min(found.page_count, MAX_PAGES) and room > 0:
                room -= _read_page(document, found, room)
    except pdfium.PdfiumError as error:
        is_locked = "password" in str(error).lower()
        raise UnreadableError("a PDF that needs a password" if is_locked else "a damaged PDF") from error
    if len(found.damaged) == len(found.pages):
        raise UnreadableError("a damaged PDF")
    return found


def picture_of(content: bytes, number: int) -> bytes:
    """A page in shades of grey, as a PGM file."""
    with _ONE_AT_A_TIME, closing(pdfium.PdfDocument(content)) as document, closing(document[number]) as page:
        scale = min(_DOTS_AN_INCH / 72, _MAX_DOTS / max(1, *page.get_size()))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            return b"P5 %d %d 255\n%s" % (bitmap.width, bitmap.height, bitmap.to_numpy().tobytes())


def _read_page(document: pdfium.PdfDocument, found: Pdf, room: int) -> int:
    """Adds the next one, and returns how many characters it has."""
    number, pieces, size = len(found.pages), [], 0
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as text:
            pieces, size = _pieces(text, room), text.count_chars()
            found.links += _links(document, page)
            if size < _MIN_CHARACTERS and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3)):
                found.scanned.append(number)
    except pdfium.PdfiumError:
        found.damaged.append(number)
    found.pages.append(pieces)
    return size


def _bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    with suppress(pdfium.PdfiumError, UnicodeError):
        for entry in islice(document.get_toc(), _MAX_BOOKMARKS):
            if (place := entry.get_dest()) and (page := place.get_index()) is not None:
                mode, view = place.get_view()
                y = view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 else None
                yield Bookmark(" ".join(entry.get_title().split()), entry.level, page, y)


def _metadata(document: pdfium.PdfDocument) -> dict[str, str]:
    try:
        return dict(document.get_metadata_dict())
    except UnicodeError:
        return {}


def _pieces(page: pdfium.PdfTextPage, most: int) -> list[Piece]:
    text, count = page.get_text_range(count=min(most, page.count_chars())), min(most, page.count_chars())
    if len(text) != count:  # Places in the text must be those of PDFium's characters.
        text = "".join(chr(min(raw.FPDFText_GetUnicode(page, n), 0x10FFFF)) for n in range(count))
    text = _without_false_spaces(page, text)
    pieces: list[Piece] = []
    x, y = ctypes.c_double(), ctypes.c_double()
    for start, end, left, right in _runs(page, text):
        middle = next((at for at in range((start + end) // 2, end) if text[at].isalnum()), start)
        raw.FPDFText_GetCharOrigin(page, middle, x, y)
        spaced = _AFTER_SIGN.sub(partial(_space_if_apart, page, text, start), text[start:end])
        html = escape(words := _whole(spaced))
        fonts = {_font(page, at) for at in (start, middle, end - 1)}
        if any(map(is_legacy_font, fonts)):
            html = _with_fonts(page, text, start, end)
        size, is_hyphenated = round(_size(page, middle), 1), text[end - 1] in _BREAK_HYPHENS
        looks = _is_upright(page, middle), is_hyphenated, all(map(_MONOSPACED.search, fonts))
        if words:
            pieces.append(Piece(words, html, size, left, right, y.value, len(pieces), *looks))
    return pieces


def _runs(page: pdfium.PdfTextPage, text: str) -> Iterator[tuple[int, int, float, float]]:
    """Where each piece starts and ends in the text, and on the page."""
    box, handle = raw.FS_RECTF(), page.raw
    start = end = -1
    left = right = max_gap = 0.0
    for word in _WORD.finditer(text):
        raw.FPDFText_GetLooseCharBox(handle, word.start(), box)
        first_left, first_right = box.left, box.right
        raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, box)
        word_left, word_right = min(first_left, box.left), max(first_right, box.right)
        is_on_line = start >= 0 and text[end - 1] not in _BREAK_HYPHENS and "\n" not in text[end : word.start()]
        if is_on_line and max(word_left - right, left - word_right) < max_gap:
            end, left, right = word.end(), min(left, word_left), max(right, word_right)
            continue
        if start >= 0:
            yield start, end, left, right
        start, end, left, right = word.start(), word.end(), word_left, word_right
        max_gap = _MIN_GAP * _size(page, start)
    if start >= 0:
        yield start, end, left, right


def _is_upright(page: pdfium.PdfTextPage, at: int) -> bool:
    raw.FPDFText_GetMatrix(page, at, matrix := raw.FS_MATRIX())
    return bool(abs(matrix.b) < 0.1 * matrix.a)


def _without_false_spaces(page: pdfium.PdfTextPage, text: str) -> str:
    """PDFium takes an Indic syllable to end with its first glyph, and makes up a space for the rest. The ink tells."""
    if not (spaces := [space.start() for space in _INDIC_SPACE.finditer(text)]):
        return text
    made_up = [at for at in spaces if raw.FPDFText_IsGenerated(page, at) == 1]
    pieces, letters = list(page.page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=3)), list(text)
    places, bounds = {_address(own.raw): n for n, own in enumerate(pieces)}, [own.get_bounds() for own in pieces]
    for at in made_up:
        before, after = (places.get(_address(raw.FPDFText_GetTextObject(page, own)), -1) for own in (at - 1, at + 1))
        if 0 <= before < after:
            end = max((right for left, _, right, _ in bounds[before:after] if right > left), default=0.0)
            letters[at] = " " if bounds[after][0] - end > _MIN_SPACE * _size(page, at + 1) else _FALSE_SPACE
    for at in spaces:  # It also makes one up after a sign with no width, and puts a real one a syllable too late.
        if abs(_gap_before(page, text, at + 1)) < _MIN_SPACE * _size(page, at + 1):
            letters[at] = _FALSE_SPACE
    return "".join(letters)


def _gap_before(page: pdfium.PdfTextPage, text: str, at: int) -> float:
    """From the ink of the syllable before."""
    inked = [before for before in range(max(0, at - 5), at) if not text[before].isspace()]
    left = page.get_charbox(at)[0]
    return float(left - max((page.get_charbox(before)[2] for before in inked), default=left))


def _space_if_apart(page: pdfium.PdfTextPage, text: str, start: int, place: re.Match[str]) -> str:
    """PDFium loses the space after a word that ends in a sign with no width."""
    at = start + place.start()
    return " " if _gap_before(page, text, at) > _MIN_LOST_SPACE * _size(page, at) else ""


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
    return text.translate(_WITHOUT_MARKS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _links(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> list[str]:
    found, place, link, url = [], ctypes.c_int(0), raw.FPDF_LINK(), ctypes.create_string_buffer(4096)
    while raw.FPDFLink_Enumerate(page, place, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 1 < raw.FPDFAction_GetURIPath(document, action, url, len(url)) <= len(url):
            found.append(url.value.decode(errors="replace"))
    return found
