"""Makes a PDF's lines into a title, headings and paragraphs, without running heads and page numbers."""

import datetime
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from itertools import pairwise

from topicrawl.pages.blocks import tidy
from topicrawl.pages.formats import PDF, ScanError
from topicrawl.pages.pdf_lines import Line, read_pdf
from topicrawl.pages.plain import Plain
from topicrawl.text.kruti_dev import looks_like_kruti_dev

_HEADING_SIZE, _LONGEST_HEADING = 1.15, 200  # Times the body's size; characters.
_PARAGRAPH_GAP, _SHORT_LINE = 1.25, 0.8  # Times the usual step between lines; of the page's longest line.
_EDGE_LINES = 2
_NO_TITLE = re.compile(
    r"untitled.*|microsoft \w+ - .*|.*\.\w{2,4}|about:blank|(?:document|slide|layout) ?\d*|\W*", re.I
)
_NO_AUTHOR = re.compile(r"admin\w*|user\d*|owner|unknown|anonymous|hp|dell|lenovo|pc|windows user|\W*", re.I)
_ITEM = re.compile(r"[•▪◦‣\uf0b7]|\d{1,2}[.)] ")
_LEADER = re.compile(r"(?: ?\.){5,} ?")
# Many PDFs have the sign ि where it is drawn, before its consonants.
_I_AT_START = re.compile("(?<![\u0900-\u094d])ि")
_I_BEFORE = re.compile("ि((?:[क-ह]़?्)*[क-ह]़?)")


def plain_pdf(content: bytes) -> Plain:
    """Raises UnreadableError."""
    pdf = read_pdf(content)
    if pdf.pictured and sum(len(line.text) for page in pdf.pages for line in page) < 60 * pdf.pictured:
        raise ScanError("a PDF of pictures, with no text in it")
    pages = _without_edges(pdf.pages)
    sizes = Counter[float]()
    for line in (line for page in pages for line in page):
        sizes[line.size] += len(line.text)
    usual = sizes.most_common(1)[0][0] if sizes else 0.0
    paragraphs = list(_paragraphs(pages))
    headings = [own for own in paragraphs if own[0].size > _HEADING_SIZE * usual and len(_text(own)) < _LONGEST_HEADING]
    headline = max((own for own in paragraphs[:8] if own in headings[:8]), key=lambda own: own[0].size, default=None)
    tags = {id(own): "h1" if own is headline else "h2" for own in headings}
    html = "".join(f"<{tags.get(id(own), 'p')}>{_html(own)}</{tags.get(id(own), 'p')}>" for own in paragraphs)
    if "<font" not in html and looks_like_kruti_dev(" ".join(map(_text, paragraphs[:50]))):  # Its font has no name.
        html = f'<div style="font-family: Kruti Dev">{html}</div>'
    if len(_I_AT_START.findall(html)) > 0.1 * html.count("ि"):
        html = _I_BEFORE.sub(r"\1ि", html)
    html = _LEADER.sub(" … ", html)
    html += "".join(f'<a href="{escape(url)}"></a>' for url in dict.fromkeys(pdf.links))
    title, author = (tidy(pdf.metadata.get(name, ""))[:300] for name in ("Title", "Author"))
    note = (
        f"only its first {len(pages):,} of {pdf.page_count:,} pages were read" if len(pages) < pdf.page_count else None
    )
    title, author = "" if _NO_TITLE.fullmatch(title) else title, "" if _NO_AUTHOR.fullmatch(author) else author
    return Plain(html, PDF, title, author or None, _day(pdf.metadata.get("CreationDate", "")), note)


def _without_edges(pages: list[list[Line]]) -> list[list[Line]]:
    """A line at the top or the foot goes if it is there, apart from its numbers, on many pages."""

    def edges(page: list[Line]) -> dict[int, tuple[str, float]]:
        ordered = sorted(range(len(page)), key=lambda n: page[n].first_y)
        places = ordered[:_EDGE_LINES] + ordered[-_EDGE_LINES:]
        return {n: (re.sub(r"\d+", "0", page[n].text), round(page[n].first_y / 4)) for n in places}

    found = list(map(edges, pages))
    counts = Counter(key for own in found for key in set(own.values()))
    least = max(2, min(len(pages) / 3, 8))
    kept = [
        [line for n, line in enumerate(page) if n not in own or counts[own[n]] < least]
        for page, own in zip(pages, found, strict=True)
    ]
    return kept if any(kept) else pages


def _paragraphs(pages: list[list[Line]]) -> Iterator[list[Line]]:
    drops = defaultdict(list)
    for last, line in (pair for page in pages for pair in pairwise(page)):
        if last.size == line.size and last.last_y - line.first_y > line.size / 2:
            drops[line.size].append(last.last_y - line.first_y)
    steps = {size: sorted(own)[len(own) // 4] for size, own in drops.items()}  # Most of them lie within paragraphs.
    held: list[Line] = []
    for page in pages:
        widest = max((line.right for line in page), default=0.0)
        for line in page:
            if held and _is_break(held[-1], line, steps.get(line.size, 0.0), widest):
                yield held
                held = []
            held.append(line)
    if held:
        yield held


def _is_break(last: Line, line: Line, step: float, widest: float) -> bool:
    drop, ends_sentence = last.last_y - line.first_y, last.text.endswith((".", "!", "?", "।", ":", "。"))
    if abs(line.size - last.size) > 0.1 * last.size or _ITEM.match(line.text):
        return True
    if drop < -last.size:  # A new column or page.
        return ends_sentence
    is_short = last.right < _SHORT_LINE * widest
    runs_on = not (ends_sentence or is_short) and line.text[0].islower()
    is_far = drop > min(2.5 * line.size, math.inf if runs_on else max(_PARAGRAPH_GAP * step, 1.4 * line.size))
    return is_far or (ends_sentence and is_short)


def _text(lines: list[Line]) -> str:
    return " ".join(line.text for line in lines)


def _html(lines: list[Line]) -> str:
    return " ".join(line.html for line in lines)


def _day(stamp: str) -> str | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat(stamp.removeprefix("D:")[:8]).isoformat()
    return None
