"""Acts on what has become of a URL: gives it its state, follows where it leads, and learns from it."""

from dataclasses import dataclass

from topicrawl.frontier.admission import Admission
from topicrawl.frontier.outlinks import OutlinkBuffer
from topicrawl.frontier.redirects import Landings, Redirects
from topicrawl.frontier.requests import PageRequest, Rejection, Request
from topicrawl.frontier.rescoring import Rescoring
from topicrawl.frontier.scheduler import Aftermath
from topicrawl.frontier.sitemaps import Sitemaps
from topicrawl.frontier.states import Trigger, UrlStates
from topicrawl.frontier.sweeps import Reconsideration
from topicrawl.frontier.traps import Traps
from topicrawl.frontier.url_dedup import DuplicateUrlFilter
from topicrawl.pipeline.outcome import Lesson, Outcome
from topicrawl.pipeline.parsed import Parsed
from topicrawl.store.reasons import READ, Reason
from topicrawl.store.sections import SectionTable
from topicrawl.store.urls import Role, UrlRecord, UrlTable

_DUPLICATE_COST = 4  # In further fetches, for its section: one copy foretells more, far better than one miss does.


@dataclass(frozen=True, slots=True)
class Learners:
    """What decides which links come next, and learns that from the pages."""

    traps: Traps
    url_dedup: DuplicateUrlFilter
    sections: SectionTable
    rescoring: Rescoring


class Frontier:
    def __init__(
        self,
        urls: UrlTable,
        states: UrlStates,
        admission: Admission,
        outlinks: OutlinkBuffer,
        redirects: Redirects,
        landings: Landings,
        sitemaps: Sitemaps,
        reconsideration: Reconsideration,
        learners: Learners,
    ) -> None:
        self._urls = urls
        self._states = states
        self._admission = admission
        self._outlinks = outlinks
        self._redirects = redirects
        self._landings = landings
        self._sitemaps = sitemaps
        self._reconsideration = reconsideration
        self._learners = learners

    def report(self, record: UrlRecord, outcome: Outcome, *, follows_redirect: bool = True) -> None:
        traps, url_dedup = self._learners.traps, self._learners.url_dedup
        lesson = outcome.lesson
        was_read_before = record.reason in READ
        if outcome.is_miss:
            traps.take_miss(record)
            self._learners.rescoring.learn(record, 0.0)
        if lesson and traps.take_page(
            record, lesson.signatures, is_copy=lesson.is_same and not lesson.observation.is_weak
        ):
            self._reconsideration.request(Trigger.NEWS)
        if outcome.is_withdrawn:
            self._admission.reopen(self._urls.pointing_at(record.id), Trigger.RULE)
            self._urls.set_links(record.id, [])

        self._states.settle(record, outcome.verdict)

        if outcome.redirect:
            (self._redirects.follow if follows_redirect else self._redirects.note)(record, outcome.redirect)
            url_dedup.observe_redirect(record)
        if lesson:
            url_dedup.observe(record, lesson.observation)
            if record.role in (Role.EXAMPLE, Role.COUNTER_EXAMPLE):
                self._learners.rescoring.topic_changed()
        if outcome.links:
            if record.role != Role.LINK:
                self._landings.note(record)
            self._outlinks.add(record, outcome.links, was_read_before=was_read_before)
        if lesson and outcome.links:
            self._learn(record, lesson)
        url_dedup.release(record.id)

    def take_wrong_guess(self, record: UrlRecord, parsed: Parsed) -> bool:
        return self._sitemaps.take_wrong_guess(record, parsed)

    def reject(self, record: UrlRecord, rejection: Rejection) -> None:
        """It may not be fetched, or has been given up."""
        if not self._sitemaps.take_wrong_guess(record, None):
            self._states.move(record, *rejection)
        self._learners.url_dedup.release(record.id)

    def note_answer(self, request: Request, aftermath: Aftermath, problem: str) -> None:
        """What an answer means for other URLs, and for one that will be tried again."""
        if aftermath.revived:
            self._admission.reopen(self._urls.with_ids(aftermath.revived), Trigger.RETRY)
        if news := aftermath.robots:
            self._sitemaps.take(news, request.depth)
            if news.has_changed:
                self._reconsideration.request(Trigger.ROBOTS)
        if isinstance(request, PageRequest) and aftermath.has_failed:
            record = self._urls.get(request.url_id)
            record.attempts = request.attempts
            if record.reason == Reason.FETCHING:
                self._states.move(record, Reason.FETCHING, f"{problem}; it will be tried again")
            self._learners.url_dedup.release(record.id)

    def _learn(self, record: UrlRecord, lesson: Lesson) -> None:
        is_gain = record.reason == Reason.KEPT and not lesson.is_copy
        self._learners.sections.add(record.url, fetched=_DUPLICATE_COST if lesson.is_copy else 0, kept=is_gain)
        self._learners.rescoring.learn(record, lesson.worth)
        self._learners.rescoring.refit_if_due()
