"""The stylistic view: where each block stands, how it is marked up and what is around it, whatever it says.

A group is a run of two or more blocks that some box holds exactly. Wrappers around the same run make one group, and
those around a single block count as part of that block. The first group is the whole page.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from topicrawl.pages.blocks import HEADINGS, Block, Layout, names_of
from topicrawl.pages.classifier.arrays import Bags, Floats, log, numbered, side_by_side
from topicrawl.pages.declarations import Declarations
from topicrawl.text.scanning import Indices, scan

_FONT_OF_TAG = {"h1": 2.0, "h2": 1.5, "h3": 1.17, "h5": 0.83, "h6": 0.67}  # As browsers have them.
_FONT_SIZE = re.compile(r"font-size\s*:\s*(\d{0,4}\.?\d{1,4})(px|pt|r?em|%)")
_FONT_UNITS = {"px": 1 / 16, "pt": 1 / 12, "em": 1.0, "rem": 1.0, "%": 0.01}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MARKS = {"**": 0, "*": 1, "`": 2}
_MOST_NAME_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class StylisticView:
    features: Floats
    names: Bags
    group_features: Floats
    group_names: Bags
    firsts: Indices
    ends: Indices
    """Group n holds the blocks from `firsts[n]` to `ends[n]`."""
    homes: Indices
    """The smallest group that each block is in."""
    kinds: Indices
    """Equal for blocks that are marked up alike, in groups that are marked up alike."""


@dataclass(slots=True)
class _Tree:
    """The groups, and what each block inherits from its boxes."""

    names: list[str]
    spans: list[tuple[int, int, int, int]]  # First block, end, parent group and depth.
    block_names: list[str]
    classes: list[str | None] = field(default_factory=lambda: [None])
    places: list[tuple[int, float, bool]] = field(default_factory=lambda: [(0, 1.0, False)])  # By box: group, font, hidden.


def stylistic_view(layout: Layout, declared: Declarations, sizes: Floats, link_shares: Floats) -> StylisticView:
    """Sizes and link shares describe a block's neighbours and groups here, never the block itself."""
    blocks, count, tree = layout.blocks, len(layout.blocks), _tree(layout, declared)
    places = np.array([tree.places[block.box.index] for block in blocks], np.float32).T
    homes, fonts, hidden = places[0].astype(np.intp), np.log(places[1]), places[2]
    tags = [block.box.tag for block in blocks]
    group_kinds = numbered(tree.classes)
    marked = [block.box.attributes.get("class") for block in blocks]
    kinds = numbered(list(zip(tags, marked, group_kinds[homes].tolist(), strict=True)))
    shapes = np.array([_shape(block) if block.spans or block.objects else _PLAIN for block in blocks], np.float32).T
    is_h1 = np.array([tag == "h1" for tag in tags])
    prose = sizes * (1 - link_shares) * np.minimum(1, sizes / 80)
    is_paragraph, is_heading = np.array([tag == "p" for tag in tags]), np.array([tag in HEADINGS for tag in tags])
    amounts = side_by_side(sizes, prose, prose * is_paragraph, sizes * link_shares, is_heading, is_h1, *shapes[3:5])
    before = np.vstack([np.zeros(amounts.shape[1]), amounts.cumsum(axis=0, dtype=np.float64)])
    totals, numbers = before[-1] + 1, np.arange(count)
    from_headline = numbers - is_h1.argmax()
    around = np.zeros((2, count + 2), np.float32)
    around[:, 1:-1] = log(sizes), link_shares
    features = side_by_side(
        numbers / count,
        log(numbers),
        log(count - 1 - numbers),
        before[:-1, 1] / totals[1],
        1 - before[1:, 1] / totals[1],
        is_h1.any() * np.sign(from_headline),
        is_h1.any() / (1 + np.abs(from_headline) / 3),
        log([block.box.depth for block in blocks]),
        fonts - fonts @ sizes / totals[0],
        hidden,
        *shapes[:3],
        *log(shapes[3:]),
        log(np.bincount(kinds)[kinds] - 1),
        np.bincount(kinds, prose)[kinds] / totals[1],
        *around[:, :-2],
        *around[:, 2:],
    )
    firsts, ends, parents, depths = np.array(tree.spans, np.intp).T
    held = (before[ends] - before[firsts]).T
    group_features = side_by_side(
        log(ends - firsts),
        *log(held),
        *(held[:3] / totals[:3, None]),
        held[1] / (held[1][parents] + 1),
        held[3] / (held[0] + 1),
        held[1] / (held[0] + 1),
        log(held[0] / (ends - firsts)),
        firsts / count,
        ends / count,
        before[firsts, 1] / totals[1],
        before[ends, 1] / totals[1],
        log(depths),
        log(np.bincount(group_kinds)[group_kinds] - 1),
        np.bincount(homes, prose, len(firsts)) / totals[1],
        log(np.bincount(parents, minlength=len(firsts))),
    )
    found = scan([names[-_MOST_NAME_CHARACTERS:] for names in tree.block_names + tree.names], as_names=True)
    bags = Bags(found.stems, found.bounds)
    names, group_names = bags.rows(0, count), bags.rows(count, count + len(firsts))
    return StylisticView(features, names, group_features, group_names, firsts, ends, homes, kinds)


