"""Settles the verdicts of each host's pages: as it grows, after a mark, and at the end of a run."""

import math
from collections.abc import Callable, Iterator

from topicrawl.focus.evidence import Evidence
from topicrawl.focus.marks import Marked
from topicrawl.focus.settling import Settled, settle
from topicrawl.focus.site import Site
from topicrawl.focus.subsites import links_within, subsites
from topicrawl.frontier.states import UrlStates
from topicrawl.models.timings import Stage, timed
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.corrections import Marks
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import Reason
from topicrawl.store.sections import SectionTable
from topicrawl.store.urls import UrlRecord, UrlTable

# A larger host is settled in parts, by the order of its URLs, which bounds the memory and the time of a step. Its best
# pages are put beside each part, lest the best of a part far from the topic pass for the best of the site.
_PAGES_AT_ONCE, _BEST_PAGES = 4000, 20


class Settling:
    def __init__(
        self,
        urls: UrlTable,
        pages: PageTable,
        sections: SectionTable,
        marks: Marks,
        states: UrlStates,
        relevance: Relevance,
    ) -> None:
        self._urls = urls
        self._pages = pages
        self._evidence = pages.evidence
        self._sections = sections
        self._marks = marks
        self._states = states
        self._relevance = relevance
        self._steps: Iterator[None] | None = None
        self.before_step: Callable[[], None] = lambda: None
        """Writes down the links that are still held."""
        self.after_step: Callable[[dict[int, float], list[UrlRecord]], None] = lambda _relevances, _newly_kept: None

    @property
    def is_pending(self) -> bool:
        return bool(self._steps or self._evidence.due)

    def step(self) -> None:
        if not self.is_pending:
            return
        self.before_step()
        self._steps = self._steps or self._settle_host(next(iter(self._evidence.due)))
        try:
            next(self._steps)
        except StopIteration:
            self._steps = None

    def abandon(self) -> None:
        """The host that is half settled, since its evidence is about to change."""
        self._steps = None

    def complete(self) -> None:
        """Until every verdict is that of the crawl as it now is."""
        self.before_step()
        while self._steps:
            self.step()
        for host, waiting, changes in self._evidence.settlements():
            if changes or waiting != self._urls.count_waiting(host):
                self._evidence.due[host] = None
        while self.is_pending:
            self.step()

    def _settle_host(self, host: int) -> Iterator[None]:
        del self._evidence.due[host]
        (before,) = self._evidence.settlements(host)
        ids, waiting = self._evidence.ids_of(host), self._urls.count_waiting(host)
        parts = math.ceil(len(ids) / _PAGES_AT_ONCE)
        best = self._evidence.ids_of(host, best=_BEST_PAGES) if parts > 1 else []
        for part in range(parts):
            if part:
                yield
            self._settle_part(ids[part * len(ids) // parts : (part + 1) * len(ids) // parts], best, waiting // parts)
        self._evidence.note_settled(before, len(ids), waiting)

    @timed(Stage.JUDGING)
    def _settle_part(self, ids: list[int], best: list[int], waiting: int) -> None:
        evidence = self._evidence.with_ids([*ids, *best])
        if not (records := sorted(self._urls.with_ids(list(evidence)), key=lambda record: record.url)):
            return
        links = self._evidence.links_among([record.id for record in records])
        relevance, wanted = self._relevance, set(ids)
        settled: dict[int, Settled] = {}
        for places in subsites([record.url for record in records], links):
            own = [records[place] for place in places]
            urls, unread = [record.url for record in own], waiting * len(own) // len(records)
            site = Site(urls, [evidence[record.id] for record in own], links_within(places, links), unread)
            verdicts = settle(relevance.topic, site, *self._marked(own), relevance.min_relevance)
            settled |= {
                record.id: verdict for record, verdict in zip(own, verdicts, strict=True) if record.id in wanted
            }
        records = [record for record in records if record.id in wanted]
        for url_id, verdict in settled.items():
            self._pages.set_verdict(url_id, verdict.relevance, verdict.topic, verdict.grounds)
        self._evidence.set_worth_asking({url_id: verdict.worth_asking for url_id, verdict in settled.items()})
        newly_kept = self._give_reasons(records, [settled[record.id].relevance for record in records])
        self.after_step({url_id: verdict.relevance for url_id, verdict in settled.items()}, newly_kept)

    def _marked(self, records: list[UrlRecord]) -> tuple[Marked, Marked]:
        """On topic, and off. A mark on a page that has since become a duplicate holds for its twin."""
        marked = self._urls.with_keys(list(self._marks.keys))
        said = {self._urls.end_of(marked[key]).id: is_on for key, is_on in self._marks.keys.items() if key in marked}
        words = [said.pop(record.id, self._relevance.users_word(record)) for record in records]
        found = self._evidence.with_ids(list(said))

        def of_kind(is_on: bool) -> Marked:
            elsewhere: list[Evidence] = [found[url_id] for url_id in said if url_id in found and said[url_id] == is_on]
            return Marked([place for place, word in enumerate(words) if word == is_on], elsewhere)

        return of_kind(True), of_kind(False)

    def _give_reasons(self, records: list[UrlRecord], relevances: list[float]) -> list[UrlRecord]:
        """Returns those that were not kept before, and now are."""
        languages = self._pages.languages([record.id for record in records])
        reasons = [
            self._relevance.reason(record, relevance, languages[record.id])
            for record, relevance in zip(records, relevances, strict=True)
        ]
        gains = [
            (reason == Reason.KEPT) - (record.reason == Reason.KEPT)
            for record, reason in zip(records, reasons, strict=True)
        ]
        self._states.rejudge(records, reasons)
        for record, gain in zip(records, gains, strict=True):
            if gain:
                self._sections.add(record.url, kept=gain)
        return [record for record, gain in zip(records, gains, strict=True) if gain > 0]
