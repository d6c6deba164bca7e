"""Makes an engine a shard: it fetches on lease, trades letters and lessons, and ends when it is told."""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count

from topicrawl.engine.membership import Engine
from topicrawl.engine.progress import Counts
from topicrawl.engine.work import Event, Finished, Replay
from topicrawl.focus.link_scorer import REMEMBERED
from topicrawl.frontier.requests import Request
from topicrawl.shards.inbox import Inbox
from topicrawl.shards.messages import Order, Report
from topicrawl.shards.turns import TurnTaking
from topicrawl.store.reasons import Ending
from topicrawl.store.urls import UrlRecord

_GRACE_SECONDS = 1.0  # For the requests that are under way at a halt.
_LOOK_SECONDS = 0.1
_MAX_HASTY_WINDOW = 8  # In a wider one, a letter can wait for the usual commit.
_REPORT_SECONDS = 0.05  # While it is busy. On a cluster, each report costs about a millisecond.


class Member:
    """One for a shard's process. Orders come from another thread."""

    def __init__(
        self, number: int, count: int, delay: float, send: Callable[[Report], None], fence: Callable[[], None]
    ) -> None:
        """`fence` ends the process if it is no longer the shard's owner."""
        self.fence = fence
        self.number = number
        self.count = count
        self._delay = delay
        self._send = send
        self._orders: deque[Order] = deque()
        self._wake: Callable[[], object] = lambda: None

    def receive(self, order: Order) -> None:
        self._orders.append(order)
        self._wake()

    def join(self, engine: Engine) -> tuple["ShardRun", "ShardCheckpoints"]:
        loop = asyncio.get_running_loop()
        self._wake = lambda: loop.is_closed() or loop.call_soon_threadsafe(engine.work.wake)
        engine.parts.hosts.takes_turns = self.count > 1 and self._delay > 0
        run = ShardRun(engine, self._orders, self.count)
        return run, ShardCheckpoints(engine, run, self._send)


class ShardRun:
    """The engine's source, under the controller's orders."""

    def __init__(self, engine: Engine, orders: deque[Order], shards: int) -> None:
        self._engine = engine
        self._inner = engine.source
        self._orders = orders
        self._shards = shards
        self._halted_at: float | None = None
        self._foreign_ids = count(-1, -1)
        self._pages_learnt = count()
        self.order = Order()
        self.inbox = Inbox(engine)
        self.turns = TurnTaking(engine.parts.hosts, engine.fetching.scheduler.parking)
        self.lessons: list[bytes] = []
        self.own_ending: Ending | None = None
        engine.budget.lease = 0
        if shards > 1 and engine.parts.scorer.is_learning:
            engine.parts.rescoring.on_lesson = self._share

    @property
    def is_stopped(self) -> bool:
        return self.order.is_halting or self.own_ending == Ending.DRIED_UP

    def step(self) -> None:
        while self._orders:
            self._obey(self._orders.popleft())
        if not self.order.is_halting:
            self._inner.step()
            self.own_ending = None if self.turns.is_waiting else self._inner.ending()
        else:
            self.own_ending = Ending.INTERRUPTED if self._is_past_grace() or not len(self._engine.work) else None

    def ending(self) -> Ending | None:
        return self.order.ending

    def next_job(self) -> Request | Replay | None:
        return None if self.is_stopped else self._inner.next_job()

    def next_time(self) -> float:
        """It always waits for an order."""
        now = self._engine.clock()
        if self._orders:
            return now
        next_time = None if self.is_stopped else self._inner.next_time()
        return now + _LOOK_SECONDS if next_time is None else next_time

    def report(self, event: Event) -> None:
        """A page that comes after the last letters have gone stays claimed, and is fetched first by the next run."""
        if not (isinstance(event, Finished) and (self._is_past_grace() or self.order.ending)):
            self._inner.report(event)

    def last_jobs(self, ending: Ending) -> Iterable[Replay]:
        return self._inner.last_jobs(ending)

    def finish(self, ending: Ending) -> None:
        self._inner.finish(ending)

    def counts(self) -> Counts:
        return self._inner.counts()

    def _is_past_grace(self) -> bool:
        return self._halted_at is not None and self._engine.clock() > self._halted_at + _GRACE_SECONDS

    def _obey(self, order: Order) -> None:
        engine, now = self._engine, self._engine.clock()
        self.order = order
        engine.budget.lease, engine.budget.is_closed = order.lease, order.is_closed
        if order.is_halting and self._halted_at is None:
            self._halted_at = now
        for shard, number in order.delivered.items():
            engine.tables.outbox.remove(shard, number)
        for record, worth in map(pickle.loads, order.lessons):
            engine.parts.rescoring.learn_from_shard(replace(record, id=next(self._foreign_ids), parent=None), worth)
        if order.letters:
            self.inbox.take(order.letters)
            engine.fetching.renew_patience()
        if order.lessons:
            engine.parts.rescoring.refit_if_due()
        self.turns.take(order.turns, order.recalled, now)

    def _share(self, record: UrlRecord, worth: float) -> None:
        """Once the scorers have enough, each gets from all others together about as many as it has of its own."""
        learnt = next(self._pages_learnt)
        if learnt < REMEMBERED / self._shards or learnt % self._shards == 0:
            self.lessons.append(pickle.dumps((record, worth)))


