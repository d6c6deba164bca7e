"""Starting, continuing, re-reading and correcting a crawl, and fetching a list's records, from Python."""

import os
import sqlite3
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

from topicrawl.corpus import corrections
from topicrawl.corpus.changes import Refreshed, read_refreshed
from topicrawl.corpus.corpus import Corpus
from topicrawl.corpus.status import Status
from topicrawl.engine import rejudging, rereading
from topicrawl.engine.coordinator import run_crawl
from topicrawl.engine.importing import import_responses
from topicrawl.engine.order import Order, make_order
from topicrawl.engine.progress import Progress
from topicrawl.engine.run import Run
from topicrawl.engine.settings import RenderMode, Settings, check_options
from topicrawl.engine.visits import visit
from topicrawl.errors import CrawlError, InputError
from topicrawl.focus.modes import Focus
from topicrawl.pages.classifier.model import ModelChoice, model_file
from topicrawl.records.following import Following
from topicrawl.records.tables import Records
from topicrawl.records.wrapper import Wrapper
from topicrawl.search.upkeep import index_kept_up
from topicrawl.store.corrections import Correction, add_corrections
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import Ending
from topicrawl.store.sources import responses_in
from topicrawl.urls.parsing import parse_typed
from topicrawl.urls.scope import ScopeName

_Path = str | os.PathLike[str]


class CrawlOptions(TypedDict, total=False):
    """The keyword arguments of `crawl`. One that is left out or None keeps its value from the folder's last run."""

    topic: str | Iterable[str] | None
    """What to look for, in a few words; or several such topics. Without topic and examples, every page is kept."""
    node: str | Iterable[str] | None
    """Nodes of the taxonomy to look for, by name or path."""
    taxonomy: _Path | None
    """An indented text file, or a folder of folders of example documents, in place of the built-in taxonomy."""
    examples: _Path | Iterable[_Path] | None
    """URLs or files of pages on the topic. The URLs are the start pages if there are no others."""
    counter_examples: _Path | Iterable[_Path] | None
    """URLs or files of pages that are off the topic."""
    language: str | Iterable[str] | None
    """Keep only pages in these, such as "hi", and steer toward them."""
    multilingual: _Path | None
    """Either "on", "off", or a sentence model's name or folder. With the extra, it is on where the topic needs it."""
    discover: bool | None
    """Find start pages through `wiki` or `searxng`, when the crawl begins."""
    wiki: str | None
    searxng: str | None
    min_relevance: float | None
    """The least probability of being on topic at which a page is kept; 0.4 at first."""
    min_harvest: float | None
    """End a run when less than this share of its last 100 pages was kept."""
    max_pages: int | None
    """Page URLs to fetch over all runs; 1,000 at first."""
    max_depth: int | None
    """Links away from a start page."""
    max_time: float | None
    """Seconds for each run."""
    max_pages_per_host: int | None
    scope: ScopeName | None
    """Under a start URL's folder, on its host, on its registrable domain (at first), or anywhere."""
    include: str | Iterable[str] | None
    """Patterns, one of which a link must match."""
    exclude: str | Iterable[str] | None
    """Patterns that a link must not match."""
    focus: Focus | None
    """How links are ranked; "learned" at first."""
    sitemaps: bool | None
    """Whether sitemaps and feeds are read; true at first."""
    url_rules: bool | None
    """Whether URLs that are learnt to be duplicates or traps are skipped; true at first."""
    rules: _Path | Iterable[_Path] | None
    """A file of URL rules from `UrlRules.save`, to start from."""
    delay: float | None
    """The least seconds between requests to a host; 1 at first."""
    user_agent: str | None
    allow_private: bool | None
    """Whether links may lead to loopback, private and link-local addresses."""
    workers: int | None
    """The most reader processes; one for each core at first."""
    model: ModelChoice | None
    """The block model that reads the pages; the built-in one at first. Only `reread` can change it."""
    timeout: float | None
    """The most seconds for one request; 60 at first."""
    patience: float | None
    """How many seconds to wait with no page coming, as in an outage, before the run ends; 240 at first."""
    retry_failed: bool | None
    """Fetch again, in this run, the URLs that have failed."""
    render: RenderMode | None
    """Which pages have their JavaScript run. With the extra it is "auto" at first."""
    proxy: str | None
    """An HTTP proxy's URL, or "none"; at first, what the usual variables say."""
    headers: str | Iterable[str] | dict[str, str] | None
    """Each "Name: value", or "host Name: value". Most go only to the start URLs' hosts, and are not stored."""
    auth: str | None
    """As in "user:password", for the start URLs' site. It is not stored."""
    cookies: _Path | None
    """A cookies.txt file."""
    ca_file: _Path | None
    """Certificates to trust besides the system's."""
    cluster: object
    """For this run: a Dask scheduler's address or file, or a Dask client or cluster, whose workers fetch and read."""
    seeds: _Path | Iterable[_Path] | None
    """Files of start URLs."""
    config: _Path | None
    """A TOML file with any of these options, `urls` and `out`. What is given here goes before it."""
    on_progress: Callable[[Progress], object] | None
    """Called about four times a second, from the crawl's own thread."""


