"""Starting, watching, stopping and continuing the crawl."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from topicrawl.corpus.changes import check_cursor, logged_changes
from topicrawl.corpus.explanation import Explanation
from topicrawl.corpus.overview import Overview, read_overview
from topicrawl.corpus.status import Status
from topicrawl.errors import InputError
from topicrawl.focus.modes import Focus
from topicrawl.hosting.jobs import FETCHING, Job
from topicrawl.hosting.restarts import earlier_of, restart_options, set_aside, swap
from topicrawl.store.changes import PageChange
from topicrawl.store.reasons import JUDGED, Ending, guess_of
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState as StoredState
from topicrawl.urls.scope import ScopeName
from topicrawl.web.actions import Asked, Outcome, action
from topicrawl.web.routes.searching import Limit, Offset, Page
from topicrawl.web.routes.tables import lists_in
from topicrawl.web.screens import last_page, screen, wording_for
from topicrawl.web.served import Served, Serving
from topicrawl.web.wording import Wording

router = APIRouter(tags=["Crawl"])
Since = Annotated[int | None, Query(ge=0, le=2**62, description="A cursor.")]
_PAGE_SIZE = 50
_ABOUT_RESTARTING = (
    "Start again from nothing? This crawl and all that you taught it are set aside, in the place of any earlier one."
)


class CrawlOrder(Asked):
    """As the options of `topicrawl crawl`. What is left out keeps its value from the last run."""

    # These are the options that a visitor's request may set. `config.schema` checks their values, as for any run.
    urls: list[str] = Field(default_factory=list)
    topic: list[str] = Field(default_factory=list)
    not_topic: list[str] = Field(default_factory=list)
    examples: list[str] = Field(default_factory=list)
    """URLs, never files."""
    language: list[str] = Field(default_factory=list)
    include: list[str] = Field(default_factory=list)
    exclude: list[str] = Field(default_factory=list)
    max_pages: int | None = Field(None, le=2**53)
    max_depth: int | None = Field(None, le=2**53)
    min_harvest: float | None = None
    scope: ScopeName | None = None
    focus: Focus | None = None
    delay: float | None = None


@dataclass(frozen=True, slots=True)
class CrawlState:
    is_running: bool
    status: Status | None
    """None until a crawl has begun."""
    job: Job | None
    """The latest that the app has started."""


class RefreshOrder(Asked):
    accept_outage: bool = False
    """Take in what looks like an outage."""


@dataclass(frozen=True, slots=True)
class ChangedPage:
    kind: str
    """One of added, changed and removed."""
    url: str
    title: str


@dataclass(frozen=True, slots=True)
class Changes:
    counts: dict[str, int]
    """Of each kind."""
    pages: list[ChangedPage]


@router.get("/crawl", include_in_schema=False)
def crawl_screen(request: Request, served: Serving) -> Response:
    state, wording = crawl_state(served), wording_for(request)
    values: dict[str, object] = {"state": state, "has_earlier": earlier_of(served.folder).has_crawl()}
    if state.status:
        overview = served.summaries.latest(("overview", wording), lambda db: read_overview(db, wording.say))
        lists = served.summaries.latest("lists", lists_in)
        with served.folder.snapshot() as db:
            values["refresh"] = StoredState(db).refresh
        values |= {"overview": overview.value, "is_counting": not (overview.is_fresh and lists.is_fresh)}
        values |= {"records": sum(found.count for found in lists.value or ()), "settings": served.settings()}
    return screen(request, "crawl", **values)


@router.get("/changes", include_in_schema=False)
def changes_screen(request: Request, served: Serving, since: Since = None, page: Page = 1) -> Response:
    with served.folder.snapshot() as db:
        check_cursor(db, since)
    summary = served.summaries.latest(("changes", since), partial(_net_changes, since))
    if summary.value is None:
        return screen(request, "counting", title="What changed")
    changes = _part_of(served, summary.value, _PAGE_SIZE, (page - 1) * _PAGE_SIZE)
    pages = -(-sum(changes.counts.values()) // _PAGE_SIZE)
    return last_page(request, page, pages) or screen(
        request, "changes", changes=changes, is_counting=not summary.is_fresh, since=since, page=page, pages=pages
    )


@router.get("/explain", include_in_schema=False)
def explanation_screen(request: Request, served: Serving, url: str) -> Response:
    return screen(
        request, "explanation", found=(found := explain(served, url)), is_guess=guess_of(found.reason, found.detail)
    )


@router.get("/api/crawl")
def crawl_state(served: Serving) -> CrawlState:
    """Where the crawl stands."""
    is_started, job = any(map(served.jobs.is_running, FETCHING)), served.jobs.latest
    status = served.corpus.status() if served.folder.has_crawl() else None
    return CrawlState(is_started or bool(status and status.ending == Ending.RUNNING), status, job)


@router.get("/api/crawl/overview")
def crawl_overview(served: Serving) -> Overview:
    """Its hosts, latest pages, hubs, authorities, learnt rules and plots."""
    served.corpus.status()  # It says if there is no crawl.
    return served.summaries.fresh(("overview", Wording("en")), read_overview)


@router.get("/api/explain")
def explain(served: Serving, url: str) -> Explanation:
    """What became of a URL, and why."""
    return served.corpus.explain(url)


@router.get("/api/changes")
def read_changes(served: Serving, since: Since = None, limit: Limit = 50, offset: Offset = 0) -> Changes:
    """How the kept pages differ from those when the latest refresh began, or from those at a cursor."""
    served.corpus.cursor()  # It says if there is no crawl.
    return _part_of(served, served.summaries.fresh(("changes", since), partial(_net_changes, since)), limit, offset)


def _net_changes(since: int | None, db: sqlite3.Connection) -> list[PageChange]:
    return [change for change in logged_changes(db, since) if not change.is_undone]


def _part_of(served: Served, changes: list[PageChange], limit: int, offset: int) -> Changes:
    shown = changes[offset : offset + limit]
    with served.folder.snapshot() as db:
        titles = Reports(db).titles([change.url_id for change in shown])
    counts = dict.fromkeys(["added", "changed", "removed"], 0) | Counter(str(change.kind) for change in changes)
    return Changes(counts, [ChangedPage(change.kind, change.url, titles.get(change.url_id, "")) for change in shown])


@action(router, "/crawl/start")
def start_crawl(served: Served, asked: CrawlOrder) -> Outcome:
    """Start the crawl, or continue it."""
    served.jobs.start_crawl(asked.model_dump(), served.settings())
    return Outcome("The crawl has started.", is_told=False)


@action(router, "/crawl/stop")
def stop_crawl(served: Served, asked: Asked) -> str:
    """Stop the crawl, with nothing lost."""
    return "The crawl was asked to stop." if served.jobs.stop_crawl() else "No crawl is running."


@action(router, "/crawl/refresh")
def refresh_crawl(served: Served, asked: RefreshOrder) -> Outcome:
    """Ask again for the crawl's pages, and take in what has changed."""
    served.corpus.status()
    flags = ["--accept-outage"] if asked.accept_outage else []
    served.jobs.start("refresh", ["refresh", served.folder.path.resolve(), *flags])
    return Outcome("The refresh has started.", is_told=False)


@action(router, "/crawl/restart", asks=lambda _: _ABOUT_RESTARTING)
def restart_crawl(served: Served, asked: Asked) -> Outcome:
    """Crawl again from nothing, with the same settings. The present crawl is set aside, in the place of any earlier."""
    is_empty = not any(map(served.corpus.status().reasons.get, JUDGED))
    options = restart_options(settings) if (settings := served.settings()) else {}
    served.jobs.check_crawl(options, None)
    with served.released():
        set_aside(served.folder, is_empty=is_empty)
    served.jobs.start_crawl(options, None)
    return Outcome("The crawl has started.", f"{served.base}/crawl", is_told=False)


@action(router, "/crawl/earlier")
def bring_back_earlier(served: Served, asked: Asked) -> str:
    """Go back to the crawl that was set aside. The present one is set aside in its place."""
    if not earlier_of(served.folder).has_crawl():
        raise InputError("No crawl was set aside.")
    with served.released():
        swap(served.folder)
    served.jobs.latest = None
    return "The earlier crawl is back."
