"""Judges a page that has been read, learns from it, and passes its links to the frontier."""

from topicrawl.engine.crawl import Crawl
from topicrawl.engine.keeping import Keeper
from topicrawl.engine.reading import ListingReading, PageReading
from topicrawl.focus.topic import KEEP, Example, Judgement, Topic
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.urls import Entry, Role, Standing

# A duplicate's links are still followed, since a lost page is worse than a wasted fetch, but they tend to lead to more
# duplicates, so the page lends them only this much of its relevance.
_DUPLICATE_DISCOUNT = 0.2
_OTHER_LANGUAGE_DISCOUNT = 0.4
_DUPLICATE_COST = 4  # In further fetches, for its section: one copy foretells more, far better than one miss does.
_EXAMPLE_ROLES = (Role.EXAMPLE, Role.COUNTER_EXAMPLE)


class Judge:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._keeper = Keeper(crawl.urls, crawl.pages, crawl.languages)

    def take_listing(self, entry: Entry, reading: ListingReading) -> None:
        frontier = self._crawl.frontier
        self._crawl.urls.finish(entry, Reason.LISTING, f"it names {len(reading.links)} URLs")
        if entry.role != Role.LINK:
            frontier.note_landing(entry)
        frontier.add_links(entry, reading.links, Standing.ENDORSED, None)

    def take_page(self, entry: Entry, reading: PageReading, *, is_truncated: bool) -> None:
        crawl, content = self._crawl, reading.content
        if entry.role in _EXAMPLE_ROLES and reading.features.length:
            crawl.topic.add_example(Example.of(reading.features, is_positive=entry.role == Role.EXAMPLE))
            crawl.save_examples()
            crawl.scorer.refresh()
        judgement = judge_read(crawl.topic, entry, reading)
        is_copy = self._keeper.take(entry, content, judgement, is_truncated=is_truncated)
        if entry.role == Role.COUNTER_EXAMPLE:
            return
        if entry.role != Role.LINK:
            crawl.frontier.note_landing(entry)
        is_endorsed = judgement.relevance >= KEEP or entry.role != Role.LINK
        standing = Standing.ENDORSED if is_endorsed else Standing.LINKED
        relevance = judgement.relevance * (_DUPLICATE_DISCOUNT if is_copy else 1)
        relevance *= _OTHER_LANGUAGE_DISCOUNT if entry.reason == Reason.OTHER_LANGUAGE else 1
        host = crawl.hosts.of(entry.url)
        template = crawl.templates.of(host.id, host.pages)
        links = [link._replace(label="navigation") if link.block in template else link for link in reading.links]
        if wanted := [link for link in reading.translations if link.language in crawl.languages.wanted]:
            links = list({link.key: link for link in links + wanted}.values())
        crawl.frontier.add_links(entry, links, standing if content.rights.may_follow else Standing.NOFOLLOW, relevance)
        crawl.frontier.add_invalid(entry, reading.unusable_links)
        if is_copy:
            crawl.sections.add(entry.url, fetched=_DUPLICATE_COST)
        if entry.reason in JUDGED and not is_copy and crawl.scorer.is_learning:
            crawl.sections.add(entry.url, kept=entry.reason == Reason.KEPT)
            crawl.scorer.learn(entry.url, reading.features, judgement, is_kept=entry.reason == Reason.KEPT)
            crawl.rescoring.after_learning()


def judge_read(topic: Topic, entry: Entry, reading: PageReading) -> Judgement:
    """An example is what the user says it is."""
    judgement = topic.judge(reading.features)
    return Judgement(float(entry.role == Role.EXAMPLE), judgement.topic) if entry.role in _EXAMPLE_ROLES else judgement