class ShardCheckpoints:
    """Commits, and tells the controller how things stand. A letter goes only once it has been committed."""

    def __init__(self, engine: Engine, run: ShardRun, send: Callable[[Report], None]) -> None:
        self._engine = engine
        self._run = run
        self._send = send
        self._commits = 0
        self._last_sent = 0
        self._written = 0
        self._taken: dict[int, int] = {}
        self._bearings = set(engine.guard.pinned), len(engine.parts.landings.urls)
        self._report: Report | None = None
        self._reported_at = 0.0

    def commit_if_due(self) -> None:
        engine, run = self._engine, self._run
        self._tell_bearings()
        is_waited_for = not len(engine.work) or run.is_stopped or run.order.window < _MAX_HASTY_WINDOW
        if self._has_uncommitted_mail() and is_waited_for:
            engine.checkpoint.commit()
        else:
            engine.checkpoint.commit_if_due()
        if is_waited_for or engine.clock() >= self._reported_at + _REPORT_SECONDS:
            self._send_report()

    def finish(self, ending: Ending) -> None:
        self._engine.checkpoint.finish(ending)

    def _has_uncommitted_mail(self) -> bool:
        return self._engine.parts.exchange.written != self._written or self._run.inbox.taken != self._taken

    def _tell_bearings(self) -> None:
        pinned, landings = self._engine.guard.pinned, self._engine.parts.landings.urls
        (known, landed), heard = self._bearings, self._run.inbox.heard_of
        if len(pinned) != len(known) or len(landings) != landed:
            new = {host: pinned[host] for host in pinned.keys() - known - heard}
            landed_here = [url for url in landings[landed:] if url not in heard]
            if new or landed_here:
                self._engine.parts.exchange.send_bearings(new, landed_here)
            self._bearings = set(pinned), len(landings)

    def _send_report(self) -> None:
        engine, run, now = self._engine, self._run, self._engine.clock()
        letters = []
        if self._commits != engine.checkpoint.commits:
            self._commits = engine.checkpoint.commits
            self._written, self._taken = engine.parts.exchange.written, dict(run.inbox.taken)
            if letters := engine.tables.outbox.after(self._last_sent):
                self._last_sent = letters[-1].number
        report = Report(
            serial=run.order.serial,
            used=engine.budget.used,
            size=engine.budget.size,
            spent=engine.budget.spent,
            in_window=engine.fetching.limit.in_window(now),
            best=None if run.is_stopped else engine.fetching.scheduler.best_priority(now),
            ending=None if self._has_uncommitted_mail() else run.own_ending,
            is_paused=bool(run.own_ending) and engine.fetching.is_paused,
            is_focused=engine.parts.scorer.is_focused,
            hosts=len(engine.parts.hosts),
            tally=dict(engine.tables.urls.tally),
            taken=self._taken,
            letters=letters,
            lessons=run.lessons,
            returned=run.turns.give_back(now),
            wanted=run.turns.newly_wanted(),
        )
        run.lessons = []
        if report != self._report:
            self._report = replace(report, letters=[], lessons=[], returned={}, wanted=[])
            self._reported_at = now
            self._send(report)
