"""A page's tree, reduced to groups, and the names that its markup gives to groups and blocks.

A group is a run of two or more blocks that some box holds exactly. Wrappers around the same run make one group, and
those around a single block count as part of that block. The first group is the whole page.
"""

from dataclasses import dataclass

import numpy as np

from topicrawl.pages.classifier.arrays import Bags, Matrix, indices, numbered, ones_at
from topicrawl.pages.declarations import Declarations
from topicrawl.pages.layout import Attributes, Layout
from topicrawl.text.scanning import Indices, scan

_MAX_NAME_CHARACTERS = 150


@dataclass(frozen=True, slots=True)
class Structure:
    firsts: Indices
    ends: Indices
    """Group n holds the blocks from `firsts[n]` to `ends[n]`."""
    parents: Indices
    group_depths: Indices
    group_kinds: Indices
    """Equal for groups that are marked up alike."""
    homes: Indices
    """The smallest group that each block is in."""
    depths: Indices
    kinds: Indices
    """Equal for blocks that are marked up alike, in groups that are marked up alike."""
    names: Bags
    """The words of each distinct way in which an element is marked up."""
    naming: Matrix
    """How often each block, and then each group, has each of those."""


def structure_of(layout: Layout, declared: Declarations) -> Structure:
    boxes, count = layout.boxes, len(layout.blocks)
    firsts, ends = indices([box.first for box in boxes]), indices([box.end for box in boxes])
    parents = indices([box.parent.index if box.parent else 0 for box in boxes])
    depths, own_boxes = indices([box.depth for box in boxes]), indices([block.box.index for block in layout.blocks])
    lengths = ends - firsts
    is_wide = lengths > 1
    is_new = is_wide & (lengths < lengths[parents])
    is_wide[0] = is_new[0] = True
    # In document order, the wrappers of a group come right after the box that opens it.
    groups, leaders = is_new.cumsum() - 1, is_new.nonzero()[0]
    homes = groups[own_boxes]
    outermost = ((lengths == 1) & ~is_wide & is_wide[parents]).nonzero()[0]
    homes[firsts[outermost]] = groups[parents[outermost]]

    names = [_names(box.tag, box.attributes) for box in boxes] + [block.opening for block in layout.blocks]
    distinct, numbers = numbered(names + [_names(*element) for _, element in layout.objects])
    types = [*declared.metas("og:type"), *(kind for kind in declared.stated("@type") if isinstance(kind, str))]
    distinct = [name[:_MAX_NAME_CHARACTERS] for name in distinct]
    distinct[0] += "".join(f" is{kind[:30].lower()}" for kind in dict.fromkeys(types[:20]))
    found = scan(distinct, as_names=True)
    holders = indices([number for number, _ in layout.objects])
    rows = np.concatenate([np.where(is_wide, count + groups, firsts), np.arange(count), holders])
    is_named = np.ones(len(rows), bool)
    is_named[: len(boxes)] = lengths > 0
    naming = ones_at(rows[is_named], numbers[is_named], (count + len(leaders), len(distinct)))
    group_kinds = numbers[leaders]
    kinds = np.unique(numbers[own_boxes] * len(distinct) + group_kinds[homes], return_inverse=True)[1]
    return Structure(
        *(firsts[leaders], ends[leaders], groups[parents[leaders]], depths[leaders], group_kinds),
        *(homes, depths[own_boxes], kinds, Bags(found.stems, found.bounds), naming),
    )


def _names(tag: str, attributes: Attributes) -> str:
    if len(attributes) <= ("class" in attributes):  # By far the commonest case.
        return f"tag{tag} {attributes.get('class', '')}"
    get = attributes.get
    return f"tag{tag} {get('role') or get('itemprop') or get('type', '')} {get('id', '')} {get('class', '')}"
