"""Turns a response into plain results. This is all that a reader does; it knows nothing of the crawl."""

from dataclasses import dataclass, field
from typing import NamedTuple

from topicrawl.focus.features import PageFeatures, page_features
from topicrawl.net import listings
from topicrawl.net.messages import Response
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.pages.fingerprints import fingerprint
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.page import Page
from topicrawl.pages.rights import rights_of
from topicrawl.store.pages import Content
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import key_for
from topicrawl.text.words import words
from topicrawl.urls.parsing import resolve

MOST_PAGE_BYTES = 20 * 1024 * 1024
_HTML_TYPES = ("text/html", "application/xhtml+xml")
# What a server may call a page, a feed or a gzipped sitemap; the bytes then decide.
_VAGUE_TYPES = ("", "text/xml", "application/xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml")
_GZIP_TYPES = ("application/gzip", "application/x-gzip")
_MOST_STUB_WORDS = 30
_MOST_FEEDS = 2


class FoundLink(NamedTuple):
    url: str
    key: int
    anchor: str = ""
    in_body: bool = False
    is_listing: bool = False

    @classmethod
    def to(cls, url: str, anchor: str = "", *, in_body: bool = False, is_listing: bool = False) -> "FoundLink":
        return cls(url, key_for(url, is_listing=is_listing), anchor, in_body, is_listing)


@dataclass(frozen=True, slots=True)
class PageReading:
    content: Content
    features: PageFeatures
    links: list[FoundLink]
    unusable_links: list[str]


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


def read(response: Response, agent: str, is_listing: bool) -> Reading:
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
    return _read_page(Page(html, response.url), response, agent)


def _read_page(page: Page, response: Response, agent: str) -> PageReading | Refresh:
    declared, text_words = page.declarations, words(page.text)
    links = [FoundLink.to(link.url, link.text, in_body=link.label in BODY_LABELS) for link in page.links]
    if declared.refresh and (url := resolve(declared.refresh, page.base)) and url != response.url:
        if len(text_words) <= _MOST_STUB_WORDS and not declared.refresh_needs_no_script:
            return Refresh(url)
        links.append(FoundLink.to(url))
    feeds = filter(None, (resolve(href, page.base) for href in declared.feeds[:_MOST_FEEDS]))
    links += [FoundLink.to(feed, is_listing=True) for feed in feeds]
    content = Content(
        page.title,
        page.text,
        page.markdown,
        page.author,
        page.date,
        page.language,
        rights_of(page, response.headers, agent),
        fingerprint(page.title, page.text, text_words),
    )
    return PageReading(content, page_features(page.title, text_words), _distinct(links), page.unusable_links)


def _distinct(links: list[FoundLink]) -> list[FoundLink]:
    """One link for each URL: the first with an anchor text, and one in the body before one outside it."""
    best: dict[int, FoundLink] = {}
    for link in links:
        held = best.setdefault(link.key, link)
        if (link.in_body, bool(link.anchor)) > (held.in_body, bool(held.anchor)):
            best[link.key] = link
    return list(best.values())
