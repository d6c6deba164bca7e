"""Passes over all URLs. They go in small steps, so that fetching goes on meanwhile, and outlast a kill."""

from collections.abc import Callable, Iterable

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.robots_cache import RobotsCache
from topicrawl.frontier.states import Trigger, may_reopen, reopened_by
from topicrawl.store.reasons import Reason
from topicrawl.store.state import CrawlState, SweepState
from topicrawl.store.urls import UrlRecord, UrlTable

_URLS_A_STEP = 1000  # Scoring these takes about a tenth of a second.


class Sweep:
    def __init__(self, urls: UrlTable, stored: SweepState, save: Callable[[SweepState], None]) -> None:
        self._urls = urls
        self._state = stored
        self._save = save

    @property
    def triggers(self) -> list[str]:
        """Of the pass that is under way; none if there is none."""
        return self._state.triggers

    def request(self, trigger: str) -> None:
        pending = self._state.next_triggers if self._state.after else self._state.triggers
        if trigger not in pending:
            pending.append(trigger)
            self._save(self._state)

    def next_batch(self, reasons: Iterable[Reason], limit: int) -> list[UrlRecord]:
        records, after = self._urls.scan(reasons, self._state.after, limit)
        if after is None:
            self._state = SweepState(self._state.next_triggers)
        else:
            self._state.after = after
        self._save(self._state)
        return records


class Reconsideration:
    """Admits and scores anew all URLs that a trigger reopens."""

    def __init__(
        self, urls: UrlTable, state: CrawlState, admission: Admission, robots: RobotsCache, *, leaves_recrawls: bool
    ) -> None:
        """`leaves_recrawls` to a refresh, which asks for them within its own budget."""
        self._leaves_recrawls = leaves_recrawls
        self._sweep = Sweep(urls, state.reconsidering, lambda stored: setattr(state, "reconsidering", stored))
        self._admission = admission
        self._robots = robots

    @property
    def is_pending(self) -> bool:
        return bool(self._sweep.triggers)

    def request(self, trigger: Trigger) -> None:
        self._sweep.request(trigger)

    def step(self, now: float) -> None:
        if not (triggers := list(map(Trigger, self._sweep.triggers))):
            return
        # A refresh has a queue of its own for the URLs that were asked for once. Only those that never were are ours.
        others = [trigger for trigger in triggers if trigger != Trigger.REFRESH]
        reasons = reopened_by(others)
        if Trigger.REFRESH in triggers:
            reasons |= {Reason.ROBOTS, Reason.PRIVATE_ADDRESS, Reason.ERROR}
        records = [
            record
            for record in self._sweep.next_batch(reasons, _URLS_A_STEP)
            if not (record.reason == Reason.ROBOTS and self._robots.forbids(record.url, now))
        ]
        counted = [record for record in records if record.is_counted]
        self._admission.reopen([record for record in records if not record.is_counted], *triggers)
        if self._leaves_recrawls:
            counted = [record for record in counted if not may_reopen(record, Trigger.REFRESH)]
        self._admission.reopen(counted, *others)
