"""Follows a known page's temporary redirect to see whether it leads back, as it does where a site sets a cookie."""

from dataclasses import replace

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.recrawl import RecrawlQueue
from topicrawl.frontier.requests import RecrawlRequest
from topicrawl.net.messages import HttpRequest
from topicrawl.pipeline.parsed import Document, Redirect
from topicrawl.pipeline.responses import Expectation
from topicrawl.store.reasons import READ
from topicrawl.store.urls import Standing, UrlRecord, key_for

_MAX_HOPS = 5


class Detours:
    def __init__(self, queue: RecrawlQueue, hosts: Hosts, filters: Filters, admission: Admission) -> None:
        self._queue = queue
        self._hosts = hosts
        self._filters = filters
        self._admission = admission
        self._dead_ends: set[str] = set()  # So that an outage's one page is not fetched for each that leads to it.

    def answer_for(self, record: UrlRecord, request: RecrawlRequest, document: Document) -> Document | None:
        """What the URL has to say in the end. None if a further request has been queued."""
        parsed = document.parsed
        if not isinstance(parsed, Redirect):
            return self.give_up(request) if request.is_detour else document
        if record.reason not in READ or not (parsed.is_temporary or request.is_detour or parsed.url == record.url):
            return document
        followed = replace(request, first_redirect=request.first_redirect or document)
        if request.hops >= _MAX_HOPS or not (hop := self._hop_to(parsed.url, record)):
            return self.give_up(followed)
        self._hosts.add_urgent(replace(hop, first_redirect=followed.first_redirect, hops=request.hops + 1))
        return None

    def give_up(self, request: RecrawlRequest) -> Document:
        """The way has not led back, so the URL's answer is its redirect."""
        first = request.first_redirect
        assert first
        assert isinstance(first.parsed, Redirect)
        self._dead_ends.add(first.parsed.url.partition("?")[0])
        return first

    def _hop_to(self, url: str, record: UrlRecord) -> RecrawlRequest | None:
        if key_for(url, is_listing=record.is_listing) == record.key:
            return self._queue.request_for(record, url)
        stop = self._admission.record_for(url, record.depth, is_listing=record.is_listing)
        stop.standing = Standing.ENDORSED
        if url.partition("?")[0] in self._dead_ends or self._filters.reject(stop):
            return None
        http = HttpRequest(url)
        return RecrawlRequest(http=http, depth=record.depth, url_id=record.id, expected=Expectation(), is_detour=True)
