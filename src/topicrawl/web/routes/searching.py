"""Searching, and the clicks on results."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from topicrawl.corpus.serialise import PassageResults, Results, results_of
from topicrawl.search.hits import Hits
from topicrawl.search.queries import parse
from topicrawl.search.searching import EVERYTHING, MIN_SIZE
from topicrawl.web.actions import Asked
from topicrawl.web.guard import is_from_elsewhere
from topicrawl.web.screens import last_page, screen, wording_for
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Search"])
Offset = Annotated[int, Query(ge=0, le=2**31)]
Limit = Annotated[int, Query(ge=1, le=100)]
Page = Annotated[int, Query(ge=1, le=10**6)]
_CLIENT_COOKIE = "topicrawl_client"
PAGE_SIZE, _ON_THE_FRONT = 10, 5


class Click(Asked):
    search_id: str = Field(max_length=100)
    url: str


@dataclass(frozen=True, slots=True)
class Noted:
    is_noted: bool


@router.get("/", include_in_schema=False)
def search_screen(request: Request, served: Serving, q: str = "", page: Page = 1) -> Response:
    corpus, query = served.corpus, q.strip()
    if not query:
        everything = corpus.search(EVERYTHING, _ON_THE_FRONT, facets=True, use_history=uses_history(request, served))
        settings = served.settings()
        topics = [*settings.topics, *map(wording_for(request).node_name, settings.nodes)] if settings else []
        return screen(request, "front", hits=everything, topic=" · ".join(topics))
    client = request.cookies.get(_CLIENT_COOKIE, "")[:40] or secrets.token_urlsafe(12)
    offset = (page - 1) * PAGE_SIZE

    def look_for(text: str) -> Hits:
        logged_as, use_history = client if may_log(request, served) else None, uses_history(request, served)
        return corpus.search(text, offset=offset, facets=True, client=logged_as, use_history=use_history)

    hits, mistyped = look_for(query), None
    if hits.suggestion and (hits.is_corrected or not hits.total):
        mistyped, query = query, hits.suggestion
        hits = look_for(query)  # Its votes, clicks and further pages are those of the corrected query.
    asked = parse(query)
    filters = {typed: _without(asked.text, typed) for typed in (*hits.filters, *hits.exclusions)}
    can_be_voted_on = any(not (part.name or part.is_excluded) for part in asked.parts) and asked.stems
    votes = corpus.history.votes(query) if request.state.is_owner and hits.search_id and can_be_voted_on else None
    pages = -(-hits.total // PAGE_SIZE)
    if elsewhere := last_page(request, page, pages):
        return elsewhere
    values = {
        "offset": offset,
        "hits": hits,
        "mistyped": mistyped,
        "filters": filters,
        "votes": votes,
        "page": page,
        "pages": pages,
    }
    embedded = corpus.embedded() if request.state.is_owner else None
    response = screen(request, "results", query=query, embedded=embedded, **values)
    if hits.search_id:
        response.set_cookie(_CLIENT_COOKIE, client, httponly=True)
    return response


@router.get("/api/search")
def search(
    request: Request,
    served: Serving,
    q: Annotated[str, Query(description='Words, "a phrase", -word, site: lang: topic: after: price<500, or *')],
    limit: Annotated[int, Query(ge=0, le=100)] = 10,
    offset: Offset = 0,
    facets: bool = False,
    client: Annotated[str | None, Query(max_length=40, description="Any name, to have the search logged.")] = None,
) -> Results:
    """Search the pages and records."""
    logged_as, use_history = client if may_log(request, served) else None, uses_history(request, served)
    hits = served.corpus.search(q, limit, offset=offset, facets=facets, client=logged_as, use_history=use_history)
    return results_of(hits)


@router.get("/api/passages")
def passages(
    request: Request,
    served: Serving,
    q: Annotated[str, Query(description="As for a search.")],
    limit: Annotated[int, Query(ge=0, le=50)] = 5,
    size: Annotated[int | None, Query(ge=MIN_SIZE, description="Most characters of text, in all.")] = None,
) -> PassageResults:
    """The passages that answer best, as Markdown. A visitor gets none of a page that says noarchive."""
    is_visitor, use_history = not request.state.is_owner, uses_history(request, served)
    found = served.corpus.passages(q, limit, size=size, use_history=use_history, respect_noarchive=is_visitor)
    return PassageResults(found, **vars(found))


@router.post("/api/clicks")
def click(request: Request, served: Serving, asked: Click) -> Noted:
    """Note that a hit of a logged search was opened."""
    return Noted(may_log(request, served) and served.corpus.history.click(asked.search_id, asked.url))


def may_log(request: Request, served: Served) -> bool:
    """Not what another site has led the browser to ask, nor what the browser fetches just in case."""
    is_meant = not is_from_elsewhere(request) and "sec-purpose" not in request.headers
    return is_meant and (request.state.is_owner or served.access.logs_visitors)


def uses_history(request: Request, served: Served) -> bool:
    """What the owner has searched for and opened must not show in visitors' results."""
    return bool(request.state.is_owner or served.access.logs_visitors)


def _without(query: str, part: str) -> str:
    return " ".join(f" {query} ".replace(f" {part} ", " ", 1).split())
