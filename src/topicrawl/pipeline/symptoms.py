"""Tells which changes to a known URL could be an outage, and which texts are the same notice."""

from dataclasses import dataclass

from topicrawl.pages.site_reading import Body, as_site_reads
from topicrawl.pipeline.parsed import Parsed, ParsedPage, ReadFailure, Redirect
from topicrawl.store.pages import Content, PageTable
from topicrawl.store.reasons import READ, Reason
from topicrawl.store.recrawls import Symptom, SymptomKind
from topicrawl.store.templates import Templates
from topicrawl.store.urls import UrlRecord, UrlTable
from topicrawl.text.words import paired_words
from topicrawl.urls.parsing import readable

Shingles = frozenset[tuple[str, ...]]
_SHINGLE_WORDS = 3
_COMPARED_CHARACTERS = 20_000
_NOTICE_WORDS = 200
# Both by judgement. An edit leaves most of a text, and a notice differs from page to page only in a few words.
_MIN_SHARE_LEFT = 0.5
_MIN_LIKENESS = 0.5
_KIND_OF_FAILURE = {Reason.GONE: SymptomKind.GONE, Reason.NOINDEX: SymptomKind.NOINDEX}


class Screening:
    """Compares an answer with what the crawl holds."""

    def __init__(self, urls: UrlTable, pages: PageTable, templates: Templates) -> None:
        self._urls = urls
        self._pages = pages
        self._templates = templates

    def symptom_of(self, url_id: int, url: str, parsed: Parsed) -> Symptom | None:
        """`url` is the one that has answered, which may be at the end of the known URL's redirects."""
        if isinstance(parsed, Redirect):
            # A login page is told in its query where to send the visitor back to.
            kind = SymptomKind.TEMPORARY_REDIRECT if parsed.is_temporary else SymptomKind.REDIRECT
            return Symptom(kind, parsed.url.partition("?")[0])
        if isinstance(parsed, ReadFailure):
            return Symptom(_KIND_OF_FAILURE[parsed.reason]) if parsed.reason in _KIND_OF_FAILURE else None
        if not isinstance(parsed, ParsedPage) or parsed.wall:  # A wall is never taken in, so it need not be held.
            return None
        record = self._urls.get(url_id)
        if not parsed.content.rights.may_keep:
            return None if record.reason == Reason.NOINDEX else Symptom(SymptomKind.NOINDEX)
        if parsed.is_shell or not parsed.content.text:
            # A page that never had text may be all links, which must not be lost to a blank one.
            is_as_before = record.reason in (Reason.EMPTY, Reason.SHELL) and parsed.links
            return None if is_as_before else Symptom(SymptomKind.BLANK)
        return self._symptom_of_text(record, url, parsed.content)

    def _symptom_of_text(self, record: UrlRecord, url: str, content: Content) -> Symptom | None:
        """The site's template is left out, as a notice may well keep it. A duplicate goes by its page."""
        template = self._templates.of(record.host or 0)
        new_words = _plain_words(as_site_reads(Body(content.text, content.markdown, content.pieces), template)[0], url)
        old_words = []
        if record.reason in READ and (stored := self._pages.body(self._urls.end_of(record).id)):
            old_words = _plain_words(as_site_reads(stored, template)[0], url)
            old = _shingles(old_words)
            if len(old & _shingles(new_words)) >= _MIN_SHARE_LEFT * len(old):
                return None
        is_shrunk = len(new_words) < _MIN_SHARE_LEFT * len(old_words)
        return Symptom(SymptomKind.TEXT, " ".join(new_words[:_NOTICE_WORDS]), is_shrunk)


@dataclass(frozen=True, slots=True)
class Screen:
    """For one request. It comes before the judge, whose verdict on a page that is held back would be wasted."""

    screening: Screening
    url_id: int
    is_probe: bool = False
    """The page is only looked at, and will not be stored."""

    def symptom_of(self, url: str, parsed: Parsed) -> Symptom | None:
        return self.screening.symptom_of(self.url_id, url, parsed)


def shingles_of(notice: str) -> Shingles:
    return _shingles(notice.split())


def are_alike(one: Shingles, other: Shingles) -> bool:
    return 2 * len(one & other) >= _MIN_LIKENESS * (len(one) + len(other))


def _plain_words(text: str, url: str) -> list[str]:
    """Without what a notice may say of the one request: its time, its reference number and its URL."""
    echoed = set(paired_words(readable(url)))
    return [
        word
        for word in paired_words(text[:_COMPARED_CHARACTERS])
        if word not in echoed and not any(map(str.isdigit, word))
    ]


def _shingles(some_words: list[str]) -> Shingles:
    starts = range(max(1, len(some_words) - _SHINGLE_WORDS + 1))
    return frozenset(tuple(some_words[start : start + _SHINGLE_WORDS]) for start in starts)
