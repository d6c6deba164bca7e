"""Makes a PDF into a title, sections, paragraphs, lists and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from typing import Protocol

from topicrawl.pages.formats import PDF, ScanError
from topicrawl.pages.metadata.properties import day_of, real_author, real_title
from topicrawl.pages.pdf.lines import Line, joined, lines_of, without_edges
from topicrawl.pages.pdf.paragraphs import Paragraph, paragraphs_of
from topicrawl.pages.pdf.pieces import Pdf, Piece, picture_of, read_pdf
from topicrawl.pages.pdf.tables import LEADER, Table
from topicrawl.pages.plain import Plain
from topicrawl.text.kruti_dev import looks_like_kruti_dev

_MAX_SCANNED_PAGES = 200
_MIN_CHARACTERS_A_SCAN = 60  # A PDF with less text than this for each scanned page is a scan as a whole.
_BULLET = re.compile(r"[•▪◦‣\uf0b7]\s*")
# Many PDFs have the sign ि where it is drawn, before its consonants.
_I_AT_START = re.compile("(?<![\u0900-\u094d])ि")
_I_BEFORE = re.compile("ि((?:[क-ह]़?्)*[क-ह]़?)")


class Recogniser(Protocol):
    def __call__(self, picture: bytes) -> list[Piece]:
        """The lines of text in a PGM file. Raises ScanError if it cannot be used."""

    @property
    def advice(self) -> str:
        """For a scan of which it has read nothing."""


def plain_pdf(content: bytes, recognise: Recogniser) -> Plain:
    """Raises UnreadableError."""
    pdf = read_pdf(content)
    notes = [*_recognise_scans(pdf, content, recognise), *_omissions(pdf)]
    lines: list[Line | Table] = []
    for number, pieces in enumerate(without_edges(pdf.pages)):
        lines += lines_of(pieces, number)
    items = paragraphs_of(lines, pdf.bookmarks)
    html = _repaired("".join(_elements(items)), [item for item in items if isinstance(item, Paragraph)])
    html += "".join(f'<a href="{escape(url)}"></a>' for url in dict.fromkeys(pdf.links))
    title, author = real_title(pdf.metadata.get("Title", "")), real_author(pdf.metadata.get("Author", ""))
    return Plain(html, PDF, title, author, day_of(pdf.metadata.get("CreationDate", "")), "; ".join(notes) or None)


def _recognise_scans(pdf: Pdf, content: bytes, recognise: Recogniser) -> Iterator[str]:
    """Gives the scanned pages their text, and yields what there is to say of that."""
    is_scan = sum(len(piece.text) for page in pdf.pages for piece in page) < _MIN_CHARACTERS_A_SCAN * len(pdf.scanned)
    read = 0
    try:
        for number in pdf.scanned[:_MAX_SCANNED_PAGES]:
            if pieces := recognise(picture_of(content, number)):
                pdf.pages[number] = pieces
                read += 1
        if is_scan and not read:
            raise ScanError(recognise.advice)
    except ScanError as error:
        if is_scan and not read:
            raise
        yield f"{len(pdf.scanned) - read:,} of its pages are pictures, and {error}"
    if read:
        yield f"{read:,} of its {len(pdf.scanned):,} scanned pages were read by Tesseract"


def _omissions(pdf: Pdf) -> Iterator[str]:
    if len(pdf.pages) < pdf.page_count:
        yield f"only its first {len(pdf.pages):,} of {pdf.page_count:,} pages were read"
    if pdf.damaged:
        yield f"{len(pdf.damaged):,} of its pages could not be read, the first of them page {pdf.damaged[0] + 1}"


def _elements(items: list[Paragraph | Table]) -> Iterator[str]:
    """A viewer opens a PDF at #page=3, and passes over the parameter that tells a page's further sections apart."""
    on_page = Counter[int]()
    is_in_list = False
    for item in items:
        is_item = isinstance(item, Paragraph) and not item.level and bool(_BULLET.match(item.html))
        if is_item != is_in_list:
            yield "<ul>" if (is_in_list := is_item) else "</ul>"
        if isinstance(item, Table):
            yield _table(item)
        elif item.is_code:
            yield f"<pre>{item.html}</pre>"
        elif item.level:
            on_page[item.page] += item.level > 1
            address = f"page={item.page + 1}" + (f"&amp;n={on_page[item.page]}" if on_page[item.page] > 1 else "")
            yield f'<h{min(6, item.level)} id="{address}">{item.html}</h{min(6, item.level)}>'
        else:
            yield f"<li>{_BULLET.sub('', item.html, count=1)}</li>" if is_item else f"<p>{item.html}</p>"
    if is_in_list:
        yield "</ul>"


def _table(table: Table) -> str:
    tags = ["th", *["td"] * (len(table.rows) - 1)]
    rows = (
        "".join(f"<{tag}>{joined(cell, 'html')}</{tag}>" for cell in row)
        for tag, row in zip(tags, table.rows, strict=True)
    )
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"


def _repaired(html: str, paragraphs: list[Paragraph]) -> str:
    opening = " ".join(paragraph.text for paragraph in paragraphs[:50])
    if "<font" not in html and looks_like_kruti_dev(opening):  # Its font has no name.
        html = f'<div style="font-family: Kruti Dev">{html}</div>'
    if len(_I_AT_START.findall(html)) > 0.1 * html.count("ि"):
        html = _I_BEFORE.sub(r"\1ि", html)
    return LEADER.sub(" … ", html)
