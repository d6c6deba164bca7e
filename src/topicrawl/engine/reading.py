"""Turns a response into plain results. This is all that a reader does; it knows nothing of the crawl."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from topicrawl.focus.evidence import worth_of
from topicrawl.focus.features import PageFeatures, features_of
from topicrawl.net import listings, media
from topicrawl.net.messages import Response
from topicrawl.pages.blocks import tidy
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.dead_ends import says_not_found
from topicrawl.pages.declarations import refresh_target
from topicrawl.pages.decoding import decode
from topicrawl.pages.excess import excess_in
from topicrawl.pages.fingerprints import fingerprint
from topicrawl.pages.formats import HTML, PDF, TEXT, ScanError, UnreadableError
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.page import Link, Page
from topicrawl.pages.plain import Plain, plain_text
from topicrawl.pages.rights import rights_of
from topicrawl.pages.shells import Emptiness, emptiness_of
from topicrawl.pages.template import key_of_block
from topicrawl.pages.traits import Traits, traits_of
from topicrawl.records.crawled import Harvest, harvest
from topicrawl.records.recognition import ListSign, list_sign
from topicrawl.store.pages import Content
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import key_for
from topicrawl.store.warc import exchange_records
from topicrawl.text.languages import code_of
from topicrawl.text.words import words
from topicrawl.urls.parsing import path_of, readable, resolve
from topicrawl.urls.patterns import MOST_CHARACTERS

MOST_LINKS, _MOST_UNUSABLE_LINKS = 50_000, 1000  # As many as a sitemap may have.
_URL_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+https?://\S++)++\s*")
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
    def of(cls, link: Link, context: str, block: int | None) -> "FoundLink":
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
    emptiness: Emptiness
    note: str | None
    """For the URL's detail."""
    harvest: Harvest | None = None
    """Its records, which take a second job."""
    packed: bytes = b""
    """The response as WARC records, which spares the coordinator the compressing."""

    @property
    def is_shell(self) -> bool:
        return self.emptiness == Emptiness.SHELL


@dataclass(frozen=True, slots=True)
class ListingReading:
    links: list[FoundLink]
    is_cut: bool


@dataclass(frozen=True, slots=True)
class Forward:
    """A stub that sends the browser on."""

    url: str


@dataclass(frozen=True, slots=True)
class Unread:
    reason: Reason
    detail: str


Reading = PageReading | ListingReading | Forward | Unread


def html_of(response: Response) -> str:
    """Of a response that has been read as HTML before."""
    if response.rendered is not None:
        return response.rendered
    return decode(response.content(media.MOST_PAGE_BYTES), response.header("content-type"))


def source_of(response: Response, body: bytes) -> str | Plain:
    """What a `Page` is made of. Raises UnreadableError."""
    kind, content_type = media.kind_of(response.media_type, body), response.header("content-type")
    if response.rendered is not None:
        return response.rendered
    if kind == PDF:
        from topicrawl.pages.pdf import plain_pdf

        return plain_pdf(body)
    if kind == TEXT:
        return plain_text(decode(body, content_type, may_declare=False))
    return decode(body, content_type)


def read(model: BlockModel, response: Response, agent: str, is_listing: bool) -> Reading:
    try:
        kind = media.kind_of(response.media_type, response.content(media.SNIFFED_BYTES))
        most = media.MOST_FILE_BYTES if is_listing else media.most_bytes_of(kind)
        body = response.content(most + 1)
        may_list = (
            is_listing
            or kind == media.XML
            or (kind == TEXT and _URL_LINES.fullmatch(body[:100_000].rpartition(b"\n")[0]))
        )
        listed = listings.read_listing(body, may_be_text=is_listing or kind == TEXT) if may_list else None
    except ValueError as error:
        return Unread(Reason.ERROR, str(error))
    if listed is not None:
        urls = ((resolve(entry.href, response.url), entry) for entry in listed)
        links = _distinct([FoundLink.to(u, e.title, is_listing=e.is_listing) for u, e in urls if u])
        return ListingReading(links, len(listed) >= listings.MOST_ENTRIES or len(body) > most or bool(response.cut))
    if is_listing:
        return Unread(Reason.ERROR, "not a sitemap or feed")
    if kind is None or (kind == media.XML and response.media_type != HTML):
        is_mislabelled = response.media_type in ("", HTML, TEXT)
        return Unread(Reason.UNSUPPORTED, "binary data" if is_mislabelled else response.media_type)
    if len(body) > most:
        return Unread(Reason.TOO_LARGE, media.too_large(kind))
    try:
        source = source_of(response, body)
    except UnreadableError as error:
        return Unread(Reason.SCAN if isinstance(error, ScanError) else Reason.ERROR, str(error))
    if excess := excess_in(source.html if isinstance(source, Plain) else source):
        return Unread(Reason.TOO_LARGE, excess)
    return _read_page(Page(source, response.url, model), source, response, agent)


