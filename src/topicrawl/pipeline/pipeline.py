"""Takes a prepared document into the folder, in one step with no waiting, and says what became of it."""

from collections.abc import Iterable, Sequence

from topicrawl.focus.link_features import Parent
from topicrawl.focus.topic import Judgement
from topicrawl.pages.stand_ins import Kind
from topicrawl.pipeline.content_clusters import ContentClusters
from topicrawl.pipeline.copies import Copies
from topicrawl.pipeline.dedup import NearDuplicateFilter
from topicrawl.pipeline.outcome import Lesson, Links, Outcome, Verdict
from topicrawl.pipeline.parsed import Document, Outlink, ParsedListing, ParsedPage, ReadFailure, Redirect
from topicrawl.pipeline.relevance import Relevance
from topicrawl.pipeline.stand_ins import StandIns
from topicrawl.pipeline.versions import Versions
from topicrawl.store.lastmods import LastmodTable
from topicrawl.store.reasons import JUDGED, SAYS_NOT_FOUND, Reason
from topicrawl.store.records import RecordTable
from topicrawl.store.renderings import RenderingTable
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
        stand_ins: StandIns,
        copies: Copies,
        dedup: NearDuplicateFilter,
        clusters: ContentClusters,
        records: RecordTable,
        lastmods: LastmodTable,
        renderings: RenderingTable,
    ) -> None:
        self._versions = versions
        self._relevance = relevance
        self._stand_ins = stand_ins
        self._copies = copies
        self._dedup = dedup
        self._clusters = clusters
        self._records = records
        self._lastmods = lastmods
        self._renderings = renderings

    def process(self, record: UrlRecord, document: Document) -> Outcome:
        """The response takes the place of all that the URL has said before."""
        self._versions.archive(record, document)
        sign = document.parsed.script_sign if isinstance(document.parsed, ParsedPage) else None
        self._renderings.note_sign(record.id, sign)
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
                if (unmasked := self._stand_ins.confirm(record, parsed)) is not None:
                    return self._take_stand_in(record, parsed, unmasked)
                return self._take_page(record, parsed, document.judgement)
            case ParsedListing():
                self._lastmods.note(parsed.lastmods, document.response.fetched_at)
                return Outcome(Verdict(Reason.LISTING, parsed.note), links=Links(parsed.links, Standing.ENDORSED))
            case Redirect():
                return Outcome(Verdict(Reason.REDIRECT), redirect=parsed.url)
        assert isinstance(parsed, ReadFailure)
        return _failure(record, parsed)

    def _take_stand_in(self, record: UrlRecord, page: ParsedPage, unmasked: list[int]) -> Outcome:
        assert page.stand_in
        self.forget(unmasked)
        if page.stand_in.kind == Kind.NOT_FOUND:
            return _failure(record, ReadFailure(Reason.GONE, f"HTTP 200, but {SAYS_NOT_FOUND}"), unmasked)
        # A login form may stand in the site's own frame, whose links are as good as any.
        standing = Standing.LINKED if record.role == Role.LINK else Standing.ENDORSED
        parent = Parent(0.0, 0, page.content.language)
        links = Links(page.links, standing if page.content.rights.may_follow else Standing.NOFOLLOW, parent)
        outcome = Outcome(Verdict(Reason.WALL, page.stand_in.kind, unmasked=unmasked), links=links)
        if self._clusters.is_new(record):
            outcome.lesson = Lesson(
                page.signatures, *self._clusters.place(record.id, page, []), is_copy=True, worth=0.0
            )
        return outcome

    def _take_page(self, record: UrlRecord, page: ParsedPage, judgement: Judgement) -> Outcome:
        # A page that is read again teaches nothing: it would pass for a copy of itself.
        is_new = self._clusters.is_new(record)
        if is_new:
            self._relevance.learn_example(record, page.features)
        if judgement.revision not in (None, self._relevance.topic.revision):  # An example has changed the topic.
            judgement = self._relevance.topic.judge(page.features)
        judgement = self._relevance.with_users_word(record, judgement)
        copies = self._copies.of(record, page.content)
        placed = self._clusters.place(record.id, page, copies) if is_new else None
        reason = self._relevance.reason(record, judgement.relevance, page.content.language)
        outcome = Outcome(self._dedup.store(record, page, judgement, reason, copies))
        for found in page.records if page.content.rights.may_keep else ():
            self._records.add(record, found, judgement.relevance)

        is_copy = bool(copies)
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


def _failure(record: UrlRecord, failure: ReadFailure, unmasked: Sequence[int] = ()) -> Outcome:
    is_first_fetch = record.reason == Reason.FETCHING
    was_never_there = failure.reason == Reason.GONE and (is_first_fetch or record.reason == Reason.ERROR)
    verdict = Verdict(Reason.ERROR if was_never_there else failure.reason, failure.detail, unmasked=unmasked)
    is_miss = is_first_fetch and not record.is_listing and failure.reason != Reason.UNSUPPORTED
    return Outcome(verdict, is_miss=is_miss)


def _standing(record: UrlRecord, page: ParsedPage, judgement: Judgement) -> Standing:
    if not page.content.rights.may_follow:
        return Standing.NOFOLLOW
    return Standing.ENDORSED if judgement.is_in_focus or record.role != Role.LINK else Standing.LINKED


def _with_translations(page: ParsedPage, languages: Sequence[str]) -> list[Outlink]:
    wanted = [link for link in page.translations if link.language in languages]
    return list({link.key: link for link in page.links + wanted}.values()) if wanted else page.links
