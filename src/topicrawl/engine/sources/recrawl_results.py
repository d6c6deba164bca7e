"""Handles a refresh's answers. A change that could be an outage is held back until the site's other pages have told."""

from dataclasses import replace

from topicrawl.engine.clock import Clock
from topicrawl.engine.sources.crawl import PageResults
from topicrawl.engine.sources.detours import Detours
from topicrawl.engine.work import Replay
from topicrawl.frontier.admission import Admission
from topicrawl.frontier.frontier import Frontier
from topicrawl.frontier.outages import OutageWatch
from topicrawl.frontier.recrawl import RecrawlQueue
from topicrawl.frontier.requests import PageRequest, RecrawlRequest, Rejection
from topicrawl.frontier.states import Trigger, may_reopen
from topicrawl.pipeline.outcome import Outcome
from topicrawl.pipeline.parsed import Document, Parsed, ParsedListing, ParsedPage, ReadFailure, Redirect, Unchanged
from topicrawl.pipeline.pipeline import PagePipeline
from topicrawl.pipeline.symptoms import Screening
from topicrawl.store.fetches import FetchTable
from topicrawl.store.reasons import BEHIND_WALL, JUDGED, READ, UNREVEALED, Reason
from topicrawl.store.recrawls import Suspect, SuspectTable, Symptom, SymptomKind
from topicrawl.store.state import RefreshState
from topicrawl.store.urls import UrlRecord, UrlTable, key_for
from topicrawl.store.warc import exchange_records, unpacked_response
from topicrawl.urls.parsing import host_of


class Updates:
    """Changes a known URL, or leaves it as it is, and keeps the refresh's counts."""

    def __init__(
        self,
        pipeline: PagePipeline,
        frontier: Frontier,
        queue: RecrawlQueue,
        suspects: SuspectTable,
        refresh: RefreshState,
    ) -> None:
        self._pipeline = pipeline
        self._frontier = frontier
        self._queue = queue
        self._suspects = suspects
        self._refresh = refresh

    def apply(self, record: UrlRecord, document: Document | None) -> None:
        """With no document, robots.txt forbids the URL."""
        outcome: Outcome = self._pipeline.process(record, document) if document else self._pipeline.forbid(record)
        record.hops = 0
        self._frontier.report(record, outcome)
        self._queue.hurry(outcome.orphans)
        if document and isinstance(document.parsed, ParsedListing):
            self._queue.hurry_changed(document.parsed)
        self.note_checked(record)

    def note_checked(self, record: UrlRecord) -> None:
        self._suspects.clear(record.id)
        self._refresh.checked += 1

    def note_failed(self, record: UrlRecord, problem: str) -> None:
        self._suspects.clear(record.id)
        self._refresh.failed += 1
        if BEHIND_WALL in problem:
            self._refresh.walled += 1
            self._refresh.walled_host = host_of(record.url)
        self._refresh.problem = self._refresh.problem or f"{record.url}: {problem}"


class RecrawlResults:
    def __init__(
        self,
        urls: UrlTable,
        fetches: FetchTable,
        suspects: SuspectTable,
        queue: RecrawlQueue,
        detours: Detours,
        watch: OutageWatch,
        updates: Updates,
        clock: Clock,
    ) -> None:
        self._urls = urls
        self._fetches = fetches
        self._suspects = suspects
        self._queue = queue
        self._detours = detours
        self._watch = watch
        self._updates = updates
        self._clock = clock

    def take(self, request: RecrawlRequest, document: Document) -> None:
        record = self._urls.get(request.url_id)
        if may_reopen(record, Trigger.REFRESH) and (answer := self._detours.answer_for(record, request, document)):
            self._take_answer(record, answer)

    def reject(self, request: RecrawlRequest, rejection: Rejection) -> None:
        self._queue.drop(request.url_id)
        record = self._urls.get(request.url_id)
        if not may_reopen(record, Trigger.REFRESH):
            return
        if request.is_detour:
            self._take_answer(record, self._detours.answer_without(request, rejection))
        elif rejection.reason == record.reason == Reason.ROBOTS:
            self._fetches.note_check(record.id, self._clock())
            self._updates.note_checked(record)
        elif rejection.reason == Reason.ROBOTS:
            self._hold(record, Symptom(SymptomKind.ROBOTS), None)
        elif rejection.reason == Reason.PRIVATE_ADDRESS:
            self._updates.note_failed(record, f"{rejection}. If you trust it, add --allow-private")
        else:
            self._updates.note_failed(record, str(rejection))

    def _take_answer(self, record: UrlRecord, document: Document) -> None:
        parsed = document.parsed
        if self._is_as_before(record, parsed):
            self._note_check(record)
            self._fetches.note_unchanged(record.id, document.response)
            self._updates.note_checked(record)
        elif problem := fault_in(record, parsed):
            self._updates.note_failed(record, problem)
        elif document.symptom:
            self._hold(record, document.symptom, document)
        else:
            self._note_check(record)
            self._updates.apply(record, document)

    def _is_as_before(self, record: UrlRecord, parsed: Parsed) -> bool:
        if isinstance(parsed, Redirect) and record.reason == Reason.REDIRECT and record.target:
            return self._urls.get(record.target).key == key_for(parsed.url, is_listing=record.is_listing)
        if isinstance(parsed, ReadFailure) and record.reason == Reason.ERROR:
            return parsed.reason == Reason.GONE or parsed.detail == record.detail
        if isinstance(parsed, ReadFailure):
            return parsed.reason == record.reason
        if isinstance(parsed, ParsedPage):
            return record.reason == (Reason.WALL if parsed.wall else Reason.SHELL if parsed.is_shell else None)
        return isinstance(parsed, Unchanged)

    def _note_check(self, record: UrlRecord) -> int | None:
        return self._watch.note_check(record.host or 0) if record.reason in JUDGED else None

    def _hold(self, record: UrlRecord, symptom: Symptom, document: Document | None) -> None:
        fetched_at = packed = None
        if document:
            fetched_at = document.response.fetched_at
            packed = document.parsed.packed if isinstance(document.parsed, ParsedPage) else b""
            packed = packed or exchange_records(document.response)
        sightings = self._suspects.hold(record.id, symptom.kind, fetched_at, packed)
        is_redirect = bool(document and isinstance(document.parsed, Redirect))
        seen, place = self._watch.same_as_seen(symptom), self._note_check(record)
        self._watch.hold(Suspect(record.id, record.host or 0, seen, place, sightings, is_redirect, symptom.is_loss))


