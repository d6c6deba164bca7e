"""A crawl as a source: the frontier's links, best first, once the examples have been read."""

from collections import deque
from collections.abc import Iterable

from topicrawl.config.settings import Settings
from topicrawl.engine.progress import Counts
from topicrawl.engine.sources.fetching import Fetching
from topicrawl.engine.work import Event, Replay, Replayed
from topicrawl.focus.link_scorer import LinkScorer
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.frontier import Frontier
from topicrawl.frontier.outlinks import OutlinkBuffer
from topicrawl.frontier.outlook import likely_more
from topicrawl.frontier.requests import PageRequest, Rejection, Request
from topicrawl.frontier.states import Trigger
from topicrawl.frontier.sweeps import Reconsideration
from topicrawl.pipeline.parsed import Document
from topicrawl.pipeline.pipeline import PagePipeline
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.priorities import Tier
from topicrawl.store.reasons import READ, Ending, Reason
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import Role, UrlTable

_HARVEST_PAGES = 100
_IN_LINE = (Reason.FETCHING, Reason.WAITING)


class PageResults:
    """Handles the results of the frontier's requests."""

    def __init__(self, urls: UrlTable, pipeline: PagePipeline, frontier: Frontier) -> None:
        self._urls = urls
        self._pipeline = pipeline
        self._frontier = frontier
        self._gains: deque[bool] = deque(maxlen=_HARVEST_PAGES)

    def take(self, request: PageRequest, document: Document) -> None:
        record = self._urls.get(request.url_id)
        if self._frontier.take_wrong_guess(record, document.parsed):
            return
        outcome = self._pipeline.process(record, document)
        self._frontier.report(record, outcome)
        if outcome.lesson and outcome.links:
            self._gains.append(record.reason == Reason.KEPT and not outcome.lesson.is_copy)

    def reject(self, request: PageRequest, rejection: Rejection) -> None:
        if (record := self._urls.get(request.url_id)).reason in _IN_LINE:
            self._frontier.reject(record, rejection)

    def is_harvest_under(self, share: float) -> bool:
        """Over this run's latest pages."""
        return len(self._gains) == _HARVEST_PAGES and sum(self._gains) < _HARVEST_PAGES * share


class ExamplePhase:
    """Pages are judged by the examples, so those are read before any other."""

    def __init__(
        self,
        urls: UrlTable,
        state: CrawlState,
        relevance: Relevance,
        outlinks: OutlinkBuffer,
        reconsideration: Reconsideration,
        budget: Budget,
    ) -> None:
        self._urls = urls
        self._state = state
        self._relevance = relevance
        self._outlinks = outlinks
        self._reconsideration = reconsideration
        self._budget = budget
        self.is_over = False

    @property
    def has_given_a_topic(self) -> bool:
        return bool(self._relevance.topic.subjects)

    def end_if_read(self, *, is_moving: bool) -> None:
        examples = [record for record in self._urls.given() if record.role != Role.START]
        awaited = (Reason.FETCHING,) if self._budget.is_spent else _IN_LINE
        if is_moving and any(record.reason in awaited for record in examples):
            return
        self.is_over = True
        self._outlinks.flush()
        if examples and self._state.examples_applied != len(self._relevance.examples):
            self._state.examples_applied = len(self._relevance.examples)
            self._reconsideration.request(Trigger.EXAMPLES)


class CrawlSource:
    def __init__(
        self,
        fetching: Fetching,
        results: PageResults,
        examples: ExamplePhase,
        urls: UrlTable,
        budget: Budget,
        settings: Settings,
        state: CrawlState,
        scorer: LinkScorer,
    ) -> None:
        self._state = state
        self._has_chances = scorer.is_learning and settings.has_topic
        """Whether the links' scores are their log odds."""
        self._fetching = fetching
        self._results = results
        self._examples = examples
        self._urls = urls
        self._budget = budget
        self._settings = settings
        fetching.floor = Tier.EXAMPLE

    def step(self) -> None:
        if not self._examples.is_over:
            self._examples.end_if_read(is_moving=self._fetching.is_moving)
            self._fetching.floor = Tier.SPARE_LISTING if self._examples.is_over else Tier.EXAMPLE
        self._fetching.step()
        if self._examples.is_over and not self._fetching.is_moving:  # Likely copies get only what no host needs.
            self._fetching.floor = Tier.LIKELY_COPY

    def ending(self) -> Ending | None:
        if not self._examples.is_over:
            return None
        if self._settings.examples and not self._examples.has_given_a_topic:
            return Ending.NO_START
        if self._results.is_harvest_under(self._settings.min_harvest):
            return Ending.DRIED_UP
        if self._fetching.is_moving:
            return None
        starts = (record for record in self._urls.given() if record.role != Role.COUNTER_EXAMPLE)
        has_other_pages = self._budget.size > self._settings.max_pages  # From a refresh or an import.
        if not (has_other_pages or any(record.reason in READ for record in starts)):
            return Ending.NO_START
        if self._budget.is_spent and self._urls.tally[Reason.WAITING]:
            return Ending.MAX_PAGES
        return Ending.HOSTS_PAUSED if self._fetching.is_paused else Ending.EXHAUSTED

    def next_job(self) -> Request | None:
        return self._fetching.next_request()

    def next_time(self) -> float | None:
        return self._fetching.next_time()

    def report(self, event: Event) -> None:
        assert not isinstance(event, Replayed)
        self._fetching.report(event)

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        return ()

    def finish(self, ending: Ending) -> None:
        self._fetching.finish(ending)
        has_outlook = self._has_chances and ending != Ending.INTERRUPTED
        self._state.likely_more = likely_more(self._urls, self._budget.used) if has_outlook else None

    def counts(self) -> Counts:
        return Counts(self._budget.used, self._budget.size, self._urls.tally[Reason.WAITING])