def crawl(urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]) -> Status:
    """Crawl into the folder `out`, or continue the crawl that is there, and return its status.

    Ctrl-C stops it cleanly and then raises KeyboardInterrupt. Raises CrawlError if no start page can be fetched.
    """
    folder, order = _order_of(urls, out, options)
    _run(folder, partial(run_crawl, folder, order, options.get("on_progress"))).complete()
    return _result(folder)


async def crawl_async(
    urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]
) -> Status:
    """As `crawl`, without blocking the caller's event loop. Cancelling it stops the crawl cleanly."""
    folder, order = _order_of(urls, out, options)
    await _run(folder, partial(run_crawl, folder, order, options.get("on_progress"))).complete_async()
    return _result(folder)


def refresh(folder: _Path, **options: Unpack[CrawlOptions]) -> Refreshed:
    """Ask again for a crawl's pages, take in what has changed, follow new links, and drop what has gone.

    `max_pages` is this refresh's own budget; by default it covers all known pages, and as many new ones as the crawl's.
    Raises CrawlError if no page could be checked.
    """
    Corpus(folder).close()
    home, order = _order_of((), folder, options)
    order.is_refresh, order.refresh_pages = True, order.given.pop("max_pages", None)
    check_options(Settings(max_pages=1 if order.refresh_pages is None else order.refresh_pages))
    _run(home, partial(run_crawl, home, order, options.get("on_progress"))).complete()
    with home.errors(), closing(home.read()) as db:
        found = read_refreshed(db)
    if not found.checked and (found.failed or found.ending == Ending.HOSTS_PAUSED):
        paused = [f"{host}: {why}" for host, why in Corpus(folder).status().paused_hosts.items()]
        raise CrawlError(
            f"No page could be checked, and all stay as they were. {found.problem or ' '.join(paused[:1])}"
        )
    return found


