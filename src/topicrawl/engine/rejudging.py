"""Gives all stored pages their reasons anew, after a change of the topic, a mark, a removal or another threshold."""

from topicrawl.engine.settling import Settling
from topicrawl.focus.features import features_of
from topicrawl.focus.judge_model import JUDGE_VERSION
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
        self,
        urls: UrlTable,
        pages: PageTable,
        state: CrawlState,
        states: UrlStates,
        relevance: Relevance,
        settling: Settling,
    ) -> None:
        self._sweep = Sweep(urls, state.rejudging, lambda stored: setattr(state, "rejudging", stored))
        self._urls = urls
        self._pages = pages
        self._state = state
        self._states = states
        self._relevance = relevance
        self._settling = settling

    @property
    def is_pending(self) -> bool:
        return bool(self._sweep.triggers) or self._settling.is_pending

    def request(self, *, judges_anew: bool) -> None:
        """The topic must not overwrite what the user's own judge has said."""
        has_own_judge = "judge" in self._state.settings.get("plugins", {})
        self._sweep.request(_JUDGE if judges_anew and not has_own_judge else _REASONS)
        if judges_anew:
            self._settling.abandon()

    def request_settling(self) -> None:
        self.take_newest_judge()
        self._pages.evidence.unsettle_all()

    def take_newest_judge(self) -> None:
        """Pages that an earlier judge has judged keep their verdicts until this is called."""
        if self._state.judge != JUDGE_VERSION:
            self._state.judge = JUDGE_VERSION
            has_verdicts = any(self._urls.tally[reason] for reason in JUDGED) and bool(self._relevance.topic.subjects)
            if has_verdicts and "judge" not in self._state.settings.get("plugins", {}):
                self._state.has_new_judge = True
                self.request(judges_anew=True)

    def step(self, now: float = 0.0) -> None:
        if not self._sweep.triggers:  # Nothing is settled while some of the evidence may be on another topic.
            self._settling.step()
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
        while self._sweep.triggers:
            self.step()
        self._settling.complete()

    def _judge(self, record: UrlRecord) -> None:
        if page := self._pages.get(record.id):
            judgement = self._relevance.topic.judge(features_of(record.url, page))
            self._pages.set_judgement(record.id, judgement)
