"""Starting, continuing, re-reading and correcting a crawl, and fetching a list's records, from Python."""

import asyncio
import os
import sqlite3
import weakref
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Mapping
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Unpack

from topicrawl.config.run_config import RunConfig, make_run_config
from topicrawl.config.schema import check_flag
from topicrawl.config.settings import Dedup, RenderMode
from topicrawl.config.toml import read_toml
from topicrawl.corpus import corrections
from topicrawl.corpus.changes import Change, Refreshed, outage_advice, read_refreshed
from topicrawl.corpus.corpus import Corpus
from topicrawl.corpus.dropped import group_restorations, url_restoration
from topicrawl.corpus.explanation import find_record
from topicrawl.corpus.status import Status
from topicrawl.engine import runs
from topicrawl.engine.single_pages import visit
from topicrawl.errors import CrawlError, InputError
from topicrawl.focus.outline import Node
from topicrawl.options import CrawlOptions, ImportOptions, RefreshOptions
from topicrawl.pages.classifier.model import ModelChoice
from topicrawl.plugins.calls import Plugin
from topicrawl.protocols import JudgeFunction
from topicrawl.records.paging.following import Following
from topicrawl.records.tables import Records
from topicrawl.records.wrapper import Wrapper
from topicrawl.running import Running
from topicrawl.shards import merging
from topicrawl.shards.runs import run_crawl, run_refresh
from topicrawl.store.corrections import Correction, add_corrections
from topicrawl.store.folder import Folder
from topicrawl.store.imports import responses_in
from topicrawl.store.left_out import LeftOut
from topicrawl.store.reasons import Ending
from topicrawl.store.state import CrawlState
from topicrawl.store.stored_pages import StoredPage
from topicrawl.store.urls import UrlTable
from topicrawl.urls.parsing import parse_typed

_Path = str | os.PathLike[str]


def crawl(urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]) -> Status:
    """Crawl into the folder `out`, or continue the crawl that is there, and return its status.

    Ctrl-C stops it cleanly and then raises KeyboardInterrupt. Raises CrawlError if no start page can be fetched.
    """
    running = Running(_config(urls, out, options, CrawlOptions), run_crawl)
    running.complete()
    return _result(running.folder)


async def crawl_async(
    urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]
) -> Status:
    """As `crawl`, without blocking the caller's event loop. Cancelling it stops the crawl cleanly."""
    running = await _running_async(urls, out, options, is_streamed=False)
    await running.complete_async()
    return await asyncio.to_thread(_result, running.folder)


def stream(
    urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]
) -> Generator[Change, None, None]:
    """As `crawl`, but yields each change to the kept pages once it is committed. Leaving the loop stops it cleanly.

    The folder's next stream begins with the change at which this one was left.
    """

    def changes() -> Generator[Change, None, None]:
        yield from running.changes()
        _result(running.folder)

    running = Running(_config(urls, out, options, CrawlOptions), run_crawl, is_streamed=True)
    return changes()


def stream_async(
    urls: str | Iterable[str] = (), *, out: _Path | None = None, **options: Unpack[CrawlOptions]
) -> AsyncGenerator[Change, None]:
    """As `stream`, for `async for`."""

    async def changes() -> AsyncGenerator[Change, None]:
        started.append(running := await _running_async(urls, out, options, is_streamed=True))
        async with aclosing(running.changes_async()) as found:
            async for change in found:
                yield change
        await asyncio.to_thread(_result, running.folder)

    def close() -> None:
        for running in started:
            running.close()

    started: list[Running] = []
    # Python closes an async generator only some turns after its loop was left, and the caller may resume at once.
    weakref.finalize(generator := changes(), close)
    return generator


def refresh(folder: _Path, *, accept_outage: bool = False, **options: Unpack[RefreshOptions]) -> Refreshed:
    """Ask again for a crawl's pages, take in what has changed, follow new links, and drop what has gone.

    `max_pages` is this refresh's own budget; by default it covers all known pages, and as many new ones as the crawl's.
    Where much of a site has changed in the same way, its pages stay and `outages` says so, unless `accept_outage` is
    set. Raises CrawlError if no page could be checked.
    """
    Corpus(folder).close()
    is_accepted = check_flag(accept_outage or False, "accept_outage")
    config = _config((), folder, options, RefreshOptions)
    max_pages = config.given.pop("max_pages", None)
    Running(config, partial(run_refresh, max_pages=max_pages, accepts_outages=is_accepted)).complete()
    with Folder(folder).snapshot() as db:
        found = read_refreshed(db)
    if found.outages and not found.checked:
        raise CrawlError(
            f"This looks like an outage, so all pages stay as they were. {'. '.join(found.outages[:3])}. "
            + outage_advice(found)
        )
    if not found.checked and (found.failed or found.ending == Ending.HOSTS_PAUSED):
        paused = [f"{host}: {why}" for host, why in Corpus(folder).status().paused_hosts.items()]
        raise CrawlError(
            f"No page could be checked, and all stay as they were. {found.problem or ' '.join(paused[:1])}"
        )
    return found


