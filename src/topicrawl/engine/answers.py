"""Deals with what a server answered, short of reading it: retries, redirects, robots.txt and the archive."""

from http import HTTPStatus

from topicrawl.engine.admission import MOST_HOPS
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.hosts import MOST_ATTEMPTS, Request
from topicrawl.net import robots
from topicrawl.net.messages import Failure, Fault, Response
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry
from topicrawl.store.warc import exchange_records
from topicrawl.urls.parsing import resolve

_OVERLOADED = (429, 503)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Answers:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl

    def take(self, request: Request, answer: Response | Failure, now: float) -> Response | None:
        """Return the response if it is for a reader; else deal with it to the end."""
        crawl = self._crawl
        if isinstance(answer, Response):
            crawl.sites.add_cookies(answer)
        if isinstance(answer, Failure) or _is_transient(answer, request):
            self._take_trouble(request, answer, now)
            crawl.scheduler.release(request, now)
            return None
        request.host.note_answer(answer.latency)
        crawl.scheduler.release(request, now)
        if request.entry is None:
            self._take_robots(request, answer, now)
            return None
        if 200 <= answer.status < 300 and (answer.body or not answer.truncated):
            return answer
        entry = self.archive(request.entry, answer)
        if answer.location:
            self.follow(entry, answer.location)
        elif 200 <= answer.status < 300:
            crawl.urls.finish(entry, Reason.UNSUPPORTED, answer.media_type)
        else:
            self.leave_unread(entry, Reason.ERROR, _describe(answer))
        return None

    def leave_unread(self, entry: Entry, reason: Reason, detail: str) -> None:
        self._crawl.urls.finish(entry, reason, detail)
        if not entry.is_listing:
            self._crawl.traps.take_miss(entry)

    def archive(self, url_id: int, response: Response) -> Entry:
        """Archive a URL's last response. The URL must get its reason before the next commit, or it is stored twice."""
        self._crawl.pages.add_fetch(url_id, response, self._crawl.archive.append(exchange_records(response)))
        return self._crawl.urls.get(url_id)

    def follow(self, entry: Entry, location: str) -> None:
        frontier, scheduler = self._crawl.frontier, self._crawl.scheduler
        url = resolve(location, entry.url)
        if url is None:
            self._crawl.urls.finish(
                entry, Reason.ERROR, f"redirects to {location[:200]}, which is not an http or https URL"
            )
        elif entry.hops >= MOST_HOPS:
            self._crawl.urls.finish(entry, Reason.ERROR, f"more than {MOST_HOPS} redirects in a row")
        elif target := frontier.redirect(entry, url):
            scheduler.add_errand(scheduler.request_of(target))
        else:
            self._crawl.skipping.observe_redirect(entry)

    def _take_trouble(self, request: Request, answer: Response | Failure, now: float) -> None:
        crawl, problem = self._crawl, _describe(answer)
        fault = answer.fault if isinstance(answer, Failure) else None
        status, retry_after = (answer.status, answer.retry_after()) if isinstance(answer, Response) else (0, None)
        request.attempts += 1
        request.host.note_trouble(request, now, is_overload=status in _OVERLOADED, retry_after=retry_after)
        crawl.must_commit |= bool(retry_after)
        is_final = fault == Fault.FORBIDDEN_ADDRESS or (fault == Fault.HOST and request.entry is None)
        is_final |= request.attempts >= MOST_ATTEMPTS
        if not is_final:
            crawl.scheduler.add_errand(request)
        if request.entry is None:
            if is_final:
                self._give_up_robots(request, problem, fault, now)
            return
        entry = crawl.urls.get(request.entry)
        entry.attempts = request.attempts
        if not is_final:
            crawl.urls.finish(entry, Reason.FETCHING, f"{problem}; it will be tried again")
        elif fault == Fault.FORBIDDEN_ADDRESS:
            crawl.urls.finish(entry, Reason.PRIVATE_ADDRESS, problem)
        else:
            crawl.urls.finish(entry, Reason.ERROR, f"{problem}, in {request.attempts} attempts")
            if status != HTTPStatus.INTERNAL_SERVER_ERROR:  # That is one page's fault, on a host that is up.
                request.host.note_loss(problem, now)

    def _take_robots(self, request: Request, response: Response, now: float) -> None:
        crawl = self._crawl
        crawl.archive.append(exchange_records(response))
        if response.location and request.hops < MOST_HOPS and (url := resolve(response.location, request.url)):
            hop = Request(url, crawl.hosts.of(url), robots_for=request.robots_for, depth=request.depth)
            hop.hops = request.hops + 1
            crawl.scheduler.add_errand(hop)
            return
        try:  # Any other answer means that there is no file, which allows everything (RFC 9309 2.3.1.3).
            text = robots.robots_text(response.content(robots.MOST_BYTES)) if 200 <= response.status < 300 else ""
        except ValueError as error:
            self._give_up_robots(request, str(error), None, now)
            return
        rules = crawl.permissions.learn(request.robots_for, text, now)
        host = crawl.hosts.of(request.robots_for)
        host.awaits_robots, host.crawl_delay = False, rules.crawl_delay
        host.keep_gap(now)
        crawl.scheduler.note_change(host)
        crawl.must_commit |= bool(rules.crawl_delay)
        for url in filter(None, (resolve(href, response.url) for href in rules.sitemaps)):
            crawl.frontier.add_sitemap(url, request.depth)

    def _give_up_robots(self, request: Request, problem: str, fault: Fault | None, now: float) -> None:
        """Without its robots.txt nothing of an origin may be fetched (RFC 9309 2.3.1.4)."""
        crawl, url = self._crawl, request.robots_for
        host = crawl.hosts.of(url)
        problem = problem if fault else f"robots.txt: {problem}"
        if fault == Fault.FORBIDDEN_ADDRESS:
            crawl.permissions.refuse(url, Reason.PRIVATE_ADDRESS, problem, now)
        elif crawl.permissions.other_scheme_works(url, now):  # A stray http link must not park an https site.
            crawl.permissions.refuse(url, Reason.ERROR, problem, now)
        else:
            host.park(problem, now)
        host.awaits_robots = False
        crawl.scheduler.note_change(host)


def _is_transient(response: Response, request: Request) -> bool:
    if response.status in (501, 505) and request.entry is not None:
        return False
    return 500 <= response.status < 600 or response.status in (408, 429)


def _describe(answer: Response | Failure) -> str:
    if isinstance(answer, Failure):
        return answer.problem
    return f"HTTP {answer.status} {_PHRASES.get(answer.status, '')}".strip()
