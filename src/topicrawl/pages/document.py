"""A page's HTML, parsed and walked once."""

import re
from collections import Counter
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.blocks import split_blocks
from topicrawl.pages.classifier.views import Views, views_of
from topicrawl.pages.declarations import read_declarations
from topicrawl.pages.fonts import convert_legacy_fonts, may_have_legacy_fonts
from topicrawl.pages.layout import Box, Layout
from topicrawl.pages.markup.maths import may_have_tex
from topicrawl.pages.markup.simplifying import simplify
from topicrawl.pages.nesting import flattened
from topicrawl.pages.preloaded import preloaded_html
from topicrawl.pages.selectors import Selectors
from topicrawl.pages.tables import data_tables

_SHELL_BLOCKS = 8  # A page with no more than these is a shell for its scripts.
# XHTML may write an empty element as <script/>, which to an HTML parser opens one that swallows the page.
_SELF_CLOSED = re.compile(r"<(a|div|span|p|script|style|title|textarea|iframe|i|b)\b[^<>]{0,2000}+(?<=/)>")


def parse(html: str) -> tuple[LexborHTMLParser, Counter[str]]:
    """The tree, with text in legacy fonts converted, and the characters in each font that could not be."""
    if html.lstrip()[:5] == "<?xml":
        html = _SELF_CLOSED.sub(lambda tag: f"{tag[0][:-2]}></{tag[1]}>", html)
    tree = LexborHTMLParser(data := flattened(html.encode(errors="replace")))
    return tree, convert_legacy_fonts(tree) if may_have_legacy_fonts(data) else Counter()


def _layout_of(tree: LexborHTMLParser, selectors: Selectors | None) -> Layout:
    if selectors:
        selectors.mark(tree)
    simplify(tree)
    return split_blocks(tree)


class Document:
    def __init__(self, html: str, selectors: Selectors | None = None) -> None:
        self.source = html
        self.tree, self.legacy_fonts = parse(html)
        self.declarations = read_declarations(self.tree)
        self.has_selectors = bool(selectors)
        self.layout = _layout_of(self.tree, selectors)
        if len(self.layout.blocks) <= _SHELL_BLOCKS and (content := preloaded_html(self.tree)):
            self.layout = _layout_of(LexborHTMLParser(flattened(content.encode(errors="replace"))), selectors)

    @cached_property
    def has_tex(self) -> bool:
        return may_have_tex(self.source)

    @cached_property
    def tables(self) -> dict[Box, list[list[Box]]]:
        return data_tables(self.layout)

    @cached_property
    def views(self) -> Views:
        return views_of(self.layout, self.declarations)
