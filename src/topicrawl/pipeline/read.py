"""Turns a response into plain results. This is all that a reader does; it knows nothing of the crawl."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce

from topicrawl.focus.features import features_of
from topicrawl.models.timings import Stage, timed
from topicrawl.net.messages import Response
from topicrawl.pages import media_types
from topicrawl.pages.blocks import tidy
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.declarations import refresh_target
from topicrawl.pages.decoding import decode, query_encoding
from topicrawl.pages.fingerprints import fingerprint
from topicrawl.pages.formats import HTML, TEXT, ScanError, TooLargeError, UnreadableError, UnsupportedError
from topicrawl.pages.labels import BODY_LABELS
from topicrawl.pages.limits import excess_in
from topicrawl.pages.page import Link, Page
from topicrawl.pages.plain import Plain
from topicrawl.pages.rights import rights_of
from topicrawl.pages.script_signs import script_sign_of
from topicrawl.pages.selectors import Selectors
from topicrawl.pages.shells import Emptiness, emptiness_of
from topicrawl.pages.signatures import signatures_of
from topicrawl.pages.sitemaps import MAX_ENTRIES, Listing, read_listing, read_llms_txt
from topicrawl.pages.stand_ins import stand_in_of
from topicrawl.pages.template import key_of_block
from topicrawl.pipeline.parsed import Outlink, Parsed, ParsedListing, ParsedPage, ReadFailure, Redirect
from topicrawl.pipeline.readers import reader_for
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.records.segmentation.recognition import list_sign
from topicrawl.records.sheets import sheet_records
from topicrawl.store.pages import Content
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import key_for
from topicrawl.store.warc import exchange_records
from topicrawl.text.languages import code_of
from topicrawl.text.words import has_unspaced, paired_words
from topicrawl.urls.parsing import path_of, readable, resolve
from topicrawl.urls.patterns import MAX_CHARACTERS

MAX_LINKS = MAX_ENTRIES
_MAX_UNUSABLE_LINKS = 1000
_URL_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+https?://\S++)++\s*")
_MAX_LLMS_BYTES = 5 * media_types.MIB
_MAX_STUB_WORDS = 30
_MAX_FEEDS = 2
_REASON_OF_ERROR = {ScanError: Reason.SCAN, TooLargeError: Reason.TOO_LARGE, UnsupportedError: Reason.UNSUPPORTED}
_CONTEXT_CHARACTERS = 70  # About ten words.
_FARTHEST_LINK = 5000  # Characters on from the last link of its block.


def read(model: BlockModel, response: Response, options: ReadOptions, is_listing: bool) -> Parsed:
    try:
        kind = media_types.kind_of(response.media_type, response.content(media_types.SNIFFED_BYTES, may_be_cut=True))
        max_bytes = media_types.MAX_FILE_BYTES if is_listing else media_types.max_bytes_of(kind)
        may_be_cut = is_listing or kind == media_types.XML  # The start of a listing is of use.
        body = b"" if response.read_as else response.content(max_bytes + 1, may_be_cut=may_be_cut)
        listing = _listing_in(response, body, kind, is_listing=is_listing)
    except ValueError as error:
        return ReadFailure(Reason.ERROR, str(error))
    if listing:
        return _parsed_listing(listing, response.url, is_cut=len(body) > max_bytes or bool(response.truncated))
    if is_listing:
        return ReadFailure(Reason.ERROR, "not a sitemap or feed")
    if not response.read_as and (kind is None or (kind == media_types.XML and response.media_type != HTML)):
        is_mislabelled = response.media_type in ("", HTML, TEXT)
        return ReadFailure(Reason.UNSUPPORTED, "binary data" if is_mislabelled else response.media_type)
    if len(body) > max_bytes:
        return ReadFailure(Reason.TOO_LARGE, media_types.too_large(kind))
    try:
        source = reader_for(response, body)(response, body)
    except UnreadableError as error:
        return ReadFailure(_REASON_OF_ERROR.get(type(error), Reason.ERROR), str(error))
    if excess := excess_in(source.html if isinstance(source, Plain) else source):
        return ReadFailure(Reason.TOO_LARGE, excess)
    with timed(Stage.BLOCKS):
        page = Page(source, response.url, model, options.selectors.of(response.url), _encoding_of(response, body))
    return _read_page(page, source, response, options.agent)


@timed(Stage.FIELDS)
def read_and_pack(model: BlockModel, response: Response, options: ReadOptions, is_listing: bool) -> Parsed:
    """One that comes from an archive has no request, and needs no packing."""
    parsed = read(model, response, options, is_listing)
    if isinstance(parsed, ParsedPage) and response.request_head:
        return replace(parsed, packed=exchange_records(response))
    return parsed


def page_of(response: Response, model: BlockModel | None, selectors: Selectors | None) -> Page:
    """Of a response that has been read before, with its blocks and links. Raises UnreadableError."""
    body = response.content(media_types.MAX_FILE_BYTES)
    return Page(
        reader_for(response, body)(response, body), response.url, model, selectors, _encoding_of(response, body)
    )


def _encoding_of(response: Response, body: bytes) -> Callable[[], str]:
    return partial(query_encoding, body, response.content_type)


def _listing_in(response: Response, body: bytes, kind: str | None, *, is_listing: bool) -> Listing | None:
    if kind == TEXT and path_of(response.url).lower().endswith("/llms.txt"):
        return read_llms_txt(decode(body[:_MAX_LLMS_BYTES], response.content_type, may_declare=False))
    if is_listing or kind == media_types.XML or (kind == TEXT and _is_list_of_urls(body)):
        return read_listing(body, may_be_text=kind == TEXT or (is_listing and kind != HTML))
    return None


def _is_list_of_urls(body: bytes) -> bool:
    return bool(_URL_LINES.fullmatch(body[:100_000].rpartition(b"\n")[0]))


def _parsed_listing(listing: Listing, base: str, *, is_cut: bool) -> ParsedListing:
    named, lastmods = [], {}
    for entry in listing.entries:
        entry_base = reduce(lambda outer, inner: resolve(inner, outer) or outer, entry.bases, base)
        if url := resolve(entry.href, entry_base):
            named.append(link := Outlink.to(url, entry.title, is_listing=entry.is_listing))
            if entry.lastmod is not None and not entry.is_listing:
                lastmods[link.key] = entry.lastmod
    links = _distinct(named)
    note = f"it names {len(links)} URLs"
    if is_cut or len(listing.entries) >= MAX_ENTRIES:
        note += ", and was read no further"
    elif listing.damage:
        note += f", and may have lost some to {listing.damage}"
    return ParsedListing(links, note, lastmods)


def _read_page(page: Page, source: str | Plain, response: Response, agent: str) -> Parsed:
    declared = page.declarations
    text_words = paired_words(page.text)
    keys = {
        block: key_of_block(block)
        for block in {link.block for link in page.links}
        if block and block.label in BODY_LABELS
    }
    blocks = (keys.get(link.block) if link.block else None for link in page.links)
    links = list(map(_outlink, page.links, _contexts(page.links), blocks))
    if response.rendered is not None:
        links += [_outlink(link, "", None) for link in page.routes]
    refresh = declared.refresh or refresh_target(response.header("refresh"))
    if refresh and (url := resolve(refresh, page.base)) and url != response.url:
        if len(text_words) <= _MAX_STUB_WORDS and not declared.refresh_needs_no_script:
            return Redirect(url)
        links.append(Outlink.to(url))
    signatures = signatures_of(page, response.url, text_words)
    feeds = filter(None, (resolve(href, page.base) for href in declared.feeds[:_MAX_FEEDS]))
    links = _distinct([*(Outlink.to(feed, is_listing=True) for feed in feeds), *links, *_llms_links(page)])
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
        key_for(signatures.canonical) == key_for(response.url),
        page.annotations,
        page.media_type,
        page.structured_data,
        page.outline(),
    )
    translations = [
        Outlink(url, key_for(url), language=code_of(tag))
        for tag, href in list(declared.translations.items())[:MAX_LINKS]
        if (url := resolve(href, page.base))
    ]
    notes = [
        source.note if isinstance(source, Plain) else None,
        f"only its first {MAX_LINKS:,} links were taken" if len(links) > MAX_LINKS else None,
        "--content matches nothing in it, so the model found its content" if page.lacks_content() else None,
        "only its start was there to be read" if response.truncated else None,
        "its JavaScript was run" if response.rendered is not None and not response.read_as else None,
    ]
    is_html = isinstance(source, str)
    is_as_sent = response.rendered is None
    return ParsedPage(
        content,
        features_of(response.url, page, None if has_unspaced(page.text) else text_words),
        signatures,
        links[:MAX_LINKS],
        page.unusable_links[:_MAX_UNUSABLE_LINKS],
        translations,
        list_sign(page.blocks, declared) if is_html else None,
        emptiness_of(page, source, len(text_words)) if isinstance(source, str) else Emptiness.FULL,
        stand_in_of(page, source, len(text_words)) if isinstance(source, str) else None,
        "; ".join(filter(None, notes)) or None,
        script_sign_of(page, source, len(text_words)) if isinstance(source, str) and is_as_sent else None,
        [sheet_records(sheet, response.url) for sheet in source.sheets] if isinstance(source, Plain) else [],
    )


def _llms_links(page: Page) -> list[Outlink]:
    """Sites name the file in their pages' heads under no agreed relation."""
    hrefs = (href for hrefs in page.declarations.links.values() for href in hrefs if href.endswith("llms.txt"))
    return [Outlink.to(url) for href in hrefs if (url := resolve(href, page.base))]


def _outlink(link: Link, context: str, block: int | None) -> Outlink:
    return Outlink(link.url, key_for(link.url), link.text, link.label, block, language=link.language, context=context)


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


def _distinct(links: list[Outlink]) -> list[Outlink]:
    """One link for each URL: the one in the most promising block, and then the first with an anchor text."""
    best: dict[int, Outlink] = {}
    for link in links:
        if len(link.url) > MAX_CHARACTERS:  # It will be refused, and need not be stored whole.
            link = Outlink.to(link.url[: MAX_CHARACTERS + 1])
        held = best.setdefault(link.key, link)
        if held is not link and link.promise > held.promise:
            best[link.key] = link
    return list(best.values())
