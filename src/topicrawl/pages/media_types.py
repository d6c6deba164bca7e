"""What a body is, by its declared type and its first bytes, and how much of it is worth reading."""

import mimetypes
import re
from collections.abc import Collection
from contextlib import suppress

from topicrawl.pages.compression import GZIP_MARK, decoded
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.pages.formats import HTML, OFFICE, OFFICE_TYPES, PDF, TEXT, ZIP_MARK, is_office, is_pdf
from topicrawl.urls.parsing import path_of

MIB = 1024 * 1024
# The first is by judgement, far beyond real pages. The other is the limit of sitemaps.org.
MAX_PAGE_BYTES, MAX_FILE_BYTES = 20 * MIB, 50 * MIB
SNIFFED_BYTES = 2048
XML = "application/xml"
_HTML_TYPES = (HTML, "application/xhtml+xml")
_TEXT_TYPES = (TEXT, "text/markdown", "text/x-markdown")
_OFFICE_TYPES = frozenset([*OFFICE_TYPES.values(), "text/rtf"])
_VAGUE = re.compile(
    r"|.*/(?:x-)?(?:pdf|g?zip|zip-compressed|octet-stream|(?:force-)?download|unknown|\*|(?:rss\+|atom\+|rdf\+)?xml)"
)
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head|body)\b", re.I | re.S)
_HTML_TAG = re.compile(r"<(?:!doctype html|html|head|body|p|h1|div|br|table|main|a href)\b", re.I)
_LISTING_TAG = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)\b")


def may_be_readable(media_type: str) -> bool:
    """Before any of the body has come."""
    return media_type in _HTML_TYPES + _TEXT_TYPES or media_type in _OFFICE_TYPES or bool(_VAGUE.fullmatch(media_type))


def kind_of(media_type: str, start: bytes) -> str | None:
    """One of HTML, TEXT, PDF, OFFICE and XML, where XML may be gzipped; None if it is nothing that can be read."""
    start = start[:SNIFFED_BYTES]
    if is_pdf(start):
        return PDF
    if is_office(start) or (media_type in _OFFICE_TYPES and start.startswith(ZIP_MARK)):
        return OFFICE
    is_gzipped = start.startswith(GZIP_MARK)
    with suppress(ValueError):
        start = decoded(start, "gzip", SNIFFED_BYTES)
    if is_binary(start):
        return None
    text = decode(start, "charset=latin1")
    if _LISTING_TAG.search(text) and not _HTML_START.match(text):
        return XML
    if is_gzipped:
        return None
    if media_type in _HTML_TYPES or _HTML_START.match(text):
        return HTML
    if media_type in _TEXT_TYPES:
        return TEXT
    return HTML if _HTML_TAG.search(text) else None if media_type else TEXT


def opens_as_html(start: bytes) -> bool:
    return bool(_HTML_START.match(decode(start, "charset=latin1")))


def type_by_suffix(url: str) -> str | None:
    path = path_of(url)
    return OFFICE_TYPES.get(path.rpartition(".")[2].lower()) or mimetypes.guess_type(path)[0]


def custom_type_of(url: str, media_type: str, start: bytes, custom_types: Collection[str]) -> str | None:
    """Which of the types that the user has readers for this body is. Servers often declare a file's type vaguely."""
    if not custom_types:
        return None
    guesses: list[str | None] = [media_type]
    if _VAGUE.fullmatch(media_type):
        guesses += [type_by_suffix(url), kind_of(media_type, start)]
    return next((guess for guess in guesses if guess in custom_types), None)


def max_bytes_of(kind: str | None) -> int:
    return MAX_FILE_BYTES if kind in (PDF, OFFICE, XML) else MAX_PAGE_BYTES if kind else 0


def too_large(kind: str | None) -> str:
    return f"it is larger than {max_bytes_of(kind or HTML) // MIB} MiB"
