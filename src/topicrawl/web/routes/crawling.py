"""Starting, watching, stopping and continuing the crawl."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from pydantic import Field

from topicrawl.corpus.explanation import Explanation
from topicrawl.corpus.overview import Overview
from topicrawl.corpus.status import Status
from topicrawl.focus.modes import Focus
from topicrawl.hosting.jobs import Job
from topicrawl.store.reasons import Ending
from topicrawl.urls.scope import ScopeName
from topicrawl.web.actions import Asked, action
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Crawl"])


class CrawlOrder(Asked):
    """As the options of `topicrawl crawl`. What is left out keeps its value from the last run."""

    # These are the options that a visitor's request may set. `config.schema` checks their values, as for any run.
    urls: list[str] = Field(default_factory=list)
    topic: list[str] = Field(default_factory=list)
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


@router.get("/crawl", include_in_schema=False)
def crawl_screen(request: Request, served: Serving) -> Response:
    state = crawl_state(served)
    return screen(request, "crawl", state=state, overview=state.status and served.overview(state.status))


@router.get("/explain", include_in_schema=False)
def explanation_screen(request: Request, served: Serving, url: str) -> Response:
    return screen(request, "explanation", found=explain(served, url))


@router.get("/api/crawl")
def crawl_state(served: Serving) -> CrawlState:
    """Where the crawl stands."""
    is_started, job = served.jobs.is_running("crawl"), served.jobs.latest
    status = served.corpus.status() if served.folder.has_crawl() else None
    return CrawlState(is_started or bool(status and status.ending == Ending.RUNNING), status, job)


@router.get("/api/crawl/overview")
def crawl_overview(served: Serving) -> Overview:
    """Its hosts, latest pages, hubs, authorities, learnt rules and plots."""
    return served.overview(served.corpus.status())


@router.get("/api/explain")
def explain(served: Serving, url: str) -> Explanation:
    """What became of a URL, and why."""
    return served.corpus.explain(url)


@action(router, "/crawl/start")
def start_crawl(served: Served, asked: CrawlOrder) -> str:
    """Start the crawl, or continue it."""
    served.jobs.start_crawl(asked.model_dump(), served.settings())
    return "The crawl has started."


@action(router, "/crawl/stop")
def stop_crawl(served: Served, asked: Asked) -> str:
    """Stop the crawl, with nothing lost."""
    return "The crawl was asked to stop." if served.jobs.stop_crawl() else "No crawl is running."
