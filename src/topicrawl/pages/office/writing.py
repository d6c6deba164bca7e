"""Writes the blocks that anydoc has read as HTML."""

from collections.abc import Sequence
from html import escape

from anydoc import Block, Document, Inline, List, Table

from topicrawl.pages.office.raised_text import AS_TAGS

_TAG_OF_STYLE = {"code": "code", "strike": "s", "italic": "em", "bold": "strong"}
_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class HtmlWriter:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._note_numbers = {note.id: number for number, note in enumerate(document.notes, 1)}

    def whole(self) -> str:
        notes = "".join(f"<li>{self.blocks(note.blocks)}</li>" for note in self._document.notes)
        return self.blocks(self._document.blocks) + (notes and f"<ol>{notes}</ol>")

    def blocks(self, blocks: Sequence[Block] | None) -> str:
        return "".join(map(self._block, blocks or ()))

    def _block(self, block: Block) -> str:
        match block.kind:
            case "heading":
                name = f' id="{escape(block.anchor)}"' if block.anchor else ""
                return f"<h{block.level}{name}>{self._inlines(block.content)}</h{block.level}>"
            case "list" if block.list:
                return self._list(block.list)
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote":
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>"
            case "code_block":
                language = f' class="language-{escape(block.lang)}"' if block.lang else ""
                return f"<pre><code{language}>{escape(block.text or '').translate(AS_TAGS)}</code></pre>"
            case "math":
                return f"<p>{_formula(block.text, 'block')}</p>"
        return f"<p>{self._inlines(block.content)}</p>"

    def _list(self, found: List) -> str:
        """A number such as 4.2.a, which no HTML list can make, stays as text."""
        items = []
        for item in found.items:
            html = self.blocks(item.blocks)
            items.append(html.replace("<p>", f"<p>{escape(item.marker_label)} ", 1) if item.marker_label else html)
        inner = "".join(f"<li>{item}</li>" for item in items)
        if found.marker == "bullet" or any(item.marker_label for item in found.items):
            return f"<ul>{inner}</ul>"
        return f'<ol start="{found.start}" type="{_LIST_TYPES.get(found.marker, "1")}">{inner}</ol>'

    def _table(self, table: Table) -> str:
        rows = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        if table.kind == "layout":
            return "".join(self.blocks(cell.blocks) for row in rows for cell in row)
        lines = []
        for number, row in enumerate(rows):
            tag = "th" if number < max(1, table.header_rows) else "td"
            cells = (
                f'<{tag} colspan="{cell.col_span}" rowspan="{cell.row_span}">{self.blocks(cell.blocks)}</{tag}>'
                for cell in row
            )
            lines.append(f"<tr>{''.join(cells)}</tr>")
        return f"<table>{''.join(lines)}</table>"

    def _inlines(self, inlines: Sequence[Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: Inline) -> str:
        match inline.kind:
            case "link" if inline.target:
                href = f"#{inline.target.value}" if inline.target.kind == "anchor" else inline.target.value
                return f'<a href="{escape(href)}">{self._inlines(inline.content)}</a>'
            case "image" if inline.source and inline.source.url:
                return f'<img src="{escape(inline.source.url)}" alt="{escape(inline.alt or "")}">'
            case "image":
                return escape(inline.alt or "")
            case "anchor":
                return f'<a id="{escape(inline.anchor or "")}"></a>'
            case "note_ref":
                return f"[{self._note_numbers.get(inline.note_id or '', '')}]"
            case "line_break":
                return "<br>"
            case "math":
                return _formula(inline.text, "inline")
            case "checkbox":
                return "☑" if inline.checked else "☐"
        html = escape(inline.text or "").translate(AS_TAGS)
        for name, tag in _TAG_OF_STYLE.items() if (style := inline.style) else ():
            html = f"<{tag}>{html}</{tag}>" if getattr(style, name) else html
        return html


def _formula(tex: str | None, display: str) -> str:
    return f'<math display="{display}"><annotation encoding="application/x-tex">{escape(tex or "")}</annotation></math>'
