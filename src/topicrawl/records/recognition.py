"""Tells from a page's blocks, at little cost, whether it may be a list page, and of which template."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate

from topicrawl.pages.layout import Block, Box
from topicrawl.records.tree import steady_classes

_FURNITURE = frozenset(["navigation", "footer", "ad", "search", "newsletter", "comment", "site_image", "image"])
FEWEST_RECORDS = 3
LEAST_SHARE = 0.5  # Of a page's content. An article with teasers below it stays an article.
_LONGEST_RECORD = 1500  # Characters, on average. Longer ones are the sections of an article.
_MOST_PROSE = 0.25  # Of the list's text, as body text outside it.


@dataclass(frozen=True, slots=True)
class ListSign:
    template: str
    """The same for pages whose lists are marked up alike."""
    characters: int
    """Of the page's content."""


def list_sign(blocks: list[Block]) -> ListSign | None:
    """Most of a list page's content is in like siblings that lead with a link, or in the rows of a table."""
    content = [0, *accumulate(len(block.text) * (block.label not in _FURNITURE) for block in blocks)]
    prose = [0, *accumulate(len(b.text) * (b.label == "main" and len(b.text) > 150) for b in blocks)]
    led = [0, *accumulate(map(_leads_with_link, blocks))]
    siblings: dict[tuple[Box | None, str], list[Box]] = defaultdict(list)
    for box in _boxes_of(blocks):
        if content[box.end] > content[box.first]:
            is_row = box.tag == "tr" and box.end - box.first > 1
            if is_row or led[min(box.end, box.first + 6)] > led[box.first]:
                siblings[box.parent, box.tag].append(box)
    # For each key: its records, their content, and the prose in that.
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for (parent, tag), own in siblings.items():
        if len(own) > 1 and parent:
            first, end = own[0].first, min(parent.end, own[-1].end + own[1].first - own[0].end)
            size = content[end] - content[first]
            if size < _LONGEST_RECORD * len(own):
                total = totals[_key(parent, tag, blocks)]
                total[:] = total[0] + len(own), total[1] + size, total[2] + prose[end] - prose[first]
    for block in blocks:
        if block.label not in _FURNITURE and (lines := _linked_lines(block)) >= FEWEST_RECORDS:
            total = totals[_key(block.box, "line", blocks)]
            total[:] = total[0] + lines, total[1] + len(block.text), total[2] + len(block.text)
    key, (count, size, inside) = max(
        totals.items(), key=lambda item: item[1][1] * min(item[1][0], 6), default=("", [0] * 3)
    )
    is_list = count >= FEWEST_RECORDS and size >= LEAST_SHARE * content[-1] and prose[-1] - inside <= _MOST_PROSE * size
    return ListSign(key, content[-1]) if is_list else None


def _boxes_of(blocks: list[Block]) -> list[Box]:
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
