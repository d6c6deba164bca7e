"""Splits a document into blocks of text, in one walk of its tree."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.layout import (
    BOLD,
    CODE,
    FORMULA,
    FORMULA_TAG,
    HEADINGS,
    ITALIC,
    LINE_BREAK,
    LOWERED,
    RAISED,
    STRUCK,
    Anchor,
    Attributes,
    Block,
    Box,
    Element,
    Layout,
    Span,
)
from topicrawl.pages.notation import MEANINGFUL_MARKS, with_notation

_BOX, _LINK, _BREAK, _OBJECT, _NO_TEXT = range(1, 6)
BOXES = frozenset(
    """address article aside blockquote body button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe legend li main menu nav noscript ol p pre
    search section summary table tbody td tfoot th thead tr ul""".split()
)
UNREAD = frozenset(
    """script style template svg select textarea object canvas audio video noembed noframes rt rp title
    annotation""".split()
)
_ROLES = {"a": _LINK, "br": _BREAK, **dict.fromkeys(["img", "input", "area", "frame"], _OBJECT)}
_ROLES |= dict.fromkeys(BOXES, _BOX) | dict.fromkeys([*UNREAD, "-comment", ""], _NO_TEXT)
_MARKS = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC, "var": ITALIC, "sup": RAISED, "sub": LOWERED}
_MARKS |= dict.fromkeys(["code", "tt", "kbd", "samp"], CODE) | dict.fromkeys(["s", "del", "strike"], STRUCK)
_MARKS[FORMULA_TAG] = FORMULA
_SCRIPTS = (RAISED, LOWERED)
_KEPT_EMPTY = ("td", "th", "iframe")
_TYPED_IN = ("text", "search", "email")
_PERMALINK_SIGNS = frozenset(["¶", "#", "§", "🔗", "\u200b"])
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]")
# Boxes nested deeper than this share their parent's place, so that work per block stays bounded.
_DEEPEST = 200
_MAX_OPEN_SPANS = 10
_MAX_OPENING_CHARACTERS = 100


def split_blocks(tree: LexborHTMLParser) -> Layout:
    """This loop is a third of the time that a page takes, which is why its state is all in local variables."""
    root = tree.body or tree.root
    box = Box("body", root.attributes if root else {}, None, 0, 0, 0)
    layout = Layout([box], [], [], [])
    boxes, blocks, anchors = layout.boxes, layout.blocks, layout.anchors
    # The block that is being read.
    parts: list[str] = []
    spans: list[Span] = []
    images: dict[int, Attributes] = {}
    alts: list[str] = []
    opening = target = ""
    linked = 0
    open_spans: list[Span] = []
    anchor: Anchor | None = None
    in_pre = needs_notation = False

    def close_block() -> None:
        nonlocal parts, spans, images, linked, target, needs_notation
        if open_spans:  # These go on in the next block.
            for span in reversed(open_spans):
                spans.append(Span(span.first, len(parts), span.mark, span.href))
                span.first = 0
            if anchor is not None:
                anchor.parts.append(" ")
        written = "".join(with_notation(parts, spans, in_pre) if needs_notation else parts)
        text = _preformatted(written) if in_pre else join_lines(written)
        if text or alts:
            has_text = bool(text) and box.tag != "iframe"  # No browser shows the markup in a frame.
            text = text or tidy(" ".join(alts))
            blocks.append(Block(text, has_text, box, parts, spans, images, linked, opening, target))
            alts.clear()
            target = ""
        parts, spans, images, linked = [], [], {}, 0
        needs_notation = needs_notation and bool(open_spans)

    stack: list[tuple[LexborNode, Box | Span | None]] = []
    opened: Box | Span | None
    node = root.first_child if root else None
    while True:
        if node is None:
            if not stack:
                break
            node, opened = stack.pop()
            if type(opened) is Box:
                if parts or alts:
                    close_block()
                opened.end, in_pre, opening = len(blocks), False, ""
                if opened.first == opened.end and opened is boxes[-1] and opened.tag not in _KEPT_EMPTY:
                    boxes.pop()
                box = opened.parent or opened
            elif type(opened) is Span:
                open_spans.pop()
                opened.end = len(parts)
                if opened.first < opened.end:
                    spans.append(opened)
                if opened.href is not None:
                    anchor = None
        elif node.is_text_node:
            text = node.text_content or ""
            if parts or in_pre or not text.isspace():
                if anchor is None:
                    parts.append(text)
                elif (bare := text.strip()) not in _PERMALINK_SIGNS or in_pre:
                    parts.append(text)
                    anchor.parts.append(text)
                    # A heading's link to itself is no way out of the page.
                    linked += 0 if box.tag in HEADINGS and anchor.href.startswith("#") else len(bare)
                elif anchor.href.startswith("#"):
                    target = anchor.href[1:]
        elif (role := _ROLES.get(tag := node.tag or "")) != _NO_TEXT:
            opened, child = None, node.first_child
            if role == _BOX:
                if in_pre:
                    if tag == "button":  # It copies or runs the code.
                        child = None
                    elif parts and not parts[-1].endswith(("\n", LINE_BREAK)):  # Highlighters put each line in a div.
                        parts.append("\n")
                else:
                    if parts or alts:
                        close_block()
                    if box.depth < _DEEPEST and (child is not None or tag in _KEPT_EMPTY):
                        opened = box = Box(tag, node.attributes, box, len(boxes), box.depth + 1, len(blocks))
                        boxes.append(box)
                        in_pre, opening = tag == "pre", ""
                    if tag == "iframe":
                        _add_object(layout, (tag, node.attributes), alts, anchor)
            elif role is None:
                # Most inline elements, such as a highlighter's, only wrap one text.
                is_amid_text = parts and anchor is None and tag not in _MARKS
                if is_amid_text and child is not None and child.is_text_node and child.next is None:
                    parts.append(child.text_content or "")
                    node = node.next
                    continue
                if not parts and len(opening) < _MAX_OPENING_CHARACTERS:
                    attributes = node.attributes
                    opening = f"{opening} tag{tag} {attributes.get('class') or ''}"
                    target = attributes.get("id") or target
                if tag in _MARKS and child is not None:
                    mark = _MARKS[tag]
                    opened = _open_span(mark, len(parts), spans, open_spans)
                    needs_notation = needs_notation or mark in MEANINGFUL_MARKS
            elif role == _LINK:
                attributes = node.attributes
                if not parts and len(opening) < _MAX_OPENING_CHARACTERS:
                    opening = f"{opening} taga {attributes.get('class') or ''}"
                    if "target" in attributes or "rel" in attributes:
                        opening += _destination(attributes)
                if not (parts and target):
                    target = attributes.get("id") or attributes.get("name") or target
                if (href := attributes.get("href")) is not None and anchor is None:
                    if spans and spans[-1].href and spans[-1].end == len(parts) and not in_pre:
                        parts.append(" ")  # Style sheets set neighbouring links apart.
                    anchors.append(anchor := Anchor(href.strip(), attributes, len(blocks), []))
                    open_spans.append(opened := Span(len(parts), 0, "", anchor.href))
            elif role == _OBJECT:
                _add_object(layout, (tag, attributes := node.attributes), alts, anchor)
                if tag == "img":
                    images[len(parts)] = attributes
                    parts.append("")
            elif parts:
                parts.append(LINE_BREAK)
            if child is not None or opened is not None:
                stack.append((node, opened))
                node = child
                continue
        node = node.next
    close_block()
    box.end = len(blocks)
    return layout


def _destination(link: Attributes) -> str:
    """For a link that leaves the page, what tells an advertisement or a button for sharing from a menu."""
    host = (link.get("href") or "")[:80].partition("//")[2].partition("/")[0]
    return f" {link.get('rel') or ''} {link.get('target') or ''} {host}"


def _open_span(mark: str, place: int, spans: list[Span], open_spans: list[Span]) -> Span | None:
    """Markdown can neither nest a mark in itself nor start it where it has just ended, so such spans become one."""
    if open_spans:
        is_open = mark not in _SCRIPTS and any(span.mark == mark for span in open_spans)
        if is_open or len(open_spans) >= _MAX_OPEN_SPANS:
            return None
    goes_on = spans and spans[-1].end == place and spans[-1].mark == mark and mark != FORMULA
    is_in_new_span = open_spans and open_spans[-1].first == place
    span = spans.pop() if goes_on and not is_in_new_span else Span(place, 0, mark, None)
    open_spans.append(span)
    return span


def _add_object(layout: Layout, element: Element, alts: list[str], anchor: Anchor | None) -> None:
    tag, attributes = element
    if tag not in ("img", "input") and (href := attributes.get("href") or attributes.get("src")):
        layout.anchors.append(Anchor(href.strip(), attributes, len(layout.blocks), []))
    if tag in ("img", "iframe") or (tag == "input" and (attributes.get("type") or "text").lower() in _TYPED_IN):
        layout.objects.append((len(layout.blocks), element))
        alts.append(attributes.get("alt") or attributes.get("placeholder") or "")
        if anchor is not None:
            anchor.parts.append(f" {alts[-1]} ")


def tidy(text: str) -> str:
    """One line, with single spaces and no control characters."""
    text = " ".join(text.split())
    return text if text.isprintable() else _CONTROLS.sub("", text).strip()


def join_lines(text: str) -> str:
    """Tidy text in which only `<br>` breaks lines."""
    if LINE_BREAK not in text:
        return tidy(text)
    return "\n".join(filter(None, map(tidy, text.split(LINE_BREAK))))


def _preformatted(text: str) -> str:
    text = text.replace(LINE_BREAK, "\n").replace("\xa0", " ")
    if not text.replace("\n", "").isprintable():  # Quicker than the search.
        text = _CONTROLS.sub("", text)
    return text.strip("\n").rstrip()
