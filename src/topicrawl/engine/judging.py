"""Decides what becomes of a page that has been read, stores it, and passes its links to the frontier."""

from topicrawl.engine.crawl import Crawl
from topicrawl.engine.reading import ListingReading, PageReading
from topicrawl.focus.topic import KEEP, Example, Judgement
from topicrawl.store.pages import Content, Twin
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, Role, Standing

# A duplicate's links are still followed, since a lost page is worse than a wasted fetch, but they tend to lead to more
# duplicates, so the page lends them only this much of its relevance.
_DUPLICATE_DISCOUNT = 0.2


class Judge:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl

    def take_listing(self, entry: Entry, reading: ListingReading) -> None:
        frontier = self._crawl.frontier
        frontier.finish(entry, Reason.LISTING, f"it names {len(reading.links)} URLs")
        if entry.role != Role.LINK:
            frontier.note_landing(entry)
        frontier.add_links(entry, reading.links, Standing.ENDORSED, None)

    def take_page(self, entry: Entry, reading: PageReading, *, is_truncated: bool) -> None:
        crawl, content = self._crawl, reading.content
        judgement = self._judge(entry, reading)
        twins = crawl.pages.twins_of(content.fingerprint) if content.text else []
        if not content.rights.may_keep:
            crawl.frontier.finish(entry, Reason.NOINDEX)
        elif not content.text:
            crawl.frontier.finish(entry, Reason.EMPTY)
        else:
            self._store(entry, content, judgement, twins, "only its start was read" if is_truncated else None)
        if entry.role == Role.COUNTER_EXAMPLE:
            return
        if entry.role != Role.LINK:
            crawl.frontier.note_landing(entry)
        is_endorsed = judgement.relevance >= KEEP or entry.role != Role.LINK
        standing = Standing.ENDORSED if is_endorsed else Standing.LINKED
        relevance = judgement.relevance * (_DUPLICATE_DISCOUNT if twins else 1)
        crawl.frontier.add_links(
            entry, reading.links, standing if content.rights.may_follow else Standing.NOFOLLOW, relevance
        )
        crawl.frontier.add_invalid(entry, reading.unusable_links)
        if entry.reason in (Reason.KEPT, Reason.OFF_TOPIC) and not twins and crawl.scorer.is_learning:
            crawl.sections.add(entry.url, kept=entry.reason == Reason.KEPT)
            crawl.scorer.learn(reading.features, judgement)
            crawl.rescoring.after_learning()

    def _judge(self, entry: Entry, reading: PageReading) -> Judgement:
        crawl = self._crawl
        if entry.role not in (Role.EXAMPLE, Role.COUNTER_EXAMPLE):
            return crawl.topic.judge(reading.features)
        if reading.features.length:
            crawl.topic.add_example(Example.of(reading.features, is_positive=entry.role == Role.EXAMPLE))
            crawl.save_examples()
            crawl.scorer.refresh()
        return Judgement(float(entry.role == Role.EXAMPLE), crawl.topic.judge(reading.features).topic)

    def _store(self, entry: Entry, content: Content, judgement: Judgement, twins: list[Twin], note: str | None) -> None:
        """Of pages that say the same, the best is stored, whichever came first."""
        crawl = self._crawl
        rivals = [(crawl.urls.get(twin.id), twin) for twin in twins]
        best = min(rivals, key=lambda rival: _rank(rival[0].url, rival[1].relevance), default=None)
        if best and _rank(best[0].url, best[1].relevance) < _rank(entry.url, judgement.relevance):
            crawl.frontier.finish(entry, Reason.DUPLICATE, _likeness(best[1]), best[0].id)
            return
        for rival, twin in rivals:
            crawl.pages.remove(rival.id, successor=entry.id)
            for alias in crawl.urls.pointing_at(rival.id):
                if alias.reason == Reason.DUPLICATE:
                    crawl.frontier.finish(alias, Reason.DUPLICATE, alias.detail, entry.id)
            crawl.frontier.finish(rival, Reason.DUPLICATE, _likeness(twin), entry.id)
        crawl.pages.add(entry.id, content, judgement)
        crawl.pages.add_fingerprint(content.fingerprint, entry.id)
        crawl.frontier.finish(entry, Reason.KEPT if judgement.relevance >= KEEP else Reason.OFF_TOPIC, note)


def _rank(url: str, relevance: float) -> tuple[bool, bool, int, float, str]:
    """Lower is better: on topic, then the plainest URL."""
    return relevance < KEEP, "?" in url, len(url.partition("//")[2]), -relevance, url.replace("http:", "httpz:", 1)


def _likeness(twin: Twin) -> str:
    return "the same text" if twin.resemblance == 1 else f"about {twin.resemblance:.0%} of the text is the same"