def import_pages(
    sources: _Path | Iterable[_Path], *, out: _Path, base_url: str | None = None, **options: Unpack[ImportOptions]
) -> Status:
    """Read WARC or WACZ files, or folders of pages and documents, into a crawl, new or not. Nothing is fetched.

    `base_url` is where a folder's files came from.
    """
    paths = [Path(path).expanduser() for path in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    config = _config((), out, options, ImportOptions)
    running = Running(config, lambda run: runs.run_import(run, responses, left_out))
    left_out = LeftOut()
    base_url = base_url and parse_typed(base_url)
    responses = responses_in(paths, base_url, running.folder.path, config.plugins.readers, left_out)
    running.complete()
    return _result(running.folder)


def merge(folder: _Path, *, out: _Path) -> Status:
    """Copy a crawl in shards into the new folder `out`, as an ordinary one."""
    Corpus(folder).close()
    merging.merge(Folder(folder), Folder(out))
    return Corpus(out).status()


def reread(
    folder: _Path,
    *,
    model: ModelChoice | None = None,
    content: str | Iterable[str] | None = None,
    drop: str | Iterable[str] | None = None,
    sites: Mapping[str, Mapping[str, str | Iterable[str]]] | None = None,
    dedup: Dedup | None = None,
    config: _Path | None = None,
    judge: JudgeFunction | str | None = None,
    on_progress: Callable[[int, int], object] | None = None,
) -> Status:
    """Read, judge and de-duplicate a crawl's pages anew from its archive, with no fetching.

    `model`, the selectors, `dedup` and `judge` become the crawl's own. The model "previous" is the one that the crawl
    had before its latest. Of a `config` file, only the selectors and `dedup` are taken. `on_progress` is given the
    pages done and their total. If it is stopped, nothing changes.
    """
    corpus = Corpus(folder)
    in_file = read_toml(Path(config)) if config else {}
    given = {"content": content, "drop": drop, "sites": sites, "dedup": dedup}
    reading = {name: in_file.get(name) if value is None else value for name, value in given.items()}
    is_undoing = model == "previous"
    run_config = make_run_config({"out": folder, "model": None if is_undoing else model, "judge": judge} | reading)
    change = "previous" if is_undoing else None if model is None else "given"
    show = Plugin("on_progress", on_progress).call_here if on_progress else None
    Running(run_config, partial(runs.run_reread, new_model=change, on_progress=show)).complete()
    return corpus.status()


def mark(
    folder: _Path,
    *,
    on_topic: str | Iterable[str] = (),
    off_topic: str | Iterable[str] = (),
    unmark: str | Iterable[str] = (),
    sections: bool = False,
) -> Status:
    """Mark pages by their URLs, which moves the pages that are like or near them the same way. Nothing is fetched.

    A URL that ends in * marks all that start like it, now and later. With `sections`, each URL is a table of contents,
    and its pages are marked with it. If the crawl is running, it takes the marks in by itself within moments.
    """
    said = {"on": _listed(on_topic), "off": _listed(off_topic), None: _listed(unmark)}

    def make(db: sqlite3.Connection) -> list[Correction]:
        return corrections.marks(db, corrections.with_sections(db, said) if sections else said)

    return _correct(folder, make)


def teach(folder: _Path, answer: Callable[[StoredPage], bool | None], questions: int = 20) -> Status:
    """Put the pages whose answers tell most to a function, one by one, and mark each as it says.

    `answer` returns whether a page is on topic, or None to pass it over. It may ask a person, or a language model.
    """
    if not callable(answer) or not isinstance(questions, int) or questions < 0:
        raise InputError("teach() takes a folder, a function that answers for a page, and a number of questions.")
    asked: set[str] = set()
    with Corpus(folder) as corpus:
        with Folder(folder).snapshot() as db:
            corrections.check_teachable(db)
        while len(asked) < questions:
            urls = (page.url for page in corpus.least_certain(len(asked) + 1))
            if not (url := next((url for url in urls if url not in asked), None)):
                break
            asked.add(url)
            if (said := answer(corpus.page(url))) not in (True, False, None):
                raise InputError(
                    f"Your answer must be True, False or None, not {said!r:.80}. Those before it are kept."
                )
            if said is not None:
                mark(folder, on_topic=[url] if said else [], off_topic=[] if said else [url])
        return corpus.status()


def rejudge(
    folder: _Path,
    *,
    min_relevance: float | None = None,
    topic: str | Iterable[str] | None = None,
    not_topic: str | Iterable[str] | None = None,
    node: str | Iterable[str] | None = None,
    taxonomy: _Path | None = None,
    examples: _Path | Iterable[_Path] | None = None,
    counter_examples: _Path | Iterable[_Path] | None = None,
    language: str | Iterable[str] | None = None,
    multilingual: _Path | None = None,
    forget_marks: bool = False,
) -> Status:
    """Judge a crawl's pages by another topic or threshold, with no fetching. A crawl that goes on then follows it.

    A `topic`, `node` or `examples` takes the place of the whole topic. Examples are files, or pages of the crawl. The
    marks stay, unless `forget_marks` is set.
    """
    options = {name: value for name, value in locals().items() if name not in ("folder", "forget_marks")}
    corpus, home = Corpus(folder), Folder(folder)
    with home.snapshot() as db:
        outline = [Node(*node) for node in CrawlState(db).taxonomy]
        unmarking = corrections.without_marks(db)
    runs.rejudge(home, make_run_config(options, outline=outline))
    return _correct(folder, lambda _: unmarking) if forget_marks else corpus.status()


def remove(
    folder: _Path, *, pages: str | Iterable[str] = (), sites: str | Iterable[str] = (), undo: bool = False
) -> Status:
    """Take pages, or hosts with their subdomains, out of search and exports. Such a site is fetched no further."""
    return _correct(folder, lambda db: corrections.removals(db, _listed(pages), _listed(sites), undo=undo))


def restore(
    folder: _Path,
    urls: str | Iterable[str] = (),
    *,
    site: str | None = None,
    cause: str | None = None,
    undo: bool = False,
    **options: Unpack[RefreshOptions],
) -> Status:
    """Take back URLs that were dropped on a guess, or the groups of `Corpus.dropped` with this site, cause or both.

    What was fetched is read from the archive. The rest is fetched, at most `max_pages` of it. That guess is then not
    made again for those URLs or on that site, until `undo` takes this back.
    """
    corpus, has_group = Corpus(folder), site is not None or cause is not None
    config = _config((), folder, options, RefreshOptions)
    with Folder(folder).snapshot() as db:
        made = [url_restoration(db, find_record(UrlTable(db), url), undo=undo) for url in _listed(urls)]
        made += group_restorations(db, site, cause, undo=undo) if has_group else []
    if not made:
        raise InputError("Say what to restore: URLs, or a group by --site, --cause or both, as `dropped` lists them.")
    if undo:
        runs.store_corrections(Folder(folder), made)
        return corpus.status()
    max_pages = config.given.pop("max_pages", None)
    Running(config, partial(runs.run_restore, restorations=made, max_pages=max_pages)).complete()
    return corpus.status()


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
    timeout: float | None = None,
    render: RenderMode | None = None,
    proxy: str | None = None,
    headers: Mapping[str, str] | Iterable[str] | None = None,
    auth: str | None = None,
    cookies: _Path | None = None,
    ca_file: _Path | None = None,
) -> Records:
    """The records of a list on the web, over its next pages. Their `stop` says why no more pages were read.

    `query` is searched for with the page's form, in `field` or its main one. `details` joins in the attributes of each
    record's own page. The options from `delay` on are as for `crawl`. Raises CrawlError if the first page cannot be
    fetched.
    """
    following = Following(query, field, wrapper._rules if wrapper else None, list_number)
    options: dict[str, object] = {"delay": delay, "user_agent": user_agent, "timeout": timeout, "render": render}
    options |= {"proxy": proxy, "headers": headers, "auth": auth, "cookies": cookies, "ca_file": ca_file}
    visit(partial(following.guide, max_pages=max_pages, details=details, on_progress=lambda *_: None), url, options)
    return following.records()


