"""Gives a page that has been read its reason, and stores it unless a better copy is there."""

from topicrawl.engine.verdicts import Verdicts
from topicrawl.focus.topic import Judgement
from topicrawl.store.pages import Content, PageTable, Twin
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, UrlTable


class Keeper:
    def __init__(self, urls: UrlTable, pages: PageTable, verdicts: Verdicts) -> None:
        self._urls, self._pages, self._verdicts = urls, pages, verdicts

    def take(self, entry: Entry, content: Content, judgement: Judgement, *, is_truncated: bool) -> bool:
        """Returns whether a page that says the same was there already."""
        twins = self._pages.twins_of(content.fingerprint) if content.text else []
        if not content.rights.may_keep:
            self._urls.finish(entry, Reason.NOINDEX)
        elif not content.text:
            self._urls.finish(entry, Reason.EMPTY)
        else:
            note = "only its start was read" if is_truncated else None
            if content.unreadable:
                note = f"unreadable, so judged by its URL: {content.unreadable}"
            self._store(entry, content, judgement, twins, note)
        return bool(twins)

    def _store(self, entry: Entry, content: Content, judgement: Judgement, twins: list[Twin], note: str | None) -> None:
        """Of pages that say the same, the best is stored, whichever came first."""
        urls, pages = self._urls, self._pages
        rivals = [(urls.get(twin.id), twin) for twin in twins]
        reason = self._verdicts.reason(judgement.relevance, content.language)
        note = f"it is in {content.language}" if reason == Reason.OTHER_LANGUAGE else note
        best = min(rivals, key=lambda rival: _rank(rival[0].url, rival[0].reason, rival[1].relevance), default=None)
        if best and _rank(best[0].url, best[0].reason, best[1].relevance) < _rank(
            entry.url, reason, judgement.relevance
        ):
            urls.finish(entry, Reason.DUPLICATE, _likeness(best[1]), best[0].id)
            return
        for rival, twin in rivals:
            pages.remove(rival.id, successor=entry.id)
            for alias in urls.pointing_at(rival.id):
                if alias.reason == Reason.DUPLICATE:
                    urls.finish(alias, Reason.DUPLICATE, alias.detail, entry.id)
            urls.finish(rival, Reason.DUPLICATE, _likeness(twin), entry.id)
        pages.add(entry, content, judgement)
        pages.add_fingerprint(content.fingerprint, entry.id)
        urls.finish(entry, reason, note)


def _rank(url: str, reason: str, relevance: float) -> tuple[bool, bool, int, float, str]:
    """Lower is better: kept, then the plainest URL."""
    length = len(url.partition("//")[2])
    return reason != Reason.KEPT, "?" in url, length, -relevance, url.replace("http:", "httpz:", 1)


def _likeness(twin: Twin) -> str:
    return "the same text" if twin.resemblance == 1 else f"about {twin.resemblance:.0%} of the text is the same"
