"""Splits a document into blocks of text, in one walk of its tree."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_BOXES = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav ol p pre search section summary table tbody td tfoot th thead
    tr ul noscript button""".split()
)
_NO_TEXT = frozenset(
    """script style template svg select textarea object canvas audio video noembed noframes rt rp title
    annotation""".split()
)
_STYLES = {"b": "**", "strong": "**", "i": "*", "em": "*", "code": "`", "tt": "`", "kbd": "`", "samp": "`"}
_SPECIAL = frozenset(["br", "img", "input", "area", "frame", "iframe"])
_TYPED_IN = ("text", "search", "email")
_NAMING_ATTRIBUTES = ("role", "itemprop", "id", "rel", "type", "name", "data-testid", "align", "size", "class", "style")
_MOST_NAME_CHARACTERS = 160
_PERMALINK_SIGNS = frozenset(["¶", "#", "§", "🔗", "\u200b"])
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]")
# Boxes nested deeper than this share their parent's place, so that work per block stays bounded.
_DEEPEST = 200
LINE_BREAK = "\x00"  # The HTML parser never puts NUL in text.


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. Its blocks are `blocks[first:end]`."""

    tag: str
    attributes: dict[str, str | None]
    parent: "Box | None"
    index: int
    depth: int
    first: int
    end: int = 0


@dataclass(slots=True, eq=False)
class Span:
    """Inline markup over `parts[first:end]` of a block: a link if it has an `href`, else a Markdown `mark`."""

    first: int
    end: int
    mark: str = ""
    href: str | None = None


class Embedded(NamedTuple):
    """An image, a frame or a form field."""

    tag: str
    attributes: dict[str, str | None]

    @property
    def alt(self) -> str:
        return self.attributes.get("alt") or self.attributes.get("placeholder") or ""


@dataclass(slots=True, eq=False)
class Block:
    """A run of text between the edges of boxes. A run with only images or form fields has their alt text as its own."""

    text: str
    box: Box
    parts: list[str]
    spans: list[Span]
    link_characters: int
    names: str
    """The tags and class names of the inline elements that it opens with."""
    objects: list[Embedded]
    label: str = "other"

    @property
    def has_text(self) -> bool:
        return bool(self.parts)


@dataclass(slots=True, eq=False)
class Anchor:
    """A hyperlink as written. `block` is the index of the block that it starts in, or else of the next one."""

    href: str
    rel: str
    block: int
    title: str
    parts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Layout:
    """The boxes, blocks and anchors of a document, each in document order."""

    boxes: list[Box]
    blocks: list[Block]
    anchors: list[Anchor]


def split_blocks(tree: LexborHTMLParser) -> Layout:
    return _Walk(tree.body.attributes if tree.body else {}).run(tree.body or tree.root)


def names_of(tag: str, attributes: dict[str, str | None]) -> str:
    """What markup calls an element, and how it styles it."""
    if not attributes:
        return f"tag{tag}"
    if len(attributes) == 1 and "class" in attributes:  # By far the commonest case.
        return f"tag{tag} {attributes['class']}"[:_MOST_NAME_CHARACTERS]
    state = " ishidden" if "hidden" in attributes or attributes.get("aria-hidden") == "true" else ""
    return f"tag{tag}{state} {' '.join(filter(None, map(attributes.get, _NAMING_ATTRIBUTES)))}"[:_MOST_NAME_CHARACTERS]


def tidy(text: str) -> str:
    """One line, with single spaces and no control characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else _CONTROLS.sub("", text).strip()


def join_lines(text: str) -> str:
    """Tidy text in which only `<br>` breaks lines."""
    if LINE_BREAK not in text:
        return tidy(text)
    return "\n".join(filter(None, map(tidy, text.split(LINE_BREAK))))


