"""Takes a URL out of the frontier to fetch it, and counts it against the budget, its host and its topic."""

from topicrawl.focus.shares import Shares
from topicrawl.frontier.budget import Budget
from topicrawl.frontier.politeness import Host, Hosts
from topicrawl.frontier.states import UrlStates
from topicrawl.store.reasons import Reason
from topicrawl.store.sections import SectionTable
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import Role, UrlRecord, UrlTable

_BATCH = 1000
_HOSTS_A_LAG = 20  # With so many hosts, their places in the queue may lag one more page behind the topics' shares.


class Claims:
    def __init__(
        self,
        urls: UrlTable,
        state: CrawlState,
        states: UrlStates,
        hosts: Hosts,
        sections: SectionTable,
        budget: Budget,
        topic_count: int,
        max_pages_per_host: int | None,
    ) -> None:
        self._urls = urls
        self._states = states
        self._hosts = hosts
        self._sections = sections
        self._budget = budget
        self._state = state
        self._shares = Shares(state.shares or [0] * topic_count)
        self._max_pages_per_host = max_pages_per_host
        urls.bonuses = self._shares.bonuses()

    def claim(self, record: UrlRecord, *, is_free: bool = False) -> None:
        """A URL is counted once. One that `is_free`, as a redirect's target is, counts for its host alone."""
        host = self._hosts.of(record.url)
        was_counted = record.is_counted
        record.is_counted = True
        record.host = host.id
        if not record.is_listing and (not was_counted or record.fetch_order is None):
            record.fetch_order = self._budget.spent if is_free else self._budget.spent + 1
        self._states.move(record, Reason.FETCHING)
        self._hosts.note_change(host)
        if was_counted:
            return
        if record.is_listing:
            host.listings += 1
            return
        if not is_free:
            self._budget.spend()
            self._share_out(record)
        host.pages += 1
        self._sections.add(record.url, fetched=1)
        if self._max_pages_per_host is not None and host.pages >= self._max_pages_per_host:
            self._close(host)

    def save(self) -> None:
        self._state.shares = self._shares.spent

    def _share_out(self, record: UrlRecord) -> None:
        if len(self._shares.spent) == 1 or record.role != Role.LINK or record.features.margin is None:
            return
        self._shares.spent[record.features.subject] += 1
        self._urls.bonuses = self._shares.bonuses()
        if self._budget.spent % (1 + len(self._hosts) // _HOSTS_A_LAG) == 0:
            self._hosts.touch(*self._hosts)

    def _close(self, host: Host) -> None:
        while waiting := self._urls.best(host.id, is_listing=False, limit=_BATCH):
            for record in waiting:
                self._states.set(record, Reason.HOST_LIMIT)
            self._urls.save(waiting)
