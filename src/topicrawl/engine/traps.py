"""Traps: URL patterns whose pages keep bringing nothing new lose priority, and then end.

Only a link that was found far into such pages is ever refused, so a finite list of dull pages is still fetched whole.
"""

import sqlite3
import time

from topicrawl.pages.traits import Traits
from topicrawl.store.novelty import Seen, Streaks
from topicrawl.store.urls import Entry, UrlTable
from topicrawl.urls.parsing import host_of
from topicrawl.urls.scope import site_of
from topicrawl.urls.shapes import is_calendar_step, shapes_of

_NEW_WORDS = 6  # Fewer may be a heading that names a month or a filter.
_SUSPECT, _ENDLESS = 8, 48  # Pages in a row with no news.
# The least drought at which a link's own pattern can end it, and at which the wider ones count too.
_OWN_DROUGHT, _WIDER_DROUGHT = 3, 5
_COPY_DROUGHT = 3  # What a copy links to, its original has most likely linked to.


class Traps:
    def __init__(self, db: sqlite3.Connection, urls: UrlTable, now: float, *, is_on: bool) -> None:
        self._urls, self._seen, self._streaks = urls, Seen(db), Streaks(db)
        self._year, self._is_on = time.gmtime(now).tm_year, is_on
        self._suspects: dict[str, dict[str, int]] = {}  # By host.
        for pattern, length in self._streaks.at_least(_SUSPECT).items():
            self._suspects.setdefault(pattern.partition("/")[0], {})[pattern] = length

    def take_page(self, entry: Entry, traits: Traits, *, is_copy: bool) -> bool:
        """Returns whether that clears a pattern that had been ended."""
        new = self._seen.add(f"phrases {site_of(entry.url)}", traits.phrases)
        has_news = sum(map(traits.phrases.__getitem__, new)) >= _NEW_WORDS or 2 * len(new) > len(traits.phrases)
        parent = self._urls.get(entry.parent) if entry.parent else None
        if is_copy or not has_news or (parent and is_calendar_step(entry.url, parent.url, self._year)):
            entry.drought += _COPY_DROUGHT if is_copy else 1
            self.take_miss(entry)
            return False
        # A dull page that leads to news, as an index does, was worth its fetch.
        urls, entry.drought = [entry.url, *([parent.url] if parent and parent.drought else [])], 0
        patterns = [pattern for shapes in map(shapes_of, urls) for pattern in (shapes.own, *shapes.wider)]
        self._streaks.end(patterns)
        return max(self._suspects.get(own.partition("/")[0], {}).pop(own, 0) for own in patterns) >= _ENDLESS

    def take_miss(self, entry: Entry) -> None:
        shapes = shapes_of(entry.url)
        for pattern in shapes.own, *shapes.wider:
            if (length := self._streaks.lengthen(pattern)) >= _SUSPECT:
                self._suspects.setdefault(host_of(entry.url), {})[pattern] = length

    def penalty(self, entry: Entry) -> float:
        """Off its score. It grows in a few steps, as each makes the scores of all such links stale."""
        length = min(self._longest(entry)[0], _ENDLESS)
        return 2 ** length.bit_length() / 4 if length else 0.0

    def refusal(self, entry: Entry) -> str | None:
        if entry.drought < _OWN_DROUGHT:
            return None
        length, pattern = self._longest(entry)
        return f"the last {length} pages like {pattern} brought nothing new" if length >= _ENDLESS else None

    def _longest(self, entry: Entry) -> tuple[int, str]:
        if not (self._is_on and not entry.is_listing and (suspects := self._suspects.get(host_of(entry.url)))):
            return 0, ""
        shapes = shapes_of(entry.url)
        patterns = [shapes.own, *(shapes.wider if entry.drought >= _WIDER_DROUGHT else ())]
        return max((suspects.get(pattern, 0), pattern) for pattern in patterns)
