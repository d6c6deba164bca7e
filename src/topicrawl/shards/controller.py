"""Keeps a crawl's shards running, passes on what they send each other, and says when all are done."""

import asyncio
import logging
import pickle
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from topicrawl.errors import CrawlError
from topicrawl.shards.leases import Leases
from topicrawl.shards.lines import Line, OnFrame
from topicrawl.shards.messages import HEARTBEAT_SECONDS, Failed, Order, Report, Start
from topicrawl.shards.post import Post
from topicrawl.shards.turns import Turns
from topicrawl.store.reasons import Ending, Reason

_TICK_SECONDS = 0.1
_MAX_STILLBIRTHS = 6  # In a row. Each may have met the lock of an earlier owner, for a second.
_MAX_BACKLOG = 2000  # Letters for one shard. Beyond it, no more pages are leased until it has caught up.
_HALT_SECONDS = 15.0  # For the last letters. Those that are left stay in their outboxes.
_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Shard:
    start: Start
    line: Line | None = None
    order: Order = field(default_factory=Order)
    ordered_at: float = 0.0
    stillbirths: int = 0


class Controller:
    """It stores nothing, so it may be killed too."""

    def __init__(self, starts: list[Start], open_line: Callable[[OnFrame], Line], leases: Leases, delay: float) -> None:
        self._shards = [_Shard(start) for start in starts]
        self._open_line = open_line
        self._leases = leases
        self._delay = delay
        self._turns = Turns(len(starts))
        self._has_news = asyncio.Event()
        self._error: Exception | None = None
        self._halt: tuple[Ending, float] | None = None
        self._ending: Ending | None = None
        self.post = Post(len(starts))

    @property
    def reports(self) -> list[Report]:
        """Empty until each shard has made one."""
        reports = [account.report for account in self._leases.accounts if account.report]
        return reports if len(reports) == len(self._shards) else []

    def tally(self) -> Counter[str]:
        tally = sum((Counter(report.tally) for report in self.reports), Counter[str]())
        del tally[Reason.ELSEWHERE]
        return tally

    async def run(self, why_stop: Callable[[], Ending | None], on_tick: Callable[[], None]) -> Ending:
        ticked_at = 0.0
        try:
            while not (self._ending and not any(shard.line for shard in self._shards)):
                now = time.monotonic()
                if self._error:
                    raise self._error
                if now >= ticked_at + _TICK_SECONDS:
                    ticked_at = now
                    on_tick()
                    if not self._halt and (reason := why_stop()):
                        self._halt = reason, now
                self._step(now)
                self._has_news.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_TICK_SECONDS):
                        await self._has_news.wait()
        finally:
            self._ending = self._ending or Ending.INTERRUPTED
            await asyncio.gather(*(shard.line.close() for shard in self._shards if shard.line))
        if self._error:
            raise self._error
        return self._ending

    def _step(self, now: float) -> None:
        self._ending = self._ending or self._ending_reached(now)
        if not self._halt and self.post.backlog < _MAX_BACKLOG:
            self._leases.share_out(is_mail_under_way=self.post.is_under_way)
        for number, shard in enumerate(self._shards):
            if not shard.line and not self._ending:
                shard.line = self._open_line(partial(self._take, number))
                shard.line.send(pickle.dumps(shard.start))
                shard.order = Order()
            if shard.line:
                self._send_order(number, shard, shard.line, now)

    def _ending_reached(self, now: float) -> Ending | None:
        reports = self.reports
        is_still = bool(reports) and all(report.ending for report in reports) and not self.post.is_under_way
        is_current = all(
            report.serial == shard.order.serial for report, shard in zip(reports, self._shards, strict=False)
        )
        if self._halt:
            is_halted = is_still and is_current and all(shard.order.is_halting for shard in self._shards)
            return self._halt[0] if is_halted or now > self._halt[1] + _HALT_SECONDS else None
        if not (is_still and is_current):
            return None
        endings = {report.ending for report in reports}
        if endings == {Ending.NO_START}:
            return Ending.NO_START
        if Ending.DRIED_UP in endings:
            return Ending.DRIED_UP
        is_refresh = self._shards[0].start.refresh is not None
        if self._leases.is_closed and self.tally()[Reason.WAITING] and not is_refresh:
            return Ending.MAX_PAGES
        if any(report.is_paused for report in reports):
            return Ending.HOSTS_PAUSED
        return Ending.REFRESHED if is_refresh else Ending.EXHAUSTED

    def _send_order(self, number: int, shard: _Shard, line: Line, now: float) -> None:
        """If there is anything new in it, or else as a sign of life."""
        account, turns, last = self._leases.accounts[number], self._turns, shard.order
        window = max(1, self._leases.window // len(self._shards))
        standing = Order(last.serial, account.lease, self._leases.is_closed, window, bool(self._halt), self._ending)
        order = replace(standing, turns={name: max(0.0, at - now) for name, at in turns.given[number].items()})
        order.recalled, turns.recalled[number], turns.given[number] = turns.recalled[number], [], {}
        self.post.fill(number, order)
        if order != last:
            order.serial = standing.serial = last.serial + 1
            account.sent[order.serial] = order.lease
        elif now < shard.ordered_at + HEARTBEAT_SECONDS:
            return
        shard.order, shard.ordered_at = standing, now
        line.send(pickle.dumps(order))

    def _take(self, number: int, frame: bytes | None) -> None:
        self._has_news.set()
        if frame is None:
            self._bury(number)
        elif isinstance(message := pickle.loads(frame), Failed):
            self._error = self._error or message.error
        else:
            self._leases.accounts[number].take(message)
            self.post.take(number, message)
            for name, seconds in message.returned.items():
                self._turns.give_back(name, time.monotonic() + seconds)
            for name in message.wanted:
                self._turns.ask(number, name)

    def _bury(self, number: int) -> None:
        shard = self._shards[number]
        self._error = self._error or (shard.line.error if shard.line else None)
        shard.line = None
        if self._ending or self._error:
            return
        _log.warning("Shard %d has died, and is started again", number)
        shard.stillbirths = 0 if self._leases.accounts[number].report else shard.stillbirths + 1
        if shard.stillbirths >= _MAX_STILLBIRTHS:
            self._error = CrawlError(f"Shard {number} would not start. Check the free memory, and its crawl.log.")
        self._leases.forget(number)
        self._turns.forget(number, time.monotonic() + self._delay)
        self.post.restart(number)