def read_and_pack(model: BlockModel, response: Response, agent: str, is_listing: bool) -> Reading:
    """One that comes from an archive has no request, and needs no packing."""
    reading = read(model, response, agent, is_listing)
    if isinstance(reading, PageReading) and response.request_head:
        return replace(reading, packed=exchange_records(response))
    return reading


def read_records(response: Response, sign: ListSign, wrappers: list[str], may_learn: bool) -> Harvest | None:
    return harvest(html_of(response), response.url, sign, wrappers, may_learn=may_learn)


def _read_page(page: Page, source: str | Plain, response: Response, agent: str) -> Reading:
    declared, text_words = page.declarations, words(page.text)
    keys = {
        block: key_of_block(block)
        for block in {own.block for own in page.links}
        if block and block.label in BODY_LABELS
    }
    blocks = (keys.get(link.block) if link.block else None for link in page.links)
    links = list(map(FoundLink.of, page.links, _contexts(page.links), blocks))
    refresh = declared.refresh or refresh_target(response.header("refresh"))
    if refresh and (url := resolve(refresh, page.base)) and url != response.url:
        if len(text_words) <= _MOST_STUB_WORDS and not declared.refresh_needs_no_script:
            return Forward(url)
        links.append(FoundLink.to(url))
    if path_of(response.url) + response.url.partition("?")[2] != "/" and says_not_found(page, len(text_words)):
        return Unread(Reason.GONE, f"HTTP {response.status}, but it says that the page was not found")
    traits = traits_of(page, response.url, text_words)
    feeds = filter(None, (resolve(href, page.base) for href in declared.feeds[:_MOST_FEEDS]))
    links = _distinct([*(FoundLink.to(feed, is_listing=True) for feed in feeds), *links])
    content = Content(
        page.title or (_file_name(response.url) if isinstance(source, Plain) else ""),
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
        page.media_type,
    )
    translations = [
        FoundLink(url, key_for(url), language=code_of(tag))
        for tag, href in list(declared.translations.items())[:MOST_LINKS]
        if (url := resolve(href, page.base))
    ]
    notes = [
        source.note if isinstance(source, Plain) else None,
        "only its start was there to be read" * bool(response.cut),
        f"only its first {MOST_LINKS:,} links were taken" * (len(links) > MOST_LINKS),
        "its JavaScript was run" * (response.rendered is not None),
    ]
    is_html = isinstance(source, str)
    return PageReading(
        content,
        features_of(response.url, page, text_words),
        traits,
        links[:MOST_LINKS],
        page.unusable_links[:_MOST_UNUSABLE_LINKS],
        translations,
        list_sign(page.blocks, declared) if is_html else None,
        emptiness_of(page, source, len(text_words)) if isinstance(source, str) else Emptiness.FULL,
        "; ".join(filter(None, notes)) or None,
    )


def _file_name(url: str) -> str:
    return tidy(readable(path_of(url)).rpartition("/")[2])[:200]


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
        if len(link.url) > MOST_CHARACTERS:  # It will be refused, and need not be stored whole.
            link = FoundLink.to(link.url[: MOST_CHARACTERS + 1])
        held = best.setdefault(link.key, link)
        if held is not link and link.promise > held.promise:
            best[link.key] = link
    return list(best.values())
