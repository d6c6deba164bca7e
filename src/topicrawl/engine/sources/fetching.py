"""What a crawl and a refresh share: drawing requests from the scheduler, and handing each result to its handler."""

import logging
from collections.abc import Mapping
from typing import Any, Protocol

from topicrawl.engine.chores import PAUSE_SECONDS, Chores
from topicrawl.engine.clock import Clock
from topicrawl.engine.concurrency import InFlightLimit
from topicrawl.engine.work import Answered, Finished, LookedUp, Work
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.frontier import Frontier
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.requests import Refused, Rejection, Request, ReservationsRequest, RobotsRequest, UrlRequest
from topicrawl.frontier.scheduler import Scheduler
from topicrawl.net.messages import Response, describe
from topicrawl.pipeline.parsed import Document
from topicrawl.store.archive import Archive
from topicrawl.store.priorities import Tier
from topicrawl.store.reasons import Ending
from topicrawl.store.warc import exchange_records

_MAX_REFUSALS = 200  # In one go. robots.txt may forbid any number of waiting URLs.
_MIN_PATIENCE_SECONDS = 0.1
_log = logging.getLogger(__name__)


class ResultHandler(Protocol):
    """For one kind of `UrlRequest`."""

    def take(self, request: Any, document: Document) -> None: ...

    def reject(self, request: Any, rejection: Rejection) -> None:
        """It may not be sent, or has been given up."""


class Fetching:
    def __init__(
        self,
        scheduler: Scheduler,
        hosts: Hosts,
        frontier: Frontier,
        handlers: Mapping[type[UrlRequest], ResultHandler],
        work: Work,
        limit: InFlightLimit,
        budget: Budget,
        chores: Chores,
        archive: Archive,
        clock: Clock,
        patience: float,
    ) -> None:
        """`patience` is how long to wait for a paused host while no page comes."""
        self.scheduler = scheduler
        self._hosts = hosts
        self._frontier = frontier
        self._handlers = handlers
        self._work = work
        self.limit = limit
        self._budget = budget
        self._chores = chores
        self._archive = archive
        self._clock = clock
        self._patience = patience
        self._answered_at = clock()
        self.floor: Tier = min(Tier)
        """Lower requests wait, and count for nothing."""

    @property
    def is_paused(self) -> bool:
        """Whether a request is waiting for its host."""
        return self._next_request_time() is not None

    @property
    def is_moving(self) -> bool:
        """Whether anything is under way, or will be within our patience."""
        next_time = self._next_request_time()
        latest = max(self._answered_at + self._patience, self._clock() + _MIN_PATIENCE_SECONDS)
        return bool(len(self._work)) or self._chores.is_pending or (next_time is not None and next_time <= latest)

    def renew_patience(self) -> None:
        """Links have come from another shard."""
        self._answered_at = self._clock()

    def step(self) -> None:
        self.limit.flush_links_if_due()
        self._chores.step(self._clock())

    def next_request(self) -> Request | None:
        for _ in range(_MAX_REFUSALS if self.limit.has_room_for_immediate() else 0):
            self._set_floor()
            now = self._clock()
            found = self.scheduler.next_request(now, self._min_tier(now))
            if not isinstance(found, Refused):
                return found
            self._handlers[type(found.request)].reject(found.request, found.rejection)
        return None

    def next_time(self) -> float | None:
        now = self._clock()
        if self._chores.is_pending:
            return now + PAUSE_SECONDS if len(self._work) else now
        next_time = self._next_request_time()
        has_room = self.limit.has_room_for_immediate() and self._min_tier(now) < Tier.URGENT
        return next_time if has_room or (next_time or 0) > now else None

    def report(self, event: LookedUp | Answered | Finished) -> None:
        if isinstance(event, LookedUp):
            self.scheduler.report_address(event.lookup, event.address)
            return
        if isinstance(event, Answered):
            self._take_answer(event)
            return
        host = self._hosts.of(event.request.url)
        host.unjudged -= 1
        self._hosts.touch(host)
        if event.document:
            self._handlers[type(event.request)].take(event.request, event.document)
        else:
            self._hosts.add_urgent(event.request)

    def finish(self, ending: Ending) -> None:
        for request in self._work.fetching:
            self.scheduler.release(request, self._clock())
        self._chores.finish(ending)

    def _take_answer(self, event: Answered) -> None:
        request, result = event.request, event.result
        aftermath = self.scheduler.report(request, result, self._clock())
        self._frontier.note_answer(request, aftermath, describe(result))
        if aftermath.rejection:
            if not request.is_optional:
                _log.warning("Gave up %s: %s", request.url, aftermath.rejection)
            if isinstance(request, UrlRequest):
                self._handlers[type(request)].reject(request, aftermath.rejection)
        if aftermath.has_failed or not isinstance(result, Response):
            return
        if isinstance(request, ReservationsRequest):
            return
        if isinstance(request, RobotsRequest):
            self._archive.append(exchange_records(result))
            return
        self._answered_at = self._clock()
        if isinstance(request, UrlRequest):
            self._hosts.of(request.url).unjudged += 1

    def _min_tier(self, now: float) -> Tier:
        if not self.limit.has_room(now):
            return Tier.IMMEDIATE
        return Tier.URGENT if self._budget.awaits_lease else Tier.LIKELY_COPY

    def _next_request_time(self) -> float | None:
        self._set_floor()
        return self.scheduler.next_time()

    def _set_floor(self) -> None:
        self.scheduler.set_floor(Tier.URGENT if self._budget.is_spent else self.floor)
