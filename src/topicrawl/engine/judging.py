"""Judges a page that has been read, learns from it, and passes its links to the frontier."""

from collections import deque

from topicrawl.engine.crawl import Crawl
from topicrawl.engine.keeping import Keeper
from topicrawl.engine.reading import FoundLink, ListingReading, PageReading
from topicrawl.engine.verdicts import EXAMPLE_ROLES
from topicrawl.focus.evidence import Parent
from topicrawl.focus.examples import Example
from topicrawl.store.observations import Observation
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.urls import Entry, Role, Standing

# A duplicate's links are still followed, since a lost page is worse than a wasted fetch, but they tend to lead to more
# duplicates, so the page lends them only this much of its relevance.
_DUPLICATE_DISCOUNT = 0.2
_OTHER_LANGUAGE_DISCOUNT = 0.4
_DUPLICATE_COST = 4  # In further fetches, for its section: one copy foretells more, far better than one miss does.
HARVEST_PAGES = 100


class Judge:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._keeper = Keeper(crawl.urls, crawl.pages, crawl.verdicts)
        self._latest: deque[bool] = deque(maxlen=HARVEST_PAGES)

    @property
    def is_dry(self) -> bool:
        """Whether too few of this run's latest pages were kept."""
        return (
            len(self._latest) == HARVEST_PAGES and sum(self._latest) < HARVEST_PAGES * self._crawl.settings.min_harvest
        )

    def take_listing(self, entry: Entry, reading: ListingReading) -> None:
        self._crawl.urls.finish(
            entry, Reason.LISTING, f"it names {len(reading.links)} URLs{', and was read no further' * reading.is_cut}"
        )
        if entry.role != Role.LINK:
            self._crawl.frontier.note_landing(entry)
        self._crawl.linking.add(entry, reading.links, Standing.ENDORSED, None)

    def take_page(self, entry: Entry, reading: PageReading, *, is_again: bool) -> None:
        """A page that is read again teaches nothing: it would pass for a copy of itself."""
        crawl, content = self._crawl, reading.content
        if entry.role in EXAMPLE_ROLES and reading.features.length and not is_again:
            crawl.verdicts.add_example(Example.of(reading.features, is_positive=entry.role == Role.EXAMPLE))
            crawl.scorer.topic_changed()
        judgement = crawl.verdicts.judge(entry, reading.features)
        resembling = crawl.pages.resembling(content.fingerprint) if content.text else {}
        observation = None if is_again else self._observe(entry, reading, resembling)
        self._keeper.take(entry, reading, judgement, resembling)
        crawl.records.add(entry, reading.harvest, judgement.relevance)
        if observation:
            crawl.skipping.observe(entry, observation)
        is_copy = bool(resembling)
        if entry.role == Role.COUNTER_EXAMPLE:
            return
        if entry.role != Role.LINK:
            crawl.frontier.note_landing(entry)
        standing = Standing.ENDORSED if judgement.is_in_focus or entry.role != Role.LINK else Standing.LINKED
        is_foreign = entry.reason == Reason.OTHER_LANGUAGE
        lent = judgement.relevance * (_DUPLICATE_DISCOUNT if is_copy else _OTHER_LANGUAGE_DISCOUNT if is_foreign else 1)
        standing = standing if content.rights.may_follow else Standing.NOFOLLOW
        crawl.linking.add(entry, self._links(entry, reading), standing, Parent(lent, judgement.subject))
        crawl.frontier.add_invalid(entry, reading.unusable_links)
        if is_again:
            return
        is_gain = entry.reason == Reason.KEPT and not is_copy
        self._latest.append(is_gain)
        crawl.sections.add(entry.url, fetched=_DUPLICATE_COST * is_copy, kept=is_gain)
        crawl.scorer.learn(entry, judgement.relevance * (entry.reason in JUDGED and not is_copy and not is_foreign))
        crawl.rescoring.after_learning()

    def _observe(self, entry: Entry, reading: PageReading, resembling: dict[int, float]) -> Observation:
        observation, is_same = self._crawl.clusters.place(entry.id, reading.traits, resembling)
        if self._crawl.traps.take_page(entry, reading.traits, is_copy=is_same and not observation.is_weak):
            self._crawl.frontier.reconsider([Reason.TRAP])
        return observation._replace(is_weak=True) if reading.is_shell else observation

    def _links(self, entry: Entry, reading: PageReading) -> list[FoundLink]:
        crawl = self._crawl
        host = crawl.hosts.of(entry.url)
        template = crawl.templates.of(host.id, host.pages)
        links = [link._replace(label="navigation") if link.block in template else link for link in reading.links]
        wanted = [link for link in reading.translations if link.language in crawl.settings.languages]
        return list({link.key: link for link in links + wanted}.values()) if wanted else links
