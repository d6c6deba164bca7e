"""An import as a source: responses that were fetched elsewhere."""

from collections.abc import Collection, Iterable

from topicrawl.engine.chores import Chores
from topicrawl.engine.clock import Clock
from topicrawl.engine.progress import Counts
from topicrawl.engine.sources.in_order import InOrder
from topicrawl.engine.sources.retakes import Retakes
from topicrawl.engine.work import Event, Replay, Replayed
from topicrawl.frontier.admission import Admission
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.claims import Claims
from topicrawl.frontier.frontier import Frontier
from topicrawl.net.messages import Response
from topicrawl.pages.media_types import may_be_readable
from topicrawl.pipeline.parsed import Document, ParsedPage, ReadFailure
from topicrawl.pipeline.pipeline import PagePipeline
from topicrawl.store.fetches import FetchTable
from topicrawl.store.reasons import JUDGED, READ, Ending, Reason
from topicrawl.store.urls import Standing, UrlRecord


class Captures:
    """The latest capture of a URL counts, so the same files may be given again, as after a kill."""

    def __init__(
        self,
        fetches: FetchTable,
        admission: Admission,
        claims: Claims,
        pipeline: PagePipeline,
        frontier: Frontier,
        custom_types: Collection[str],
    ) -> None:
        self._fetches = fetches
        self._admission = admission
        self._claims = claims
        self._pipeline = pipeline
        self._frontier = frontier
        self._custom_types = custom_types

    def is_news(self, response: Response) -> bool:
        return self._displaces(response, self._admission.record_for(response.url, 0))

    def take(self, document: Document) -> list[int]:
        """Returns the ids of the duplicates of what the URL used to say."""
        response = document.response
        record = self._admission.record_for(response.url, 0)
        if not self._displaces(response, record) or _is_worse(document, record):
            return []
        if record.reason not in READ:
            record.url = response.url
            record.standing = Standing.ENDORSED
            self._claims.claim(record, is_free=not self._is_page(response))
        outcome = self._pipeline.process(record, document)
        self._frontier.report(record, outcome, follows_redirect=False)
        return outcome.orphans

    def _displaces(self, response: Response, record: UrlRecord) -> bool:
        """A redirect or an error does not displace a page, and a page displaces a redirect or a wall of any age."""
        checked_at = self._fetches.checked_at(record.id)
        is_newer = response.fetched_at > checked_at
        if record.reason == Reason.WALL:
            return response.fetched_at != checked_at and self._is_page(response)
        if record.reason in READ:
            return is_newer and self._is_page(response)
        return is_newer or (record.reason == Reason.REDIRECT and self._is_page(response))

    def _is_page(self, response: Response) -> bool:
        is_readable = may_be_readable(response.media_type) or response.media_type in self._custom_types
        return response.is_success and is_readable


def _is_worse(document: Document, record: UrlRecord) -> bool:
    """What a URL has said stands if its later capture cannot be read, or is a wall."""
    parsed = document.parsed
    if isinstance(parsed, ReadFailure):
        return record.reason in READ and parsed.reason in (Reason.ERROR, Reason.TOO_LARGE)
    is_unrevealed = isinstance(parsed, ParsedPage) and (parsed.is_shell or bool(parsed.wall))
    return is_unrevealed and record.reason in (*JUDGED, Reason.DUPLICATE, Reason.WALL)


class ImportSource:
    def __init__(
        self,
        responses: Iterable[Response],
        captures: Captures,
        retakes: Retakes,
        chores: Chores,
        budget: Budget,
        clock: Clock,
    ) -> None:
        self._replays = InOrder(map(Replay, responses))
        self._captures = captures
        self._retakes = retakes
        self._chores = chores
        self._budget = budget
        self._clock = clock

    def step(self) -> None:
        self._chores.step(self._clock())

    def ending(self) -> Ending | None:
        return Ending.IMPORTED if self._replays.is_over and not len(self._retakes) else None

    def next_job(self) -> Replay | None:
        if replay := self._retakes.next_replay():
            return replay
        return self._replays.next_replay(lambda replay: self._captures.is_news(replay.response))

    def next_time(self) -> None:
        return None

    def report(self, event: Event) -> None:
        assert isinstance(event, Replayed)
        if not self._retakes.take(event):
            for _, document in self._replays.take(event):
                self._retakes.add(self._captures.take(document))

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        return ()

    def finish(self, ending: Ending) -> None:
        self._chores.finish(ending)

    def counts(self) -> Counts:
        return Counts(self._budget.spent, None, 0)
