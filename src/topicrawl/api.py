"""Starting, continuing, re-reading and correcting a crawl, and fetching a list's records, from Python."""

import os
import sqlite3
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Unpack

from topicrawl.corpus import corrections
from topicrawl.corpus.changes import Refreshed, read_refreshed
from topicrawl.corpus.corpus import Corpus
from topicrawl.corpus.status import Status
from topicrawl.engine import rejudging, rereading
from topicrawl.engine.coordinator import run_crawl
from topicrawl.engine.importing import import_responses
from topicrawl.engine.order import Order, make_order
from topicrawl.engine.run import Run
from topicrawl.engine.settings import Settings, check_options
from topicrawl.engine.visits import visit
from topicrawl.errors import CrawlError, InputError
from topicrawl.options import CrawlOptions, ImportOptions, RefreshOptions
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

_Path = str | os.PathLike[str]


def crawl(urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]) -> Status:
    """Crawl into the folder `out`, or continue the crawl that is there, and return its status.

    Ctrl-C stops it cleanly and then raises KeyboardInterrupt. Raises CrawlError if no start page can be fetched.
    """
    folder, order = _order_of(urls, out, options, CrawlOptions)
    _run(folder, partial(run_crawl, folder, order, options.get("on_progress"))).complete()
    return _result(folder)


async def crawl_async(
    urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]
) -> Status:
    """As `crawl`, without blocking the caller's event loop. Cancelling it stops the crawl cleanly."""
    folder, order = _order_of(urls, out, options, CrawlOptions)
    await _run(folder, partial(run_crawl, folder, order, options.get("on_progress"))).complete_async()
    return _result(folder)


def refresh(folder: _Path, **options: Unpack[RefreshOptions]) -> Refreshed:
    """Ask again for a crawl's pages, take in what has changed, follow new links, and drop what has gone.

    `max_pages` is this refresh's own budget; by default it covers all known pages, and as many new ones as the crawl's.
    Raises CrawlError if no page could be checked.
    """
    Corpus(folder).close()
    home, order = _order_of((), folder, options, RefreshOptions)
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
    sources: _Path | Iterable[_Path], *, out: _Path, base_url: str | None = None, **options: Unpack[ImportOptions]
) -> Status:
    """Read WARC files, or folders of HTML, PDF and text files, into a new crawl or an existing one. Nothing is fetched.

    `base_url` is where a folder's files came from.
    """
    paths = [Path(own).expanduser() for own in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    folder, order = _order_of((), out, options, ImportOptions)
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


def mark(
    folder: _Path,
    *,
    on_topic: str | Iterable[str] = (),
    off_topic: str | Iterable[str] = (),
    unmark: str | Iterable[str] = (),
) -> Status:
    """Mark pages by their URLs, which retrains the topic and judges all pages anew, with no fetching.

    If the crawl is running, it takes the marks in by itself within moments.
    """
    said = {"on": _listed(on_topic), "off": _listed(off_topic), None: _listed(unmark)}
    return _correct(folder, lambda db: corrections.marks(db, said))


def rejudge(folder: _Path, *, min_relevance: float) -> Status:
    """Keep the pages that reach another threshold, with no fetching."""
    corpus = Corpus(folder)
    rejudging.rejudge(Folder(folder), min_relevance)
    return corpus.status()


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
    following, start = Following(query, field, wrapper._rules if wrapper else None, list_number), parse_typed(url)
    visit(following.guide(start, max_pages, details=details, on_progress=lambda *_: None), start, delay, user_agent)
    return following.records()


def _order_of(
    urls: str | Iterable[str], out: _Path | None, options: Mapping[str, object], kind: type
) -> tuple[Folder, Order]:
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. There are: {', '.join(kind.__annotations__)}.")
    order = make_order(urls, out=out, **{name: value for name, value in options.items() if name != "on_progress"})
    if not order.out:
        raise InputError("The crawl needs a folder. Give one as --out.")
    return Folder(order.out), order


def _run(folder: Folder, work: Callable[[threading.Event], Awaitable[None]]) -> Run:
    async def job(stop: threading.Event) -> None:
        with index_kept_up(folder, stop):
            await work(stop)

    return Run(job)


def _correct(folder: _Path, make: Callable[[sqlite3.Connection], list[Correction]]) -> Status:
    """A running crawl takes corrections in by itself."""
    corpus, home = Corpus(folder), Folder(folder)
    with home.errors(), closing(home.read()) as db:
        made = make(db)
    if made:
        add_corrections(home, made)
    if not home.is_locked():
        rejudging.rejudge(home, None)
    return corpus.status()


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _result(folder: Folder) -> Status:
    status = Corpus(folder.path).status()
    if status.ending == Ending.NO_START:
        raise CrawlError(f"The crawl could not start. {status.advice}")
    return status
