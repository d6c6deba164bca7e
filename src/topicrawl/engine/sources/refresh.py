"""A refresh as a source: the known URLs again, the links that are new, and the changes that it has held back."""

import logging
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator

from topicrawl.engine.clock import Clock
from topicrawl.engine.progress import Counts
from topicrawl.engine.sources.fetching import Fetching
from topicrawl.engine.sources.recrawl_results import HeldChanges
from topicrawl.engine.work import Event, Replay, Replayed, Work
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.outages import OutageWatch
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.recrawl import RecrawlQueue
from topicrawl.frontier.requests import Request
from topicrawl.store.changes import last_page_change
from topicrawl.store.priorities import Tier
from topicrawl.store.reasons import Ending
from topicrawl.store.recrawls import Suspect, SuspectTable
from topicrawl.store.sites import SiteTables
from topicrawl.store.state import CrawlState, RefreshState

_MAX_REPLAYS = 16  # At once.
_RELEASE_SECONDS = 0.25
_log = logging.getLogger(__name__)


def begin_refresh(db: sqlite3.Connection, sites: SiteTables, now: float) -> tuple[RefreshState, bool]:
    """And whether it is a new one. One that was interrupted goes on, and does not ask again for what it has checked."""
    sites.expire_robots()
    if (last := CrawlState(db).refresh) and last.is_open:
        return last, False
    return RefreshState(now, last_page_change(db)), True


def close_refresh(state: CrawlState) -> None:
    """After any other run, a refresh that was interrupted begins anew."""
    if (last := state.refresh) and last.is_open:
        last.is_open = False
        state.refresh = last


class RefreshSource:
    def __init__(
        self,
        fetching: Fetching,
        work: Work,
        queue: RecrawlQueue,
        watch: OutageWatch,
        held: HeldChanges,
        suspects: SuspectTable,
        hosts: Hosts,
        budget: Budget,
        refresh: RefreshState,
        clock: Clock,
        accepts_outages: bool,
    ) -> None:
        self._fetching = fetching
        self._work = work
        self._queue = queue
        self._watch = watch
        self._held = held
        self._suspects = suspects
        self._hosts = hosts
        self._budget = budget
        self._refresh = refresh
        self._clock = clock
        self._accepts_outages = accepts_outages
        self._released: deque[tuple[Suspect, bool]] = deque()  # With whether it is part of an accepted outage.
        self._released_at = clock()
        # The URLs that are unlikely to have changed wait until no more new links can turn up.
        fetching.floor = Tier.NEW_FILE

    def step(self) -> None:
        self._fetching.step()
        if self._clock() >= self._released_at + _RELEASE_SECONDS:
            self._released_at = self._clock()
            self._released += ((suspect, False) for suspect in self._watch.release_certain())
        if not self._is_moving():
            self._release_by_evidence()
        if not self._is_moving():
            self._fetching.floor = Tier.LATE_RECRAWL

    def ending(self) -> Ending | None:
        if self._is_moving():
            return None
        return Ending.HOSTS_PAUSED if self._fetching.is_paused else Ending.REFRESHED

    def next_job(self) -> Request | Replay | None:
        while self._released and len(self._work) - len(self._work.fetching) < _MAX_REPLAYS:
            suspect, is_accepted = self._released.popleft()
            if replay := self._held.release(suspect.id, is_accepted=is_accepted, may_render=True):
                return replay
        return self._fetching.next_request()

    def next_time(self) -> float | None:
        return self._fetching.next_time()

    def report(self, event: Event) -> None:
        if isinstance(event, Replayed):
            self._held.take(event.replay, event.document)
        else:
            self._fetching.report(event)

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        """When its time is up, the pages that it has checked are all the evidence that there is."""
        return self._remaining() if ending == Ending.MAX_TIME else ()

    def finish(self, ending: Ending) -> None:
        self._fetching.finish(ending)
        if ending == Ending.INTERRUPTED:
            return
        refresh = self._refresh
        refresh.is_open = False
        refresh.left = len(self._queue) + len(self._released)
        refresh.failed += self._watch.count_held()
        host_names = {host.id: host.name for host in self._hosts}
        refresh.outages = self._watch.describe_held(host_names)
        refresh.is_nearly_confirmed = self._watch.is_nearly_confirmed
        refresh.confirmed = self._watch.describe_confirmed(host_names)
        for outage in refresh.outages:
            _log.warning("An outage, so its pages stay as they were. %s", outage)
        for outage in refresh.confirmed:
            _log.warning("An outage has lasted, and was accepted. %s", outage)
        self._suspects.drop_responses()

    def counts(self) -> Counts:
        return Counts(self._budget.used, self._budget.size, len(self._queue), is_refresh=True)

    def _is_moving(self) -> bool:
        return bool(self._released) or self._fetching.is_moving

    def _release_by_evidence(self) -> None:
        self._released += ((suspect, False) for suspect in self._watch.release_all_but_outages())
        self._released += (
            (suspect, True) for suspect in self._watch.release_outages(is_accepted=self._accepts_outages)
        )

    def _remaining(self) -> Iterator[Replay]:
        self._release_by_evidence()
        for _ in range(len(self._released)):
            suspect, is_accepted = entry = self._released.popleft()
            if suspect.is_redirect:  # Its target could not be fetched any more.
                self._released.append(entry)
            elif replay := self._held.release(suspect.id, is_accepted=is_accepted, may_render=False):
                yield replay
