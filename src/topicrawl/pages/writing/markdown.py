"""Writes a page's content as CommonMark, with the tables, struck text, alerts and maths of GitHub's Markdown."""

import re
from html import escape as escape_html

from topicrawl.pages.layout import BOLD, HEADINGS, ITALIC, Block, Box, Layout
from topicrawl.pages.tables import Table
from topicrawl.pages.writing.containers import Containers, marker_of
from topicrawl.pages.writing.escaping import code_span, escape, escape_line_starts, fence_for
from topicrawl.pages.writing.inline import InlineWriter
from topicrawl.text.words import paired_words

_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")
_NOTE_NUMBER = re.compile(r"\[\w{1,20}\]")
_HOLDERS = HEADINGS | {"dt", "summary", "figcaption", "caption"}
_MAX_HEADING = 500  # Characters. A longer one is text in a heading that was never closed.
_MAX_HEADING_BLOCKS = 4
_MAX_NOTE_NAME = 10
_MAX_TERM = 1000
_MAX_ANCHOR = 300
_REACH = 3  # Levels from a block up to the heading or term that it is the text of.


def markdown_pieces(
    title: str, items: list[Block | Table], layout: Layout, inline: InlineWriter, *, has_anchors: bool = True
) -> list[str]:
    """The title and one for each item, to be joined. Each has before it the line breaks that set it apart."""
    writer = _Writer(title, layout, inline, has_anchors)
    pieces = [f"# {_heading_text(escape(title))}" if title else "", *map(writer.piece, items)]
    first = next((number for number, piece in enumerate(pieces) if piece), 0)
    pieces[first] = pieces[first].lstrip("\n")
    return pieces


class _Writer:
    def __init__(self, title: str, layout: Layout, inline: InlineWriter, has_anchors: bool) -> None:
        self._has_anchors = has_anchors
        self._title, self._blocks, self._inline = title, layout.blocks, inline
        self._containers = Containers(layout)
        self._last_image = ""
        self._open_heading: Box | None = None
        self._note_number: Block | None = None

    def piece(self, item: Block | Table) -> str:
        if self._open_heading and isinstance(item, Block) and self._goes_on_with_heading(item):
            return f" {_heading_text(self._inline.write(item))}"
        self._open_heading = None
        body = self._table(item) if isinstance(item, Table) else self._block(item)
        if not body:
            return ""
        number, self._note_number = self._note_number, None
        if isinstance(item, Block):
            if (
                item.text[:1] == "["
                and _NOTE_NUMBER.fullmatch(item.text)
                and item.box.tag not in ("p", "pre", *HEADINGS)
            ):
                self._note_number = item
            if number and item.box.parent is number.box and item.box.tag == "p" and "\n" not in body:
                return f" {body}"  # A footnote follows its number.
        return self._containers.place(item.box, body)

    def _goes_on_with_heading(self, block: Block) -> bool:
        """A heading may have several boxes in it, such as a name and a version."""
        heading = self._open_heading
        if heading is None or heading.end - heading.first > _MAX_HEADING_BLOCKS or len(block.text) > _MAX_HEADING:
            return False
        return block.has_text and block in self._blocks[heading.first : heading.end]

    def _block(self, block: Block) -> str:
        if block.box.tag == "pre" and block.has_text:
            fence, language = fence_for(block.text, 3), block.box.attributes.get("data-language") or ""
            return f"{fence}{language if _LANGUAGE.fullmatch(language) else ''}\n{block.text}\n{fence}"
        if not block.has_text:
            return self._images(block)
        if block.label == "title" and _says(self._title, block.text):
            return ""
        holder = self._holder_of(block)
        if holder.tag in HEADINGS and len(block.text) <= _MAX_HEADING:
            return self._heading(block, holder)
        if len(block.text) <= _MAX_NOTE_NAME and self._containers.would_repeat(block):
            return ""
        if holder.tag in ("dt", "summary") and len(block.text) <= _MAX_TERM:
            anchor = self._anchor_of(block, holder) if holder.tag == "dt" else ""
            return _anchor(anchor) + self._emphasised(block, BOLD)
        if holder.tag in ("figcaption", "caption"):
            return self._emphasised(block, ITALIC)
        return escape_line_starts(self._inline.write(block))

    def _images(self, block: Block) -> str:
        """A lazy image often has a copy right after it, for browsers without scripts."""
        written = self._inline.write(block)
        if written == self._last_image and block.box.tag == "noscript":
            return ""
        self._last_image = written
        return escape_line_starts(written)

    def _holder_of(self, block: Block) -> Box:
        """The heading, term or caption that the block opens, or else its own box."""
        box = block.box
        for _ in range(_REACH):
            if box.tag in _HOLDERS:
                return box
            if box.parent is None or self._blocks[box.parent.first] is not block:
                break
            box = box.parent
        return block.box

    def _heading(self, block: Block, holder: Box) -> str:
        anchor, self._open_heading = self._anchor_of(block, holder), holder
        text = _heading_text(self._inline.write(block, without=f"#{anchor}"))
        line_break = "\n" if anchor else ""
        return f"{_anchor(anchor)}{line_break}{'#' * max(2, int(holder.tag[1]))} {text}"

    def _anchor_of(self, block: Block, holder: Box) -> str:
        """The fragment that opens the page at a heading or a term."""
        if not self._has_anchors:
            return ""
        names = [holder.attributes.get("id"), block.target]
        for box in holder.lineage():
            if self._blocks[box.first] is not block or box.parent is None:
                break
            names.append(box.attributes.get("id"))
        return next((name for name in names if name and len(name) <= _MAX_ANCHOR and name.isprintable()), "")

    def _emphasised(self, block: Block, mark: str) -> str:
        text = self._inline.write(block, without=mark)
        return escape_line_starts(f"{mark}{text}{mark}") if text else ""

    def _table(self, table: Table) -> str:
        rows = [[self._cell(cell).replace("|", r"\|") for cell in row] for row in table.rows]
        width = max(map(len, rows))
        rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _cell(self, blocks: list[Block]) -> str:
        """A cell is one line of Markdown, so HTML breaks its lines and holds its listings."""
        lines = []
        for block in blocks:
            if block.box.tag != "pre" or not block.has_text:
                text = self._inline.write(block)
            elif "\n" in block.text:
                text = f"<pre>{escape(block.text)}</pre>"
            else:
                text = code_span(block.text.strip())
            if text:
                lines.append(self._marker_in_cell(block) + text)
        return "\n".join(lines).replace("\n", "<br>")

    def _marker_in_cell(self, block: Block) -> str:
        for box in block.box.lineage():
            if box.tag in ("td", "th") or self._blocks[box.first] is not block:
                break
            if box.tag == "li":
                return marker_of(box, self._containers.numbers).replace("-", "•")
        return ""


def _says(title: str, headline: str) -> bool:
    return headline in title or "".join(paired_words(headline)) in "".join(paired_words(title))


def _heading_text(text: str) -> str:
    """Markdown takes number signs at the end of a heading for its closing mark."""
    line = text.replace("\n", " ")
    return line[:-1] + r"\#" if line.endswith("#") else line


def _anchor(name: str) -> str:
    return f'<a id="{escape_html(name)}"></a>' if name else ""
