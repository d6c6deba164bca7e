"""Gives all stored pages their reasons anew, after a mark, a removal or a change of the threshold."""

from topicrawl.focus.features import features_of
from topicrawl.frontier.states import UrlStates
from topicrawl.frontier.sweeps import Sweep
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import JUDGED
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import UrlRecord, UrlTable

_JUDGE, _REASONS = "judge", "reasons"
# Each takes some tens of milliseconds.
_PAGES_JUDGED_A_STEP = 16
_REASONS_A_STEP = 1000


class Rejudging:
    def __init__(
        self, urls: UrlTable, pages: PageTable, state: CrawlState, states: UrlStates, relevance: Relevance
    ) -> None:
        self._sweep = Sweep(urls, state.rejudging, lambda stored: setattr(state, "rejudging", stored))
        self._pages = pages
        self._state = state
        self._states = states
        self._relevance = relevance

    @property
    def is_pending(self) -> bool:
        return bool(self._sweep.triggers)

    def request(self, *, judges_anew: bool) -> None:
        """The topic must not overwrite what the user's own judge has said."""
        has_own_judge = "judge" in self._state.settings.get("plugins", {})
        self._sweep.request(_JUDGE if judges_anew and not has_own_judge else _REASONS)

    def step(self, now: float = 0.0) -> None:
        if not self.is_pending:
            return
        judges_anew = _JUDGE in self._sweep.triggers
        records = self._sweep.next_batch(JUDGED, _PAGES_JUDGED_A_STEP if judges_anew else _REASONS_A_STEP)
        if judges_anew:
            for record in records:
                self._judge(record)
        ids = [record.id for record in records]
        relevances, languages = self._pages.relevances(ids), self._pages.languages(ids)
        reasons = [self._relevance.reason(record, relevances[record.id], languages[record.id]) for record in records]
        self._states.rejudge(records, reasons)

    def complete(self) -> None:
        while self.is_pending:
            self.step()

    def _judge(self, record: UrlRecord) -> None:
        if page := self._pages.get(record.id):
            judgement = self._relevance.topic.judge(features_of(record.url, page))
            self._pages.set_judgement(record.id, self._relevance.with_users_word(record, judgement))