class _Walk:
    def __init__(self, body_attributes: dict[str, str | None]) -> None:
        self.box = Box("body", body_attributes, None, 0, 0, 0)
        self.layout = Layout([self.box], [], [])
        self.parts: list[str] = []
        self.spans: list[Span] = []
        self.names = ""
        self.objects: list[Embedded] = []
        self.anchor: Anchor | None = None
        self.link_characters = 0
        self.in_pre = False

    def run(self, root: LexborNode | None) -> Layout:
        stack: list[tuple[LexborNode, Box | Span | None]] = []
        node = root.first_child if root else None
        while node is not None or stack:
            if node is None:
                node, opened = stack.pop()
                if opened is not None:
                    self.leave(opened)
            elif node.is_text_node:
                text = node.text_content or ""
                if self.parts or self.in_pre or not text.isspace():
                    if self.anchor is None:
                        self.parts.append(text)
                    else:
                        self.add_linked(self.anchor, text)
            elif (tag := node.tag) and tag not in _NO_TEXT:
                opened = self.enter_box(node, tag) if tag in _BOXES else self.enter_inline(node, tag)
                if (child := node.first_child) is not None:
                    stack.append((node, opened))
                    node = child
                    continue
                if opened is not None:
                    self.leave(opened)
            node = node.next
        self.close_block()
        self.box.end = len(self.layout.blocks)
        return self.layout

    def add_linked(self, anchor: Anchor, text: str) -> None:
        bare = text.strip()
        if bare not in _PERMALINK_SIGNS:
            self.parts.append(text)
            anchor.parts.append(text)
            # A link to a place on the same page, such as a heading's own, is not a way out of it.
            if not (anchor.href.startswith("#") and self.box.tag in HEADINGS):
                self.link_characters += len(bare)

    def enter_inline(self, node: LexborNode, tag: str) -> Box | Span | None:
        if tag == "a":
            attributes = node.attributes
            if not self.parts:
                self.add_names(tag, attributes)
            if (href := attributes.get("href")) is None or self.anchor is not None:
                return None
            if self.spans and self.spans[-1].href and self.spans[-1].end == len(self.parts) and not self.in_pre:
                self.parts.append(" ")  # Style sheets set neighbouring links apart.
            self.anchor = self.add_anchor(href, attributes)
            return Span(len(self.parts), 0, "", href)
        if tag in _SPECIAL:
            return self.enter_special(node, tag)
        if not self.parts:
            self.add_names(tag, node.attributes)
        return Span(len(self.parts), 0, _STYLES[tag]) if tag in _STYLES else None

    def enter_special(self, node: LexborNode, tag: str) -> Box | None:
        if tag == "br":
            if self.parts:
                self.parts.append(LINE_BREAK)
            return None
        # A frame's content is unparsed markup, which no browser shows.
        box = self.enter_box(node, tag) if tag == "iframe" else None
        attributes = node.attributes
        if tag in ("area", "frame", "iframe") and (href := attributes.get("href") or attributes.get("src")):
            self.add_anchor(href, attributes)
        if tag in ("img", "iframe") or (tag == "input" and (attributes.get("type") or "text").lower() in _TYPED_IN):
            self.objects.append(Embedded(tag, attributes))
            if self.anchor is not None:
                self.anchor.parts.append(f" {self.objects[-1].alt} ")
        return box

    def add_names(self, tag: str, attributes: dict[str, str | None]) -> None:
        if len(self.names) < _MOST_NAME_CHARACTERS:
            self.names = f"{self.names} {names_of(tag, attributes)}"

    def add_anchor(self, href: str, attributes: dict[str, str | None]) -> Anchor:
        title = attributes.get("title") or attributes.get("aria-label") or attributes.get("alt") or ""
        anchor = Anchor(href.strip(), attributes.get("rel") or "", len(self.layout.blocks), title)
        self.layout.anchors.append(anchor)
        return anchor

    def enter_box(self, node: LexborNode, tag: str) -> Box | None:
        if self.in_pre:
            if self.parts and not self.parts[-1].endswith(("\n", LINE_BREAK)):  # Highlighters put each line in a div.
                self.parts.append("\n")
            return None
        if self.parts or self.objects:
            self.close_block()
        parent = self.box
        if parent.depth >= _DEEPEST:
            return None
        attributes = node.attributes
        boxes = self.layout.boxes
        box = self.box = Box(tag, attributes, parent, len(boxes), parent.depth + 1, len(self.layout.blocks))
        boxes.append(box)
        self.in_pre, self.names = tag == "pre", ""
        return box

    def leave(self, opened: Box | Span) -> None:
        if isinstance(opened, Box):
            if self.parts or self.objects:
                self.close_block()
            self.in_pre, self.names = False, ""
            opened.end = len(self.layout.blocks)
            self.box = opened.parent or opened
            return
        opened.end = len(self.parts)
        if opened.first < opened.end:
            self.spans.append(opened)
        if opened.href is not None:
            self.anchor = None

    def close_block(self) -> None:
        parts, spans, text = self.parts, self.spans, "".join(self.parts)
        if self.in_pre:
            text = _CONTROLS.sub("", text.replace(LINE_BREAK, "\n")).replace("\xa0", " ").strip("\n").rstrip()
        else:
            text = join_lines(text)
        if self.anchor is not None:  # A link around several boxes.
            spans.append(Span(0, len(parts), "", self.anchor.href))
            self.anchor.parts.append(" ")
        if text or self.objects:
            if not text or self.box.tag == "iframe":
                text, parts, spans = text or tidy(" ".join(item.alt for item in self.objects)), [], []
            self.layout.blocks.append(Block(text, self.box, parts, spans, self.link_characters, self.names, self.objects))
        self.parts, self.spans, self.link_characters, self.names, self.objects = [], [], 0, "", []
