"""The kinds of run. Each opens the folder, builds its source, and hands that to the one coordinator."""

import sys
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import Settings, stored_settings
from topicrawl.engine import assembly, recovery
from topicrawl.engine.assembly import Judging, Parts
from topicrawl.engine.concurrency import InFlightLimit
from topicrawl.engine.membership import Engine
from topicrawl.engine.seeds import discover
from topicrawl.engine.session import Run, Session, open_session, refuse_shards
from topicrawl.engine.sources.crawl import CrawlSource, ExamplePhase, PageResults
from topicrawl.engine.sources.detours import Detours
from topicrawl.engine.sources.fetching import Fetching, ResultHandler
from topicrawl.engine.sources.imports import Captures, ImportSource
from topicrawl.engine.sources.recrawl_results import HeldChanges, NewPageResults, RecrawlResults, Updates
from topicrawl.engine.sources.refresh import RefreshSource, begin_refresh, close_refresh
from topicrawl.engine.sources.reread import AllOrNothing, RereadSource
from topicrawl.engine.sources.restore import RestoreSource, queue_restored, restored_by
from topicrawl.engine.sources.retakes import Retakes
from topicrawl.engine.topic_change import change_topic, rank_links_anew
from topicrawl.engine.work import Work
from topicrawl.errors import InputError
from topicrawl.executor.dask import connect
from topicrawl.frontier.budget import Budget, OwnBudget
from topicrawl.frontier.exchange import Exchange
from topicrawl.frontier.outages import OutageWatch
from topicrawl.frontier.recrawl import RecrawlPlan, RecrawlQueue
from topicrawl.frontier.requests import PageRequest, RecrawlRequest, UrlRequest
from topicrawl.frontier.scheduler import RequestQueue
from topicrawl.frontier.states import Trigger
from topicrawl.frontier.sweeps import Sweep
from topicrawl.net.messages import Response
from topicrawl.pipeline.symptoms import Screening
from topicrawl.store.corrections import Correction, store_correction
from topicrawl.store.folder import Folder
from topicrawl.store.guesses import GuessTable
from topicrawl.store.left_out import LeftOut
from topicrawl.store.models import has_stored, store_model, stored_model
from topicrawl.store.recrawls import RecrawlTable, SuspectTable
from topicrawl.store.tables import Tables


async def prepare_first_run(run: Run) -> None:
    config = run.config
    if not run.folder.has_crawl():
        if config.wiki or config.searxng:
            discovered = [*config.given.get("discovered", []), *await discover(config)]
            config.given |= {"discovered": discovered, "wiki": config.wiki}
        config.merge_for_fetching(None)  # Bad arguments must not leave a folder behind.


async def run_crawl(run: Run) -> None:
    config = run.config
    await prepare_first_run(run)
    async with cluster_client(config) as cluster:
        with open_session(run) as session:
            tables = session.tables
            settings, connection = config.merge_for_fetching(session.before)
            recovery.store_settings(tables, config, settings)
            close_refresh(tables.state)
            budget = Budget(tables.state, settings.max_pages)
            parts = _open_crawl(run, session, settings, budget)
            _retry_what_may_work_now(run, session, settings, parts)
            results = PageResults(tables.urls, parts.pipeline, parts.frontier)
            relevance = parts.judging.relevance
            examples = ExamplePhase(tables.urls, tables.state, relevance, parts.outlinks, parts.reconsideration, budget)
            async with session.fetching_work(settings, connection, cluster, parts) as work:
                fetching = _fetching(run, session, settings, parts, budget, work, {PageRequest: results})
                source = CrawlSource(
                    fetching, results, examples, tables.urls, budget, settings, tables.state, parts.scorer
                )
                checkpoint = session.checkpoint(parts, source, [budget.save], settings.max_time)
                engine = Engine(tables, parts, budget, fetching, work, source, checkpoint, session.guard, session.clock)
                await _coordinate(run, session, "a crawl", engine, settings.max_time)


