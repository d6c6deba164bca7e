"""Stores a page unless a better copy is there. Of pages that say the same, the best is kept, whichever came first."""

from topicrawl.focus.topic import Judgement
from topicrawl.pipeline.outcome import Displaced, Verdict
from topicrawl.pipeline.parsed import ParsedPage
from topicrawl.pipeline.relevance import Relevance
from topicrawl.store.corrections import Removals
from topicrawl.store.pages import Duplicate, PageTable
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import UrlRecord, UrlTable

_FULLER = 1.5  # Times the text of its duplicate: about what makes two pages less alike than the usual threshold.


class NearDuplicateFilter:
    def __init__(self, urls: UrlTable, pages: PageTable, removals: Removals, relevance: Relevance) -> None:
        self._relevance = relevance
        self._urls = urls
        self._pages = pages
        self._removals = removals

    def resembling(self, page: ParsedPage) -> dict[int, float]:
        """The stored pages that say the same, with the share of text in common."""
        return self._pages.resembling(page.content.fingerprint) if page.content.text else {}

    def store(
        self, record: UrlRecord, page: ParsedPage, judgement: Judgement, reason: Reason, resembling: dict[int, float]
    ) -> Verdict:
        """`reason` is the one that it has if it is stored."""
        content = page.content
        if not content.rights.may_keep:
            return Verdict(Reason.NOINDEX)
        if page.is_shell or not content.text:
            return Verdict(Reason.SHELL if page.is_shell else Reason.EMPTY, page.note)
        new = Duplicate(record.id, judgement.relevance, content.is_canonical, 1.0, content.fingerprint.size)
        rivals = [
            (self._urls.get(url_id), self._pages.duplicate(url_id, share)) for url_id, share in resembling.items()
        ]
        if better := self._better_than(record.url, reason, new, rivals):
            return Verdict(Reason.DUPLICATE, _likeness(better), better.id)
        for _, rival in rivals:
            # A fuller page does not stand for its part, or another that has the same part would pass for its copy.
            self._pages.remove(rival.id, successor=None if _is_fuller(new, rival) else record.id)
        self._pages.add(record, content, judgement, page.features.vector)
        self._pages.add_fingerprint(content.fingerprint, record.id)
        displaced = [Displaced(rival.id, _likeness(rival)) for _, rival in rivals]
        return Verdict(reason, _detail(page, reason), displaced=displaced)

    def _better_than(
        self, url: str, reason: Reason, new: Duplicate, rivals: list[tuple[UrlRecord, Duplicate]]
    ) -> Duplicate | None:
        for record, rival in rivals:
            if record.key in self._removals.keys:  # A copy of a removed page must not bring it back.
                return rival
        languages = self._pages.languages([record.id for record, _ in rivals]) if rivals else {}
        ranked = [
            (
                _rank(record.url, self._relevance.reason(record, rival.relevance, languages[record.id]), rival, new),
                rival,
            )
            for record, rival in rivals
        ]
        best = min(ranked, key=lambda pair: pair[0], default=None)
        return best[1] if best and best[0] < _rank(url, reason, new, new) else None


def _detail(page: ParsedPage, reason: Reason) -> str | None:
    if reason == Reason.OTHER_LANGUAGE:
        return f"it is in {page.content.language}"
    if page.content.unreadable:
        return f"unreadable, so judged by its URL: {page.content.unreadable}"
    return page.note


def _is_fuller(one: Duplicate, other: Duplicate) -> bool:
    return one.size > _FULLER * other.size


def _rank(url: str, reason: str, page: Duplicate, new: Duplicate) -> tuple[bool, int, bool, bool, int, float, str]:
    """Lower is better: kept, then with far more text than the new page, then canonical, then the plainest URL."""
    lack = _is_fuller(new, page) - _is_fuller(page, new)
    length = len(url.partition("//")[2])
    spelling = url.replace("http:", "httpz:", 1)
    return reason != Reason.KEPT, lack, not page.is_canonical, "?" in url, length, -page.relevance, spelling


def _likeness(duplicate: Duplicate) -> str:
    if duplicate.resemblance == 1:
        return "the same text"
    return f"about {duplicate.resemblance:.0%} of the text is the same"
