"""What a crawl stores of a page so that its site can have a say later: where each piece stands, and how sure it is.

The pieces that were left out in doubt are stored too. So a page that came early is read anew without being parsed.
"""

import json
import re
import zlib
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from topicrawl.models.network import Floats
from topicrawl.pages.layout import Block, Box, Layout
from topicrawl.pages.tables import Table
from topicrawl.pages.template import key_of_block

STATED = 99.0  # The odds of what the user's selectors have decided.
_MIN_ODDS = -4.5  # Of a block outside the content's span that is still in doubt: about one chance in a hundred.
_MAX_SPARE_CHARACTERS = 30_000
_FIRST_NAME = re.compile(r"[^\s\d]*")


class Place(NamedTuple):
    """A path down the tree, by tags and first class names. It is the same on all pages with one template."""

    key: int
    parent: int
    """Its number among the page's places."""
    left_out: int
    """How many blocks right in it are surely no content."""


class Standing(NamedTuple):
    place: int
    odds: float
    """The log odds of being content, by the page alone."""
    key: int
    """Of its text."""


class Spare(NamedTuple):
    """A piece that was left out."""

    standing: Standing
    before: int
    """The number of the kept piece that it would come before."""
    text: str
    markdown: str


class Outline(NamedTuple):
    places: list[Place]
    """Each comes after its parent."""
    kept: list[Standing]
    """One for each of the page's pieces."""
    spare: list[Spare]

    def pack(self) -> bytes:
        return zlib.compress(json.dumps(self, separators=(",", ":")).encode(), 1)

    @classmethod
    def unpack(cls, data: bytes) -> "Outline":
        places, kept, spare = json.loads(zlib.decompress(data))
        return cls(
            list(map(Place._make, places)),
            list(map(Standing._make, kept)),
            [Spare(Standing._make(standing), *rest) for standing, *rest in spare],
        )


def doubtful_blocks(blocks: list[Block], odds: Floats) -> list[Block]:
    """Those that are left out, and that stand amid the content or have some chance of belonging to it."""
    kept = [number for number, block in enumerate(blocks) if block.is_content] or [0]
    found, room = [], _MAX_SPARE_CHARACTERS
    for number, (block, own) in enumerate(zip(blocks, odds.tolist(), strict=True)):
        is_in_doubt = own > _MIN_ODDS or (kept[0] < number < kept[-1] and own > -STATED)
        if is_in_doubt and not block.is_content and block.box.tag != "button" and len(block.text) <= room:
            found.append(block)
            room -= len(block.text)
    return found


def outline_of(
    layout: Layout, odds: Floats, kept: Sequence[Block | Table], spare: Sequence[tuple[Block | Table, str, str]]
) -> Outline:
    """`spare` has each doubtful item with its text and its Markdown."""
    keys, parents, place_of = _places(layout.boxes)
    numbers = {block: number for number, block in enumerate(layout.blocks)}
    bounded = odds.clip(-STATED, STATED).tolist()
    unlisted = set(layout.blocks)

    def standing(item: Block | Table) -> Standing:
        blocks = _blocks_of(item)
        unlisted.difference_update(blocks)
        mean = sum(bounded[numbers[block]] for block in blocks) / len(blocks)
        key = key_of_block(item) if isinstance(item, Block) else sum(map(key_of_block, blocks))
        return Standing(place_of[item.box.index], round(mean, 1), key)

    standings, starts = list(map(standing, kept)), [numbers[_blocks_of(item)[0]] for item in kept]
    spares = [
        Spare(standing(item), bisect(starts, numbers[_blocks_of(item)[0]]), text, markdown)
        for item, text, markdown in spare
    ]
    left_out = Counter(place_of[block.box.index] for block in unlisted)
    return Outline([Place(key, parents[n], left_out[n]) for n, key in enumerate(keys)], standings, spares)


def _blocks_of(item: Block | Table) -> list[Block]:
    return [item] if isinstance(item, Block) else [block for row in item.rows for cell in row for block in cell]


def _places(boxes: list[Box]) -> tuple[list[int], list[int], list[int]]:
    """The key and the parent of each distinct place, and the place of each box."""
    keys, parents, place_of = [0], [0], [0]
    known: dict[tuple[int, str, str | None], int] = {}
    numbers: dict[int, int] = {}
    for box in boxes[1:]:
        parent, get = place_of[box.parent.index if box.parent else 0], box.attributes.get
        step = parent, box.tag, get("class") or (get("id") if box.tag == "div" else None)
        if step not in known:
            name = _FIRST_NAME.match((step[2] or "").lstrip())
            key = zlib.crc32(f"{box.tag}.{name[0] if name else ''}".encode(), keys[parent])
            known[step] = numbers.setdefault(key, len(keys))
            if known[step] == len(keys):
                keys.append(key)
                parents.append(parent)
        place_of.append(known[step])
    return keys, parents, place_of
