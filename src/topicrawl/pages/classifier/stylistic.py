"""The stylistic view: where each block stands, how it is marked up and what is around it, whatever it says."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.pages.classifier.arrays import Floats, indices, log, side_by_side, sums_before
from topicrawl.pages.classifier.structure import Structure, structure_of
from topicrawl.pages.declarations import Declarations
from topicrawl.pages.layout import BOLD, CODE, HEADINGS, ITALIC, Layout

_FONT_OF_TAG = {"h1": 2.0, "h2": 1.5, "h3": 1.17, "h4": 1.0, "h5": 0.83, "h6": 0.67}  # As browsers have them.
_FONT_SIZE = re.compile(r"font-size\s*:\s*(\d{0,4}\.?\d{1,4})(px|pt|r?em|%)")
_FONT_UNITS = {"px": 1 / 16, "pt": 1 / 12, "em": 1.0, "rem": 1.0, "%": 0.01}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# The rows of a page's looks.
_FONT, _HIDDEN, _H1, _HEADING, _PARAGRAPH, _BOLD, _ITALIC, _CODE, _IMAGES, _FIELDS, _FRAMES, _WIDTH, _HEIGHT = range(13)
_ROW_OF = {BOLD: _BOLD, ITALIC: _ITALIC, CODE: _CODE, "img": _IMAGES, "input": _FIELDS, "iframe": _FRAMES}


@dataclass(frozen=True, slots=True)
class StylisticView:
    features: Floats
    group_features: Floats
    structure: Structure


def stylistic_view(layout: Layout, declared: Declarations, sizes: Floats, link_shares: Floats) -> StylisticView:
    """Sizes and link shares describe a block's neighbours and groups here, never the block itself."""
    count, structure, looks = len(layout.blocks), structure_of(layout, declared), _looks(layout)
    prose = sizes * (1 - link_shares) * np.minimum(1, sizes / 80)
    amounts = sizes, prose, prose * looks[_PARAGRAPH], sizes * link_shares, *looks[[_HEADING, _H1, _IMAGES, _FIELDS]]
    before = sums_before(side_by_side(*amounts))
    totals, numbers, kinds, fonts = before[-1] + 1, np.arange(count), structure.kinds, np.log(looks[_FONT])
    from_headline = (numbers - looks[_H1].argmax()) if totals[5] > 1 else np.zeros(count)
    around = np.zeros((2, count + 2), np.float32)
    around[0, 1:-1], around[1, 1:-1] = log(sizes), link_shares
    prose_before, steps = before[:, 1] / totals[1], log(numbers)
    features = side_by_side(
        numbers / count,
        steps,
        steps[::-1],
        prose_before[:-1],
        prose_before[1:],
        np.sign(from_headline),
        log(np.abs(from_headline)),
        log(structure.depths),
        fonts - fonts @ sizes / totals[0],
        *np.minimum(1, looks[_HIDDEN:_IMAGES]),
        *log(looks[_IMAGES:]),
        log(np.bincount(kinds) - 1)[kinds],
        (np.bincount(kinds, prose) / totals[1])[kinds],
        *around[:, :-2],
        *around[:, 2:],
    )
    return StylisticView(features, _group_features(structure, before, prose), structure)


def _group_features(structure: Structure, before: NDArray[Any], prose: Floats) -> Floats:
    """`before` has the running sums of size, prose, prose in paragraphs, linked size, and some counts."""
    firsts, ends, parents, kinds = structure.firsts, structure.ends, structure.parents, structure.group_kinds
    held, totals, lengths = (before[ends] - before[firsts]).T, before[-1] + 1, ends - firsts
    return side_by_side(
        *log(np.array([lengths, held[0] / lengths, structure.group_depths, np.bincount(kinds)[kinds] - 1])),
        *log(held),
        *(held[:3] / totals[:3, None]),
        held[1] / (held[1][parents] + 1),
        *(held[1:4:2] / (held[0] + 1)),
        firsts / len(prose),
        ends / len(prose),
        before[firsts, 1] / totals[1],
        np.bincount(structure.homes, prose, len(firsts)) / totals[1],
        log(np.bincount(parents, minlength=len(firsts))),
    )


def _looks(layout: Layout) -> Floats:
    blocks = layout.blocks
    looks = np.zeros((_HEIGHT + 1, len(blocks)), np.float32)
    looks[_FONT] = 1
    looks[_PARAGRAPH] = indices([block.box.tag == "p" for block in blocks])
    for box in layout.boxes[1:]:
        if box.tag in HEADINGS:
            looks[_FONT, box.first : box.end] = _FONT_OF_TAG[box.tag]
            looks[_H1 if box.tag == "h1" else _HEADING, box.first : box.end] = 1
        if "style" in box.attributes or "hidden" in box.attributes:
            font, is_hidden = _styled((box.attributes.get("style") or "")[:500])
            if font:
                looks[_FONT, box.first : box.end] = font
            if is_hidden or "hidden" in box.attributes:
                looks[_HIDDEN, box.first : box.end] = 1
    cells, shares = [], []
    for number, block in enumerate(blocks):
        for span in block.spans:
            if span.mark in _ROW_OF and block.has_text:
                cells.append(_ROW_OF[span.mark] * len(blocks) + number)
                shares.append(len("".join(block.parts[span.first : span.end])) / len(block.text))
    np.add.at(looks.reshape(-1), indices(cells), np.array(shares, np.float32))
    for number, (tag, attributes) in layout.objects:
        looks[_ROW_OF[tag], number] += 1
        for row, pixels in (_WIDTH, attributes.get("width")), (_HEIGHT, attributes.get("height")):
            if pixels and pixels.isdecimal():
                looks[row, number] = int(pixels[:4])
    return looks


@lru_cache(maxsize=5000)
def _styled(style: str) -> tuple[float | None, bool]:
    """The font size that a style attribute sets, where 1 is the usual, and whether it hides."""
    size = _FONT_SIZE.search(style)
    font = min(5.0, max(0.2, float(size[1]) * _FONT_UNITS[size[2]])) if size else None
    return font, bool(_HIDING_STYLE.search(style))
