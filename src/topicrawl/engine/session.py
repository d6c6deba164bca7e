"""One run's hold on a folder, and the coordinator that is set going in it."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from typing import Any

from topicrawl.config.run_config import Connection, RunConfig
from topicrawl.config.settings import Settings, stored_settings
from topicrawl.engine import assembly
from topicrawl.engine.assembly import Parts
from topicrawl.engine.background import Control
from topicrawl.engine.checkpoint import Checkpoint
from topicrawl.engine.clock import Clock, steady_clock
from topicrawl.engine.coordinator import Checkpoints, Coordinator, Source
from topicrawl.engine.log import log_failure, run_log
from topicrawl.engine.membership import Membership
from topicrawl.engine.progress import Meter
from topicrawl.engine.work import Network, Work
from topicrawl.errors import InputError
from topicrawl.executor.dask import DaskExecutor
from topicrawl.executor.jobs import Executor, WorkerConfig
from topicrawl.executor.local import local_executor, local_readers
from topicrawl.net.identity import Identity
from topicrawl.net.resolver import guard_name
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.folder import Folder, roll_back
from topicrawl.store.state import CrawlState
from topicrawl.store.tables import Tables
from topicrawl.urls.addresses import AddressGuard
from topicrawl.version import VERSION


@dataclass(frozen=True, slots=True)
class Run:
    """What every kind of run is given. Tests and benchmarks give a clock and an executor of their own."""

    folder: Folder
    config: RunConfig
    control: Control
    clock: Clock | None = None
    make_executor: Callable[[WorkerConfig], Executor] | None = None
    shard: Membership | None = None


class Session:
    def __init__(self, run: Run, tables: Tables, journal: ClaimJournal) -> None:
        self._run = run
        self._on_cluster: DaskExecutor | None = None
        self._savers: list[Callable[[], None]] = [run.shard.fence] if run.shard else []
        self.tables = tables
        self.journal = journal
        self.clock = run.clock or steady_clock()
        self.before = stored_settings(tables.db) if tables.state.settings else None

    @asynccontextmanager
    async def fetching_work(
        self, settings: Settings, connection: Connection, cluster: Any, parts: Parts
    ) -> AsyncIterator[Work]:
        """`cluster` is a Dask client, or None."""
        tables, plugins, wake = self.tables, self._run.config.plugins, asyncio.Event()
        readers = assembly.reader_config(tables, settings, plugins)
        self.guard = self._address_guard(settings)
        config = WorkerConfig(connection.options, self.guard, readers)
        executor: Executor
        if self._run.make_executor:
            executor = self._run.make_executor(config)
        elif cluster is not None:
            executor = self._on_cluster = DaskExecutor(cluster, tables.state.identity, config, settings.patience)
        else:
            executor = local_executor(config, plugins.fetcher)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(executor.close)
            if renderer := assembly.assemble_renderer(tables, settings, parts, executor, wake, self.clock):
                stack.push_async_callback(renderer.close)
                await renderer.start()
            relevance = parts.judging.relevance
            preparation = assembly.assemble_preparation(tables, settings, plugins, relevance, executor, renderer)
            yield Work(executor, Network(executor, Identity(connection.credentials, tables.sites)), preparation, wake)

    @asynccontextmanager
    async def reading_work(self, settings: Settings, relevance: Relevance) -> AsyncIterator[Work]:
        """For a run that fetches nothing."""
        plugins = self._run.config.plugins
        readers = local_readers(assembly.reader_config(self.tables, settings, plugins))
        try:
            preparation = assembly.assemble_preparation(self.tables, settings, plugins, relevance, readers)
            yield Work(readers, None, preparation, asyncio.Event())
        finally:
            await readers.close()

    def checkpoint(
        self, parts: Parts, source: Source, savers: Sequence[Callable[[], None]], max_time: float | None
    ) -> Checkpoint:
        """With the run's beginning committed."""
        on_progress = self._run.config.on_progress
        meter = Meter(source.counts, on_progress.call_here if on_progress else None, max_time)
        all_savers = [parts.outlinks.flush, parts.hosts.save, parts.claims.save, *self._savers, *savers]
        checkpoint = Checkpoint(
            self.tables,
            parts.archive,
            self.journal,
            all_savers,
            lambda: parts.hosts.has_binding_news,
            meter,
            self.clock,
        )
        checkpoint.begin()
        return checkpoint

    async def coordinate(
        self, name: str, source: Source, work: Work, checkpoints: Checkpoints, max_time: float | None = None
    ) -> None:
        self._run.control.has_begun.set()
        run_log.info("topicrawl %s: %s begins", VERSION, name)
        try:
            if self._on_cluster:  # Or pages would count as fetched that nothing can fetch.
                await self._on_cluster.await_worker(self._is_asked_to_stop)
            await Coordinator(source, work, checkpoints, self.clock, self._is_asked_to_stop, max_time).run()
        except Exception as error:
            log_failure(error)
            roll_back(self.tables.db)
            raise

    def _is_asked_to_stop(self) -> bool:
        """Another process asks by a file, which works on every system."""
        stop = self._run.control.stop
        if self._run.folder.stop_request.exists():
            self._run.folder.stop_request.unlink(missing_ok=True)
            stop.set()
        return stop.is_set()

    def _address_guard(self, settings: Settings) -> AddressGuard:
        def save_pins() -> None:
            if len(saved) != len(guard.pinned):
                saved.update(guard.pinned)
                self.tables.state.pinned = guard.pinned

        given = [*settings.urls, *settings.example_urls, *settings.counter_example_urls, *filter(None, [settings.wiki])]
        guard = AddressGuard(map(guard_name, given), self.tables.state.pinned, allow_all=settings.allow_private)
        saved = set(guard.pinned)
        self._savers.append(save_pins)
        return guard


def refuse_shards(folder: Folder, db: sqlite3.Connection) -> None:
    if CrawlState(db).shards:
        raise InputError(
            "That cannot be done to a crawl in shards. Nothing was changed. "
            f"Make an ordinary folder of it with `topicrawl merge {folder.path} --out NEW`."
        )


@contextmanager
def open_session(run: Run) -> Iterator[Session]:
    """A shard's commits outlast a power cut, since others have acted on its letters."""
    with run.folder.write(is_durable=bool(run.shard)) as db, closing(ClaimJournal(run.folder.claims)) as journal:
        refuse_shards(run.folder, db)
        run.folder.stop_request.unlink(missing_ok=True)
        yield Session(run, Tables(db), journal)
