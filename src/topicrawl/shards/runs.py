"""A crawl or a refresh of any folder: by its shards if it has or is to have some, and else by one engine."""

import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from topicrawl.config.plugins import Plugins
from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import Settings, stored_settings
from topicrawl.engine import recovery, runs
from topicrawl.engine.log import log_failure, run_log
from topicrawl.engine.progress import Counts, Meter
from topicrawl.engine.session import Run
from topicrawl.engine.sources.refresh import begin_refresh, close_refresh
from topicrawl.errors import InputError
from topicrawl.executor.reader_pool import usable_cores
from topicrawl.focus.examples import Example
from topicrawl.focus.outline import Node
from topicrawl.shards.controller import Controller
from topicrawl.shards.gathering import check_shards, gather
from topicrawl.shards.leases import Leases
from topicrawl.shards.lines import DaskLine, Line, LocalLine, OnFrame
from topicrawl.shards.messages import RefreshTerms, Start
from topicrawl.store.models import stored_model
from topicrawl.store.reasons import Ending, Reason
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState
from topicrawl.store.tables import Tables
from topicrawl.version import VERSION

MAX_SHARDS = 1000
_SAVE_SECONDS = 0.5


async def run_crawl(run: Run) -> None:
    if count := _shards_of(run):
        await runs.prepare_first_run(run)
        await _run_shards(run, count, None)
    else:
        await runs.run_crawl(run)


async def run_refresh(run: Run, max_pages: int | None, accepts_outages: bool) -> None:
    if count := _shards_of(run):
        await _run_shards(run, count, RefreshTerms(max_pages, accepts_outages))
    else:
        await runs.run_refresh(run, max_pages, accepts_outages)


def _shards_of(run: Run) -> int:
    count = asked = run.config.shards or 0
    if run.folder.has_crawl():
        with run.folder.snapshot() as db:
            count = state.shards if (state := CrawlState(db)).settings else asked
    if asked not in (0, count):
        has = f"has {count} shards" if count else "is not in shards"
        raise InputError(
            f"This folder's crawl {has}, and that cannot change. Leave out --shards, or use another --out."
        )
    if count:
        _check_options(run.config, count)
    return count


def _check_options(config: RunConfig, count: int) -> None:
    if count > MAX_SHARDS:
        raise InputError(f"--shards must be at most {MAX_SHARDS:,}, not {count:,}.")
    examples = [*config.given.get("examples", ()), *config.given.get("counter_examples", ())]
    if not all(example.startswith("file:") for example in examples):
        raise InputError("With --shards, examples must be files. Save those pages, and give the files.")
    for name, given in _plugins_of(config).items():
        if not all(isinstance(function, str) for function in (given.values() if name == "readers" else [given])):
            raise InputError(f'Each shard loads your code for itself. Give {name} by its name, as "module:function".')


def _plugins_of(config: RunConfig) -> dict[str, Any]:
    return {name: given for name, given in config.named_plugins.items() if name != "sink"}