async def run_refresh(run: Run, max_pages: int | None, accepts_outages: bool) -> None:
    async with cluster_client(run.config) as cluster:
        with open_session(run) as session:
            tables, clock = session.tables, session.clock
            assert session.before
            settings, connection = run.config.merge_for_fetching(session.before)
            recovery.store_settings(tables, run.config, replace(settings, max_time=session.before.max_time))
            refresh, is_new = begin_refresh(tables.db, tables.sites, clock())
            recrawls, suspects = RecrawlTable(tables.db), SuspectTable(tables.db, refresh.started_at)
            plan = RecrawlPlan(recrawls, refresh.started_at, clock())
            watch = OutageWatch(recrawls.pages_checked(refresh.started_at), plan.pages_by_host())
            budget = OwnBudget(tables.state, max_pages or len(plan) + settings.max_pages)
            plan.queue(budget.size)

            parts = _open_crawl(run, session, settings, budget, for_refresh=True)
            _retry_what_may_work_now(run, session, settings, parts)
            if is_new:
                parts.reconsideration.request(Trigger.REFRESH)
            screening = Screening(tables.urls, tables.pages, tables.templates)
            queue = RecrawlQueue(recrawls, tables.urls, tables.fetches, parts.hosts, parts.filters, screening, budget)
            updates = Updates(parts.pipeline, parts.frontier, queue, suspects, refresh)
            detours = Detours(queue, parts.hosts, parts.filters, parts.admission)
            held = HeldChanges(tables.urls, suspects, parts.admission, watch, updates)
            handlers: dict[type[UrlRequest], ResultHandler] = {
                PageRequest: NewPageResults(
                    PageResults(tables.urls, parts.pipeline, parts.frontier), tables.urls, screening, watch
                ),
                RecrawlRequest: RecrawlResults(
                    tables.urls, tables.fetches, suspects, queue, detours, watch, updates, clock
                ),
            }
            async with session.fetching_work(settings, connection, cluster, parts) as work:
                fetching = _fetching(run, session, settings, parts, budget, work, handlers, [queue])
                source = RefreshSource(
                    fetching, work, queue, watch, held, suspects, parts.hosts, budget, refresh, clock, accepts_outages
                )
                savers = [budget.save, lambda: setattr(tables.state, "refresh", refresh)]
                checkpoint = session.checkpoint(parts, source, savers, settings.max_time)
                engine = Engine(tables, parts, budget, fetching, work, source, checkpoint, session.guard, clock)
                await _coordinate(run, session, "a refresh", engine, settings.max_time)


async def _coordinate(run: Run, session: Session, name: str, engine: Engine, max_time: float | None) -> None:
    if run.shard:  # Its controller keeps the time.
        source, checkpoints = run.shard.join(engine)
        await session.coordinate(name, source, engine.work, checkpoints)
    else:
        await session.coordinate(name, engine.source, engine.work, engine.checkpoint, max_time)


async def run_import(run: Run, responses: Iterable[Response], left_out: LeftOut) -> None:
    config = run.config
    config.given["is_imported"] = True
    examples = [*config.given.get("examples", ()), *config.given.get("counter_examples", ())]
    if not all(example.startswith("file:") for example in examples):
        raise InputError(
            "An import fetches nothing, so its examples must be files. Save those pages, and give the files."
        )
    if not run.folder.has_crawl():
        config.merge(None, needed_plugins=())
    with open_session(run) as session:
        tables = session.tables
        settings = config.merge(session.before, needed_plugins=("judge", "readers"))
        recovery.store_settings(tables, config, settings)
        close_refresh(tables.state)
        budget = OwnBudget(tables.state, sys.maxsize)
        parts = _open_crawl(run, session, settings, budget)
        custom_types = config.plugins.readers.keys()
        captures = Captures(tables.fetches, parts.admission, parts.claims, parts.pipeline, parts.frontier, custom_types)
        retakes = _retakes(tables, parts)
        source = ImportSource(responses, captures, retakes, parts.chores, budget, session.clock)
        async with session.reading_work(settings, parts.judging.relevance) as work:
            savers = [
                budget.save,
                retakes.save,
                lambda: setattr(tables.state, "left_out_of_import", left_out.describe()),
            ]
            checkpoint = session.checkpoint(parts, source, savers, None)
            await session.coordinate("an import", source, work, checkpoint)


async def run_restore(run: Run, restorations: list[Correction], max_pages: int | None) -> None:
    async with cluster_client(run.config) as cluster:
        with open_session(run) as session:
            tables = session.tables
            assert session.before
            settings, connection = run.config.merge_for_fetching(session.before)
            recovery.store_settings(tables, run.config, replace(settings, max_time=session.before.max_time))
            close_refresh(tables.state)
            for correction in restorations:
                store_correction(tables.db, correction)
            tables.restorations.reload()
            budget = OwnBudget(tables.state, max_pages or settings.max_pages)
            parts = _open_crawl(run, session, settings, budget)
            retakes = _retakes(tables, parts)
            for records in restored_by(restorations, tables.urls, GuessTable(tables.db)):
                queue_restored(records, retakes, parts.admission, parts.claims, parts.hosts, budget)
            results = PageResults(tables.urls, parts.pipeline, parts.frontier)
            async with session.fetching_work(settings, connection, cluster, parts) as work:
                fetching = _fetching(run, session, settings, parts, budget, work, {PageRequest: results})
                source = RestoreSource(fetching, retakes, tables.urls)
                checkpoint = session.checkpoint(parts, source, [budget.save, retakes.save], settings.max_time)
                await session.coordinate("a restoration", source, work, checkpoint, settings.max_time)


