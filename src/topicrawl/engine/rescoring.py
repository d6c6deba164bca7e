"""Brings the frontier's scores up to date as the link scorer learns and the distiller finds hubs."""

import sqlite3

from topicrawl.engine.frontier import Frontier
from topicrawl.engine.hosts import Hosts
from topicrawl.engine.linking import Linking
from topicrawl.focus.distiller import distil, endorsements
from topicrawl.focus.links import LinkScorer
from topicrawl.models.threads import one_thread
from topicrawl.store.folder import State
from topicrawl.store.graph import read_graph
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, UrlTable

# The scorer moves less with each page, so it is refreshed whenever it has seen this many times as many.
_GROWTH, _LEAST_GAP, _LONGEST_GAP = 1.2, 2, 200
_BEST_LINKS = 400
_LEAST_LINKS_A_HOST = 5
_SWEEP_ROWS = 200
# These bound the distiller to some tens of milliseconds, however large the crawl.
_GRAPH_PAGES, _ENDORSED, _ENDORSED_AT_ONCE = 3000, 20_000, 100


class Rescoring:
    """After each refresh, the best links are scored anew at once, and a slow sweep goes once over all the others."""

    def __init__(
        self,
        db: sqlite3.Connection,
        urls: UrlTable,
        hosts: Hosts,
        frontier: Frontier,
        linking: Linking,
        scorer: LinkScorer,
    ) -> None:
        self._db, self._state, self._urls, self._hosts = db, State(db), urls, hosts
        self._frontier, self._linking, self._scorer = frontier, linking, scorer
        self._refreshed_at = self._rows_left = 0
        self._cursor: int = self._state.get("sweep_cursor", 0)

    def after_learning(self) -> None:
        gap = min(_LONGEST_GAP, max(_LEAST_GAP, (_GROWTH - 1) * self._refreshed_at))
        if self._scorer.pages_learnt >= self._refreshed_at + gap:
            self.refresh()

    @one_thread()
    def refresh(self) -> None:
        scorer = self._scorer
        if not scorer.is_focused:
            return
        self._linking.flush()
        scorer.refresh()
        self._hosts.save()
        graph = read_graph(self._db, _GRAPH_PAGES)
        scorer.hubs = endorsements(graph, distil(graph)[0], _ENDORSED)
        self._state.set(link_weights=scorer.weights)
        self._refreshed_at, self._rows_left = scorer.pages_learnt, self._urls.tally.total()
        scores = {host.id: self._urls.best_score(host.id, is_listing=False) for host in self._hosts}
        ranked = sorted((-score, host) for host, score in scores.items() if score is not None)
        hosts = [host for _, host in ranked[: _BEST_LINKS // _LEAST_LINKS_A_HOST]]
        entries = self._urls.with_ids(list(scorer.hubs)[:_ENDORSED_AT_ONCE])
        for host in hosts:
            entries += self._urls.best(host, is_listing=False, limit=_BEST_LINKS // len(hosts))
        self._rescore(list({entry.id: entry for entry in entries}.values()))

    def sweep(self) -> None:
        """One small step."""
        if self._rows_left > 0:
            entries = self._urls.after(self._cursor, _SWEEP_ROWS)
            self._rows_left -= len(entries)
            self._cursor = entries[-1].id if len(entries) == _SWEEP_ROWS else 0
            self._state.set(sweep_cursor=self._cursor)
            self._rescore(entries)

    def _rescore(self, entries: list[Entry]) -> None:
        waiting = [entry for entry in entries if entry.reason == Reason.WAITING]
        for entry in waiting:
            entry.evidence.margin = None
        self._frontier.save(waiting)
