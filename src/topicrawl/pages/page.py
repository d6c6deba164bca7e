"""`extract`: one page's text, Markdown, metadata and links, from a single parse."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from topicrawl.errors import InputError
from topicrawl.models.garbage import without_collections
from topicrawl.pages.blocks import tidy
from topicrawl.pages.classifier.model import BlockModel, built_in_model
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.pages.document import Document
from topicrawl.pages.facts.annotations import Annotation, annotations_of
from topicrawl.pages.fonts import why_unreadable
from topicrawl.pages.formats import HTML, UnreadableError, is_pdf
from topicrawl.pages.labelling import label_blocks, label_plain
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.layout import Block
from topicrawl.pages.markdown import markdown_pieces, text_pieces
from topicrawl.pages.metadata.authors import author_ballot
from topicrawl.pages.metadata.languages import language_of
from topicrawl.pages.metadata.publication import date_ballot
from topicrawl.pages.metadata.titles import title_ballot
from topicrawl.pages.metadata.voting import Ballot, weights_for
from topicrawl.pages.plain import Plain
from topicrawl.pages.tables import Table, group_tables
from topicrawl.pages.template import pack_pieces
from topicrawl.text.identification import all_languages
from topicrawl.text.keywords import keywords_of
from topicrawl.text.languages import code_of
from topicrawl.urls.parsing import resolve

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

    def __init__(self, source: str | Plain, url: str | None, model: BlockModel | None = None) -> None:
        self._plain = plain = source if isinstance(source, Plain) else None
        with without_collections():
            self._document = document = Document(source.html if isinstance(source, Plain) else source)
            self._beliefs = label_plain(document) if plain else label_blocks(document, model or built_in_model())
        self.url, self.media_type = url, plain.media_type if plain else HTML
        self.declarations = document.declarations
        self.base = (self.declarations.base and resolve(self.declarations.base, url)) or url
        self._layout = document.layout
        self._resolved: dict[str, str | None] = {}

    @property
    def blocks(self) -> list[Block]:
        """All of the page's text, in order. Each block has a `label` and a `text`."""
        return self._layout.blocks

    @cached_property
    def text(self) -> str:
        """The body, without headline, byline, captions, comments and the site's own furniture."""
        return "".join(text_pieces(self._body))

    @cached_property
    def markdown(self) -> str:
        """The title and the body, with headings, lists, tables, code and links."""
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

    def pieces(self) -> bytes:
        """For a crawl: how the text and the Markdown divide, so that a site's template can be cut from them."""
        return pack_pieces(self._body, text_pieces(self._body), self._markdown_pieces[1:])

    @cached_property
    def _markdown_pieces(self) -> list[str]:
        return markdown_pieces(self.title, self._body, self._resolve)

    @cached_property
    def _body(self) -> list[Block | Table]:
        return group_tables(self._layout, [block for block in self.blocks if block.label in BODY_LABELS])

    def _ballot(self, field: str) -> Ballot:
        if field == "date":
            return date_ballot(self._document, self.url, self._beliefs)
        return (title_ballot if field == "title" else author_ballot)(self._document, self._beliefs)

    def _resolve(self, href: str) -> str | None:
        href = href.partition("#")[0]
        if href not in self._resolved:
            self._resolved[href] = resolve(href, self.base) if href.strip() else None
        return self._resolved[href]


def extract(html: str | bytes, url: str | None = None, *, model: BlockModel | None = None) -> Page:
    """Read a page. Bytes are a PDF or are decoded as a browser would; with no text in them, the page is empty.

    `url` is what relative links are resolved against, and `model` takes the place of the built-in one.
    """
    if not isinstance(html, str | bytes):
        raise InputError(f"extract() takes a page's HTML as str or bytes, not {type(html).__name__}.")
    if not isinstance(model, BlockModel | None):
        raise InputError(f"extract() takes a BlockModel as its model. Give BlockModel.load({model!r}).")
    if isinstance(html, bytes) and is_pdf(html):
        from topicrawl.pages.pdf import plain_pdf

        with suppress(UnreadableError):
            return Page(plain_pdf(html), resolve(url) if url else None)
    if isinstance(html, bytes):
        html = "" if is_binary(html) else decode(html)
    return Page(html, resolve(url) if url else None, model)
