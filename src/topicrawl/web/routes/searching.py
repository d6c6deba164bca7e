"""Searching, and the clicks on results."""

import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from topicrawl.corpus.serialise import Results, results_of
from topicrawl.search.hits import Hits
from topicrawl.search.queries import parse
from topicrawl.search.searching import EVERYTHING
from topicrawl.web.actions import Asked
from topicrawl.web.guard import is_from_elsewhere
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Search"])
Offset = Annotated[int, Query(ge=0, le=2**31)]
_CLIENT_COOKIE = "topicrawl_client"
_PAGE_SIZE, _ON_THE_FRONT = 10, 5


class Click(Asked):
    search_id: str = Field(max_length=100)
    url: str


@dataclass(frozen=True, slots=True)
class Noted:
    is_noted: bool


@router.get("/", include_in_schema=False)
def search_screen(
    request: Request, served: Serving, q: str = "", page: Annotated[int, Query(ge=1, le=10**6)] = 1
) -> Response:
    corpus, query = served.corpus, q.strip()
    if not query:
        everything = corpus.search(EVERYTHING, _ON_THE_FRONT, facets=True)
        settings = served.settings()
        topics = [*settings.topics, *settings.nodes] if settings else []
        return screen(request, "front", hits=everything, topic=" · ".join(topics))
    client = request.cookies.get(_CLIENT_COOKIE, "")[:40] or secrets.token_urlsafe(12)
    offset = (page - 1) * _PAGE_SIZE

    def look_for(text: str) -> Hits:
        return corpus.search(text, offset=offset, facets=True, client=client if may_log(request, served) else None)

    hits, mistyped = look_for(query), None
    if hits.suggestion and not hits.total:
        mistyped, query = query, hits.suggestion
        hits = look_for(query)
    asked = parse(query)
    filters = {part.typed: _without(asked.text, part.typed) for part in asked.parts if part.name}
    votes = corpus.history.votes(query) if request.state.is_owner and hits.search_id and asked.stems else None
    pages = -(-hits.total // _PAGE_SIZE)
    values = {"hits": hits, "mistyped": mistyped, "filters": filters, "votes": votes, "page": page, "pages": pages}
    response = screen(request, "results", query=query, **values)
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
    logged_as = client if may_log(request, served) else None
    return results_of(served.corpus.search(q, limit, offset=offset, facets=facets, client=logged_as))


@router.post("/api/clicks")
def click(request: Request, served: Serving, asked: Click) -> Noted:
    """Note that a hit of a logged search was opened."""
    return Noted(may_log(request, served) and served.corpus.history.click(asked.search_id, asked.url))


def may_log(request: Request, served: Served) -> bool:
    """Not what another site has led the browser to ask, nor what the browser fetches just in case."""
    is_meant = not is_from_elsewhere(request) and "sec-purpose" not in request.headers
    return is_meant and (request.state.is_owner or served.access.logs_visitors)


def _without(query: str, part: str) -> str:
    return " ".join(f" {query} ".replace(f" {part} ", " ", 1).split())
