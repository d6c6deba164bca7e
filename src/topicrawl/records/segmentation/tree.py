"""A page as the tree that records are cut from: structure in nodes, and mere presentation as the style of leaves."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.blocks import BOXES, UNREAD, tidy
from topicrawl.pages.layout import Attributes

TEXT, IMAGE, NOTE, GAP = "#text", "img", "#note", "#gap"
LINE, PARAGRAPH, RULE = 1, 2, 3
"""How wide a gap is."""
# Without a class these say how text looks, not what it is. Old pages leave them open, so they are kept out of paths.
_STYLES = {"strong": "b", "em": "i", "cite": "i", "del": "s", "strike": "s", "code": "tt"}
_STYLES |= {tag: tag for tag in "b i s u tt small big mark font".split()}
_STYLES |= dict.fromkeys("span nobr sup sub abbr acronym bdi wbr ins picture p center".split(), "")
_WRAPPING = frozenset(["tbody", "form"])
_BREAKING = {"br": LINE, "center": LINE, "form": LINE, "p": PARAGRAPH, "hr": RULE}
_SKIPPED = UNREAD | {"noscript", "iframe", "input", "-comment", ""}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_MAX_HIDDEN_CHARACTERS = 1500  # More is a tab or a whole page that a script will show.
_UNSTEADY = re.compile(r"\d|odd|even|first|last|active|selected|current|clearfix|^(?:alt|is-.*|has-.*)$")
_DEEPEST = 120


@dataclass(slots=True, eq=False)
class Node:
    """An element, whose leaves are `leaves[first:end]`, or a leaf: text, an image, or a value in an attribute."""

    tag: str
    attributes: Attributes
    parent: "Node | None"
    path: str
    first: int
    end: int
    name: str = ""
    """Its first steady class name, or else that of the nearest element around it."""
    is_block: bool = False
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    style: str = ""
    link: "Node | None" = None
    line: int = 0
    """For a leaf, the number of its line. For a gap, its width."""
    is_spaced: bool = False
    """Whether white space comes before it."""

    def classes(self) -> list[str]:
        return steady_classes(self.attributes)

    def lineage(self, top: "Node | None" = None) -> list["Node"]:
        """Itself and the elements around it, from the inside out, up to but without `top`."""
        found: list[Node] = []
        node: Node | None = self
        while node is not None and node is not top:
            found.append(node)
            node = node.parent
        return found


@dataclass(slots=True)
class Tree:
    leaves: list[Node]
    levels: dict[str, list[Node]]
    """The elements that have leaves, by path."""


def steady_classes(attributes: Attributes) -> list[str]:
    """Without those that number an element or tell its state."""
    return list(filter(_is_steady, (attributes.get("class") or "").split()))


@lru_cache(maxsize=10_000)
def _is_steady(name: str) -> bool:
    return not _UNSTEADY.search(name.lower())


def text_of(leaves: list[Node]) -> str:
    parts, last = [], None
    for leaf in leaves:
        if leaf.tag == TEXT:
            if last and (leaf.is_spaced or leaf.line != last.line or _are_set_apart(last, leaf)):
                parts.append(" ")
            parts.append(leaf.text)
            last = leaf
    return "".join(parts)


def _are_set_apart(one: Node, other: Node) -> bool:
    """Style sheets put space between neighbouring elements, but not between text and a highlight in it."""
    outer, inner = one.parent, other.parent
    if outer is inner or outer is None or inner is None:
        return False
    is_nested = outer.parent is inner or inner.parent is outer
    are_words = (one.text[-1].isalnum() and other.text[0].isalnum()) or other.text[0].isupper()
    return are_words and (not is_nested or one.link is not other.link)


def build_tree(document: LexborHTMLParser, only: str = "") -> Tree:
    """With `only`, a path, whatever is neither on the way there nor below it is left out."""
    builder = _Builder(only)
    if body := document.body:
        root = Node("body", {}, None, "", 0, 0, is_block=True)
        builder.fill(root, body, "", None, 0)
        builder.close(root)
    return builder.tree


class _Builder:
    def __init__(self, only: str) -> None:
        self.tree = Tree([], {})
        self._only, self._line, self._is_spaced = f"{only}/" if only else "", 0, False

    def fill(self, node: Node, source: LexborNode, style: str, link: Node | None, depth: int) -> None:
        child = source.first_child
        is_wanted = len(node.path) + 1 >= len(self._only)
        while child is not None:
            if child.is_text_node:
                if is_wanted:
                    self._add_text(node, child.text_content or "", style, link)
            elif (tag := child.tag or "") not in _SKIPPED:
                if depth < 4 * _DEEPEST and node.path.count("/") < _DEEPEST:
                    self._add_element(node, child, tag, style, link, depth + 2)
                else:
                    self._add_text(node, child.text(separator=" "), style, link)
            child = child.next

    def close(self, node: Node) -> None:
        node.end = len(self.tree.leaves)
        if node.end > node.first:
            self.tree.levels.setdefault(node.path, []).append(node)

    def _add_element(
        self, parent: Node, source: LexborNode, tag: str, style: str, link: Node | None, depth: int
    ) -> None:
        attributes = source.attributes
        if attributes and _is_hidden(source, attributes):
            return
        is_named = "class" in attributes or "itemprop" in attributes
        if tag == IMAGE:
            self._add_leaf(parent, IMAGE, attributes, tidy(attributes.get("alt") or ""), "", link)
        elif tag in ("br", "hr"):
            self._add_gap(parent, _BREAKING[tag])
        elif tag in _WRAPPING or (tag in _STYLES and not is_named) or (tag == "a" and "href" not in attributes):
            self._add_gap(parent, _BREAKING.get(tag, 0))
            self.fill(parent, source, _restyled(style, tag, attributes), link, depth)
            self._add_gap(parent, _BREAKING.get(tag, 0))
        else:
            path = f"{parent.path}/{tag}"
            if len(path) < len(self._only) and not self._only.startswith(f"{path}/"):
                return
            own = steady_classes(attributes) if is_named else None
            is_block, first = tag in BOXES or "-" in tag, len(self.tree.leaves)
            node = Node(tag, attributes, parent, path, first, first, own[0] if own else parent.name, is_block)
            self._line += is_block
            node.link = link = node if tag == "a" else link
            self.fill(node, source, _restyled(style, tag, attributes), link, depth)
            if len(self.tree.leaves) == first and (note := _note_in(attributes)):
                self._add_leaf(node, NOTE, {}, note, "", link)
            self._line += is_block
            self.close(node)
            parent.children.append(node)
            parent.is_block |= node.is_block

    def _add_text(self, parent: Node, text: str, style: str, link: Node | None) -> None:
        for n, line in enumerate(text.split("\n") if "/pre" in parent.path else (text,)):
            if n:
                self._add_gap(parent, LINE)
            if tidied := tidy(line):
                self._is_spaced |= line[0].isspace()
                self._add_leaf(parent, TEXT, {}, tidied, style, link)
                self._is_spaced = line[-1].isspace()
            elif line:
                self._is_spaced = True

    def _add_leaf(
        self, parent: Node, tag: str, attributes: Attributes, text: str, style: str, link: Node | None
    ) -> None:
        at, path = len(self.tree.leaves), f"{parent.path}/{tag}"
        leaf = Node(tag, attributes, parent, path, at, at + 1, parent.name, False, [], text, style, link, self._line)
        leaf.is_spaced = self._is_spaced
        parent.children.append(leaf)
        self.tree.leaves.append(leaf)

    def _add_gap(self, parent: Node, width: int) -> None:
        if width:
            self._line += 1
            at = len(self.tree.leaves)
            parent.children.append(Node(GAP, {}, parent, "", at, at, line=width))


def _restyled(style: str, tag: str, attributes: Attributes) -> str:
    if not (own := _STYLES.get(tag)):
        return style
    if own != "font":
        return " ".join(sorted({*style.split(), own}))
    marks = {name: (attributes.get(name) or "").strip().lower() for name in ("size", "color")}
    kept = [mark for mark in style.split() if not marks.get(mark.partition("=")[0])]
    return " ".join(sorted([*kept, *(f"{name}={value[:12]}" for name, value in marks.items() if value)]))


def _is_hidden(source: LexborNode, attributes: Attributes) -> bool:
    is_marked = "hidden" in attributes or ("style" in attributes and _HIDDEN.search(attributes["style"] or ""))
    return bool(is_marked) and len(tidy(source.text())) < _MAX_HIDDEN_CHARACTERS


def _note_in(attributes: Attributes) -> str:
    """What an element without content states in its attributes, as stars and microdata do."""
    if "itemprop" in attributes:
        return tidy(attributes.get("content") or "")
    said = attributes.get("aria-label") or attributes.get("title") or ""
    return tidy(said) if any(map(str.isdigit, said)) else ""
