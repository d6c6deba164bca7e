"""Decides whether a page that looks like a wall or like "not found" is taken for one. In doubt it is a real page."""

import math
import re
from dataclasses import replace

from xxhash import xxh3_64_intdigest

from topicrawl.net.messages import Response
from topicrawl.pages.stand_ins import LIKELY, SURE, Kind, StandIn, without_addresses
from topicrawl.pipeline.parsed import ParsedPage, ReadFailure
from topicrawl.store.corrections import Restorations
from topicrawl.store.notices import NoticeTable
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import SAYS_NOT_FOUND, Guess, Reason
from topicrawl.store.urls import UrlRecord, UrlTable, key_for
from topicrawl.text.words import STOP_WORDS, paired_words, script
from topicrawl.urls.parsing import path_of, readable
from topicrawl.urls.scope import site_of

# The least chances, by what else is known.
_WIPING, _AS_PROMISED = 0.2, 0.995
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
        """A stand-in is not what its URL used to say, and not what its link has promised."""
        if not (stand_in := page.stand_in):
            return page
        is_missing = stand_in.kind == Kind.NOT_FOUND
        is_front = path_of(response.url) + response.url.partition("?")[2] == "/"
        record = self._urls.find(key_for(response.url))
        would_wipe = bool(record and self._would_wipe(record, page))
        is_covered = self._restorations.covers(response.url, _guess_of(stand_in))
        is_restored = self._restorations.names(response.url) or (is_covered and not would_wipe)
        # A shell has yet to say what it is, unless it is a bot check.
        is_waiting = page.is_shell and not (stand_in.kind == Kind.CHALLENGE and stand_in.chance >= SURE)
        if is_restored or is_waiting or (is_missing and is_front):
            return replace(page, stand_in=None)
        if would_wipe:
            least = LIKELY if is_missing else _WIPING
        else:
            least = _least_chance(response.url, record.features.anchor if record else "", page, is_missing=is_missing)
        if stand_in.chance < least and not self._notices.is_confirmed(_key_of(response.url, stand_in)):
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
        key = _key_of(record.url, page.stand_in)
        notice = self._notices.meet(key, record.id, page.content.fingerprint.content_hash)
        if page.wall or notice.is_confirmed:
            return []
        first = self._urls.get(notice.first)
        if _may_be_one_page(first, record):
            return None
        self._notices.confirm(key)
        stored = self._urls.end_of(first)
        version = self._pages.version(stored.id)
        still_says_it = version and version[0] == notice.content_hash
        is_restored = self._restorations.covers(stored.url, _guess_of(page.stand_in))
        return [stored.id] if still_says_it and not is_restored else []

    def _would_wipe(self, record: UrlRecord, page: ParsedPage) -> bool:
        """Whether the URL has a stored text, of which this leaves little."""
        if not (stored := self._pages.body(self._urls.end_of(record).id)):
            return False
        before = set(paired_words(stored.text))
        return len(before.intersection(paired_words(page.content.text))) < _MIN_SHARE_LEFT * len(before)


def _guess_of(stand_in: StandIn) -> Guess:
    return Guess.NOT_FOUND if stand_in.kind == Kind.NOT_FOUND else Guess.WALL


def _key_of(url: str, stand_in: StandIn) -> int:
    return xxh3_64_intdigest(f"{site_of(url)} {stand_in.message}".encode()) - 2**63


def _least_chance(url: str, anchor: str, page: ParsedPage, *, is_missing: bool) -> float:
    promised = _promised_words(url, anchor)
    title = set(paired_words(without_addresses(page.content.title))) - STOP_WORDS
    if title and 2 * len(title & promised) >= len(title):
        return math.inf if is_missing else _AS_PROMISED
    said = {*title, *paired_words(without_addresses(page.content.text))}
    scripts = set(map(script, filter(str.isalpha, said)))  # A Hindi page never has the words of its English URL.
    telling = [word for word in promised if word.isalpha() and {script(word)} == scripts]
    if len(telling) >= _TELLING_WORDS and not promised & said:
        return LIKELY
    return _MISSING_ALONE if is_missing else SURE


def _promised_words(url: str, anchor: str) -> set[str]:
    """Those of its link's text, and of the last part of its path."""
    return set(paired_words(f"{without_addresses(anchor)} {readable(_name_in(url))}")) - STOP_WORDS


def _name_in(url: str) -> str:
    return _ENDING.sub("", path_of(url)).rpartition("/")[2].lower()


def _may_be_one_page(one: UrlRecord, other: UrlRecord) -> bool:
    """As in two versions of a manual, or with two session ids."""
    is_named_by_query = "?" in one.url and "?" in other.url and one.features.anchor != other.features.anchor
    return _name_in(one.url) == _name_in(other.url) and not is_named_by_query