def import_pages(
    sources: _Path | Iterable[_Path], *, out: _Path, base_url: str | None = None, **options: Unpack[CrawlOptions]
) -> Status:
    """Read WARC files, or folders of HTML, PDF and text files, into a new crawl or an existing one. Nothing is fetched.

    `base_url` is where a folder's files came from.
    """
    paths = [Path(own).expanduser() for own in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    folder, order = _order_of((), out, options)
    responses = responses_in(paths, base_url and parse_typed(base_url), folder.path)
    _run(folder, partial(import_responses, folder, order, responses, options.get("on_progress"))).complete()
    return _result(folder)


def reread(
    folder: _Path, *, model: ModelChoice | None = None, on_progress: Callable[[int, int], object] | None = None
) -> Status:
    """Read, judge and de-duplicate a crawl's pages anew from its archive, with no fetching.

    `model` becomes the crawl's own. `on_progress` is given the pages done and their total. If stopped, nothing changes.
    """
    corpus, chosen = Corpus(folder), None if model is None else model_file(model)
    Run(partial(rereading.reread, Folder(folder), lambda own: own if model is None else chosen, on_progress)).complete()
    return corpus.status()


def rejudge(
    folder: _Path,
    *,
    on_topic: str | Iterable[str] = (),
    off_topic: str | Iterable[str] = (),
    unmark: str | Iterable[str] = (),
    min_relevance: float | None = None,
) -> Status:
    """Mark pages by their URLs, or change the threshold, and judge the crawl's pages anew, with no fetching.

    If the crawl is running, it takes the marks in by itself within moments.
    """
    said = {"on": _listed(on_topic), "off": _listed(off_topic), None: _listed(unmark)}
    return _correct(folder, lambda db: corrections.marks(db, said), min_relevance)


def remove(
    folder: _Path, *, pages: str | Iterable[str] = (), sites: str | Iterable[str] = (), undo: bool = False
) -> Status:
    """Take pages, or hosts with their subdomains, out of search and exports. Such a site is fetched no further."""
    return _correct(folder, lambda db: corrections.removals(db, _listed(pages), _listed(sites), undo=undo))


def name_column(folder: _Path, list_number: int, column: str, name: str | None) -> None:
    """Confirm or change the name of a column of a crawl's list, or drop it with None, for all its records."""
    _correct(folder, lambda db: [corrections.column_name(db, list_number, column, name)])


def annotate(folder: _Path, url: str, name: str, text: str) -> None:
    """Give a page an attribute, or correct one. An empty text takes it away."""
    _correct(folder, lambda db: [corrections.annotation(db, url, name, text)])


def fetch_records(
    url: str,
    *,
    query: str | None = None,
    field: str | None = None,
    max_pages: int = 10,
    details: bool = False,
    list_number: int | None = None,
    wrapper: Wrapper | None = None,
    delay: float | None = None,
    user_agent: str | None = None,
) -> Records:
    """The records of a list on the web, over its next pages. Their `stop` says why no more pages were read.

    `query` is searched for with the page's form, in `field` or its main one. `details` joins in the attributes of each
    record's own page. Raises CrawlError if the first page cannot be fetched.
    """
    following, start = Following(query, wrapper._rules if wrapper else None, list_number), parse_typed(url)
    visit(
        following.guide(start, max_pages, field, details=details, on_progress=lambda *_: None), start, delay, user_agent
    )
    return following.records()


def _order_of(urls: str | Iterable[str], out: _Path | None, options: CrawlOptions) -> tuple[Folder, Order]:
    if unknown := options.keys() - CrawlOptions.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. There are: {', '.join(CrawlOptions.__annotations__)}.")
    order = make_order(urls, out=out, **{name: value for name, value in options.items() if name != "on_progress"})
    if not order.out:
        raise InputError("The crawl needs a folder. Give one as --out.")
    return Folder(order.out), order


def _run(folder: Folder, work: Callable[[threading.Event], Awaitable[None]]) -> Run:
    async def job(stop: threading.Event) -> None:
        with index_kept_up(folder, stop):
            await work(stop)

    return Run(job)


def _correct(
    folder: _Path, make: Callable[[sqlite3.Connection], list[Correction]], min_relevance: float | None = None
) -> Status:
    """A running crawl takes corrections in by itself."""
    corpus, home = Corpus(folder), Folder(folder)
    with home.errors(), closing(home.read()) as db:
        made = make(db)
    if made:
        add_corrections(home, made)
    if min_relevance is not None or not home.is_locked():
        rejudging.rejudge(home, min_relevance)
    return corpus.status()


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _result(folder: Folder) -> Status:
    status = Corpus(folder.path).status()
    if status.ending == Ending.NO_START:
        raise CrawlError(f"The crawl could not start. {status.advice}")
    return status
