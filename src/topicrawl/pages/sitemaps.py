"""Reads listings, which name pages but are not pages: sitemaps, sitemap indexes, RSS and Atom feeds, and llms.txt."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape

from lxml import etree
from markdown_it import MarkdownIt

from topicrawl.pages.blocks import tidy
from topicrawl.pages.compression import GZIP_MARK, CutOffError, decoded
from topicrawl.pages.decoding import decode
from topicrawl.pages.media_types import MAX_FILE_BYTES

MAX_ENTRIES = 50_000  # The limit of sitemaps.org.

_ROOT = re.compile(
    r"\s*(?:(?:<!--.*?-->|<!DOCTYPE[^>\[]*\[.*?\]\s*>|<[?!][^>]*>)\s*)*+"
    r"(<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)\b)",
    re.DOTALL,
)
# After its first fault, libxml2 drops every reference, which would turn ?a=1&amp;b=2 into ?a=1b=2. So ampersands pass
# through it as a private character, and references are resolved afterwards. That also lets bare ones through.
_AMPERSAND, _STAND_IN = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))|&", re.DOTALL), "\U0010fffd"
_REFERENCE = re.compile(rf"{_STAND_IN}((?:amp|lt|gt|quot|apos|#\d{{1,7}}|#x[\da-fA-F]{{1,6}});)?")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENTRY_TAGS = ("url", "sitemap", "item", "entry")
_FEED_ROOTS = ("rss", "feed", "RDF")
_DATE_TAGS = ("lastmod", "updated")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_MAX_BASES = 8
_PERMALINK_DEPTH = 1000  # Any link goes before it.


@dataclass(slots=True)
class Listed:
    href: str = ""
    title: str = ""
    is_listing: bool = False
    bases: tuple[str, ...] = ()
    """The values of xml:base around it, the outermost first."""
    lastmod: float | None = None


@dataclass(frozen=True, slots=True)
class Listing:
    entries: list[Listed]
    damage: str | None = None
    """The first fault in it, around which entries may have been lost."""


def read_listing(content: bytes, *, may_be_text: bool) -> Listing | None:
    """None if this is no listing. `may_be_text` admits a URL on each line."""
    damage = None
    try:
        if content.startswith(GZIP_MARK):
            content = decoded(content, "gzip", MAX_FILE_BYTES, must_be_whole=True)
    except CutOffError:
        content, damage = decoded(content, "gzip", MAX_FILE_BYTES), "a break in its compressed body"
    if _ROOT.match(decode(content[:4096])):
        listing = _read_xml(decode(content))
        return Listing(listing.entries, damage or listing.damage)
    if not may_be_text:
        return None
    lines = (line.strip() for line in decode(content).splitlines())
    entries = [Listed(line) for line in lines if line.startswith(("http://", "https://"))]
    return Listing(entries[:MAX_ENTRIES], damage) if entries else None


def read_llms_txt(text: str) -> Listing | None:
    """It is Markdown, whose links are the pages that a site recommends to language models."""
    entries = []
    for block in MarkdownIt().parse(text):
        entry = None
        for token in block.children or ():
            if token.type == "link_open":
                entries.append(entry := Listed(str(token.attrs["href"])))
            elif token.type == "link_close":
                entry = None
            elif entry:
                entry.title = (entry.title + token.content)[:200]
    return Listing(entries[:MAX_ENTRIES]) if entries else None


def _read_xml(text: str) -> Listing:
    root = _ROOT.match(text)
    # Starting at the root leaves out any DTD, and with it all entities that could expand or be fetched.
    source = _CONTROLS.sub(" ", text[root.start(1) if root else 0 :])
    source = _AMPERSAND.sub(lambda match: match[1] or _STAND_IN, source)
    parser = etree.XMLParser(target=_EntryCollector(), recover=True, huge_tree=True, encoding="utf-8")
    entries = etree.fromstring(source.encode(errors="replace"), parser)
    faults = parser.error_log.filter_from_fatals()
    return Listing(entries, f"a fault in its XML: {tidy(faults[0].message)[:100]}" if faults else None)


class _EntryCollector:
    """A parser's target, so that no tree is built. A tag that is left open puts all that follows deeper than it is."""

    def __init__(self) -> None:
        self._entries: list[Listed] = []
        self._entry: Listed | None = None
        self._entry_tag = ""
        self._depth = 0  # Below the entry.
        self._href_depth = 0
        self._text: list[str] = []
        self._bases: list[tuple[str, ...]] = []  # For each element that is open.
        self._is_feed = False
        self._is_permalink = False

    def close(self) -> list[Listed]:
        self._end_entry()
        return self._entries

    def data(self, text: str) -> None:
        self._text.append(text)

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        tag = _local(name)
        self._text.clear()
        self._is_feed |= not self._bases and tag in _FEED_ROOTS
        bases = self._bases[-1] if self._bases else ()
        self._bases.append(
            (*bases, _resolved(attributes[_XML_BASE]))[:_MAX_BASES] if _XML_BASE in attributes else bases
        )
        self._is_permalink = tag == "guid" and attributes.get("isPermaLink", "true").lower() == "true"
        is_entry = tag in _ENTRY_TAGS and not (self._is_feed and tag == "url")  # A feed's `url` is its logo.
        if name == self._entry_tag or (self._entry is None and is_entry):
            self._end_entry()
            self._entry = Listed(is_listing=tag == "sitemap")
            self._entry_tag = name
            self._depth = 0
        elif self._entry is not None:
            self._depth += 1
            if tag == "link" and attributes.get("rel", "alternate") == "alternate":
                self._offer(_resolved(attributes.get("href", "")), self._depth)

    def end(self, name: str) -> None:
        self._end(name)
        del self._bases[-1:]

    def _end(self, name: str) -> None:
        if self._entry is None:
            return
        tag = _local(name)
        text = _resolved("".join(self._text)).strip()
        self._text.clear()
        if self._depth == 0:
            if not self._entry.href and text.startswith("http"):  # Some leave out the `loc` element.
                self._entry.href = text
            self._end_entry()
            return
        if tag == "link" or (tag == "loc" and self._depth == 1):  # A deeper `loc` is an image's or a video's.
            self._offer(text, self._depth)
        elif tag == "guid" and self._is_permalink and text.startswith(("http://", "https://", "/")):
            self._offer(text, _PERMALINK_DEPTH)
        elif tag in _DATE_TAGS and self._depth == 1:
            self._entry.lastmod = _seconds(text)
        elif tag == "title":
            self._entry.title = self._entry.title or tidy(text)[:200]
        self._depth -= 1

    def _offer(self, href: str, depth: int) -> None:
        """The first of those nearest to the entry is its own."""
        if self._entry and href and (not self._entry.href or depth < self._href_depth):
            self._entry.href = href
            self._entry.bases = self._bases[-1]
            self._href_depth = depth

    def _end_entry(self) -> None:
        if self._entry and self._entry.href and len(self._entries) < MAX_ENTRIES:
            self._entries.append(self._entry)
        self._entry = None


def _resolved(text: str) -> str:
    return _REFERENCE.sub(lambda match: unescape(f"&{match[1]}") if match[1] else "&", text)


def _seconds(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _local(name: str) -> str:
    """Without its namespace, declared or not."""
    return name.rpartition("}")[2].rpartition(":")[2]
