"""Brings the frontier's scores up to date as the link scorer learns."""

from topicrawl.engine.frontier import Frontier
from topicrawl.engine.hosts import Hosts
from topicrawl.focus.links import LinkScorer
from topicrawl.store.folder import State
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, UrlTable

# The scorer moves less with each page, so it is refreshed whenever it has seen this many times as many.
_GROWTH = 1.25
_BEST_LINKS = 600
_LEAST_LINKS_A_HOST = 5
_SWEEP_ROWS = 200


class Rescoring:
    """After each refresh, the best links are scored anew at once, and a slow sweep goes once over all the others."""

    def __init__(self, state: State, urls: UrlTable, hosts: Hosts, frontier: Frontier, scorer: LinkScorer) -> None:
        self._state = state
        self._urls = urls
        self._hosts = hosts
        self._frontier = frontier
        self._scorer = scorer
        self._refreshed_at = scorer.pages_learnt
        self._cursor: int = state.get("sweep_cursor", 0)
        self._rows_left = urls.tally.total() if scorer.pages_learnt else 0

    def after_learning(self) -> None:
        if not self._scorer.is_learning or self._scorer.pages_learnt < _GROWTH * self._refreshed_at + 1:
            return
        self._scorer.refresh()
        self._refreshed_at, self._rows_left = self._scorer.pages_learnt, self._urls.tally.total()
        scores = {host.id: self._urls.best_score(host.id, is_listing=False) for host in self._hosts}
        ranked = sorted((-score, host) for host, score in scores.items() if score is not None)
        hosts = [host for _, host in ranked[: _BEST_LINKS // _LEAST_LINKS_A_HOST]]
        for host in hosts:
            self._rescore(self._urls.best(host, is_listing=False, limit=_BEST_LINKS // len(hosts)))

    def sweep(self) -> None:
        """One small step."""
        if self._rows_left > 0 and self._scorer.is_learning:
            entries = self._urls.after(self._cursor, _SWEEP_ROWS)
            self._rows_left -= len(entries)
            self._cursor = entries[-1].id if len(entries) == _SWEEP_ROWS else 0
            self._state.set(sweep_cursor=self._cursor)
            self._rescore([entry for entry in entries if entry.reason == Reason.WAITING])

    def _rescore(self, entries: list[Entry]) -> None:
        for entry in entries:
            entry.evidence.affinity = None
        self._frontier.save(entries)