def _tree(layout: Layout, declared: Declarations) -> _Tree:
    types = [*declared.metas("og:type"), *(kind for kind in declared.stated("@type") if isinstance(kind, str))]
    page = names_of("body", layout.boxes[0].attributes) + "".join(f" is{kind.lower()}" for kind in dict.fromkeys(types))
    tree = _Tree([page], [(0, len(layout.blocks), 0, 0)], [""] * len(layout.blocks))
    names, spans, places, block_names = tree.names, tree.spans, tree.places, tree.block_names
    for box in layout.boxes[1:]:
        place, first, end, attributes = places[box.parent.index if box.parent else 0], box.first, box.end, box.attributes
        if first < end:
            if box.tag in _FONT_OF_TAG or "style" in attributes or "hidden" in attributes:
                font, is_hidden = _styled(box.tag, (attributes.get("style") or "")[:500])
                place = place[0], font or place[1], place[2] or is_hidden or "hidden" in attributes
            own, group = names_of(box.tag, attributes), place[0]
            if end - first == 1:
                block_names[first] += f" {own}"
            elif spans[group][0] == first and spans[group][1] == end:
                names[group] += f" {own}"
            else:
                place = len(names), place[1], place[2]
                names.append(own)
                spans.append((first, end, group, box.depth))
                tree.classes.append(f"{box.tag} {attributes.get('class')}")
        places.append(place)
    for number, block in enumerate(layout.blocks):
        if block.names:
            block_names[number] += block.names
        if block.objects:
            block_names[number] += f" {names_of(*block.objects[0])}"
    return tree


@lru_cache(maxsize=5000)
def _styled(tag: str, style: str) -> tuple[float | None, bool]:
    """The font size that a box sets, where 1 is the usual, and whether it is hidden. Style sheets are not read."""
    size = _FONT_SIZE.search(style)
    font = min(5.0, max(0.2, float(size[1]) * _FONT_UNITS[size[2]])) if size else _FONT_OF_TAG.get(tag)
    return font, bool(_HIDING_STYLE.search(style))


_PLAIN = (0.0,) * 8


def _shape(block: Block) -> tuple[float, ...]:
    """The shares that are bold, italic and code; the numbers of images, fields and frames; the first one's size."""
    shape = list(_PLAIN)
    for span in block.spans:
        if span.mark:
            share = sum(map(len, block.parts[span.first : span.end])) / len(block.text)
            shape[_MARKS[span.mark]] = min(1.0, shape[_MARKS[span.mark]] + share)
    for item in block.objects:
        shape[3 if item.tag == "img" else 4 if item.tag == "input" else 5] += 1
    if block.objects:
        for place, name in (6, "width"), (7, "height"):
            pixels = (block.objects[0].attributes.get(name) or "")[:4]
            shape[place] = int(pixels) if pixels.isdecimal() else 0
    return tuple(shape)
