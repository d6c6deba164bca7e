"""An element's content as a row of pieces, each a block or a line, with the traits that tell pieces apart."""

import re
from dataclasses import dataclass
from itertools import pairwise

from topicrawl.records.segmentation.tree import GAP, LINE, PARAGRAPH, TEXT, Node, Tree

_ORDINAL = re.compile(r"[(\[#]?\d+(?:\.\d+)?\s?[.)\]%:]?(?:\s|$)")
_OPENING_LABEL = re.compile(r"[^\d:]{2,20}:")


@dataclass(slots=True, eq=False)
class Piece:
    """`leaves[first:end]`. Its `traits` all start with the path of the element that it is in."""

    first: int
    end: int
    gap: int
    """The width of the gap before it."""
    node: Node | None
    """None for a line."""
    traits: frozenset[str] = frozenset()
    characters: int = 0

    @property
    def tag(self) -> str:
        return self.node.tag if self.node else "line"


class Pieces:
    """The pieces of a tree's elements, each worked out once."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._looks = [f"{leaf.path}|{leaf.style}" for leaf in tree.leaves]
        self._names = [f"{leaf.path}.{leaf.name}" for leaf in tree.leaves]
        self._targets = [_target(leaf) if leaf.link else leaf.path for leaf in tree.leaves]
        self._sums = [0]
        for leaf in tree.leaves:
            self._sums.append(self._sums[-1] + (len(leaf.text) if leaf.tag == TEXT else 0))
        self._known: dict[Node, list[Piece]] = {}

    def characters(self, first: int, end: int) -> int:
        return self._sums[end] - self._sums[first]

    def of(self, parent: Node) -> list[Piece]:
        if parent not in self._known:
            self._known[parent] = pieces = _divide(parent)
            for piece in pieces:
                piece.characters = self.characters(piece.first, piece.end)
                piece.traits = self._traits(parent, piece)
        return self._known[parent]

    def _traits(self, parent: Node, piece: Piece) -> frozenset[str]:
        own = f"{parent.path}/{piece.tag}"
        traits = {own, *self._looks[piece.first : piece.end], *self._names[piece.first : piece.end]}
        traits.update(self._targets[piece.first : piece.end])
        traits.difference_update(leaf.path for leaf in self.tree.leaves[piece.first : piece.end])
        if node := piece.node:
            traits.update(f"{own}.{name}" for name in node.classes())
            if node.tag == "tr":
                traits.add(f"{own} of {len(node.children)}")
        leaves = self.tree.leaves
        if opening := next((leaves[n] for n in range(piece.first, piece.end) if leaves[n].tag == TEXT), None):
            traits.add(f"{self._looks[opening.first]} opens")
            if _ORDINAL.match(opening.text):
                traits.add(f"{own} opens with a number")
            elif label := _OPENING_LABEL.match(opening.text):
                traits.add(f"{own} opens with {label[0]}")
        return frozenset(traits)


def _target(leaf: Node) -> str:
    href = (leaf.link and leaf.link.attributes["href"]) or ""
    return f"{leaf.path} leads {'far' if '//' in href[:8] else 'near'}"


def _divide(parent: Node) -> list[Piece]:
    pieces: list[Piece] = []
    gap, cards, is_in_line = 0, _inline_cards(parent), False
    for child in parent.children:
        if child.tag == GAP:
            gap, is_in_line = PARAGRAPH if gap == child.line == LINE else max(gap, child.line), False
        elif child.first == child.end:
            if child.is_block:
                gap, is_in_line = max(gap, PARAGRAPH), False
        elif child.is_block or child in cards:
            pieces.append(Piece(child.first, child.end, gap, child))
            gap, is_in_line = 0, False
        elif is_in_line:
            pieces[-1].end = child.end
        else:
            pieces.append(Piece(child.first, child.end, gap, None))
            gap, is_in_line = 0, True
    return pieces


def _inline_cards(parent: Node) -> set[Node]:
    """Inline elements with parts, side by side with their like: a style sheet makes boxes of them."""
    return {
        node
        for pair in pairwise(parent.children)
        if pair[0].tag == pair[1].tag and pair[0].name == pair[1].name and min(len(n.children) for n in pair) > 1
        for node in pair
    }
