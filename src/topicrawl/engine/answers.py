"""Deals with what a server answered, short of reading it: redirects, refusals, robots.txt and the archive."""

from topicrawl.engine.admission import MOST_HOPS
from topicrawl.engine.crawl import Crawl
from topicrawl.engine.hosts import Request
from topicrawl.engine.troubles import Troubles, describe, is_trouble
from topicrawl.net import media, robots
from topicrawl.net.messages import Ask, Failure, Response
from topicrawl.store.fetches import Validators
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry
from topicrawl.store.warc import exchange_records
from topicrawl.urls.parsing import resolve

_GONE = (404, 410, 451)


class Answers:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl, self._troubles = crawl, Troubles(crawl)

    def take(self, request: Request, answer: Response | Failure, now: float) -> Response | None:
        """Return the response if it is for a reader; else deal with it to the end."""
        crawl = self._crawl
        if isinstance(answer, Response):
            crawl.identity.note(answer)
            crawl.sites.add_cookies(answer)
        if isinstance(answer, Failure) or is_trouble(answer, request):
            self._troubles.take(request, answer, now)
            crawl.scheduler.release(request, now)
            return None
        self._troubles.note_answer(request, answer.latency, now)
        crawl.scheduler.release(request, now)
        if request.robots_for:
            self._take_robots(request, answer, now)
        elif request.entry is None:
            request.answer("it is too large or too slow" if answer.cut else answer)
        elif request.is_revisit:
            return self._take_revisit(request, request.entry, answer)
        elif _is_for_reader(answer, request):
            return answer
        else:
            self.take_unreadable(self.archive(request.entry, answer), answer)
        return None

    def take_unreadable(self, entry: Entry, response: Response) -> None:
        if response.location:
            self.follow(entry, response.location)
        elif not response.is_success or response.cut == "time":
            self.leave_unread(entry, Reason.ERROR, describe(response))
        elif response.cut == "length":
            self.leave_unread(
                entry, Reason.TOO_LARGE, media.too_large(media.kind_of(response.media_type, response.body))
            )
        else:
            self._crawl.urls.finish(entry, Reason.UNSUPPORTED, response.media_type or "binary data")

    def leave_unread(self, entry: Entry, reason: Reason, detail: str) -> None:
        self._crawl.urls.finish(entry, reason, detail)
        if not entry.is_listing:
            self._crawl.traps.take_miss(entry)

    def archive(self, url_id: int, response: Response, packed: bytes = b"") -> Entry:
        """Archive a URL's last response. The URL must get its reason before the next commit, or it is stored twice."""
        self._crawl.fetches.add(url_id, response, self._crawl.archive.append(packed or exchange_records(response)))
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

    def _take_revisit(self, request: Request, url_id: int, response: Response) -> Response | None:
        """A page goes only if its site says that it has gone or moved. A refusal or a fault may pass."""
        crawl, known = self._crawl, self._crawl.fetches.validators(url_id).body_hash
        assert crawl.revisits
        if response.status == 304 or (known is not None and Validators.of(response).body_hash == known):
            crawl.fetches.note_unchanged(url_id, response)
        elif _is_for_reader(response, request):
            return response
        elif response.status in _GONE or response.location:
            crawl.forget(entry := self.archive(url_id, response))
            entry.hops = 0
            if response.location:
                self.follow(entry, response.location)
            else:
                crawl.urls.finish(entry, Reason.GONE, describe(response))
        else:
            crawl.revisits.note(
                request.url, "it is too large, or not a page any more" if response.is_success else describe(response)
            )
            return None
        crawl.revisits.note(request.url)
        return None

    def _take_robots(self, request: Request, response: Response, now: float) -> None:
        crawl = self._crawl
        crawl.archive.append(exchange_records(response))
        if response.location and request.hops < MOST_HOPS and (url := resolve(response.location, request.url)):
            ask = Ask(url, robots.MOST_BYTES)
            hop = Request(ask, crawl.hosts.of(url), robots_for=request.robots_for, depth=request.depth)
            hop.hops = request.hops + 1
            crawl.scheduler.add_errand(hop)
            return
        try:  # Any other answer means that there is no file, which allows everything (RFC 9309 2.3.1.3).
            text = robots.robots_text(response.content(robots.MOST_BYTES)) if response.is_success else ""
        except ValueError as error:
            self._troubles.give_up_robots(request, str(error), None, now)
            return
        rules = crawl.permissions.learn(request.robots_for, text, now)
        host = crawl.hosts.of(request.robots_for)
        host.awaits_robots, host.crawl_delay, host.robots_at = False, rules.crawl_delay, now
        host.keep_gap(now)
        crawl.scheduler.note_change(host)
        crawl.must_commit |= bool(rules.crawl_delay)
        for url in filter(None, (resolve(href, response.url) for href in rules.sitemaps)):
            crawl.frontier.add_sitemap(url, request.depth)


def _is_for_reader(response: Response, request: Request) -> bool:
    """The start of a sitemap that is too large is still of use."""
    return response.is_success and (not response.cut or (request.is_listing and response.cut == "length"))