def fault_in(record: UrlRecord, parsed: Parsed) -> str | None:
    """What makes an answer useless. A page goes only if its site says so: a refusal or a fault may pass."""
    if isinstance(parsed, ParsedPage) and parsed.wall:
        return f"{BEHIND_WALL} {parsed.wall}" if record.reason in READ - UNREVEALED else None
    if isinstance(parsed, ParsedPage):
        return Reason.SHELL.meaning if parsed.is_shell and record.reason in JUDGED else None
    was_never_answered = record.reason in (Reason.ROBOTS, Reason.PRIVATE_ADDRESS)
    if not isinstance(parsed, ReadFailure) or parsed.reason in (Reason.GONE, Reason.NOINDEX) or was_never_answered:
        return None
    return f"it is not a page any more ({parsed.detail})" if parsed.reason == Reason.UNSUPPORTED else parsed.detail


class HeldChanges:
    """Takes in the changes that were held back, once they are released."""

    def __init__(
        self, urls: UrlTable, suspects: SuspectTable, admission: Admission, watch: OutageWatch, updates: Updates
    ) -> None:
        self._urls = urls
        self._suspects = suspects
        self._admission = admission
        self._watch = watch
        self._updates = updates
        self._accepted: set[int] = set()

    def release(self, url_id: int, *, is_accepted: bool, may_render: bool) -> Replay | None:
        """None if there is nothing to read. `is_accepted` is for a part of an outage that is taken to be lasting."""
        record = self._urls.get(url_id)
        if not (may_reopen(record, Trigger.REFRESH) and self._suspects.has(url_id)):
            return None
        if (held := self._suspects.response(url_id)) is None:
            self._updates.apply(record, None)
            return None
        if is_accepted:
            self._accepted.add(url_id)
        fetched_at, packed = held
        response = replace(unpacked_response(packed), fetched_at=fetched_at)
        return Replay(response, url_id, record.is_listing, packed, may_render and response.rendered is None)

    def take(self, replay: Replay, document: Document) -> None:
        record = self._urls.get(replay.url_id)
        parsed = document.parsed
        if not may_reopen(record, Trigger.REFRESH):
            return
        problem = fault_in(record, parsed)
        is_kept_meanwhile = record.reason in JUDGED and record.id not in self._accepted
        if isinstance(parsed, Redirect) and parsed.is_temporary and is_kept_meanwhile:
            self._admission.add_endorsed(parsed.url, record.depth, parent=record.id)
            problem = f"it redirects for now to {parsed.url[:200]}"
        if problem:
            self._updates.note_failed(record, problem)
            return
        had_page = record.reason in JUDGED
        self._updates.apply(record, document)
        if record.reason in JUDGED and not had_page:
            self._watch.note_return(record.host or 0)


class NewPageResults:
    """A link that is followed while its site is down must not bring the site's notice into the corpus."""

    def __init__(self, results: PageResults, urls: UrlTable, screening: Screening, watch: OutageWatch) -> None:
        self._results = results
        self._screening = screening
        self._urls = urls
        self._watch = watch

    def take(self, request: PageRequest, document: Document) -> None:
        if self._watch.is_holding:
            record = self._urls.get(request.url_id)
            symptom = self._screening.symptom_of(record.id, record.url, document.parsed)
            if symptom and self._watch.is_part_of_outage(record.host or 0, symptom):
                self.reject(request, Rejection(Reason.ERROR, "its site was having an outage"))
                return
        self._results.take(request, document)

    def reject(self, request: PageRequest, rejection: Rejection) -> None:
        self._results.reject(request, rejection)
