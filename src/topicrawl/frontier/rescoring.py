"""Teaches the link scorer, and brings the frontier's scores up to date as it learns and the distiller finds hubs."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice

from topicrawl.focus.distiller import Graph, distil, endorsements
from topicrawl.focus.link_company import company_of_links
from topicrawl.focus.link_scorer import LinkScorer
from topicrawl.frontier.admission import Admission
from topicrawl.frontier.outlinks import OutlinkBuffer
from topicrawl.frontier.politeness import Hosts
from topicrawl.models.threads import one_thread
from topicrawl.models.timings import Stage, timed
from topicrawl.store.graph import GraphPage
from topicrawl.store.reasons import Reason
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.urls.scope import site_of

# The scorer moves less with each page, so it is refitted whenever it has seen this many times as many.
_GROWTH, _MAX_GAP = 1.1, 200
# A few early links that are chosen on older knowledge cost a large budget little. At the default, each page counts.
_BUDGET_A_GAP, _MAX_FIRST_GAP = 1000, 40
_MUCH_REVISED = 0.5  # Of the pages. Fewer new verdicts than that wait for the next refit.
_BEST_LINKS = 400
_MIN_LINKS_A_HOST = 5
_MAX_SHARING = 4  # Beyond so many shards, each goes on with a quarter, as the best links are seldom spread evenly.
_SWEEP_ROWS, _SWEEP_SECONDS = 200, 0.25
# These bound the distiller to some tens of milliseconds, however large the crawl.
_GRAPH_PAGES, _ENDORSED, _ENDORSED_AT_ONCE = 3000, 20_000, 100


class Rescoring:
    """After each refit, the best links are scored anew at once, and a slow sweep goes once over all the others."""

    is_pending = False
    """No run waits for that sweep."""

    def __init__(
        self,
        urls: UrlTable,
        state: CrawlState,
        hosts: Hosts,
        admission: Admission,
        outlinks: OutlinkBuffer,
        scorer: LinkScorer,
        read_graph: Callable[[int, Iterable[GraphPage]], Graph],
        budget_size: int,
        shards: int,
    ) -> None:
        """Each of several shards fetches only its share of the next pages, and so scores fewer links at once."""
        self._urls = urls
        self._state = state
        self._hosts = hosts
        self._admission = admission
        self._outlinks = outlinks
        self._scorer = scorer
        self._read_graph = read_graph
        self._min_gap = max(1, min(_MAX_FIRST_GAP, budget_size // _BUDGET_A_GAP))
        self._shards = min(shards, _MAX_SHARING)
        self._pages_learnt = self._refitted_at = self._rows_left = self._revised = 0
        self._swept_at = 0.0
        self._elsewhere: dict[int, GraphPage] = {}
        self.on_lesson: Callable[[UrlRecord, float], None] = lambda _record, _worth: None

    def learn(self, record: UrlRecord, worth: float) -> None:
        self.on_lesson(record, worth)
        self.learn_from_shard(record, worth)

    def learn_from_shard(self, record: UrlRecord, worth: float) -> None:
        self._scorer.learn(record, worth)
        self._pages_learnt += 1

    def note_parent_elsewhere(self, record: UrlRecord, relevance: float) -> None:
        """Another shard's page that links into this one. The latest of them can be hubs here."""
        self._elsewhere[record.id] = record.id, relevance, site_of(record.url)
        if len(self._elsewhere) > _GRAPH_PAGES:
            del self._elsewhere[next(iter(self._elsewhere))]

    def refit_if_due(self) -> None:
        gap = min(_MAX_GAP * self._shards, max(self._min_gap, (_GROWTH - 1) * self._refitted_at))
        if self._pages_learnt >= self._refitted_at + gap:
            self.refit()

    def revise(self, relevances: Mapping[int, float]) -> None:
        """Verdicts have been settled, which the next step or page then takes to the links."""
        self._scorer.revise(relevances)
        self._revised += len(relevances)

    def topic_changed(self) -> None:
        self._scorer.topic_changed()

    @timed(Stage.LEARNING)
    @one_thread()
    def refit(self) -> None:
        scorer = self._scorer
        self._refitted_at = self._pages_learnt
        self._revised = 0
        if scorer.is_final or not scorer.is_focused:
            return
        self._outlinks.flush()
        scorer.refit()
        self._hosts.save()
        graph = self._read_graph(_GRAPH_PAGES, self._elsewhere.values())
        scorer.hubs = endorsements(graph, distil(graph)[0], _ENDORSED)
        scorer.company = company_of_links(graph, _ENDORSED) if scorer.is_learning else {}
        self._state.link_weights = scorer.weights
        self._rows_left = self._urls.tally.total()
        offers = {
            host.id: best for host in self._hosts if (best := self._urls.best_priority(host.id, is_listing=False))
        }
        best_links, endorsed = _BEST_LINKS // self._shards, _ENDORSED_AT_ONCE // self._shards
        hosts = sorted(offers, key=offers.__getitem__, reverse=True)[: best_links // _MIN_LINKS_A_HOST]
        records = self._urls.with_ids([*islice(scorer.hubs, endorsed), *islice(scorer.company, endorsed)])
        for host in hosts:
            records += self._urls.best(host, is_listing=False, limit=best_links // len(hosts))
        self._rescore(list({record.id: record for record in records}.values()))

    def step(self, now: float) -> None:
        if self._revised > max(self._min_gap - 1, _MUCH_REVISED * min(self._pages_learnt, _GRAPH_PAGES)):
            self.refit()
        if self._rows_left > 0 and now >= self._swept_at + _SWEEP_SECONDS:
            self._swept_at = now
            self._sweep()

    @timed(Stage.LEARNING)
    def _sweep(self) -> None:
        records = self._urls.after(self._state.sweep_cursor, _SWEEP_ROWS)
        self._rows_left -= len(records)
        self._state.sweep_cursor = records[-1].id if len(records) == _SWEEP_ROWS else 0
        self._rescore(records)

    def _rescore(self, records: list[UrlRecord]) -> None:
        waiting = [record for record in records if record.reason == Reason.WAITING]
        for record in waiting:
            record.features.margin = None
        self._admission.save(waiting)
