"""What a page says, as hashes: for telling whether it is truly the same as another, and whether it brings news."""

import re
from dataclasses import dataclass
from zlib import crc32

from topicrawl.pages.page import Page
from topicrawl.pages.readings import readings_in
from topicrawl.pages.volatile import without_volatile
from topicrawl.text.words import paired_words
from topicrawl.urls.parsing import readable, resolve

_MIN_WORDS = 20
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
    """It has little text."""
    phrases: dict[int, int]
    """A sample of the body's phrases with their lengths in words, without numbers and without the URL's words."""
    readings: list[int]
    """A sample of the body's lines that have figures, with those."""
    items: list[int]
    """Anchor texts, and the text around links."""


def signatures_of(page: Page, url: str, text_words: list[str]) -> Signatures:
    text = without_volatile(page.text)
    lasting = text_words if text == page.text else paired_words(text)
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
        title * 2**30 + _bag(lasting),
        _bag(_numbers(lasting)),
        (declared and resolve(declared[0], page.base)) or url,
        len(text_words) < _MIN_WORDS,
        _phrases(f"{page.title}\n{text or chr(10).join(anchors)}", url),
        readings_in(text, url),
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