def _retakes(tables: Tables, parts: Parts) -> Retakes:
    return Retakes(tables.state, tables.urls, tables.fetches, parts.archive, parts.pipeline, parts.frontier)


async def run_reread(run: Run, new_model: str | None, on_progress: Callable[[int, int], object] | None) -> None:
    """`new_model` is "given" for the one in the run's configuration, or "previous"."""
    with open_session(run) as session:
        tables = session.tables
        settings = run.config.merge(session.before, needed_plugins=("judge",))
        if new_model == "previous" and not has_stored(tables.db, "previous blocks"):
            raise InputError("This crawl has had no other model, so there is nothing to undo. Leave out --model.")
        if new_model:
            _change_model(
                tables, stored_model(tables.db, "previous blocks") if new_model == "previous" else run.config.model
            )
        if session.before and settings.dedup != session.before.dedup:  # The next run looks again at what was skipped.
            sweep = Sweep(tables.urls, tables.state.reconsidering, partial(setattr, tables.state, "reconsidering"))
            sweep.request(Trigger.SETTINGS)
        tables.state.settings = asdict(settings)
        judging = assembly.assemble_judging(run.folder, tables, settings)
        judging.rejudging.take_newest_judge()
        pipeline = assembly.assemble_pipeline(tables, settings, None, judging.relevance)
        source = RereadSource(run.folder.archive, tables.fetches.archived(), tables.urls, pipeline, judging.states)
        checkpoints = AllOrNothing(lambda: commit_judged(tables, judging), source.counts, on_progress)
        async with session.reading_work(settings, judging.relevance) as work:
            await session.coordinate("a second reading", source, work, checkpoints)


def _change_model(tables: Tables, model: bytes | None) -> None:
    if model != (current := stored_model(tables.db, "blocks")):
        store_model(tables.db, "previous blocks", current)
        store_model(tables.db, "blocks", model)


def take_corrections(folder: Folder) -> None:
    """In one transaction."""
    with folder.write() as db:
        tables = Tables(db)
        commit_judged(tables, assembly.assemble_judging(folder, tables, stored_settings(db)))


def store_corrections(folder: Folder, corrections: list[Correction]) -> None:
    """Those that a running crawl cannot take in."""
    with folder.write() as db:
        refuse_shards(folder, db)
        for correction in corrections:
            store_correction(db, correction)
        Tables(db).commit()


def rejudge(folder: Folder, config: RunConfig) -> None:
    """By another topic or threshold, or else by the same. In one transaction."""
    with folder.write() as db:
        refuse_shards(folder, db)
        tables = Tables(db)
        has_new_topic = change_topic(tables, config)
        judging = assembly.assemble_judging(folder, tables, stored_settings(db))
        judging.rejudging.request_settling()
        judging.rejudging.request(judges_anew=has_new_topic)
        judging.corrections.take()
        judging.rejudging.complete()
        if has_new_topic:
            rank_links_anew(tables)
        tables.commit()


def commit_judged(tables: Tables, judging: Judging) -> None:
    judging.corrections.take()
    judging.rejudging.complete()
    tables.commit()


@asynccontextmanager
async def cluster_client(config: RunConfig) -> AsyncIterator[Any]:
    if config.cluster is None:
        yield None
    else:
        async with await connect(config.cluster) as client:
            yield client


def _open_crawl(run: Run, session: Session, settings: Settings, budget: Budget, *, for_refresh: bool = False) -> Parts:
    return assembly.open_crawl(
        run.folder,
        session.tables,
        session.journal,
        run.config,
        settings,
        session.before,
        budget,
        session.clock(),
        exchange=Exchange(session.tables.outbox, *((run.shard.number, run.shard.count) if run.shard else ())),
        for_refresh=for_refresh,
    )


def _retry_what_may_work_now(run: Run, session: Session, settings: Settings, parts: Parts) -> None:
    for trigger in recovery.triggers_of_retrying(session.tables, settings, retry_failed=run.config.retry_failed):
        if session.before:
            parts.reconsideration.request(trigger)


def _fetching(
    run: Run,
    session: Session,
    settings: Settings,
    parts: Parts,
    budget: Budget,
    work: Work,
    handlers: Mapping[type[UrlRequest], ResultHandler],
    further_queues: Sequence[RequestQueue] = (),
) -> Fetching:
    return Fetching(
        scheduler=assembly.assemble_scheduler(parts, run.config.plugins, further_queues),
        hosts=parts.hosts,
        frontier=parts.frontier,
        handlers=handlers,
        work=work,
        limit=InFlightLimit(work, parts.outlinks, parts.hosts, budget, is_focused=parts.scorer.is_focused),
        budget=budget,
        chores=parts.chores,
        archive=parts.archive,
        clock=session.clock,
        patience=settings.patience + settings.delay,
    )
