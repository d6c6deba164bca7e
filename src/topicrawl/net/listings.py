"""Reads listings, which name pages but are not pages: sitemaps, sitemap indexes, and RSS and Atom feeds."""

import re
from contextlib import suppress
from dataclasses import dataclass
from xml.parsers import expat

from topicrawl.net.media import MOST_FILE_BYTES
from topicrawl.net.messages import inflate
from topicrawl.pages.blocks import tidy
from topicrawl.pages.decoding import decode

MOST_ENTRIES = 50_000  # The limit of sitemaps.org.

_ROOT = re.compile(r"\s*(?:<[?!][^>]*>\s*)*+(<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)\b)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_BARE_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_ENTRY_TAGS = ("url", "sitemap", "item", "entry")


@dataclass(slots=True)
class Listed:
    href: str = ""
    title: str = ""
    is_listing: bool = False


def read_listing(content: bytes, *, may_be_text: bool) -> list[Listed] | None:
    """The entries up to the first fault, or None if this is no listing. `may_be_text` admits a URL on each line."""
    if content.startswith(b"\x1f\x8b"):
        content = inflate(content, MOST_FILE_BYTES)
    if _ROOT.match(_COMMENT.sub("", decode(content[:4096]))):
        return _XmlListing().read(_COMMENT.sub("", decode(content)))
    if not may_be_text:
        return None
    lines = (line.strip() for line in decode(content).splitlines())
    return [Listed(line) for line in lines if line.startswith(("http://", "https://"))][:MOST_ENTRIES] or None


class _XmlListing:
    def __init__(self) -> None:
        self._entries: list[Listed] = []
        self._entry: Listed | None = None
        self._depth = 0  # Below the entry.
        self._text: list[str] = []

    def read(self, text: str) -> list[Listed]:
        root = _ROOT.match(text)
        # Starting at the root leaves out any DTD, and with it all entities that could expand or be fetched.
        source = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text[root.start(1) if root else 0 :])
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        with suppress(expat.ExpatError):
            parser.Parse(source, True)
        return self._entries

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        self._text.clear()
        if self._entry is not None:
            self._depth += 1
            if tag == "link" and self._depth == 1 and attributes.get("rel", "alternate") == "alternate":
                self._entry.href = self._entry.href or attributes.get("href", "")
        elif tag in _ENTRY_TAGS:
            self._entry, self._depth = Listed(is_listing=tag == "sitemap"), 0

    def _end(self, name: str) -> None:
        if (entry := self._entry) is None:
            return
        tag, text = name.rpartition(":")[2], "".join(self._text).strip()
        if self._depth == 0:
            if not entry.href and text.startswith("http"):  # Some leave out the `loc` element.
                entry.href = text
            if entry.href and len(self._entries) < MOST_ENTRIES:
                self._entries.append(entry)
            self._entry = None
        elif tag in ("loc", "link") and self._depth == 1:  # A deeper `loc` is an image's or a video's.
            entry.href = entry.href or text
        elif tag == "title":
            entry.title = entry.title or tidy(text)[:200]
        self._depth -= 1
        self._text.clear()
