"""Gives a page that has been read its reason, and stores it unless a better copy is there."""

from topicrawl.engine.reading import PageReading
from topicrawl.engine.verdicts import Verdicts
from topicrawl.focus.topic import Judgement
from topicrawl.store.pages import PageTable, Twin
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Entry, UrlTable

_FULLER = 1.5  # Times the text of its duplicate: about what makes two pages less alike than the usual threshold.


class Keeper:
    def __init__(self, urls: UrlTable, pages: PageTable, verdicts: Verdicts) -> None:
        self._urls, self._pages, self._verdicts = urls, pages, verdicts

    def take(self, entry: Entry, reading: PageReading, judgement: Judgement, resembling: dict[int, float]) -> None:
        content, twins = reading.content, [self._pages.twin(page, share) for page, share in resembling.items()]
        if not content.rights.may_keep:
            self._urls.finish(entry, Reason.NOINDEX)
        elif reading.is_shell or not content.text:
            self._urls.finish(entry, Reason.SHELL if reading.is_shell else Reason.EMPTY, reading.note)
        else:
            note = f"unreadable, so judged by its URL: {content.unreadable}" if content.unreadable else reading.note
            self._store(entry, reading, judgement, twins, note)

    def _store(
        self, entry: Entry, reading: PageReading, judgement: Judgement, twins: list[Twin], note: str | None
    ) -> None:
        """Of pages that say the same, the best is stored, whichever came first."""
        urls, pages, content = self._urls, self._pages, reading.content
        rivals = [(urls.get(twin.id), twin) for twin in twins]
        reason = self._verdicts.reason(entry, judgement.relevance, content.language)
        note = f"it is in {content.language}" if reason == Reason.OTHER_LANGUAGE else note
        own = Twin(entry.id, judgement.relevance, content.is_canonical, 1.0, content.fingerprint.size)
        best = min(rivals, key=lambda rival: _rank(rival[0].url, rival[0].reason, rival[1], own), default=None)
        # A copy of a removed page must not bring it back.
        removed = next((rival for rival in rivals if rival[0].key in self._verdicts.removals.keys), None)
        if (best := removed or best) and (
            removed or _rank(best[0].url, best[0].reason, best[1], own) < _rank(entry.url, reason, own, own)
        ):
            urls.finish(entry, Reason.DUPLICATE, _likeness(best[1]), best[0].id)
            return
        for rival, twin in rivals:
            # A fuller page does not stand for its part, or another that has the same part would pass for its copy.
            pages.remove(rival.id, successor=None if _is_fuller(own, twin) else entry.id)
            for alias in urls.pointing_at(rival.id):
                if alias.reason != Reason.REDIRECT:
                    urls.finish(alias, Reason(alias.reason), alias.detail, entry.id)
            urls.finish(rival, Reason.DUPLICATE, _likeness(twin), entry.id)
        pages.add(entry, content, judgement, reading.features.vector)
        pages.add_fingerprint(content.fingerprint, entry.id)
        urls.finish(entry, reason, note)


def _is_fuller(one: Twin, other: Twin) -> bool:
    return one.size > _FULLER * other.size


def _rank(url: str, reason: str, page: Twin, new: Twin) -> tuple[bool, int, bool, bool, int, float, str]:
    """Lower is better: kept, then with far more text than the new page, then canonical, then the plainest URL."""
    lack = _is_fuller(new, page) - _is_fuller(page, new)
    length, spelling = len(url.partition("//")[2]), url.replace("http:", "httpz:", 1)
    return reason != Reason.KEPT, lack, not page.is_canonical, "?" in url, length, -page.relevance, spelling


def _likeness(twin: Twin) -> str:
    return "the same text" if twin.resemblance == 1 else f"about {twin.resemblance:.0%} of the text is the same"
