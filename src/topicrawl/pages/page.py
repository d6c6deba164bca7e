"""One page's text, Markdown, metadata and links, from a single parse."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from topicrawl.models.garbage import without_collections
from topicrawl.pages.blocks import tidy
from topicrawl.pages.classifier.model import BlockModel, built_in_model
from topicrawl.pages.document import Document
from topicrawl.pages.facts.annotations import Annotation, annotations_of
from topicrawl.pages.fonts import why_unreadable
from topicrawl.pages.formats import HTML
from topicrawl.pages.labelling import label_blocks, label_plain
from topicrawl.pages.layout import Block
from topicrawl.pages.metadata.authors import author_ballot
from topicrawl.pages.metadata.languages import language_of
from topicrawl.pages.metadata.publication import date_ballot
from topicrawl.pages.metadata.titles import title_ballot
from topicrawl.pages.metadata.voting import Ballot, weights_for
from topicrawl.pages.outline import doubtful_blocks, outline_of
from topicrawl.pages.plain import Plain
from topicrawl.pages.selectors import CONTENT, Selectors, choices_of
from topicrawl.pages.structured_data import structured_data_of
from topicrawl.pages.tables import Table, group_tables
from topicrawl.pages.template import pack_pieces
from topicrawl.pages.writing.inline import InlineWriter
from topicrawl.pages.writing.markdown import markdown_pieces
from topicrawl.pages.writing.text import text_pieces
from topicrawl.text.identification import all_languages
from topicrawl.text.keywords import keywords_of
from topicrawl.text.languages import code_of
from topicrawl.urls.parsing import ROUTE_MARKS, resolve, resolve_with_route, with_encoded_query

_MAX_ANCHOR_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Link:
    """A link to an http or https URL."""

    url: str
    text: str
    label: str
    """The label of the block that the link is in."""
    rel: tuple[str, ...] = ()
    language: str | None = None
    """Of the target, if the link declares it."""
    block: Block | None = field(default=None, repr=False, compare=False)


class Page:
    """A page that has been read. Its fields are worked out when first asked for."""

    def __init__(
        self,
        source: str | Plain,
        url: str | None,
        model: BlockModel | None = None,
        selectors: Selectors | None = None,
        encoding: Callable[[], str] | None = None,
    ) -> None:
        """`encoding` gives the codec of its links' queries, which few pages need."""
        self._encoding = cache(encoding) if encoding and isinstance(source, str) else None
        self._plain = plain = source if isinstance(source, Plain) else None
        with without_collections():
            self._document = document = (
                Document(source.html) if isinstance(source, Plain) else Document(source, selectors)
            )
            labelling = label_plain(document) if plain else label_blocks(document, model or built_in_model())
        self._beliefs, self._odds = labelling
        self.url, self.media_type = url, plain.media_type if plain else HTML
        self.note = plain.note if plain else None
        self.declarations = document.declarations
        self.base = (self.declarations.base and resolve(self.declarations.base, url)) or url
        self._layout, self._selectors = document.layout, selectors
        self._resolved: dict[str, str | None] = {}

    @property
    def blocks(self) -> list[Block]:
        """All of the page's text, in order. Each block has a `label` and a `text`."""
        return self._layout.blocks

    @cached_property
    def text(self) -> str:
        """The body, without headline, byline, captions, comments and the site's own furniture."""
        return "".join(self._text_pieces)

    @cached_property
    def markdown(self) -> str:
        """The title and the body, with headings, lists, tables, code, maths, notes, images, captions and links."""
        return "".join(self._markdown_pieces)

    @cached_property
    def title(self) -> str:
        if self._plain:
            return tidy(self._plain.title) or next((b.text for b in self.blocks if b.label == "title"), "")
        return self._ballot("title").winner(weights_for("title")) or ""

    @cached_property
    def author(self) -> str | None:
        return self._plain.author if self._plain else self._ballot("author").winner(weights_for("author"))

    @cached_property
    def date(self) -> str | None:
        """The day of publication, as YYYY-MM-DD."""
        return self._plain.date if self._plain else self._ballot("date").winner(weights_for("date"))

    @cached_property
    def language(self) -> str | None:
        """An ISO 639 code, such as "hi"."""
        return None if self.unreadable else language_of(self.declarations, self.text)

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """`language`, and then any others that a good part of the text is in."""
        return all_languages(self.text, self.language)

    @cached_property
    def unreadable(self) -> str | None:
        """Why the text makes no sense, if so: as when it is in a legacy font that cannot be converted."""
        return why_unreadable(self.text, self._document.legacy_fonts)

    @cached_property
    def keywords(self) -> tuple[str, ...]:
        """Words and pairs of words, the most telling first."""
        return () if self.unreadable else keywords_of(self.title, self.text, self.language)

    @cached_property
    def annotations(self) -> list[Annotation]:
        """What its markup, its "label: value" text and its tables say of it."""
        return annotations_of(self._document.tree, self.declarations, self.blocks)

    @cached_property
    def structured_data(self) -> list[dict[str, Any]]:
        """Its JSON-LD as the page has it, and then its microdata in the same shape."""
        return structured_data_of(self.declarations.json_ld, self._document.tree, self._document.source)

    @cached_property
    def links(self) -> list[Link]:
        """Every link that leads to another place on the web, in order, repeats included."""
        blocks, links = self.blocks, []
        for anchor in self._layout.anchors:
            if url := self._resolve(anchor.href):
                get = anchor.attributes.get
                text = tidy("".join(anchor.parts)) or tidy(get("title") or get("aria-label") or get("alt") or "")
                block = blocks[min(anchor.block, len(blocks) - 1)] if blocks else None
                label, relations = block.label if block else "other", tuple((get("rel") or "").lower().split())
                language = code_of(tag) if (tag := get("hreflang")) else None
                links.append(Link(url, text[:_MAX_ANCHOR_CHARACTERS], label, relations, language, block))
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
    def routes(self) -> list[Link]:
        """The links such as #/guide, which its own scripts would show as further pages."""
        here, found = self.url and resolve(self.url), {}
        is_docsify = "$docsify" in self._document.source  # It writes a heading's address as #/guide?id=heading.
        for anchor in self._layout.anchors:
            if "#/" in anchor.href or "#!" in anchor.href:
                url = resolve_with_route(anchor.href.partition("?id=")[0] if is_docsify else anchor.href, self.base)
                if url and url.startswith(f"{here}#") and url != self.url:
                    found[url] = Link(url, tidy("".join(anchor.parts))[:_MAX_ANCHOR_CHARACTERS], "navigation")
        return list(found.values())

    def lacks_content(self) -> bool:
        """Whether the selectors for content, if there are any, have matched none of its text."""
        return (
            bool(self._selectors and self._selectors.content)
            and not self._plain
            and CONTENT not in choices_of(self._layout)
        )

    def pieces(self) -> bytes:
        """For a crawl: how the text and the Markdown divide, so that a site's template can be cut from them."""
        return pack_pieces(self._content, self._text_pieces, self._markdown_pieces[1:])

    def outline(self) -> bytes:
        """For a crawl: where those pieces stand, and the doubtful ones that the site's other pages may speak for."""
        if not len(self._odds):
            return b""
        spare = group_tables(self._layout, self._document.tables, doubtful_blocks(self.blocks, self._odds))
        written = zip(spare, text_pieces(spare, is_all_body=True), self._as_markdown(spare)[1:], strict=True)
        return outline_of(self._layout, self._odds, self._content, list(written)).pack()

    @cached_property
    def _markdown_pieces(self) -> list[str]:
        return self._as_markdown(self._content)

    def _as_markdown(self, items: list[Block | Table]) -> list[str]:
        """A router would take a heading's anchor for another route. Without one, a section is found by its words."""
        inline = InlineWriter(self._address, lambda: self._document.has_tex)
        has_anchors = not ("#" in (self.url or "") or self.routes)
        return markdown_pieces(self.title, items, self._layout, inline, has_anchors=has_anchors)

    @cached_property
    def _text_pieces(self) -> list[str]:
        return text_pieces(self._content)

    @cached_property
    def _content(self) -> list[Block | Table]:
        return group_tables(self._layout, self._document.tables, [block for block in self.blocks if block.is_content])

    def _ballot(self, field: str) -> Ballot:
        if field == "date":
            return date_ballot(self._document, self.url, self._beliefs)
        return (title_ballot if field == "title" else author_ballot)(self._document, self._beliefs)

    def _resolve(self, href: str) -> str | None:
        href = href.partition("#")[0]
        if href not in self._resolved:
            encoded = (
                with_encoded_query(href, self._encoding())
                if self._encoding and "?" in href and not href.isascii()
                else href
            )
            self._resolved[href] = resolve(encoded, self.base) if href.strip() else None
        return self._resolved[href]

    def _address(self, href: str) -> str | None:
        """For the Markdown. A relative one stays as it is if there is nothing to resolve it against."""
        path, _, fragment = href.partition("#")
        url = (self._resolved.get(path) or self._resolve(path)) if path else self.base if fragment else None
        if url and fragment.startswith(ROUTE_MARKS):
            url = url.partition("#")[0]
        if url:
            return f"{url}#{fragment}" if fragment else url
        is_relative = self.base is None and ":" not in path and "&" not in path.partition("?")[0] and href != "#"
        return href if is_relative or href.lower().startswith(("mailto:", "ftp://")) else None
