"""Telling the crawl what is on topic, what to leave out, and what columns and attributes are."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from topicrawl import api
from topicrawl.corpus.corrections import Removed
from topicrawl.corpus.explanation import Explanation
from topicrawl.errors import InputError
from topicrawl.search.feedback.attributes import AttributeSuggestion
from topicrawl.search.feedback.questions import ColumnQuestion
from topicrawl.web.actions import Asked, action
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Teach"])
Limit = Annotated[int, Query(ge=1, le=100)]
_SHOWN = 6


class Mark(Asked):
    url: str
    on_topic: bool | None = None
    """Null takes the mark back."""


class Removal(Asked):
    pages: list[str] = Field(default_factory=list)
    sites: list[str] = Field(default_factory=list)
    undo: bool = False


class ColumnName(Asked):
    list_number: int
    column: str
    name: str | None = None
    """Its right name; null confirms the one that it has."""
    drop: bool = False


class Attribute(Asked):
    url: str
    name: str
    text: str
    """An empty one takes the attribute away."""


@router.get("/teach", include_in_schema=False)
def teaching_screen(request: Request, served: Serving) -> Response:
    doubts = [(own, served.corpus.page(own.url)) for own in least_certain(served, _SHOWN)]
    return screen(request, "teach", doubts=doubts, removed=removed(served))


@router.get("/teach/columns", include_in_schema=False)
def columns_screen(request: Request, served: Serving) -> Response:
    return screen(request, "columns", questions=column_questions(served, _SHOWN))


@router.get("/api/marks/wanted")
def least_certain(served: Serving, limit: Limit = 10) -> list[Explanation]:
    """The pages that it would teach most to mark."""
    return served.corpus.least_certain(limit)


@action(router, "/marks")
def mark_page(served: Served, asked: Mark) -> str:
    """Mark a page on or off topic. All pages are then judged anew."""
    on_topic, off_topic, unmark = ([asked.url] * (asked.on_topic is own) for own in (True, False, None))
    api.mark(served.folder.path, on_topic=on_topic, off_topic=off_topic, unmark=unmark)
    return {True: "Marked on topic.", False: "Marked off topic.", None: "The mark is taken back."}[asked.on_topic]


@router.get("/api/removals")
def removed(served: Serving) -> Removed:
    """The pages and sites that are out."""
    return served.corpus.removed()


@action(router, "/removals")
def remove(served: Served, asked: Removal) -> str:
    """Take pages or sites out of search and exports, or bring them back."""
    if not (asked.pages or asked.sites):
        raise InputError("Nothing was named. Give a page's URL or a site.")
    api.remove(served.folder.path, pages=asked.pages, sites=asked.sites, undo=asked.undo)
    return "Brought back." if asked.undo else "Removed. It can be brought back under Teach."


@router.get("/api/columns/wanted")
def column_questions(served: Serving, limit: Limit = 10) -> list[ColumnQuestion]:
    """The columns whose uncertain names matter most to searches."""
    return served.corpus.column_questions(limit)


@action(router, "/columns")
def name_column(served: Served, asked: ColumnName) -> str:
    """Confirm, rename or drop a column, for its wrapper and all its records."""
    api.name_column(
        served.folder.path, asked.list_number, asked.column, None if asked.drop else asked.name or asked.column
    )
    return "The column is dropped." if asked.drop else "The column's name is settled."


@router.get("/api/attributes/suggested")
def suggest_attributes(served: Serving, url: str, limit: Limit = 5) -> list[AttributeSuggestion]:
    """Attributes that a page lacks and probably has."""
    return served.corpus.suggest_attributes(url, limit)


@action(router, "/attributes")
def annotate(served: Served, asked: Attribute) -> str:
    """Give a page an attribute, or correct one."""
    api.annotate(served.folder.path, asked.url, asked.name, asked.text)
    return "Saved."
