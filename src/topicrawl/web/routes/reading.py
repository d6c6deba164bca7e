"""The reader view of a page, its outline, and its sections."""

from dataclasses import dataclass, replace

from fastapi import APIRouter, HTTPException, Request, Response

from topicrawl.corpus.outlines import OutlineEntry, outline_of, section_of
from topicrawl.errors import InputError
from topicrawl.store.stored_pages import StoredPage
from topicrawl.web.routes.searching import may_log
from topicrawl.web.screens import screen
from topicrawl.web.served import Serving

router = APIRouter(tags=["Search"])


@dataclass(frozen=True, slots=True)
class SectionText:
    markdown: str


@router.get("/page", include_in_schema=False)
def reader_screen(request: Request, served: Serving, url: str, q: str = "", search: str = "") -> Response:
    corpus, page = served.corpus, read_page(request, served, url)
    if search and may_log(request, served):
        corpus.history.click(search, url)
    is_owner = request.state.is_owner
    tags, suggested = (corpus.history.tags(page.url), corpus.suggest_attributes(url)) if is_owner else ([], [])
    has_topic = bool((settings := served.settings()) and settings.has_topic)
    return screen(request, "page", page=page, query=q, tags=tags, suggested=suggested, has_topic=has_topic)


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
    return outline_of(read_page(request, served, url.partition("#")[0]))


@router.get("/api/section")
def read_section(request: Request, served: Serving, section_url: str) -> SectionText:
    """One section with its subsections."""
    return SectionText(section_of(read_page(request, served, section_url.partition("#")[0]), section_url))
