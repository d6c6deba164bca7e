"""A restoration as a source: dropped URLs, from the archive if they were fetched, and else from their sites."""

from collections.abc import Iterable, Iterator
from itertools import islice

from topicrawl.engine.progress import Counts
from topicrawl.engine.sources.fetching import Fetching
from topicrawl.engine.sources.retakes import Retakes
from topicrawl.engine.work import Event, Replay, Replayed
from topicrawl.frontier.admission import Admission
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.claims import Claims
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.requests import PageRequest, Request
from topicrawl.frontier.states import Trigger, may_reopen
from topicrawl.store.corrections import Correction, Kind
from topicrawl.store.guesses import GuessTable
from topicrawl.store.priorities import Tier
from topicrawl.store.reasons import MAY_BE_GUESSED, Ending, Guess, Reason
from topicrawl.store.urls import UrlRecord, UrlTable

_BATCH = 1000


def restored_by(corrections: Iterable[Correction], urls: UrlTable, guesses: GuessTable) -> Iterator[list[UrlRecord]]:
    """In batches."""
    for kind, subject, name, _ in corrections:
        if kind == Kind.PAGE_RESTORATION:
            yield list(urls.with_keys([int(subject)]).values())
            continue
        members = iter(guesses.members(str(subject), Guess(name)))
        while batch := list(islice(members, _BATCH)):
            yield urls.with_ids(batch)


def queue_restored(
    records: list[UrlRecord], retakes: Retakes, admission: Admission, claims: Claims, hosts: Hosts, budget: Budget
) -> None:
    """Those that the budget has no room for wait in the frontier."""
    unfetched = [record for record in records if may_reopen(record, Trigger.RESTORE) or record.reason == Reason.WAITING]
    admission.reopen(unfetched, Trigger.RESTORE)
    unfetched_ids = {record.id for record in unfetched}
    retakes.add(record.id for record in records if record.id not in unfetched_ids and record.reason in MAY_BE_GUESSED)
    for record in unfetched:
        if record.reason == Reason.WAITING and not budget.is_spent and not admission.is_full(hosts.of(record.url)):
            claims.claim(record)
            hosts.add_urgent(PageRequest.of(record))


class RestoreSource:
    def __init__(self, fetching: Fetching, retakes: Retakes, urls: UrlTable) -> None:
        self._fetching = fetching
        self._retakes = retakes
        self._urls = urls
        self._total = self._left()
        fetching.floor = Tier.URGENT

    def step(self) -> None:
        self._fetching.step()

    def ending(self) -> Ending | None:
        if len(self._retakes) or self._fetching.is_moving:
            return None
        return Ending.HOSTS_PAUSED if self._fetching.is_paused else Ending.RESTORED

    def next_job(self) -> Request | Replay | None:
        return self._retakes.next_replay() or self._fetching.next_request()

    def next_time(self) -> float | None:
        return self._fetching.next_time()

    def report(self, event: Event) -> None:
        if isinstance(event, Replayed):
            self._retakes.take(event)
        else:
            self._fetching.report(event)

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        return ()

    def finish(self, ending: Ending) -> None:
        self._fetching.finish(ending)

    def counts(self) -> Counts:
        return Counts(max(0, self._total - self._left()), self._total, self._left())

    def _left(self) -> int:
        return len(self._retakes) + self._urls.tally[Reason.FETCHING]