async def _run_shards(run: Run, count: int, refresh: RefreshTerms | None) -> None:
    config = run.config
    async with runs.cluster_client(config) as cluster:
        with run.folder.write() as db:
            tables = Tables(db)
            before = stored_settings(db) if tables.state.settings else None
            settings, _ = config.merge_for_fetching(before)
            check_shards(run.folder, tables.state)
            recovery.store_settings(
                tables, config, replace(settings, max_time=before.max_time) if refresh and before else settings
            )
            _begin(run, tables, count, refresh)
            for_shards = _config_for_shards(config, settings, tables, 1 if cluster else max(1, usable_cores() // count))
            start = Start(
                run.folder.path.absolute(),
                0,
                count,
                for_shards,
                _plugins_of(config),
                refresh,
                VERSION,
                bool(cluster),
                run.make_executor,
            )
            open_line: Callable[[OnFrame], Line] = (
                partial(DaskLine, cluster, settings.patience, set()) if cluster else LocalLine
            )
            leases = Leases(count, (refresh and refresh.max_pages) or settings.max_pages, outlasts_a_shard=not refresh)
            controller = Controller(
                [replace(start, number=number) for number in range(count)], open_line, leases, settings.delay
            )
            watch = _Watch(run, tables, controller, leases, settings.max_time, is_refresh=bool(refresh))
            ending = Ending.INTERRUPTED
            try:
                ending = await controller.run(watch.why_stop, watch.tick)
            except Exception as error:
                log_failure(error)
                raise
            finally:
                tables.state.ending = ending
                watch.save()
            run_log.info("The shards have ended, after %d bytes sent between them", controller.post.bytes_carried)
            gather(run.folder, db)
            watch.show(Reports(db).tally().get(Reason.KEPT, 0))
            run_log.info("The run has ended: %s", ending.meaning)


def _begin(run: Run, tables: Tables, count: int, refresh: RefreshTerms | None) -> None:
    state = tables.state
    if refresh:
        state.refresh = begin_refresh(tables.db, tables.sites, time.time())[0]
    else:
        close_refresh(state)
    state.shards = count
    state.ending = Ending.RUNNING
    state.shard_tally = dict(tables.urls.tally)
    tables.commit()
    run.folder.stop_request.unlink(missing_ok=True)
    run.control.has_begun.set()
    run_log.info("topicrawl %s: %s begins, in %d shards", VERSION, "a refresh" if refresh else "a crawl", count)


def _config_for_shards(config: RunConfig, settings: Settings, tables: Tables, readers: int) -> RunConfig:
    """All of it, since a shard may have been killed before it had stored any."""
    return replace(
        config,
        given=asdict(settings) | {"workers": settings.workers or readers},
        file_examples=list(map(Example.from_json, tables.state.examples)),
        outline=[Node(*node) for node in tables.state.taxonomy],
        model=stored_model(tables.db, "blocks"),
        plugins=Plugins(),
        named_plugins={},
        on_progress=None,
        cluster=None,
        wiki=None,
        searxng=None,
    )


class _Watch:
    """Shows the shards' progress, also to other processes, and tells when the user wants them stopped."""

    def __init__(
        self,
        run: Run,
        tables: Tables,
        controller: Controller,
        leases: Leases,
        max_time: float | None,
        *,
        is_refresh: bool,
    ) -> None:
        self._run = run
        self._tables = tables
        self._controller = controller
        self._leases = leases
        self._max_time = max_time
        self._is_refresh = is_refresh
        self._meter: Meter | None = None
        self._started_at = self._saved_at = time.monotonic()
        self._seconds_before = tables.state.seconds

    def why_stop(self) -> Ending | None:
        if self._run.folder.stop_request.exists():
            self._run.folder.stop_request.unlink(missing_ok=True)
            self._run.control.stop.set()
        if self._run.control.stop.is_set():
            return Ending.INTERRUPTED
        return Ending.MAX_TIME if self._max_time and time.monotonic() > self._started_at + self._max_time else None

    def tick(self) -> None:
        if time.monotonic() >= self._saved_at + _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        self._saved_at, state = time.monotonic(), self._tables.state
        seconds = self._saved_at - self._started_at
        state.seconds = round(self._seconds_before + seconds, 2)
        if reports := self._controller.reports:
            state.shard_tally = tally = self._controller.tally()
            state.spent = sum(report.spent for report in reports)
            on_progress = self._run.config.on_progress
            self._meter = self._meter or Meter(
                self._counts, on_progress.call_here if on_progress else None, self._max_time
            )
            self.show(tally[Reason.KEPT])
        self._tables.commit()

    def show(self, kept: int) -> None:
        if self._meter:
            self._meter.show(kept, time.monotonic() - self._started_at)

    def _counts(self) -> Counts:
        return Counts(self._leases.used, self._leases.size, self._controller.tally()[Reason.WAITING], self._is_refresh)
