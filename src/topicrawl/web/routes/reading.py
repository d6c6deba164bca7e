"""The reader view of a page, its outline, and its sections."""

from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import unquote

from fastapi import APIRouter, HTTPException, Query, Request, Response

from topicrawl.corpus.lessons import mark_of
from topicrawl.corpus.links import stored_among
from topicrawl.corpus.outlines import OutlineEntry, outline_of, section_of
from topicrawl.errors import InputError
from topicrawl.search.queries import parse, without_stop_words
from topicrawl.search.terms import term_of
from topicrawl.store.stored_pages import StoredPage
from topicrawl.urls.parsing import split_anchor
from topicrawl.web.reader import OF_A_PAGE, Reader, Sought
from topicrawl.web.routes.searching import PAGE_SIZE, may_log
from topicrawl.web.screens import link, screen, wording_for
from topicrawl.web.served import Serving

router = APIRouter(tags=["Search"])
_MAX_FOR_SUGGESTIONS = 20_000  # Characters. A longer page would be slow to open, and is seldom about one thing.


@dataclass(frozen=True, slots=True)
class SectionText:
    markdown: str


@router.get("/page", include_in_schema=False)
def reader_screen(
    request: Request,
    served: Serving,
    url: str,
    q: str = "",
    search: str = "",
    rank: Annotated[int, Query(ge=1, le=10**8)] = 1,
    words: str = "",
    after: str = "",
    at: str = "",
    pictures: bool = False,
) -> Response:
    """`rank` is the hit's place among the results. `words`, `after` and `at` are from `way_to`."""
    corpus, page, is_owner = served.corpus, read_page(request, served, url), request.state.is_owner
    if search and may_log(request, served):
        corpus.history.click(search, url)
    reader = Reader(page.markdown, page.language)
    anchors = reader.place_notes(page.url)
    with served.folder.snapshot() as db:
        stored = stored_among(db, {split_anchor(link)[0] for link in reader.links}, only_kept=not is_owner)
        mark = mark_of(db, page.url) if is_owner else None

    def inner_link(href: str) -> str | None:
        address, anchor = split_anchor(href)
        if address not in stored:
            return None
        if stored[address] == page.url and unquote(anchor) not in anchors:
            anchor = ""
        place = "" if stored[address] == page.url and anchor else link(f"{served.base}/page", url=stored[address])
        return place + (anchor and f"#{OF_A_PAGE}{anchor}")

    request.state.shows_pictures = pictures
    sought = Sought(_terms_of(q, words, page.language), unquote(after), at[:100])
    text = reader.html(sought, inner_link, wording_for(request).translate, pictures=pictures)
    tags = corpus.history.tags(page.url) if is_owner else []
    suggested = corpus.suggest_attributes(url) if is_owner and len(page.text) <= _MAX_FOR_SUGGESTIONS else []
    values = {"page": page, "reader": reader, "text": text, "pictures": pictures, "query": q, "rank": rank}
    values |= {"results_page": (rank - 1) // PAGE_SIZE + 1, "mark": mark, "tags": tags, "suggested": suggested}
    return screen(request, "page", has_topic=bool((settings := served.settings()) and settings.has_topic), **values)


def _terms_of(query: str, marked: str, language: str | None) -> set[str]:
    """`marked` are the words that its snippet had marked, which may be translations."""
    sought = [part for part in parse(f"{query[:500]} {marked}").parts if not (part.name or part.is_excluded)]
    wholes = {whole for part in sought for whole in part.technical}
    plain = without_stop_words([word for part in sought if not part.technical for word in part.words])
    return wholes | {term_of(word, language) for word in plain}


@router.get("/api/page")
def read_page(request: Request, served: Serving, url: str) -> StoredPage:
    """A page with its text. A visitor gets only kept pages, and no text of one that says noarchive."""
    if request.state.is_owner:
        return served.corpus.page(url)
    try:
        page = served.corpus.page(url)
    except InputError:
        raise HTTPException(404) from None
    if not page.on_topic:
        raise HTTPException(404)
    return replace(page, text="", markdown="") if "noarchive" in page.opt_outs else page


@router.get("/api/outline")
def read_outline(request: Request, served: Serving, url: str) -> list[OutlineEntry]:
    """The sections of a page, in order."""
    return outline_of(read_page(request, served, split_anchor(url)[0]))


@router.get("/api/section")
def read_section(request: Request, served: Serving, section_url: str) -> SectionText:
    """One section with its subsections."""
    return SectionText(section_of(read_page(request, served, split_anchor(section_url)[0]), section_url))
