"""Takes a prepared document into the folder, in one step with no waiting, and says what became of it."""

from collections.abc import Iterable, Sequence

from topicrawl.focus.link_features import Parent
from topicrawl.focus.topic import Judgement
from topicrawl.pipeline.content_clusters import ContentClusters
from topicrawl.pipeline.dedup import NearDuplicateFilter
from topicrawl.pipeline.outcome import Lesson, Links, Outcome, Verdict
from topicrawl.pipeline.parsed import Document, Outlink, ParsedListing, ParsedPage, ReadFailure, Redirect
from topicrawl.pipeline.relevance import Relevance
from topicrawl.pipeline.versions import Versions
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.records import RecordTable
from topicrawl.store.urls import Role, Standing, UrlRecord

# A duplicate's links are still followed, since a lost page is worse than a wasted fetch, but they tend to lead to more
# duplicates, so the page lends them only this much of its relevance.
_DUPLICATE_DISCOUNT = 0.2
_OTHER_LANGUAGE_DISCOUNT = 0.4


class PagePipeline:
    def __init__(
        self,
        versions: Versions,
        relevance: Relevance,
        dedup: NearDuplicateFilter,
        clusters: ContentClusters,
        records: RecordTable,
    ) -> None:
        self._versions = versions
        self._relevance = relevance
        self._dedup = dedup
        self._clusters = clusters
        self._records = records

    def process(self, record: UrlRecord, document: Document) -> Outcome:
        """The response takes the place of all that the URL has said before."""
        self._versions.archive(record, document)
        is_withdrawn, orphans = self._versions.supersede(record, document.parsed)
        outcome = self.take(record, document)
        outcome.is_withdrawn = is_withdrawn
        outcome.orphans = orphans
        return outcome

    def forbid(self, record: UrlRecord) -> Outcome:
        """robots.txt now forbids a URL that was fetched before."""
        is_withdrawn, orphans = self._versions.supersede(record, None)
        return Outcome(Verdict(Reason.ROBOTS), is_withdrawn=is_withdrawn, orphans=orphans)

    def forget(self, url_ids: Iterable[int]) -> None:
        """What these URLs have said, before they are all taken in again."""
        for url_id in url_ids:
            self._versions.forget(url_id)

    def take(self, record: UrlRecord, document: Document) -> Outcome:
        """For a response that is in the archive, of a URL that has no stored page."""
        match parsed := document.parsed:
            case ParsedPage():
                assert document.judgement
                return self._take_page(record, parsed, document.judgement)
            case ParsedListing():
                return Outcome(Verdict(Reason.LISTING, parsed.note), links=Links(parsed.links, Standing.ENDORSED))
            case Redirect():
                return Outcome(Verdict(Reason.REDIRECT), redirect=parsed.url)
        assert isinstance(parsed, ReadFailure)
        is_first_fetch = record.reason == Reason.FETCHING
        was_never_there = parsed.reason == Reason.GONE and (is_first_fetch or record.reason == Reason.ERROR)
        verdict = Verdict(Reason.ERROR if was_never_there else parsed.reason, parsed.detail)
        is_miss = is_first_fetch and not record.is_listing and parsed.reason != Reason.UNSUPPORTED
        return Outcome(verdict, is_miss=is_miss)

    def _take_page(self, record: UrlRecord, page: ParsedPage, judgement: Judgement) -> Outcome:
        # A page that is read again teaches nothing: it would pass for a copy of itself.
        is_new = self._clusters.is_new(record)
        if is_new:
            self._relevance.learn_example(record, page.features)
        if judgement.revision not in (None, self._relevance.topic.revision):  # An example has changed the topic.
            judgement = self._relevance.topic.judge(page.features)
        judgement = self._relevance.with_users_word(record, judgement)
        resembling = self._dedup.resembling(page)
        placed = self._clusters.place(record.id, page, resembling) if is_new else None
        reason = self._relevance.reason(record, judgement.relevance, page.content.language)
        outcome = Outcome(self._dedup.store(record, page, judgement, reason, resembling))
        self._records.add(record, page.records, judgement.relevance)

        is_copy = bool(resembling)
        is_foreign = outcome.verdict.reason == Reason.OTHER_LANGUAGE
        if placed:
            is_worthy = outcome.verdict.reason in JUDGED and not is_copy and not is_foreign
            outcome.lesson = Lesson(page.signatures, *placed, is_copy, judgement.relevance if is_worthy else 0.0)
        if record.role != Role.COUNTER_EXAMPLE:
            discount = _DUPLICATE_DISCOUNT if is_copy else _OTHER_LANGUAGE_DISCOUNT if is_foreign else 1.0
            parent = Parent(discount * judgement.relevance, judgement.subject, page.content.language)
            links = _with_translations(page, self._relevance.languages.wanted)
            outcome.links = Links(links, _standing(record, page, judgement), parent, page.unusable_links)
        return outcome


def _standing(record: UrlRecord, page: ParsedPage, judgement: Judgement) -> Standing:
    if not page.content.rights.may_follow:
        return Standing.NOFOLLOW
    return Standing.ENDORSED if judgement.is_in_focus or record.role != Role.LINK else Standing.LINKED


def _with_translations(page: ParsedPage, languages: Sequence[str]) -> list[Outlink]:
    wanted = [link for link in page.translations if link.language in languages]
    return list({link.key: link for link in page.links + wanted}.values()) if wanted else page.links
