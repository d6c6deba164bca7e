"""Writes a page's body as plain text and as Markdown. What was text on the page stays text in both."""

import re
from collections.abc import Callable

from topicrawl.pages.blocks import join_lines
from topicrawl.pages.layout import HEADINGS, LINE_BREAK, Block, Box, Span
from topicrawl.pages.tables import Table

# An underscore inside a word is none, nor is a lone ampersand. Starting with a plain set makes the search quick.
_INLINE_SYNTAX = re.compile(r"[\\`*\[\]<~_&](?!(?<=[^\W_]_)[^\W_])(?!(?<=&)(?!#?\w+;))")
_MAYBE_SYNTAX = re.compile(r"[\\`*\[\]<~_&]")
_LINE_SYNTAX = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>+=|-]))", re.MULTILINE)
_CODE_LANGUAGE = re.compile(r"(?:language|lang|highlight)-(?!default|none)([\w+#]+)")
_ASIDES = frozenset("note tip warning caution important admonition callout alert".split())
_BACKTICKS = re.compile("`+")
_UNSAFE_IN_TARGET = re.compile(r"[()\\|`]")

Resolver = Callable[[str], str | None]


def text_pieces(items: list[Block | Table]) -> list[str]:
    """One for each item, to be joined. An empty line sets it apart; a table has a row a line, with tabs."""
    texts = [
        item.text
        if isinstance(item, Block)
        else "\n".join("\t".join(_one_line([b.text for b in cell]) for cell in row) for row in item.rows)
        for item in items
    ]
    return texts[:1] + [f"\n\n{text}" for text in texts[1:]]


def markdown_pieces(title: str, items: list[Block | Table], resolve: Resolver) -> list[str]:
    """The title and one for each item, in CommonMark with pipe tables. `resolve` gives an href's URL, if it has one."""
    pieces, lists = [f"# {_escape(title)}" if title else ""], _Lists()
    for item in items:
        body = _table(item, resolve) if isinstance(item, Table) else _block(item, resolve)
        first, rest, is_tight = lists.prefixes(item.box)
        gap = "" if pieces == [""] else "\n" if is_tight else "\n\n"
        pieces.append(gap + first + body.replace("\n", f"\n{rest}"))
    return pieces


class _Lists:
    """Keeps track of list items and quotations, which put a prefix on every line."""

    def __init__(self) -> None:
        self._indents: dict[Box, str] = {}
        self._counts: dict[Box | None, int] = {}
        self._enclosing: dict[Box, tuple[Box, ...]] = {}
        self._was_item = False

    def prefixes(self, box: Box) -> tuple[str, str, bool]:
        """The prefix of the first line and of the others, and whether this follows a list item directly."""
        first = rest = ""
        is_item = False
        for outer in self._enclosing_of(box):
            if outer.tag == "blockquote":
                first, rest = f"{first}> ", f"{rest}> "
            elif outer in self._indents:
                first, rest = first + self._indents[outer], rest + self._indents[outer]
            else:
                number = self._counts[outer.parent] = self._counts.get(outer.parent, 0) + 1
                marker = f"{number}. " if outer.parent and outer.parent.tag == "ol" else "- "
                self._indents[outer] = " " * len(marker)
                first, rest, is_item = first + marker, rest + self._indents[outer], True
        is_tight, self._was_item = is_item and self._was_item, is_item
        return first, rest, is_tight

    def _enclosing_of(self, box: Box) -> tuple[Box, ...]:
        if box not in self._enclosing:
            outer = self._enclosing_of(box.parent) if box.parent else ()
            self._enclosing[box] = (*outer, box) if box.tag in ("li", "blockquote") else outer
        return self._enclosing[box]


def _block(block: Block, resolve: Resolver) -> str:
    tag = block.box.tag
    if tag == "pre":
        fence = _fence(block.text, 3)
        return f"{fence}{_code_language(block.box)}\n{block.text}\n{fence}"
    if tag in HEADINGS and _is_in_aside(block.box):  # It must not pass for the heading of all that follows.
        return f"**{_escape(_one_line([block.text]))}**"
    if tag in HEADINGS:
        return f"{'#' * max(2, int(tag[1]))} {_escape(_one_line([block.text]))}"
    text = _inline(block, resolve)
    if "\n" in text or _LINE_SYNTAX.match(text):  # Looking for the starts of lines is slow.
        return _LINE_SYNTAX.sub(r"\g<0>\\", text).replace("\n", "  \n")
    return text


def _is_in_aside(box: Box) -> bool:
    classes = (box.parent.attributes.get("class") or "") if box.parent else ""
    return not _ASIDES.isdisjoint(classes.lower().split())


def _table(table: Table, resolve: Resolver) -> str:
    rows = [[_one_line([_inline(b, resolve) for b in cell]).replace("|", r"\|") for cell in row] for row in table.rows]
    width = max(map(len, rows))
    rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inline(block: Block, resolve: Resolver) -> str:
    if not block.spans:
        return _escape(block.text)
    parts = block.parts
    pieces = list(map(_escape, parts)) if _MAYBE_SYNTAX.search(block.text) else parts.copy()
    for span in block.spans[:2000]:  # Inner spans come first. Past that many, text goes unstyled.
        source = parts if span.mark == "`" else pieces
        inner = "".join(source[span.first : span.end])
        if (core := inner.strip()) and LINE_BREAK not in core:
            before, _, after = inner.partition(core)
            marked = before + _marked(span, core, resolve) + after
            if marked.startswith("[") and span.first and pieces[span.first - 1].endswith("!"):  # Else an image.
                pieces[span.first - 1] = pieces[span.first - 1][:-1] + r"\!"
            pieces[span.first : span.end] = [marked] + [""] * (span.end - span.first - 1)
    return join_lines("".join(pieces))


def _marked(span: Span, core: str, resolve: Resolver) -> str:
    if span.href is not None:
        url = resolve(span.href)
        return f"[{core}]({_UNSAFE_IN_TARGET.sub(_percent_escape, url)})" if url else core
    if span.mark == "`":
        # Code next to code, or with a backtick in it, could end early and let markup out.
        return _escape(core) if "`" in core or "<" in core or "](" in core else f"`{core}`"
    return f"{span.mark}{core}{span.mark}"


def _percent_escape(match: re.Match[str]) -> str:
    return f"%{ord(match[0]):02X}"


def _code_language(box: Box | None) -> str:
    for _ in range(3):
        if box is None:
            break
        if match := _CODE_LANGUAGE.search(box.attributes.get("class") or ""):
            return match[1]
        box = box.parent
    return ""


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, max(map(len, _BACKTICKS.findall(text)), default=0) + 1)


def _one_line(texts: list[str]) -> str:
    return " ".join(" ".join(texts).split())


def _escape(text: str) -> str:
    return _INLINE_SYNTAX.sub(lambda match: f"\\{match[0]}", text)
