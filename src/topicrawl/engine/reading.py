"""Turns a response into plain results. This is all that a reader does; it knows nothing of the crawl."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from topicrawl.focus.evidence import worth_of
from topicrawl.focus.features import PageFeatures, features_of
from topicrawl.net import listings
from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.dead_ends import says_not_found
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.pages.fingerprints import fingerprint
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.page import Link, Page
from topicrawl.pages.rights import rights_of
from topicrawl.pages.template import key_of_block
from topicrawl.pages.traits import Traits, traits_of
from topicrawl.records.crawled import Harvest, harvest
from topicrawl.records.recognition import ListSign, list_sign
from topicrawl.store.pages import Content
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import key_for
from topicrawl.text.languages import code_of
from topicrawl.text.words import words
from topicrawl.urls.parsing import path_of, resolve

MOST_PAGE_BYTES = 20 * 1024 * 1024
_HTML_TYPES = ("text/html", "application/xhtml+xml")
# What a server may call a page, a feed or a gzipped sitemap; the bytes then decide.
_VAGUE_TYPES = ("", "text/xml", "application/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml")
_GZIP_TYPES = ("application/gzip", "application/x-gzip")
_MOST_STUB_WORDS = 30
_MOST_FEEDS = 2
_CONTEXT_CHARACTERS = 70  # About ten words.
_FARTHEST_LINK = 5000  # Characters on from the last link of its block.


class FoundLink(NamedTuple):
    url: str
    key: int
    anchor: str = ""
    label: str | None = None
    block: int | None = None
    """The key of its block if that is in the body, to be looked up in the site's template."""
    is_listing: bool = False
    language: str | None = None
    """Of the target, if the link declares it."""
    context: str = ""

    @classmethod
    def to(cls, url: str, anchor: str = "", *, is_listing: bool = False) -> "FoundLink":
        return cls(url, key_for(url, is_listing=is_listing), anchor, is_listing=is_listing)

    @classmethod
    def of(cls, link: Link, context: str) -> "FoundLink":
        block = key_of_block(link.block) if link.block and link.label in BODY_LABELS else None
        return cls(link.url, key_for(link.url), link.text, link.label, block, language=link.language, context=context)

    @property
    def promise(self) -> tuple[float, bool]:
        return worth_of(self.label or "other"), bool(self.anchor)


@dataclass(frozen=True, slots=True)
class PageReading:
    content: Content
    features: PageFeatures
    traits: Traits
    links: list[FoundLink]
    unusable_links: list[str]
    translations: list[FoundLink]
    """The page in other languages, as its head declares them."""
    list_sign: ListSign | None
    harvest: Harvest | None = None
    """Its records, which take a second job."""


@dataclass(frozen=True, slots=True)
class ListingReading:
    links: list[FoundLink] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Refresh:
    """A stub whose meta tag sends the browser on."""

    url: str


@dataclass(frozen=True, slots=True)
class Unread:
    reason: Reason
    detail: str


Reading = PageReading | ListingReading | Refresh | Unread


def may_be_page(media_type: str) -> bool:
    return media_type in _HTML_TYPES or media_type in _VAGUE_TYPES


def may_be_start(media_type: str) -> bool:
    """The user may start from a sitemap."""
    return may_be_page(media_type) or media_type in _GZIP_TYPES


def html_of(response: Response) -> str:
    """Of a response that has been read as a page before."""
    return decode(response.content(MOST_PAGE_BYTES), response.header("content-type"))


def read(model: BlockModel, response: Response, agent: str, is_listing: bool) -> Reading:
    try:
        body = response.content(listings.MOST_BYTES if is_listing else MOST_PAGE_BYTES)
        listed = listings.read_listing(body, may_be_text=is_listing)
    except ValueError as error:
        return Unread(Reason.ERROR, str(error))
    if listed is not None:
        urls = ((resolve(entry.href, response.url), entry) for entry in listed)
        return ListingReading(_distinct([FoundLink.to(u, e.title, is_listing=e.is_listing) for u, e in urls if u]))
    if is_listing:
        return Unread(Reason.ERROR, "not a sitemap or feed")
    if is_binary(body):
        return Unread(Reason.UNSUPPORTED, "application/pdf" if body.startswith(b"%PDF-") else "binary data")
    html = decode(body, response.header("content-type"))
    if response.media_type not in _HTML_TYPES and not any(
        tag in html[:2000].lower() for tag in ("html", "<body", "<p>")
    ):
        return Unread(Reason.UNSUPPORTED, response.media_type or "no Content-Type")
    return _read_page(Page(html, response.url, model), response, agent)


def read_records(response: Response, sign: ListSign, wrappers: list[str], may_learn: bool) -> Harvest | None:
    return harvest(html_of(response), response.url, sign, wrappers, may_learn=may_learn)


def _read_page(page: Page, response: Response, agent: str) -> Reading:
    declared, text_words = page.declarations, words(page.text)
    links = list(map(FoundLink.of, page.links, _contexts(page.links)))
    if declared.refresh and (url := resolve(declared.refresh, page.base)) and url != response.url:
        if len(text_words) <= _MOST_STUB_WORDS and not declared.refresh_needs_no_script:
            return Refresh(url)
        links.append(FoundLink.to(url))
    if path_of(response.url) + response.url.partition("?")[2] != "/" and says_not_found(page, len(text_words)):
        return Unread(Reason.ERROR, f"HTTP {response.status}, but it says that the page was not found")
    traits = traits_of(page, response.url, text_words)
    feeds = filter(None, (resolve(href, page.base) for href in declared.feeds[:_MOST_FEEDS]))
    links += [FoundLink.to(feed, is_listing=True) for feed in feeds]
    content = Content(
        page.title,
        page.text,
        page.markdown,
        page.pieces(),
        page.author,
        page.date,
        page.language,
        page.unreadable,
        rights_of(page, response.headers, agent),
        fingerprint(page.title, page.text, text_words),
        key_for(traits.canonical) == key_for(response.url),
        page.annotations,
    )
    features = features_of(response.url, page, text_words)
    translations = [
        FoundLink(url, key_for(url), language=code_of(tag))
        for tag, href in declared.translations.items()
        if (url := resolve(href, page.base))
    ]
    return PageReading(
        content, features, traits, _distinct(links), page.unusable_links, translations, list_sign(page.blocks, declared)
    )


def _contexts(links: list[Link]) -> Iterator[str]:
    """The text on both sides of each link, in its block."""
    block, start = None, 0
    for link in links:
        if link.block is not block:
            block, start = link.block, 0
        found = block.text.find(link.text, start, start + _FARTHEST_LINK) if block and link.text else -1
        if block is None or found < 0 or len(block.text) - block.link_characters < _CONTEXT_CHARACTERS // 4:
            yield ""
            continue
        start = found + len(link.text)
        before = block.text[max(0, found - _CONTEXT_CHARACTERS) : found]
        yield f"{before} {block.text[start : start + _CONTEXT_CHARACTERS]}"


def _distinct(links: list[FoundLink]) -> list[FoundLink]:
    """One link for each URL: the one in the most promising block, and then the first with an anchor text."""
    best: dict[int, FoundLink] = {}
    for link in links:
        held = best.setdefault(link.key, link)
        if held is not link and link.promise > held.promise:
            best[link.key] = link
    return list(best.values())
