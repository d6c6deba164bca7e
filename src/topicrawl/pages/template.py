"""A site's template: the paragraphs that many of its pages repeat inside their bodies."""

import struct
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, islice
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

    @property
    def is_heading(self) -> bool:
        return self.kind == _HEADING


def key_of_block(block: Block) -> int:
    return zlib.crc32(block.text.encode())


def pack_pieces(items: Sequence[Block | Table], texts: Sequence[str], markdowns: Sequence[str]) -> bytes:
    packed = []
    for item, text, markdown in zip(items, texts, markdowns, strict=True):
        key, kind = 0, _FIXED
        if isinstance(item, Block) and text and not _may_rightly_repeat(item):
            key, kind = key_of_block(item), _HEADING if item.box.tag in HEADINGS else _PARAGRAPH
        packed.append(_PACKED.pack(key, kind, len(text), len(markdown)))
    return b"".join(packed)


def _may_rightly_repeat(block: Block) -> bool:
    """As code and definitions do in a manual."""
    return any(box.tag in ("pre", "dt", "dd") for box in islice(block.box.lineage(), 3))


def template_of(sample: Sequence[bytes]) -> frozenset[int]:
    """The keys that repeat, from the packed pieces of some distinct pages of a site."""
    pages = Counter(key for packed in sample for key in {piece[0] for piece in _PACKED.iter_unpack(packed) if piece[1]})
    return frozenset(key for key, count in pages.items() if count >= max(_MIN_PAGES, _MIN_SHARE * len(sample)))


def unpack_pieces(packed: bytes) -> list[Piece]:
    return list(map(Piece._make, _PACKED.iter_unpack(packed)))


def outside_template(pieces: list[Piece], template: Collection[int]) -> list[bool]:
    """Which pieces stay when the template is cut from a page."""
    stays: list[bool] = []
    for is_repeated, group in groupby(pieces, lambda piece: piece.key in template):
        run = list(group)
        cut = len(run) if is_repeated else 0
        if len(stays) + len(run) < len(pieces):
            while cut and run[cut - 1].is_heading:  # It heads what follows.
                cut -= 1
            if sum(piece.text for piece in run[:cut] if piece.kind == _PARAGRAPH) < _MIN_CHARACTERS:
                cut = 0
        stays += [False] * cut + [True] * (len(run) - cut)
    return stays
