"""Blocks that belong to the body by where they stand.

The model doubts such scraps, since they look like a site's furniture and count for little in its score. Each rule takes
which blocks are body and which are no byline, and gives the numbers of further ones.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicrawl.pages.classifier.lexical import LexicalView
from topicrawl.pages.layout import HEADINGS, Block, Box

Flags = NDArray[np.bool_]
_CONTENT_TAGS = frozenset("ul ol li dl dt dd table thead tbody tr td th blockquote h2 h3 h4 h5 h6".split())
_MIN_PROSE = 120  # Characters.


def plain_siblings(is_body: Flags, lexical: LexicalView, blocks: Sequence[Block], may_join: Flags) -> list[int]:
    """Code, and lists, tables and sub-headings with no class of their own, that stand beside the body's paragraphs."""
    homes, found = _homes(is_body, blocks), []
    for number in _unlinked(~is_body, lexical):
        is_code = blocks[number].box.tag == "pre"
        box: Box | None = blocks[number].box if is_code or may_join[number] else None
        while box and (
            box.tag == "pre"
            or (box.tag in _CONTENT_TAGS and not box.attributes)
            or (is_code and box.end - box.first == 1)
        ):
            box = box.parent
            if box in homes:
                found.append(number)
                break
    return found


def inner_sections(is_body: Flags, lexical: LexicalView, blocks: Sequence[Block], may_join: Flags) -> list[int]:
    """The code and plain paragraphs of a section that stands beside the body's paragraphs, and has code or body."""
    homes = _homes(is_body, blocks)
    sections: dict[Box, list[int]] = {}
    for number in _unlinked(~is_body, lexical):
        box = blocks[number].box
        is_plain = box.tag == "pre" or (box.tag == "p" and not box.attributes and may_join[number])
        if is_plain and box.parent and box.parent.parent in homes and blocks[box.parent.first].box.tag in HEADINGS:
            sections.setdefault(box.parent, []).append(number)
    return [
        number
        for section, own in sections.items()
        if any(blocks[n].box.tag == "pre" for n in own)
        or lexical.sizes[section.first : section.end] @ is_body[section.first : section.end] > _MIN_PROSE
        for number in own
    ]


def headers(is_body: Flags, lexical: LexicalView, blocks: Sequence[Block], may_join: Flags) -> list[int]:
    """A term whose definition is body, and a sub-heading amid the body that has body right after it."""
    joined, first = is_body.copy(), int(is_body.argmax())
    for number in reversed(_unlinked(~is_body, lexical)):
        if number + 1 < len(blocks) and joined[number + 1]:
            tag = blocks[number].box.tag
            joined[number] = tag == "dt" or (tag in HEADINGS and tag != "h1" and number > first and may_join[number])
    return list((joined & ~is_body).nonzero()[0].tolist())


def _homes(is_body: Flags, blocks: Sequence[Block]) -> set[Box | None]:
    return {block.box.parent for number in is_body.nonzero()[0].tolist() if (block := blocks[number]).box.tag == "p"}


def _unlinked(among: Flags, lexical: LexicalView) -> list[int]:
    return list((among & (lexical.sizes > 0) & (lexical.link_shares < 0.5)).nonzero()[0].tolist())
