"""Decides whether a page that looks like a wall or like "not found" is taken for one. In doubt it is a real page."""

import math
import re
from dataclasses import replace

from xxhash import xxh3_64_intdigest

from topicrawl.net.messages import Response
from topicrawl.pages.stand_ins import LIKELY, Kind, without_addresses
from topicrawl.pipeline.parsed import ParsedPage, ReadFailure
from topicrawl.store.corrections import Restorations
from topicrawl.store.notices import NoticeTable
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import JUDGED, SAYS_NOT_FOUND, Guess, Reason
from topicrawl.store.urls import UrlRecord, UrlTable, key_for
from topicrawl.text.words import STOP_WORDS, paired_words
from topicrawl.urls.parsing import path_of, readable
from topicrawl.urls.scope import site_of

# The least chances, by what else is known. Of the training's left-out real pages that were written to be mistaken for
# stand-ins, one in fifty is over `_ALONE`.
_WIPING, _ALONE, _AS_PROMISED = 0.2, 0.9, 0.995
_MISSING_ALONE = 0.99  # Manuals say "not found" far more often than they ask for a login.
_TELLING_WORDS = 2
_MIN_SHARE_LEFT = 0.5  # Of a stored page's words, in what may be an edit of it.
_ENDING = re.compile(r"(?:/(?:index|default|print|amp)\b[^/]*|\.\w{1,5})?/*(?:;[^/]*)?$", re.IGNORECASE)


class StandIns:
    def __init__(self, urls: UrlTable, pages: PageTable, notices: NoticeTable, restorations: Restorations) -> None:
        self._urls = urls
        self._pages = pages
        self._notices = notices
        self._restorations = restorations

    def screen(self, response: Response, page: ParsedPage) -> ParsedPage | ReadFailure:
        """By what the crawl knows of this one URL."""
        if not (stand_in := page.stand_in):
            return page
        is_missing = stand_in.kind == Kind.NOT_FOUND
        is_front = path_of(response.url) + response.url.partition("?")[2] == "/"
        is_restored = self._restorations.covers(response.url, Guess.NOT_FOUND if is_missing else Guess.WALL)
        # A shell has yet to say what it is, unless it is a bot check.
        is_waiting = page.is_shell and not (stand_in.kind == Kind.CHALLENGE and stand_in.chance >= _ALONE)
        if is_restored or is_waiting or (is_missing and is_front):
            return replace(page, stand_in=None)
        if stand_in.chance < self._least_chance(response.url, page, is_missing=is_missing):
            return page
        if is_missing:
            return ReadFailure(Reason.GONE, f"HTTP {response.status}, but {SAYS_NOT_FOUND}")
        return replace(page, stand_in=stand_in._replace(chance=1.0))

    def confirm(self, record: UrlRecord, page: ParsedPage) -> list[int] | None:
        """A doubtful page is a stand-in if an unrelated URL of its site has said the same.

        Returns None if it is not, and else the ids of the stored pages that have now turned out to be it too.
        """
        if not page.stand_in:
            return None
        key = xxh3_64_intdigest(f"{site_of(record.url)} {page.stand_in.message}".encode()) - 2**63
        notice = self._notices.meet(key, record.id)
        if page.wall or notice.is_confirmed:
            return []
        first = self._urls.get(notice.first)
        if _may_be_one_page(first, record):
            return None
        self._notices.confirm(key)
        stored = self._urls.end_of(first)
        guess = Guess.NOT_FOUND if page.stand_in.kind == Kind.NOT_FOUND else Guess.WALL
        is_free = stored.reason in (*JUDGED, Reason.EMPTY) and not self._restorations.covers(stored.url, guess)
        return [stored.id] if is_free else []

    def _least_chance(self, url: str, page: ParsedPage, *, is_missing: bool) -> float:
        """A stand-in is not what its link has promised, and not what its URL used to say."""
        record = self._urls.find(key_for(url))
        if record and self._would_wipe(record, page):
            return LIKELY if is_missing else _WIPING
        promised = _promised_words(url, record.features.anchor if record else "")
        title = set(paired_words(without_addresses(page.content.title))) - STOP_WORDS
        if title and 2 * len(title & promised) >= len(title):
            return math.inf if is_missing else _AS_PROMISED
        said = {*title, *paired_words(without_addresses(page.content.text))}
        if sum(map(str.isalpha, promised)) >= _TELLING_WORDS and not promised & said:
            return LIKELY
        return _MISSING_ALONE if is_missing else _ALONE

    def _would_wipe(self, record: UrlRecord, page: ParsedPage) -> bool:
        """Whether the URL has a stored text, of which this leaves little."""
        if not (stored := self._pages.body(self._urls.end_of(record).id)):
            return False
        before = set(paired_words(stored.text))
        return len(before.intersection(paired_words(page.content.text))) < _MIN_SHARE_LEFT * len(before)


def _promised_words(url: str, anchor: str) -> set[str]:
    """Those of its link's text, and of the last part of its path."""
    return set(paired_words(f"{without_addresses(anchor)} {readable(_name_in(url))}")) - STOP_WORDS


def _name_in(url: str) -> str:
    return _ENDING.sub("", path_of(url)).rpartition("/")[2].lower()


def _may_be_one_page(one: UrlRecord, other: UrlRecord) -> bool:
    """As in two versions of a manual, or with two session ids."""
    is_named_by_query = "?" in one.url and "?" in other.url and one.features.anchor != other.features.anchor
    return _name_in(one.url) == _name_in(other.url) and not is_named_by_query
