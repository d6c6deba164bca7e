"""What a page says, as hashes: for telling whether it is truly the same as another, and whether it brings news."""

import re
from dataclasses import dataclass
from zlib import crc32

from topicrawl.pages.page import Page
from topicrawl.pages.soft_404 import is_wall
from topicrawl.text.words import paired_words
from topicrawl.urls.parsing import readable, resolve

_MIN_WORDS = 20
# A page may say when it was made and how long that took. A timetable has more than this many times.
_CLOCK, _MAX_CLOCKS = re.compile(r"\d(?:\d?:\d\d:\d\d(?:\.\d+)?|\d{0,3}\.\d{1,9} ?(?:ms|s|sec|seconds)\b)"), 2
_PHRASE_END = re.compile(r"[.!?,;|\n\t।。]")
_PHRASES, _MAX_PHRASES, _MAX_PHRASE_CHARACTERS = 24, 400, 300
_MAX_ITEMS = 500
_MIN_ITEM_CHARACTERS = 20


@dataclass(frozen=True, slots=True)
class Signatures:
    """Stored in crawl folders: a change in how they are made is a change of format."""

    title: int
    wording: int
    """Of the title and the body's words, in any order."""
    figures: int
    """Of the body's numbers, in any order."""
    canonical: str
    """The URL that the page declares to be its own, or else the one that it came from."""
    is_weak: bool
    """Little text, or a login wall."""
    phrases: dict[int, int]
    """A sample of the body's phrases with their lengths in words, without numbers and without the URL's words."""
    items: list[int]
    """Anchor texts, and the text around links."""


def signatures_of(page: Page, url: str, text_words: list[str]) -> Signatures:
    clocks = _CLOCK.findall(page.text)
    passing = paired_words(" ".join(clocks)) if len(clocks) <= _MAX_CLOCKS else []
    title = crc32(page.title.encode())
    declared = page.declarations.links.get("canonical")
    anchors = list(dict.fromkeys(link.text for link in page.links))
    around = {
        block.text
        for link in page.links
        if (block := link.block) and len(block.text) - block.link_characters >= _MIN_ITEM_CHARACTERS
    }
    return Signatures(
        title,
        title * 2**30 + _bag(text_words) - _bag(passing),
        _bag(_numbers(text_words)) - _bag(_numbers(passing)),
        (declared and resolve(declared[0], page.base)) or url,
        len(text_words) < _MIN_WORDS or is_wall(page, len(text_words)),
        _phrases(f"{page.title}\n{page.text or chr(10).join(anchors)}", url),
        sorted(map(crc32, map(str.encode, [*anchors, *around])))[:_MAX_ITEMS],
    )


def _bag(some_words: list[str]) -> int:
    return sum(map(crc32, map(str.encode, some_words)))


def _numbers(some_words: list[str]) -> list[str]:
    return [word for word in some_words if word < ":"]  # It starts with a digit.


def _phrases(text: str, url: str) -> dict[int, int]:
    """Those with the lowest hashes, so that a phrase is in the samples of most pages that have it or of none."""
    pieces = _PHRASE_END.split(text, _MAX_PHRASES)
    distinct = {piece[:_MAX_PHRASE_CHARACTERS].encode().translate(None, b"0123456789").strip() for piece in pieces}
    echoed, found = set(paired_words(readable(url))), {}
    for piece in sorted(distinct, key=crc32)[:_PHRASES]:
        if own := [word for word in paired_words(piece.decode()) if word not in echoed and not word.isdigit()]:
            found[crc32(" ".join(own).encode())] = len(own)
    return found