def _config(
    urls: str | Iterable[str],
    out: _Path | None,
    options: Mapping[str, object],
    kind: type,
    loop: asyncio.AbstractEventLoop | None = None,
) -> RunConfig:
    if unknown := options.keys() - kind.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. There are: {', '.join(kind.__annotations__)}.")
    return make_run_config({"urls": urls, "out": out, **options}, loop)


async def _running_async(
    urls: str | Iterable[str], out: _Path | None, options: Mapping[str, object], *, is_streamed: bool
) -> Running:
    config = await asyncio.to_thread(_config, urls, out, options, CrawlOptions, asyncio.get_running_loop())
    return await asyncio.to_thread(Running, config, run_crawl, is_streamed=is_streamed)


def _correct(folder: _Path, make: Callable[[sqlite3.Connection], list[Correction]]) -> Status:
    """A running crawl takes corrections in by itself."""
    corpus, home = Corpus(folder), Folder(folder)
    with home.snapshot() as db:
        made = make(db)
    if made:
        add_corrections(home, made)
    if not home.is_locked():
        runs.take_corrections(home)
    return corpus.status()


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _result(folder: Folder) -> Status:
    status = Corpus(folder.path).status()
    if status.ending == Ending.NO_START:
        raise CrawlError(f"The crawl could not start. {status.advice}")
    return status
