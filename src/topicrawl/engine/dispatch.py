"""The last checks before a request leaves: robots.txt, learnt duplicates, and its place in the budget."""

from collections.abc import Callable
from dataclasses import dataclass

from topicrawl.engine.admission import Refusal
from topicrawl.engine.frontier import Frontier
from topicrawl.engine.hosts import MOST_ATTEMPTS, Host, Hosts, Request
from topicrawl.engine.permissions import Permissions
from topicrawl.engine.revisits import REVISITED, Revisits
from topicrawl.engine.skipping import Skipping
from topicrawl.net import robots
from topicrawl.net.media import MOST_FILE_BYTES
from topicrawl.net.messages import Ask
from topicrawl.store.claims import Claim, ClaimJournal
from topicrawl.store.fetches import FetchTable
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, UrlTable
from topicrawl.urls.parsing import origin_of


@dataclass(frozen=True, slots=True)
class Dispatch:
    """Each way out gives the request, or one for robots.txt that must go first, or None if the URL is refused."""

    urls: UrlTable
    fetches: FetchTable
    hosts: Hosts
    frontier: Frontier
    permissions: Permissions
    skipping: Skipping
    journal: ClaimJournal
    forget: Callable[[Entry], None]

    def request_of(self, entry: Entry, *, is_revisit: bool = False) -> Request:
        conditions = self.fetches.validators(entry.id).headers if is_revisit else {}
        ask = Ask(entry.url, MOST_FILE_BYTES if entry.is_listing else None, conditions)
        hops, attempts = (0, 0) if is_revisit else (entry.hops, entry.attempts)
        return Request(
            ask, self.hosts.of(entry.url), entry.id, entry.is_listing, is_revisit, "", entry.depth, hops, attempts
        )

    def first_visit(self, entry: Entry, host: Host, now: float) -> Request | None:
        if isinstance(verdict := self._verdict(entry.url, entry.depth, host, now), Request):
            return verdict
        if verdict:
            self.urls.finish(entry, *verdict)
        if verdict or self.skipping.skip(entry):
            return None
        self.frontier.claim(entry)
        if not entry.is_listing:
            self.journal.add(Claim(entry.url, entry.depth, entry.role))
        return self.request_of(entry)

    def errand(self, host: Host, now: float) -> Request | None:
        request = host.errands[0]
        is_last_try = request.attempts >= MOST_ATTEMPTS - 1 and host.robots_at <= request.sent_at
        if isinstance(verdict := self._verdict(request.url, request.depth, host, now, is_stale=is_last_try), Request):
            return verdict
        host.errands.popleft()
        if verdict and request.entry is None:
            request.answer(verdict[1] or verdict[0].meaning)
        elif verdict and request.entry is not None:
            self._refuse(self.urls.get(request.entry), verdict, is_revisit=request.is_revisit)
        return None if verdict else request

    def revisit(self, revisits: Revisits, host: Host, now: float) -> Request | None:
        entry = self.urls.get(revisits.best(host.id))
        if isinstance(verdict := self._verdict(entry.url, entry.depth, host, now), Request):
            return verdict
        is_wanted = not verdict and entry.reason in REVISITED and not self.frontier.admission.is_shut_out(entry.url)
        revisits.take(entry.id, is_fetched=is_wanted)
        if verdict:
            self._refuse(entry, verdict, is_revisit=True)
            remedy = ". If you trust it, add --allow-private" * (verdict[0] == Reason.PRIVATE_ADDRESS)
            revisits.note(entry.url, None if verdict[0] == Reason.ROBOTS else f"{verdict[1]}{remedy}")
        return self.request_of(entry, is_revisit=True) if is_wanted else None

    def _refuse(self, entry: Entry, refusal: Refusal, *, is_revisit: bool) -> None:
        """A page that has been read goes only if its site now forbids it."""
        if is_revisit and refusal[0] == Reason.ROBOTS:
            self.forget(entry)
        if not is_revisit or refusal[0] == Reason.ROBOTS:
            self.urls.finish(entry, *refusal)

    def _verdict(
        self, url: str, depth: int, host: Host, now: float, *, is_stale: bool = False
    ) -> Request | Refusal | None:
        rules = self.permissions.of(url, now)
        if isinstance(rules, tuple):
            return rules
        if rules is None or is_stale:
            host.awaits_robots = True
            return Request(Ask(f"{origin_of(url)}/robots.txt", robots.MOST_BYTES), host, robots_for=url, depth=depth)
        host.crawl_delay = max(host.crawl_delay, rules.crawl_delay)
        return None if rules.allow(url) else (Reason.ROBOTS, None)
