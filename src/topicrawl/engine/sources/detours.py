"""Follows a known page's redirect to its end before the page is given up for it.

The way may lead back, as it does where a site sets a cookie; to the page at its new place; or to a notice, or nowhere.
"""

from dataclasses import replace

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.recrawl import RecrawlQueue
from topicrawl.frontier.requests import MAX_HOPS, RecrawlRequest, Rejection
from topicrawl.pipeline.parsed import Document, ParsedPage, ReadFailure, Redirect
from topicrawl.store.reasons import BEHIND_WALL, READ, Reason
from topicrawl.store.recrawls import Symptom, SymptomKind
from topicrawl.store.urls import Standing, UrlRecord, key_for
from topicrawl.urls.parsing import origin_of


class Detours:
    """Each way ends in a document for the known URL: its page, its redirect with the symptom of the end, or a fault."""

    def __init__(self, queue: RecrawlQueue, hosts: Hosts, filters: Filters, admission: Admission) -> None:
        self._queue = queue
        self._hosts = hosts
        self._filters = filters
        self._admission = admission
        self._ends: dict[str, Symptom] = {}  # So that an outage's one page is not fetched for each that leads to it.

    def answer_for(self, record: UrlRecord, request: RecrawlRequest, document: Document) -> Document | None:
        """None if a further request has been queued."""
        parsed = document.parsed
        first = request.first_redirect or document
        if not isinstance(parsed, Redirect):
            return self._at_end(first, document) if request.is_detour else document
        if record.reason not in READ:
            return document
        if symptom := self._ends.get(_way_of(first)):
            return replace(first, symptom=symptom)
        if request.hops >= MAX_HOPS or (request.first_redirect and not request.is_detour):
            return _failed(first, "it redirects in a circle")
        is_same_key = key_for(parsed.url, is_listing=record.is_listing) == record.key
        if parsed.url == record.url or (is_same_key and _is_temporary(first)):
            hop = self._queue.request_for(record, parsed.url)
        elif self._may_fetch(parsed.url, record):
            hop = self._queue.probe_for(record, parsed.url)
        else:
            return _leading_away(first, parsed.url)
        self._hosts.add_urgent(replace(hop, first_redirect=first, hops=request.hops + 1))
        return None

    def answer_without(self, request: RecrawlRequest, rejection: Rejection) -> Document:
        """A stop on the way may not be fetched, or has been given up."""
        first = request.first_redirect
        assert first
        if rejection.reason in (Reason.ROBOTS, Reason.PRIVATE_ADDRESS):
            return _leading_away(first, request.url)
        return _failed(first, f"it redirects to {request.url[:200]}: {rejection}")

    def _at_end(self, first: Document, end: Document) -> Document:
        if isinstance(end.parsed, ParsedPage) and end.parsed.wall:
            return Document(first.response, ReadFailure(Reason.ERROR, f"{BEHIND_WALL} {end.parsed.wall}"))
        if _is_temporary(first):
            answer = first
        elif isinstance(end.parsed, ReadFailure) and end.parsed.reason == Reason.ERROR:
            return _failed(first, f"it redirects to {end.response.url[:200]}: {end.parsed.detail}")
        elif isinstance(end.parsed, ReadFailure) and not end.symptom:
            return _leading_away(first, end.response.url)
        else:
            answer = replace(first, symptom=end.symptom)
        if answer.symptom:
            self._ends[_way_of(first)] = answer.symptom
        return answer

    def _may_fetch(self, url: str, record: UrlRecord) -> bool:
        stop = self._admission.record_for(url, record.depth, is_listing=record.is_listing)
        stop.standing = Standing.ENDORSED
        return not self._filters.reject(stop)


def _is_temporary(first: Document) -> bool:
    return isinstance(first.parsed, Redirect) and first.parsed.is_temporary


def _way_of(first: Document) -> str:
    assert isinstance(first.parsed, Redirect)
    return f"temporary {first.parsed.url.partition('?')[0]}" if first.parsed.is_temporary else first.parsed.url


def _leading_away(first: Document, url: str) -> Document:
    """To where we cannot look. A parked domain keeps the path, so only the origin says what has happened."""
    return first if _is_temporary(first) else replace(first, symptom=Symptom(SymptomKind.REDIRECT, origin_of(url)))


def _failed(first: Document, problem: str) -> Document:
    return first if _is_temporary(first) else Document(first.response, ReadFailure(Reason.ERROR, problem))
