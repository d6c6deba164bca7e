"""A site's template: the paragraphs that many of its pages repeat inside their bodies."""

import struct
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from topicrawl.pages.layout import HEADINGS, Block
from topicrawl.pages.tables import Table

# Judgement, checked on Debian's manuals, which rightly say "Description" and "Note" on page after page.
_MIN_PAGES, _MIN_SHARE = 5, 1 / 3
_MIN_CHARACTERS = 30  # Of a run of repeated paragraphs, unless it ends the page.
_FIXED, _PARAGRAPH, _HEADING = range(3)
_PACKED = struct.Struct("<IBII")  # Stored in crawl folders, as are the keys.


class Piece(NamedTuple):
    """One block or table of a body, with its length in the text and in the Markdown."""

    key: int
    kind: int
    text: int
    markdown: int


def key_of_block(block: Block) -> int:
    return zlib.crc32(block.text.encode())


def pack_pieces(items: Sequence[Block | Table], texts: Sequence[str], markdowns: Sequence[str]) -> bytes:
    packed = []
    for item, text, markdown in zip(items, texts, markdowns, strict=True):
        key, kind = 0, _FIXED
        if isinstance(item, Block) and item.box.tag != "pre":
            key, kind = key_of_block(item), _HEADING if item.box.tag in HEADINGS else _PARAGRAPH
        packed.append(_PACKED.pack(key, kind, len(text), len(markdown)))
    return b"".join(packed)


def template_of(sample: Sequence[bytes]) -> frozenset[int]:
    """The keys that repeat, from the packed pieces of some distinct pages of a site."""
    pages = Counter(key for packed in sample for key in {piece[0] for piece in _PACKED.iter_unpack(packed) if piece[1]})
    return frozenset(key for key, count in pages.items() if count >= max(_MIN_PAGES, _MIN_SHARE * len(sample)))


def without_template(text: str, markdown: str, packed: bytes, template: Collection[int]) -> tuple[str, str]:
    """A page that is all template stays as it is."""
    pieces = list(map(Piece._make, _PACKED.iter_unpack(packed))) if template else []
    stays: list[bool] = []
    for is_repeated, group in groupby(pieces, lambda piece: piece.key in template):
        run = list(group)
        cut = len(run) * is_repeated
        if len(stays) + len(run) < len(pieces):
            while cut and run[cut - 1].kind == _HEADING:  # It heads what follows.
                cut -= 1
            cut *= sum(piece.text for piece in run[:cut] if piece.kind == _PARAGRAPH) >= _MIN_CHARACTERS
        stays += [False] * cut + [True] * (len(run) - cut)
    if all(stays) or not any(stays):
        return text, markdown
    text, markdown = _cut(text, [p.text for p in pieces], stays), _cut(markdown, [p.markdown for p in pieces], stays)
    return text, markdown


def _cut(whole: str, lengths: list[int], stays: list[bool]) -> str:
    """The pieces end `whole`, and each has before it the line breaks that set it apart."""
    start = len(whole) - sum(lengths)
    kept = [whole[:start]]
    for length, does_stay in zip(lengths, stays, strict=True):
        kept += [whole[start : start + length]] * does_stay
        start += length
    return "".join(kept).lstrip("\n")
