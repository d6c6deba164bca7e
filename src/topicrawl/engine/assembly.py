"""Puts the parts of a run together. Only the code that sets a run up sees them all; each part gets what it uses."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from topicrawl.config.plugins import Plugins
from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import Settings
from topicrawl.engine import recovery
from topicrawl.engine.chores import Chores
from topicrawl.engine.clock import Clock
from topicrawl.engine.concurrency import MAX_AT_JUDGE_A_HOST
from topicrawl.engine.corrections import Corrections
from topicrawl.engine.polite_client import PoliteClient
from topicrawl.engine.rejudging import Rejudging
from topicrawl.engine.settling import Settling
from topicrawl.executor.jobs import ReaderConfig, Readers, ReadJob
from topicrawl.focus.link_scorer import LinkScorer
from topicrawl.frontier.admission import Admission, Ranking
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.claims import Claims
from topicrawl.frontier.exchange import Exchange
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.frontier import Frontier, Learners
from topicrawl.frontier.link_queue import LinkQueue
from topicrawl.frontier.outlinks import OutlinkBuffer
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.redirects import Landings, Redirects
from topicrawl.frontier.rescoring import Rescoring
from topicrawl.frontier.robots_cache import RobotsCache
from topicrawl.frontier.robots_gate import RobotsGate
from topicrawl.frontier.scheduler import RequestQueue, Scheduler
from topicrawl.frontier.scoring import choose_scorer
from topicrawl.frontier.sitemaps import Sitemaps
from topicrawl.frontier.states import Trigger, UrlStates
from topicrawl.frontier.sweeps import Reconsideration
from topicrawl.frontier.traps import Traps
from topicrawl.frontier.url_dedup import DuplicateUrlFilter
from topicrawl.net.browser import has_extra
from topicrawl.net.messages import Response
from topicrawl.pipeline.content_clusters import ContentClusters
from topicrawl.pipeline.copies import Copies
from topicrawl.pipeline.dedup import NearDuplicateFilter
from topicrawl.pipeline.judges import CustomJudge, PageJudge, TopicJudge
from topicrawl.pipeline.parsed import Parsed
from topicrawl.pipeline.pipeline import PagePipeline
from topicrawl.pipeline.preparation import Preparation
from topicrawl.pipeline.records import RecordStage
from topicrawl.pipeline.relevance import Relevance, multilingual_model
from topicrawl.pipeline.render import Renderer
from topicrawl.pipeline.responses import Expectation, ReadOptions
from topicrawl.pipeline.stand_ins import StandIns
from topicrawl.pipeline.subresources import SubresourceLoader
from topicrawl.pipeline.versions import Versions
from topicrawl.store.archive import Archive
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.corrections import Kind
from topicrawl.store.folder import Folder
from topicrawl.store.graph import read_graph
from topicrawl.store.models import stored_model
from topicrawl.store.reasons import Ending, Reason
from topicrawl.store.tables import Tables
from topicrawl.store.urls import UrlRecord
from topicrawl.urls.scope import Scope


@dataclass(frozen=True, slots=True)
class Judging:
    """What gives stored pages their reasons. It needs no frontier."""

    states: UrlStates
    relevance: Relevance
    settling: Settling
    rejudging: Rejudging
    corrections: Corrections


@dataclass(frozen=True, slots=True)
class Parts:
    judging: Judging
    archive: Archive
    pipeline: PagePipeline
    hosts: Hosts
    gate: RobotsGate
    scorer: LinkScorer
    filters: Filters
    admission: Admission
    claims: Claims
    outlinks: OutlinkBuffer
    link_queue: LinkQueue
    reconsideration: Reconsideration
    frontier: Frontier
    chores: Chores
    exchange: Exchange
    redirects: Redirects
    landings: Landings
    sitemaps: Sitemaps
    rescoring: Rescoring


def assemble_judging(folder: Folder, tables: Tables, settings: Settings) -> Judging:
    states = UrlStates(tables.urls)
    bridge = multilingual_model(tables.db, settings)
    relevance = Relevance(settings, tables.state, tables.marks, tables.removals, bridge)
    settling = Settling(tables.urls, tables.pages, tables.sections, tables.marks, states, relevance)
    rejudging = Rejudging(tables.urls, tables.pages, tables.state, states, relevance, settling)
    relevance.on_new_example = partial(rejudging.request, judges_anew=True)
    corrections = Corrections(folder, tables.db, tables.marks, tables.removals, rejudging)
    tables.state.has_new_judge = False
    return Judging(states, relevance, settling, rejudging, corrections)


def assemble_pipeline(
    tables: Tables, settings: Settings, archive: Archive | None, relevance: Relevance
) -> PagePipeline:
    versions = Versions(archive, tables.urls, tables.fetches, tables.pages, tables.records)
    dedup = NearDuplicateFilter(tables.urls, tables.pages, tables.removals, tables.restorations, relevance)
    clusters = ContentClusters(tables.observations, tables.seen)
    copies = Copies(tables.pages, tables.templates, settings.dedup)
    return PagePipeline(
        versions,
        relevance,
        _stand_ins(tables),
        copies,
        dedup,
        clusters,
        tables.records,
        tables.lastmods,
        tables.renderings,
    )


def open_crawl(
    folder: Folder,
    tables: Tables,
    journal: ClaimJournal,
    config: RunConfig,
    settings: Settings,
    before: Settings | None,
    budget: Budget,
    now: float,
    *,
    exchange: Exchange,
    for_refresh: bool = False,
) -> Parts:
    """Build the pipeline and the frontier, and bring them to where the last run left off."""
    urls, state, plugins = tables.urls, tables.state, config.plugins
    judging = assemble_judging(folder, tables, settings)
    states, relevance = judging.states, judging.relevance
    archive = recovery.open_archive(folder, tables)
    pipeline = assemble_pipeline(tables, settings, archive, relevance)

    hosts = Hosts(tables.hosts, settings.delay)
    robots = RobotsCache(tables.sites, settings.agent)
    scope = Scope(settings.scope, [*settings.start_urls, *state.landings])
    traps = Traps(urls, tables.seen, tables.streaks, now, is_on=settings.url_rules)
    filters = Filters(
        settings,
        scope,
        traps,
        tables.removals,
        tables.restorations,
        plugins.url_filter,
        lambda: urls.tally[Reason.KEPT] > 0,
    )
    scorer = choose_scorer(settings, relevance.topic, relevance.languages, plugins.link_scorer)
    ranking = Ranking(scorer, traps, tables.sections.yield_at, tables.marks, frozenset(plugins.readers), for_refresh)
    admission = Admission(urls, states, hosts, filters, ranking, exchange, settings.max_pages_per_host)
    topic_count = max(1, len(settings.topics) + len(settings.nodes))
    claims = Claims(urls, state, states, hosts, tables.sections, budget, topic_count, settings.max_pages_per_host)
    url_dedup = DuplicateUrlFilter(
        tables.observations,
        urls,
        states,
        admission,
        tables.restorations,
        config.rules,
        is_on=settings.url_rules and settings.dedup != "none",
        may_put_off=not for_refresh,
    )
    link_queue = LinkQueue(urls, filters, ranking, admission, url_dedup, claims, journal, budget)
    outlinks = OutlinkBuffer(urls, tables.anchors, tables.templates, hosts, admission, scorer, exchange)
    rescoring = Rescoring(
        urls, state, hosts, admission, outlinks, scorer, partial(read_graph, tables.db), budget.size, exchange.count
    )
    reconsideration = Reconsideration(urls, state, admission, robots, leaves_recrawls=for_refresh)
    redirects = Redirects(urls, states, hosts, filters, admission, claims, exchange)
    landings = Landings(settings.start_urls, scope, urls, state, reconsideration)
    sitemaps = Sitemaps(urls, states, scope, filters, admission, exchange)
    learners = Learners(traps, url_dedup, tables.sections, rescoring)
    frontier = Frontier(urls, states, admission, outlinks, redirects, landings, sitemaps, reconsideration, learners)
    chores = Chores(judging.corrections, judging.rejudging, [reconsideration, rescoring])

    def avoid_removed_sites() -> None:
        if (sites := sorted(tables.removals.sites)) != state.avoided_sites:
            state.avoided_sites = sites
            reconsideration.request(Trigger.FILTERS)

    def follow_marked_prefixes() -> None:
        if tables.marks.prefixes != state.ranked_prefixes:
            state.ranked_prefixes = tables.marks.prefixes
            reconsideration.request(Trigger.EXAMPLES)

    def follow_verdicts(relevances: dict[int, float], newly_kept: list[UrlRecord]) -> None:
        if settings.focus == "hard" and not settings.nodes:
            admission.endorse_links_of(newly_kept)
        rescoring.revise(relevances)

    judging.settling.before_step = outlinks.flush
    judging.settling.after_step = follow_verdicts
    judging.rejudging.take_newest_judge()
    if before:
        hosts.keep_gaps_after_restart(now, was_killed=state.ending == Ending.RUNNING or state.was_rolled_back)
        judging.corrections.take()
        if settings.min_relevance != before.min_relevance:
            judging.rejudging.request(judges_anew=False)
            judging.rejudging.request_settling()
        recovery.recall_lessons(urls, tables.pages, rescoring)
        for trigger in recovery.triggers_of_settings(settings, before):
            reconsideration.request(trigger)
    avoid_removed_sites()
    follow_marked_prefixes()
    judging.corrections.listeners = {Kind.SITE_REMOVAL: avoid_removed_sites, Kind.PREFIX_MARK: follow_marked_prefixes}
    recovery.recover_claims(journal, admission, claims)
    recovery.requeue_claimed(urls, states, hosts, filters, url_dedup)
    recovery.add_given(settings, urls, admission)
    return Parts(
        judging=judging,
        archive=archive,
        pipeline=pipeline,
        hosts=hosts,
        gate=RobotsGate(robots, hosts, tables.reservations),
        scorer=scorer,
        filters=filters,
        admission=admission,
        claims=claims,
        outlinks=outlinks,
        link_queue=link_queue,
        reconsideration=reconsideration,
        frontier=frontier,
        chores=chores,
        exchange=exchange,
        redirects=redirects,
        landings=landings,
        sitemaps=sitemaps,
        rescoring=rescoring,
    )


def assemble_scheduler(parts: Parts, plugins: Plugins, further_queues: Sequence[RequestQueue] = ()) -> Scheduler:
    max_unjudged = MAX_AT_JUDGE_A_HOST if plugins.judge else math.inf
    return Scheduler(parts.hosts, parts.gate, [parts.link_queue, *further_queues], max_unjudged)


def assemble_renderer(
    tables: Tables, settings: Settings, parts: Parts, readers: Readers, wake: asyncio.Event, clock: Clock
) -> Renderer | None:
    if settings.render == "never" or not has_extra():
        return None
    client = PoliteClient(parts.hosts, clock, on_queued=wake.set)
    loader = SubresourceLoader(partial(client.get_for_script, reject=parts.filters.reject_resource))
    return Renderer(settings.render, settings.user_agent, tables.renderings, loader, partial(_read_page, readers))


def assemble_preparation(
    tables: Tables,
    settings: Settings,
    plugins: Plugins,
    relevance: Relevance,
    readers: Readers,
    renderer: Renderer | None = None,
) -> Preparation:
    judge: PageJudge = TopicJudge(relevance.topic)
    if plugins.judge:
        judge = CustomJudge(plugins.judge, relevance.topic, settings.min_relevance)
    records = RecordStage(tables.records, readers.read_records)
    return Preparation(partial(_read_page, readers), plugins.readers, _stand_ins(tables), renderer, records, judge)


def reader_config(tables: Tables, settings: Settings, plugins: Plugins) -> ReaderConfig:
    options = ReadOptions(settings.agent, frozenset(plugins.readers), settings.selectors)
    return ReaderConfig(options, stored_model(tables.db, "blocks"), settings.workers)


def _stand_ins(tables: Tables) -> StandIns:
    return StandIns(tables.urls, tables.pages, tables.notices, tables.restorations)


async def _read_page(readers: Readers, response: Response) -> Parsed:
    return await readers.read(ReadJob(response, Expectation()))
