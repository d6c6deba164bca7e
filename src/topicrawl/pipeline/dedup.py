"""Stores a page unless a better copy is there. Of pages that say the same, the best is kept, whichever came first."""

from topicrawl.focus.topic import Judgement
from topicrawl.pages.differences import Likeness
from topicrawl.pipeline.copies import Copy
from topicrawl.pipeline.outcome import Displaced, Verdict
from topicrawl.pipeline.parsed import ParsedPage
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.corrections import Removals, Restorations
from topicrawl.store.pages import Duplicate, PageTable
from topicrawl.store.reasons import SAME_TEXT, Guess, Reason
from topicrawl.store.urls import UrlRecord, UrlTable

_FULLER = 1.5  # Times the text of its duplicate: about what makes two pages less alike than the usual threshold.


class NearDuplicateFilter:
    def __init__(
        self,
        urls: UrlTable,
        pages: PageTable,
        removals: Removals,
        restorations: Restorations,
        relevance: Relevance,
    ) -> None:
        self._relevance = relevance
        self._urls = urls
        self._pages = pages
        self._removals = removals
        self._restorations = restorations

    def store(
        self, record: UrlRecord, page: ParsedPage, judgement: Judgement, reason: Reason, copies: list[Copy]
    ) -> Verdict:
        """`reason` is the one that it has if it is stored."""
        content = page.content
        if not content.rights.may_keep:
            return Verdict(Reason.NOINDEX)
        if page.is_shell or not content.text:
            return Verdict(Reason.SHELL if page.is_shell else Reason.EMPTY, page.note)
        new = Duplicate(record.id, judgement.relevance, content.is_canonical, content.fingerprint.size)
        displaced: list[Displaced] = []
        for copy in copies:
            rival = self._urls.get(copy.id)
            if self._is_better(rival, copy, record.url, reason, new):
                if self._may_drop(record, copy):
                    return Verdict(Reason.DUPLICATE, _likeness(copy), copy.id)
            # Stored pages differ from each other, so only one that says more than each may stand for several.
            elif self._may_drop(rival, copy) and (not displaced or copy.likeness == Likeness.FULLER):
                displaced.append(Displaced(copy.id, _likeness(copy)))
        for url_id, _ in displaced:
            self._pages.forget(url_id)
        self._pages.add(record, content, judgement, page.features.vector)
        return Verdict(reason, _detail(page, reason), displaced=displaced)

    def give_way(self, record: UrlRecord, copies: list[Copy]) -> tuple[UrlRecord, Verdict] | None:
        """For a page that is stored beside its copies. If one of those is better: that one, and its new verdict."""
        page = self._pages.duplicate(record.id)
        for copy in copies:
            rival = self._urls.get(copy.id)
            if self._is_better(rival, copy, record.url, Reason(record.reason), page) and self._may_drop(record, copy):
                self._pages.forget(record.id)
                return rival, Verdict(
                    Reason(rival.reason), rival.detail, displaced=[Displaced(record.id, _likeness(copy))]
                )
        return None

    def _may_drop(self, record: UrlRecord, copy: Copy) -> bool:
        """The very same text is no guess, so only a URL that was restored by name is kept beside it."""
        if copy.share == 1:
            return not self._restorations.names(record.url)
        return not self._restorations.covers(record.url, Guess.DUPLICATE)

    def _is_better(self, rival: UrlRecord, copy: Copy, url: str, reason: Reason, new: Duplicate) -> bool:
        if rival.key in self._removals.keys:  # A copy of a removed page must not bring it back.
            return True
        stored = self._pages.duplicate(rival.id)
        its_reason = self._relevance.reason(rival, stored.relevance, self._pages.languages([rival.id])[rival.id])
        is_fuller = copy.likeness == Likeness.POORER or stored.size > _FULLER * new.size
        is_poorer = copy.likeness == Likeness.FULLER or new.size > _FULLER * stored.size
        return _rank(rival.url, its_reason, stored, is_poorer) < _rank(url, reason, new, is_fuller)


def _detail(page: ParsedPage, reason: Reason) -> str | None:
    if reason == Reason.OTHER_LANGUAGE:
        return f"it is in {page.content.language}"
    if page.content.unreadable:
        return f"unreadable, so judged by its URL: {page.content.unreadable}"
    return page.note


def _rank(url: str, reason: str, page: Duplicate, says_less: bool) -> tuple[bool, bool, bool, bool, int, float, str]:
    """Lower is better: kept, then with more to say, then canonical, then the plainest URL."""
    length = len(url.partition("//")[2])
    spelling = url.replace("http:", "httpz:", 1)
    return reason != Reason.KEPT, says_less, not page.is_canonical, "?" in url, length, -page.relevance, spelling


def _likeness(copy: Copy) -> str:
    return SAME_TEXT if copy.share == 1 else f"about {copy.share:.0%} of the text is the same"
