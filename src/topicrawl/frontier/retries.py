"""Which failed requests are tried again, which are given up, and when a host is taken to be down."""

from http import HTTPStatus

from topicrawl.frontier.politeness import MAX_ATTEMPTS, Host, Hosts
from topicrawl.frontier.requests import PageRequest, Rejection, Request, RobotsRequest
from topicrawl.net.messages import ErrorKind, Failure, Response, describe, is_retryable
from topicrawl.store.reasons import Reason

_OVERLOADED = (429, 503)
_FINAL = {
    ErrorKind.FORBIDDEN_ADDRESS: Reason.PRIVATE_ADDRESS,
    ErrorKind.TOO_LARGE: Reason.TOO_LARGE,
    ErrorKind.MALFORMED: Reason.ERROR,
}


def has_failed(request: Request, result: Response | Failure) -> bool:
    """Of robots.txt, any doubt counts, since an answer that is taken for no file allows everything."""
    if isinstance(request, RobotsRequest) and isinstance(result, Response):
        return is_retryable(result) or result.truncated == "time" or 500 <= result.status < 600
    return is_retryable(result)


def is_malformed(result: Response | Failure) -> bool:
    return isinstance(result, Failure) and result.kind == ErrorKind.MALFORMED


def needs_proof_of_life(request: Request, host: Host) -> bool:
    """A last attempt waits until its host has served robots.txt again. So an outage costs time but no URLs."""
    return request.attempts >= MAX_ATTEMPTS - 1 and host.robots_at <= request.sent_at


class RetryPolicy:
    def __init__(self, hosts: Hosts) -> None:
        self._hosts = hosts
        self._revived: set[int] = set()

    def take_failure(self, request: Request, host: Host, result: Response | Failure, now: float) -> Rejection | None:
        """None if the request has been queued again."""
        kind = result.kind if isinstance(result, Failure) else None
        if request.is_optional:
            return Rejection(Reason.ERROR, describe(result))
        if kind == ErrorKind.LOST:
            self._hosts.add_urgent(request)
            return None
        is_robots = isinstance(request, RobotsRequest)
        problem = (
            f"robots.txt: {describe(result)}" if is_robots and kind in (None, ErrorKind.MALFORMED) else describe(result)
        )
        request.attempts += 1
        if kind in _FINAL:
            return Rejection(_FINAL[kind], problem)
        status = result.status if isinstance(result, Response) else 0
        host.note_failure(request, now, is_overload=status in _OVERLOADED)
        if request.attempts < MAX_ATTEMPTS and not (is_robots and kind == ErrorKind.HOST):
            self._hosts.add_urgent(request)
            if is_robots:
                host.problem = problem
            return None
        # A 500 is one page's fault, on a host that is up.
        if isinstance(request, PageRequest) and status != HTTPStatus.INTERNAL_SERVER_ERROR:
            host.note_loss(request.url_id, problem, now)
        return Rejection(Reason.ERROR, problem if is_robots else f"{problem}, in {request.attempts} attempts")

    def take_success(self, request: Request, host: Host, latency: float, now: float) -> list[int]:
        """When a host is back, so may the network be. Returns the ids of the URLs that get another chance for that."""
        if host.down_since is not None:
            self._hosts.wake_suspended_since(host.down_since)
        is_page = not (isinstance(request, RobotsRequest) or request.is_optional)
        lost = set(host.note_answer(latency, now, is_page=is_page)) - self._revived
        self._revived |= lost
        return sorted(lost)
