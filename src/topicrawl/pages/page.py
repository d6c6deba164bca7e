"""`extract`: one page's text, Markdown, metadata and links, from a single parse."""

import re
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from topicrawl.errors import InputError
from topicrawl.pages import metadata
from topicrawl.pages.blocks import Block, split_blocks, tidy
from topicrawl.pages.declarations import read_declarations
from topicrawl.pages.decoding import decode
from topicrawl.pages.labelling import BODY_LABELS, label_blocks
from topicrawl.pages.rendering import to_markdown, to_text
from topicrawl.pages.tables import Table, group_tables
from topicrawl.urls.parsing import resolve

_MOST_ANCHOR_CHARACTERS = 200
# XHTML may write an empty element as <script/>, which to an HTML parser opens one that swallows the page.
_SELF_CLOSED = re.compile(r"<(a|div|span|p|script|style|title|textarea|iframe|i|b)\b((?:[^<>]{0,2000}))/>")


@dataclass(frozen=True, slots=True)
class Link:
    """A link to an http or https URL."""

    url: str
    text: str
    label: str
    """The label of the block that the link is in."""
    rel: tuple[str, ...] = ()


class Page:
    """A page that has been read. Its fields are worked out when first asked for."""

    def __init__(self, html: str, url: str | None) -> None:
        if html.lstrip()[:5] == "<?xml":
            html = _SELF_CLOSED.sub(r"<\1\2></\1>", html)
        tree = LexborHTMLParser(html.encode(errors="replace"))
        self.url = url
        self.declarations = read_declarations(tree)
        self.base = (self.declarations.base and resolve(self.declarations.base, url)) or url
        self._layout = split_blocks(tree)
        self._resolved: dict[str, str | None] = {}
        label_blocks(self._layout, self.declarations.title)

    @property
    def blocks(self) -> list[Block]:
        """All of the page's text, in order. Each block has a `label` and a `text`."""
        return self._layout.blocks

    @cached_property
    def text(self) -> str:
        """The body, without headline, byline, captions, comments and the site's own furniture."""
        return to_text(self._body)

    @cached_property
    def markdown(self) -> str:
        """The title and the body, with headings, lists, tables, code and links."""
        return to_markdown(self.title, self._body, self._resolve)

    @cached_property
    def title(self) -> str:
        return metadata.title_of(self.declarations, self.blocks)

    @cached_property
    def author(self) -> str | None:
        return metadata.author_of(self.declarations, self.blocks)

    @cached_property
    def date(self) -> str | None:
        """The day of publication, as YYYY-MM-DD."""
        return metadata.date_of(self.declarations)

    @cached_property
    def language(self) -> str | None:
        """An ISO 639 code, such as "hi"."""
        return metadata.language_of(self.declarations, self.text)

    @cached_property
    def links(self) -> list[Link]:
        """Every link that leads to another place on the web, in order, repeats included."""
        blocks, links = self.blocks, []
        for anchor in self._layout.anchors:
            if url := self._resolve(anchor.href):
                text = tidy("".join(anchor.parts)) or tidy(anchor.title)
                label = blocks[min(anchor.block, len(blocks) - 1)].label if blocks else "other"
                links.append(Link(url, text[:_MOST_ANCHOR_CHARACTERS], label, tuple(anchor.rel.lower().split())))
        for relation in "next", "prev":
            urls = filter(None, map(self._resolve, self.declarations.links.get(relation, ())))
            links += [Link(url, "", "navigation", (relation,)) for url in urls]
        return links

    @cached_property
    def unusable_links(self) -> list[str]:
        """The hrefs that are no http or https URL, apart from scripts and places on the page itself."""
        hrefs = dict.fromkeys(anchor.href for anchor in self._layout.anchors)
        return [h for h in hrefs if h and not h.lower().startswith(("#", "javascript:")) and not self._resolve(h)]

    @cached_property
    def _body(self) -> list[Block | Table]:
        return group_tables(self._layout, [block for block in self.blocks if block.label in BODY_LABELS])

    def _resolve(self, href: str) -> str | None:
        href = href.partition("#")[0]
        if href not in self._resolved:
            self._resolved[href] = resolve(href, self.base) if href.strip() else None
        return self._resolved[href]


def extract(html: str | bytes, url: str | None = None) -> Page:
    """Read a page. Bytes are decoded as a browser would; `url` is what relative links are resolved against."""
    if not isinstance(html, str | bytes):
        raise InputError(f"extract() takes a page's HTML as str or bytes, not {type(html).__name__}.")
    return Page(decode(html) if isinstance(html, bytes) else html, resolve(url) if url else None)
