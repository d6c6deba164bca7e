"""Leases the budget to the shards, a few pages at a time, and most to those with the best links."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from topicrawl.engine.concurrency import window_width
from topicrawl.shards.messages import Report
from topicrawl.store.priorities import Priority


@dataclass(slots=True)
class Account:
    """A shard may use any lease that it has been sent, until it reports that it has taken in a later order."""

    report: Report | None = None
    lease: int = 0
    sent: dict[int, int] = field(default_factory=dict)
    """The leases of the orders that it may still be going by, by their serials."""

    @property
    def held(self) -> int:
        return max(self.report.used if self.report else 0, self.lease, *self.sent.values())

    def take(self, report: Report) -> None:
        self.report = report
        self.sent = {serial: lease for serial, lease in self.sent.items() if serial >= report.serial}


class Leases:
    """What the shards hold never adds up to more than the budget, so it stays exact whoever is killed."""

    def __init__(self, count: int, base: int, *, outlasts_a_shard: bool) -> None:
        """Each shard counts `base` in its own size. In a refresh, what a shard has used does not outlast it."""
        self._base = base
        self._outlasts_a_shard = outlasts_a_shard
        self._lost = 0
        self._size: int | None = None
        self.accounts = [Account() for _ in range(count)]
        self.window = 1

    @property
    def size(self) -> int:
        return self._base if self._size is None else self._size

    @property
    def used(self) -> int:
        return self._lost + sum(account.report.used for account in self.accounts if account.report)

    @property
    def is_closed(self) -> bool:
        return self._size is not None and self.used >= self._size

    def forget(self, shard: int) -> None:
        """It has died. Nothing is leased until its successor has said what was used."""
        self._lost += 0 if self._outlasts_a_shard else self.accounts[shard].held
        self.accounts[shard] = Account()

    def share_out(self, *, is_mail_under_way: bool) -> None:
        """Links that are on their way could be the best, so they take a place in the window."""
        reports = [account.report for account in self.accounts if account.report]
        if len(reports) < len(self.accounts):
            return
        if self._size is None:
            self._size = self._base + sum(report.size - self._base for report in reports)
        spent, hosts = sum(report.spent for report in reports), sum(report.hosts for report in reports)
        self.window = window_width(spent, self._size, hosts, len(reports), reports[0].is_focused)
        is_tight = self.window < 2 * len(reports) or self.size - self.used < self.window
        in_window = int(is_mail_under_way)
        for account, report in zip(self.accounts, reports, strict=True):
            if not report.best and (is_tight or not report.in_window):  # It has no use for it now.
                account.lease = 0
            in_window += account.held - report.used + report.in_window
        left = self._size - self._lost - sum(account.held for account in self.accounts)
        self._grant(min(left, self.window - in_window), reports)

    def _grant(self, pages: int, reports: Sequence[Report]) -> None:
        """A shard's second best link is taken to be half as good as its best, and so on."""
        most = 2 * math.ceil(self.window / len(reports))

        def offer(shard: int, best: Priority) -> tuple[int, float, int]:
            unused = max(0, self.accounts[shard].lease - reports[shard].used)
            return (-best.tier if unused < most else 0), math.log1p(unused) - best.score, shard

        bests = {shard: report.best for shard, report in enumerate(reports) if report.best}
        offers = sorted(offer(*pair) for pair in bests.items())
        while pages > 0 and offers and offers[0][0]:
            account = self.accounts[shard := offers[0][2]]
            account.lease = account.held + 1
            heapq.heapreplace(offers, offer(shard, bests[shard]))
            pages -= 1
