"""The list of a folder's crawls, and new ones."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from pydantic import Field

from topicrawl.errors import InputError, TopicrawlError
from topicrawl.pages.facts.names import as_label
from topicrawl.store.reasons import Ending
from topicrawl.urls.parsing import hostname_of, parse_typed
from topicrawl.web.actions import Outcome, action
from topicrawl.web.routes.crawling import CrawlOrder
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Shelf, Shelving

router, of_owner = APIRouter(tags=["Crawls"]), APIRouter(tags=["Crawls"])
_MAX_NAME = 40


class NewCrawl(CrawlOrder):
    """As for starting a crawl."""

    name: str = Field("", max_length=200)
    """By default, from its topic or its site."""


@dataclass(frozen=True, slots=True)
class ListedCrawl:
    name: str
    path: str
    """What goes before the paths of its screens and its API."""
    topics: list[str]
    kept: int
    is_running: bool


@router.get("/crawls", include_in_schema=False)
def crawls_screen(request: Request, shelf: Shelving) -> Response:
    return screen(request, "crawls", crawls=list_crawls(request, shelf))


@router.get("/api/crawls")
def list_crawls(request: Request, shelf: Shelving) -> list[ListedCrawl]:
    """The crawls of a server that has a folder of them. Any other has one, whose path is empty."""
    every = [shelf.only] if shelf.only else [shelf.crawl(name) for name in shelf.names()]
    return [listed for listed in map(_listed, every) if listed.kept or request.state.is_owner]


@action(of_owner, "/crawls/start")
def start_new_crawl(shelf: Shelf, asked: NewCrawl) -> Outcome:
    """Start a crawl in a new folder, on a server that has a folder of crawls."""
    if shelf.only:
        raise InputError("This server has just one crawl.")
    sites = [hostname_of(parse_typed(url)).removeprefix("www.") for url in [*asked.urls, *asked.examples][:1]]
    labels = filter(None, map(as_label, [asked.name, *asked.topic, *sites]))
    name = stem = next(labels, "crawl").replace("_", "-")[:_MAX_NAME]
    number = 1
    while (shelf.path / name).exists() or name in shelf.names():
        name = f"{stem}-{(number := number + 1)}"
    served = shelf.crawl(name)
    served.jobs.start_crawl(asked.model_dump(exclude={"name"}), None)
    return Outcome(f"The crawl {name} has started.", f"{served.base}/crawl", is_told=False)


def _listed(served: Served) -> ListedCrawl:
    """One that cannot be read is still listed, and its own screens say why."""
    name, is_running = served.folder.path.name, served.jobs.is_running("crawl")
    try:
        if settings := served.settings():
            status = served.corpus.status()
            is_running = is_running or status.ending == Ending.RUNNING
            return ListedCrawl(name, served.base, [*settings.topics, *settings.nodes], status.kept, is_running)
    except TopicrawlError:
        pass
    return ListedCrawl(name, served.base, [], 0, is_running)
