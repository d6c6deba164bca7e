"""Deals with requests that failed: which are tried again, which are given up, and when a host is taken to be down.

A URL's last attempt waits until its host has served robots.txt again. So a URL is given up only on a host that is up,
and an outage costs time but no URLs.
"""

from http import HTTPStatus

from topicrawl.engine.crawl import Crawl
from topicrawl.engine.hosts import MOST_ATTEMPTS, Request
from topicrawl.net.messages import Failure, Fault, Response
from topicrawl.store.reasons import Reason

_OVERLOADED = (429, 503)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_AT_ONCE = {Fault.FORBIDDEN_ADDRESS: Reason.PRIVATE_ADDRESS, Fault.TOO_LARGE: Reason.TOO_LARGE}


class Troubles:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._retried: set[int] = set()

    def take(self, request: Request, answer: Response | Failure, now: float) -> None:
        crawl, problem = self._crawl, describe(answer)
        fault = answer.fault if isinstance(answer, Failure) else None
        if fault == Fault.LOST:
            crawl.scheduler.add_errand(request)
            return
        status, retry_after = (answer.status, answer.retry_after()) if isinstance(answer, Response) else (0, None)
        request.attempts += 1
        if fault not in _AT_ONCE:
            request.host.note_trouble(request, now, is_overload=status in _OVERLOADED, retry_after=retry_after)
        crawl.must_commit |= bool(retry_after)
        if fault in _AT_ONCE or (fault == Fault.HOST and request.robots_for) or request.attempts >= MOST_ATTEMPTS:
            self._give_up(request, problem, fault, status, now)
            return
        crawl.scheduler.add_errand(request)
        if request.robots_for and not retry_after:
            request.host.problem = problem if fault else f"robots.txt: {problem}"
        if request.entry is not None and not request.is_revisit:
            entry = crawl.urls.get(request.entry)
            entry.attempts = request.attempts
            crawl.urls.finish(entry, Reason.FETCHING, f"{problem}; it will be tried again")

    def note_answer(self, request: Request, latency: float, now: float) -> None:
        """When a host is back, so may the network be: what was lost in the meantime gets another chance."""
        crawl, host = self._crawl, request.host
        if host.down_since is not None:
            for other in crawl.hosts.wake_parked_since(host.down_since):
                crawl.scheduler.note_change(other)
        if lost := set(host.note_answer(latency, now, is_page=not request.robots_for)) - self._retried:
            self._retried |= lost
            for entry in crawl.urls.with_ids(sorted(lost)):
                if entry.reason == Reason.ERROR:
                    crawl.frontier.reopen(entry)
                    crawl.scheduler.add_errand(crawl.scheduler.request_of(entry))

    def give_up_robots(self, request: Request, problem: str, fault: Fault | None, now: float) -> None:
        """Without its robots.txt nothing of an origin may be fetched (RFC 9309 2.3.1.4)."""
        crawl, url = self._crawl, request.robots_for
        host = crawl.hosts.of(url)
        problem = problem if fault else f"robots.txt: {problem}"
        if fault == Fault.FORBIDDEN_ADDRESS:
            crawl.permissions.refuse(url, Reason.PRIVATE_ADDRESS, problem, now)
        elif crawl.permissions.only_other_scheme_works(url, now):  # A stray http link must not park an https site.
            crawl.permissions.refuse(url, Reason.ERROR, problem, now)
        else:
            crawl.hosts.park(host, problem, now)
        host.awaits_robots = False
        crawl.scheduler.note_change(host)

    def _give_up(self, request: Request, problem: str, fault: Fault | None, status: int, now: float) -> None:
        crawl = self._crawl
        if request.robots_for:
            self.give_up_robots(request, problem, fault, now)
        elif request.entry is None:
            request.answer(problem)
        elif request.is_revisit and crawl.revisits:
            crawl.revisits.note(request.url, problem)
        else:
            entry = crawl.urls.get(request.entry)
            entry.attempts = request.attempts
            if fault in _AT_ONCE:
                crawl.urls.finish(entry, _AT_ONCE[fault], problem)
                return
            crawl.urls.finish(entry, Reason.ERROR, f"{problem}, in {request.attempts} attempts")
            if status != HTTPStatus.INTERNAL_SERVER_ERROR:  # That is one page's fault, on a host that is up.
                request.host.note_loss(entry.id, problem, now)


def is_trouble(answer: Response | Failure, request: Request) -> bool:
    if isinstance(answer, Failure) or (answer.cut == "time" and request.robots_for):
        return True
    if answer.status in (501, 505) and not request.robots_for:
        return False
    return 500 <= answer.status < 600 or answer.status in (408, 429)


def describe(answer: Response | Failure) -> str:
    if isinstance(answer, Failure):
        return answer.problem
    if answer.cut == "time" and answer.status < 300:
        return "it was still coming when --timeout was up"
    return f"HTTP {answer.status} {_PHRASES.get(answer.status, '')}".strip()
