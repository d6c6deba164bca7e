"""Splits a document into blocks of text, in one walk of its tree."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_BOXES = HEADINGS | frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main menu nav ol p pre search section summary table tbody td tfoot th thead
    tr ul""".split()
)
_NO_TEXT = frozenset(
    """script style template svg select textarea object canvas audio video noembed noframes rt rp title
    annotation""".split()
)
_STYLES = {"b": "**", "strong": "**", "i": "*", "em": "*", "code": "`", "tt": "`", "kbd": "`", "samp": "`"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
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
    hidden: bool = False


@dataclass(slots=True, eq=False)
class Span:
    """Inline markup over `parts[first:end]` of a block: a link if it has an `href`, else a Markdown `mark`."""

    first: int
    end: int
    mark: str = ""
    href: str | None = None


@dataclass(slots=True, eq=False)
class Block:
    """A run of text between the edges of boxes."""

    text: str
    box: Box
    parts: list[str]
    spans: list[Span]
    link_characters: int
    label: str = "other"

    @property
    def link_share(self) -> float:
        return min(1.0, self.link_characters / len(self.text))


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
    return _Walk().run(tree.body or tree.root)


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
    def __init__(self) -> None:
        self.box = Box("body", {}, None, 0, 0, 0)
        self.layout = Layout([self.box], [], [])
        self.parts: list[str] = []
        self.spans: list[Span] = []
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
            elif (tag := node.tag) == "-text":
                text = node.text_content or ""
                if self.anchor is None:
                    if self.parts or self.in_pre or not text.isspace():
                        self.parts.append(text)
                else:
                    self.add_linked(self.anchor, text)
            elif tag and tag not in _NO_TEXT:
                opened = self.enter(node, tag)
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

    def enter(self, node: LexborNode, tag: str) -> Box | Span | None:
        if tag in _BOXES or tag == "noscript" or tag == "button":
            return self.enter_box(node, tag)
        if tag == "a":
            attributes = node.attributes
            if (href := attributes.get("href")) is None or self.anchor is not None:
                return None
            self.anchor = self.add_anchor(href, attributes)
            return Span(len(self.parts), 0, href=href)
        if tag in _STYLES:
            return Span(len(self.parts), 0, _STYLES[tag])
        if tag == "br":
            self.parts.append(LINE_BREAK)
        elif tag == "img":
            if self.anchor is not None:
                self.anchor.parts.append(f" {node.attrs.get('alt') or ''} ")
        elif tag in ("area", "frame", "iframe"):
            attributes = node.attributes
            if href := attributes.get("href") or attributes.get("src"):
                self.add_anchor(href, attributes)
            if tag == "iframe":  # Its content is unparsed markup for browsers without frames.
                return self.enter_box(node, tag)
        return None

    def add_anchor(self, href: str, attributes: dict[str, str | None]) -> Anchor:
        title = attributes.get("title") or attributes.get("aria-label") or attributes.get("alt") or ""
        anchor = Anchor(href.strip(), attributes.get("rel") or "", len(self.layout.blocks), title)
        self.layout.anchors.append(anchor)
        return anchor

    def enter_box(self, node: LexborNode, tag: str) -> Box | None:
        if self.in_pre:
            return None
        self.close_block()
        parent = self.box
        if parent.depth >= _DEEPEST:
            return None
        attributes = node.attributes
        self.box = Box(tag, attributes, parent, len(self.layout.boxes), parent.depth + 1, len(self.layout.blocks))
        self.box.hidden = (
            tag == "iframe"
            or "hidden" in attributes
            or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"] or "")))
        )
        self.layout.boxes.append(self.box)
        self.in_pre = tag == "pre"
        return self.box

    def leave(self, opened: Box | Span) -> None:
        if isinstance(opened, Box):
            self.close_block()
            self.in_pre = False
            opened.end = len(self.layout.blocks)
            self.box = opened.parent or opened
            return
        opened.end = len(self.parts)
        if opened.first < opened.end:
            self.spans.append(opened)
        if opened.href is not None:
            self.anchor = None

    def close_block(self) -> None:
        if not self.parts:
            return
        text = "".join(self.parts)
        if self.in_pre:
            text = _CONTROLS.sub("", text.replace(LINE_BREAK, "\n")).replace("\xa0", " ").strip("\n").rstrip()
        else:
            text = join_lines(text)
        if self.anchor is not None:  # A link around several boxes.
            self.spans.append(Span(0, len(self.parts), href=self.anchor.href))
            self.anchor.parts.append(" ")
        if text:
            self.layout.blocks.append(Block(text, self.box, self.parts, self.spans, self.link_characters))
        self.parts, self.spans, self.link_characters = [], [], 0
