"""Tells from a page's blocks, at little cost, whether it may be a list page, and of which template."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from topicrawl.pages.declarations import Declarations
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.layout import Block, Box
from topicrawl.records.segmentation.tree import steady_classes

MIN_RECORDS = 3
_ARTICLE = re.compile("Article|BlogPosting|Recipe")
# These were set on the errors of a part of the labelled pages; the benchmark also reports sets that were left out.
_FURNITURE = frozenset(["navigation", "footer", "ad", "search", "newsletter", "comment", "site_image", "image"])
_MIN_BODY = 400  # Characters. With less, the block model has most likely taken the list for furniture.
_MIN_PARAGRAPH, _LONGEST_INTRODUCTION = 100, 700
_MIN_SHARE, _MIN_SHARE_OF_MANY, _MANY = 0.6, 0.35, 12  # Shops put long advice under a long list.
_LONGEST_RECORD = 800  # Characters, on average. Longer ones are the sections of an article.
_LONGEST_BETWEEN = 500  # Of that, in the siblings that come between those with a link.


@dataclass(frozen=True, slots=True)
class ListSign:
    template: str
    """The same for pages whose lists are marked up alike."""
    characters: int
    """Of the list."""


@dataclass(slots=True)
class _Group:
    records: int = 0
    characters: int = 0
    first: int = 0
    """The index of its first block."""

    def add(self, records: int, characters: int, first: int) -> None:
        self.first = min(self.first, first) if self.records else first
        self.records, self.characters = self.records + records, self.characters + characters


def list_sign(blocks: list[Block], declared: Declarations) -> ListSign | None:
    """Most of a list page's body is in like siblings that have a link, or in the rows of a table."""
    if (
        any(_ARTICLE.search(str(kind)) for kind in declared.stated("@type")[:5])
        and len(declared.stated("headline")) < MIN_RECORDS
    ):
        return None
    if sum(map(_is_of_manual, blocks)) >= MIN_RECORDS:
        return None
    sizes = [len(block.text) * (block.label in BODY_LABELS) for block in blocks]
    if sum(sizes) < _MIN_BODY and max(sizes, default=0) < _MIN_PARAGRAPH:
        sizes = [len(block.text) * (block.label not in _FURNITURE) for block in blocks]
    groups = _groups(blocks, sizes)
    key = max(groups, key=lambda own: groups[own].characters * min(groups[own].records, _MANY), default=None)
    if key is None or groups[key].records < MIN_RECORDS:
        return None
    introduction = sum(size for size in sizes[: groups[key].first] if size >= _MIN_PARAGRAPH)
    if introduction > max(_LONGEST_INTRODUCTION, groups[key].characters / 6):
        return None
    least = _MIN_SHARE_OF_MANY if groups[key].records >= _MANY else _MIN_SHARE
    return ListSign(key, groups[key].characters) if groups[key].characters >= least * sum(sizes) else None


def _is_of_manual(block: Block) -> bool:
    """A listing, or a term that can be linked to, as a function's signature."""
    return block.label in BODY_LABELS and (
        block.box.tag == "pre" or (block.box.tag == "dt" and "id" in block.box.attributes)
    )


def _groups(blocks: list[Block], sizes: list[int]) -> dict[str, _Group]:
    sums, led = [0, *accumulate(sizes)], [0, *accumulate(map(_leads_with_link, blocks))]
    siblings: dict[tuple[Box, str], list[Box]] = defaultdict(list)
    for box in _boxes_of(block for block, size in zip(blocks, sizes, strict=True) if size):
        if box.parent and (led[box.end] > led[box.first] or (box.tag == "tr" and box.end - box.first > 1)):
            siblings[box.parent, box.tag].append(box)
    groups: dict[str, _Group] = defaultdict(_Group)
    for (parent, tag), own in siblings.items():
        if len(own) > 1:
            size = sums[min(parent.end, own[-1].end + own[1].first - own[0].end)] - sums[own[0].first]
            between = size - sum(sums[box.end] - sums[box.first] for box in own)
            if size < _LONGEST_RECORD * len(own) and between < _LONGEST_BETWEEN * len(own):
                groups[_key(parent, tag, blocks)].add(len(own), size, own[0].first)
    for n, (block, size) in enumerate(zip(blocks, sizes, strict=True)):
        if size and (lines := _linked_lines(block)) >= MIN_RECORDS:
            groups[_key(block.box, "line", blocks)].add(lines, size, n)
    return groups


def _boxes_of(blocks: Iterable[Block]) -> list[Box]:
    boxes: dict[int, Box] = {}
    for block in blocks:
        box: Box | None = block.box
        while box and box.index not in boxes:
            boxes[box.index], box = box, box.parent
    return [boxes[index] for index in sorted(boxes)]


def _leads_with_link(block: Block) -> bool:
    if not block.link_characters:
        return False
    if 2 * block.link_characters >= len(block.text):
        return True
    first = min((span.first for span in block.spans if span.href is not None), default=0)
    return block.link_characters > 12 and len("".join(block.parts[:first]).strip()) < 8


def _linked_lines(block: Block) -> int:
    if block.link_characters < len(block.text) / 8:
        return 0
    return min(block.text.count("\n") + 1, sum(span.href is not None for span in block.spans))


def _key(parent: Box, tag: str, blocks: list[Block]) -> str:
    """Tables that differ only in their headers are different templates."""
    steps, box = [tag], parent
    while box.parent:
        steps.append(".".join([box.tag, *steady_classes(box.attributes)[: len(steps) < 3]]))
        box = box.parent
    table = parent.parent if tag == "tr" and parent.parent else None
    heads = (
        [block.text[:20] for block in blocks[table.first : table.end][:12] if block.box.tag == "th"] if table else []
    )
    return " ".join(["/".join(reversed(steps)), *heads[: len(heads) * (len(heads) > 1)]])
