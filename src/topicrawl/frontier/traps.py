"""Traps: URL patterns whose pages keep bringing nothing new lose priority, and then end.

Only a link that was found far into such pages is ever refused, so a finite list of dull pages is still fetched whole.
"""

import re
import time
from zlib import crc32

from topicrawl.pages.signatures import Signatures
from topicrawl.store.novelty import Seen, Streaks
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.urls.parsing import host_of, path_of
from topicrawl.urls.scope import site_of
from topicrawl.urls.shapes import is_calendar_step, shapes_of

_DIGITS = re.compile(r"\d")
_NEW_WORDS = 6  # Fewer may be a heading that names a month or a filter.
_SUSPECT, _ENDLESS = 8, 48  # Pages in a row with no news.
# The fewest pages since anything new at which a link's own pattern can end it, and at which the wider ones count too.
_DULL_FOR_OWN, _DULL_FOR_WIDER = 3, 5
_COPY_COUNTS_AS = 3  # What a copy links to, its original has most likely linked to.


class Traps:
    def __init__(self, urls: UrlTable, seen: Seen, streaks: Streaks, now: float, *, is_on: bool) -> None:
        self._urls = urls
        self._seen = seen
        self._streaks = streaks
        self._year = time.gmtime(now).tm_year
        self._is_on = is_on
        self._suspects: dict[str, dict[str, int]] = {}  # By host.
        for pattern, length in self._streaks.at_least(_SUSPECT).items():
            self._suspects.setdefault(pattern.partition("/")[0], {})[pattern] = length

    def take_page(self, record: UrlRecord, signatures: Signatures, *, is_copy: bool) -> bool:
        """Returns whether that clears a pattern that had been ended."""
        new = self._seen.add(f"phrases {site_of(record.url)}", signatures.phrases)
        has_news = sum(map(signatures.phrases.__getitem__, new)) >= _NEW_WORDS or 2 * len(new) > len(signatures.phrases)
        parent = self._urls.get(record.parent) if record.parent else None
        has_news |= self._has_new_figures(record, parent, signatures.readings)
        if is_copy or not has_news or (parent and is_calendar_step(record.url, parent.url, self._year)):
            record.pages_since_new += _COPY_COUNTS_AS if is_copy else 1
            self.take_miss(record)
            return False
        # A dull page that leads to news, as an index does, was worth its fetch.
        urls = [record.url, parent.url] if parent and parent.pages_since_new else [record.url]
        record.pages_since_new = 0
        self._seen.add(*_segments_of(record.url))
        patterns = [pattern for shapes in map(shapes_of, urls) for pattern in (shapes.own, *shapes.wider)]
        self._streaks.end(patterns)
        lengths = [self._suspects.get(pattern.partition("/")[0], {}).pop(pattern, 0) for pattern in patterns]
        return max(lengths) >= _ENDLESS

    def _has_new_figures(self, record: UrlRecord, parent: UrlRecord | None, readings: list[int]) -> bool:
        """In a numbered or dated series, known figures in a new combination are news too. Among facets they are not."""
        if readings and parent and _DIGITS.sub("", record.url) == _DIGITS.sub("", parent.url):
            readings = [*readings, crc32(str(readings).encode())]
        return bool(readings and self._seen.add(f"figures {site_of(record.url)}", readings))

    def take_miss(self, record: UrlRecord) -> None:
        shapes = shapes_of(record.url)
        for pattern in shapes.own, *shapes.wider:
            if (length := self._streaks.lengthen(pattern)) >= _SUSPECT:
                self._suspects.setdefault(host_of(record.url), {})[pattern] = length

    def penalty(self, record: UrlRecord) -> float:
        """Off its score. It grows in a few steps, as each makes the scores of all such links stale."""
        length = min(self._longest(record, is_wide=record.pages_since_new >= _DULL_FOR_WIDER)[0], _ENDLESS)
        return 2 ** length.bit_length() / 4 if length else 0.0

    def refusal(self, record: UrlRecord) -> str | None:
        if record.pages_since_new < _DULL_FOR_OWN:
            return None
        length, pattern = self._longest(record, is_wide=record.pages_since_new >= _DULL_FOR_WIDER)
        # A path that only recombines those of pages with news is one of a finite number, as each file in each view is.
        if length >= _ENDLESS and self._seen.has_all(*_segments_of(record.url)):
            length, pattern = self._longest(record, is_wide=False)
        return f"the last {length} pages like {pattern} brought nothing new" if length >= _ENDLESS else None

    def _longest(self, record: UrlRecord, *, is_wide: bool) -> tuple[int, str]:
        if not (self._is_on and not record.is_listing and (suspects := self._suspects.get(host_of(record.url)))):
            return 0, ""
        shapes = shapes_of(record.url)
        patterns = [shapes.own, *(shapes.wider if is_wide else ())]
        return max((suspects.get(pattern, 0), pattern) for pattern in patterns)


def _segments_of(url: str) -> tuple[str, list[int]]:
    """Their shelf, and a hash of each with its place."""
    segments = enumerate(path_of(url).split("/"))
    return f"segments {host_of(url)}", [crc32(f"{place} {name}".encode()) for place, name in segments if name]
