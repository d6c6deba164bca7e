"""Writes a page's blocks as HTML, coloured by label.

It is built anew from the blocks' text. None of the page's own markup is in it, so it runs nothing and loads nothing.
"""

from collections import Counter
from collections.abc import Sequence
from html import escape

from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.pages.layout import HEADINGS, Block

HUES = dict(
    zip(LABELS, [130, 155, 55, 85, 290, 315, 270, 180, 200, 225, 245, 210, 100, 0, 340, 35, 20, 260, 70], strict=True)
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 1.5rem auto; padding: 0 1rem; color: #111;
  background: #fff }
header span { display: inline-block; margin: 0 .3rem .3rem 0; padding: .1rem .5rem }
header span, div { background: hsl(var(--hue) 70% 92%); border-left: .4rem solid hsl(var(--hue) 60% 45%) }
div { display: flex; gap: .5rem; margin: 2px 0; padding: .15rem .5rem; font-size: 13px; color: #444 }
div.body { font-size: inherit; color: inherit }
small { flex: 0 0 7.5rem; font-size: 12px; color: #333 }
p { margin: 0; min-width: 0; white-space: pre-wrap; overflow-wrap: anywhere }
.strong { font-weight: 700 } .code { font-family: ui-monospace, monospace }
"""


def coloured(title: str, blocks: Sequence[Block]) -> str:
    counts = Counter(block.label for block in blocks)
    legend = "".join(
        f'<span style="--hue:{HUES[name]}">{name} {counts[name]}</span>' for name in LABELS if counts[name]
    )
    return (
        '<!doctype html>\n<meta charset="utf-8"><meta name="viewport" content="width=device-width">\n'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
        f"<title>{escape(title or 'Blocks')}</title><style>{_STYLE}</style>\n"
        f"<header><h1>{escape(title)}</h1>{legend}</header>\n{''.join(map(_row, blocks))}"
    )


def _row(block: Block) -> str:
    look = "strong" if block.box.tag in HEADINGS else "code" if block.box.tag == "pre" else ""
    text = block.text if block.has_text else f"[{block.text[:200] or 'no text'}]"
    return (
        f'<div class="{"body" * (block.label in BODY_LABELS)}" style="--hue:{HUES[block.label]}">'
        f'<small>{block.label}</small><p class="{look}" dir="auto">{escape(text)}</p></div>\n'
    )
