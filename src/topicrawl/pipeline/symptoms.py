"""Tells which changes to a known URL could be an outage, and which texts are the same notice."""

from topicrawl.pipeline.parsed import Parsed, ParsedPage, ReadFailure, Redirect
from topicrawl.store.reasons import Reason
from topicrawl.store.recrawls import Symptom, SymptomKind
from topicrawl.text.words import words
from topicrawl.urls.parsing import readable

Shingles = frozenset[tuple[str, ...]]
_SHINGLE_WORDS = 3
_COMPARED_CHARACTERS = 20_000
_NOTICE_WORDS = 200
# Both by judgement. An edit leaves most of a text, and a notice differs from page to page only in a few words.
_MIN_SHARE_LEFT = 0.5
_MIN_LIKENESS = 0.5


def symptom_of(url: str, reason: str, old_text: str | None, parsed: Parsed) -> Symptom | None:
    """`reason` and `old_text` are what the crawl holds for the URL."""
    if isinstance(parsed, Redirect):
        # A login page is told in its query where to send the visitor back to.
        kind = SymptomKind.TEMPORARY_REDIRECT if parsed.is_temporary else SymptomKind.REDIRECT
        return Symptom(kind, parsed.url.partition("?")[0])
    if isinstance(parsed, ReadFailure):
        kinds = {Reason.GONE: SymptomKind.GONE, Reason.NOINDEX: SymptomKind.NOINDEX}
        return Symptom(kinds[parsed.reason]) if parsed.reason in kinds else None
    if not isinstance(parsed, ParsedPage):
        return None
    if not parsed.content.rights.may_keep:
        return None if reason == Reason.NOINDEX else Symptom(SymptomKind.NOINDEX)
    if parsed.is_shell or not parsed.content.text:
        # A page that never had text may be all links, which must not be lost to a blank one.
        is_as_before = reason in (Reason.EMPTY, Reason.SHELL) and parsed.links
        return None if is_as_before else Symptom(SymptomKind.BLANK)
    new_words = _plain_words(parsed.content.text, url)
    if old_text:
        old = _shingles(_plain_words(old_text, url))
        if len(old & _shingles(new_words)) >= _MIN_SHARE_LEFT * len(old):
            return None
    return Symptom(SymptomKind.TEXT, " ".join(new_words[:_NOTICE_WORDS]))


def shingles_of(notice: str) -> Shingles:
    return _shingles(notice.split())


def are_alike(one: Shingles, other: Shingles) -> bool:
    return 2 * len(one & other) >= _MIN_LIKENESS * (len(one) + len(other))


def _plain_words(text: str, url: str) -> list[str]:
    """Without what a notice may say of the one request: its time, its reference number and its URL."""
    echoed = set(words(readable(url)))
    return [
        word for word in words(text[:_COMPARED_CHARACTERS]) if word not in echoed and not any(map(str.isdigit, word))
    ]


def _shingles(some_words: list[str]) -> Shingles:
    starts = range(max(1, len(some_words) - _SHINGLE_WORDS + 1))
    return frozenset(tuple(some_words[start : start + _SHINGLE_WORDS]) for start in starts)
