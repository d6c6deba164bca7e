"""Telling the crawl what is on topic, what to leave out, and what columns and attributes are."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from topicrawl import api
from topicrawl.corpus.changes import logged_changes
from topicrawl.corpus.corrections import Removed
from topicrawl.corpus.explanation import Explanation
from topicrawl.corpus.lessons import Lessons, mark_of, read_lessons
from topicrawl.corpus.links import stored_among
from topicrawl.corpus.status import Status
from topicrawl.errors import InputError
from topicrawl.search.feedback.attributes import AttributeSuggestion
from topicrawl.search.feedback.questions import ColumnQuestion
from topicrawl.store.models import stored_model
from topicrawl.store.reasons import Ending
from topicrawl.store.reports import Reports
from topicrawl.urls.parsing import host_of, parse_typed
from topicrawl.web.actions import Asked, Outcome, action
from topicrawl.web.routes.searching import Limit
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Teach"])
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
    has_topic = served.corpus.status() and bool((settings := served.settings()) and settings.has_topic)
    summary = served.summaries.latest("doubts", lambda db: Reports(db).least_certain(_SHOWN))
    with served.folder.snapshot() as db:  # A summary that is out of date may name pages that have since been marked.
        urls = stored_among(db, [url for url in summary.value or () if not mark_of(db, url)], only_kept=False)
    pages = list(map(served.corpus.page, urls.values()))
    return screen(request, "teach", doubts=pages, has_topic=has_topic, is_counting=not summary.is_fresh)


@router.get("/teach/lessons", include_in_schema=False)
def lessons_screen(request: Request, served: Serving) -> Response:
    values = {"votes": served.corpus.history.all_votes(), "removed": removed(served), "lessons": lessons(served)}
    with served.folder.snapshot() as db:
        return screen(
            request,
            "lessons",
            is_adapted=stored_model(db, "blocks") is not None,
            **values,
        )


@router.get("/teach/columns", include_in_schema=False)
def columns_screen(request: Request, served: Serving) -> Response:
    return screen(request, "columns", questions=column_questions(served, _SHOWN))


@router.get("/api/marks/wanted")
def least_certain(served: Serving, limit: Limit = 10) -> list[Explanation]:
    """The pages that it would teach most to mark."""
    return served.corpus.least_certain(limit)


@router.get("/api/lessons")
def lessons(served: Serving) -> Lessons:
    """The marks, changed columns, given attributes and restorations that hold."""
    with served.folder.snapshot() as db:
        return read_lessons(db)


@action(router, "/marks")
def mark_page(served: Served, asked: Mark) -> Outcome:
    """Mark a page on or off topic, or with a URL that ends in * a whole section. All pages are then judged anew."""
    name = {True: "on_topic", False: "off_topic", None: "unmark"}[asked.on_topic]
    message = {True: "Marked on topic.", False: "Marked off topic.", None: "It has no mark now."}[asked.on_topic]
    said: dict[str, Any] = {name: asked.url}
    return _with_changes(served, message, lambda: api.mark(served.folder.path, **said))


def _with_changes(served: Served, message: str, change: Callable[[], Status]) -> Outcome:
    """Makes a change, and adds to the message what that did to the corpus."""
    since = served.corpus.cursor()
    if change().ending == Ending.RUNNING or served.jobs.is_running():
        return Outcome("Noted. It takes effect within moments, or when the work under way has ended.")
    with served.folder.snapshot() as db:
        kinds = Counter(found.kind for found in logged_changes(db, since) if not found.is_undone)
    if not kinds:
        return Outcome(f"{message} No page came in or left.")
    return Outcome(
        f"{message} Pages that came in: {kinds['added']:,}. Pages that left: {kinds['removed']:,}.", since=since
    )


@router.get("/api/removals")
def removed(served: Serving) -> Removed:
    """The pages and sites that are out."""
    return served.corpus.removed()


def _about_removing(asked: Removal) -> str | None:
    if not asked.sites or asked.undo:
        return None
    return (
        f"Remove all pages of {', '.join(host_of(parse_typed(site)) for site in asked.sites)}, and fetch no more of it?"
    )


@action(router, "/removals", asks=_about_removing)
def remove(served: Served, asked: Removal) -> Outcome:
    """Take pages or sites out of search and exports, or bring them back."""
    if not (asked.pages or asked.sites):
        raise InputError("Nothing was named. Give a page's URL or a site.")
    message = "It is not removed now." if asked.undo else "Removed. It can be brought back under Teach."
    removing = partial(api.remove, served.folder.path, pages=asked.pages, sites=asked.sites, undo=asked.undo)
    return _with_changes(served, message, removing)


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
    return (
        "The column is dropped. It can be brought back under Teach." if asked.drop else "The column's name is settled."
    )


@router.get("/api/attributes/suggested")
def suggest_attributes(served: Serving, url: str, limit: Limit = 5) -> list[AttributeSuggestion]:
    """Attributes that a page lacks and probably has."""
    return served.corpus.suggest_attributes(url, limit)


@action(router, "/attributes")
def annotate(served: Served, asked: Attribute) -> str:
    """Give a page an attribute, or correct one."""
    api.annotate(served.folder.path, asked.url, asked.name, asked.text)
    return "Saved."
