"""Picks the passage of a text that best shows why it was found, and marks the query's words in it."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex

from topicrawl.search.terms import term_of
from topicrawl.text.words import words

Spans = tuple[tuple[int, int], ...]
_LENGTH, _LEAD = 240, 60
_STRETCH, _MOST_STRETCHES = 6000, 30  # A long text is read only until a stretch of it has a match.
_SENTENCE = re.compile(r"[^\n.!?।。]{1,200}(?:[.!?।。]\S{0,30}|[^\s]{0,30})")
# A mark is never parted from its letter, or the two would be drawn apart.
_RUN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d\u00ad]*")


def snippet_of(text: str, wanted: set[str], language: str | None) -> tuple[str, Spans]:
    start = _best_start(text, wanted, language) if wanted else 0
    passage = " ".join(text[start : start + 2 * _LENGTH].split())
    is_cut = len(passage) > _LENGTH or start + 2 * _LENGTH < len(text)
    if len(passage) > _LENGTH:
        space = passage.rfind(" ", _LENGTH - _LEAD, _LENGTH)
        passage = passage[: space if space > 0 else _LENGTH]
    passage = f"{'… ' * bool(start)}{passage}{' …' * is_cut}"
    return passage, highlights_in(passage, wanted, language)


def highlights_in(text: str, wanted: set[str], language: str | None) -> Spans:
    spans: list[tuple[int, int]] = []
    for start, end in _matches(text, wanted, language) if wanted else ():
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(spans)


def _matches(text: str, wanted: set[str], language: str | None) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text):
        found, at = words(run[0]), 0
        for word in found:
            at = max(at, run[0].lower().find(word, at))
            if term_of(word, language) in wanted:  # In a script without spaces, a run is many words.
                yield (
                    run.span() if len(found) == 1 else (run.start() + at, min(run.end(), run.start() + at + len(word)))
                )


def _best_start(text: str, wanted: set[str], language: str | None) -> int:
    heads = {own for term in wanted for own in (term[:2], term[:2].title(), term[:2].upper())}
    for offset in range(0, min(len(text), _STRETCH * _MOST_STRETCHES), _STRETCH):
        end = offset + _STRETCH + _LEAD
        pieces = set(text[offset:end].split())
        if language == "en":  # Only to save time: an English stem starts as its words do.
            pieces = {own for own in pieces if own[:2] in heads or not (own.isalpha() and own.isascii())}
        terms = ((piece, _terms_in(piece, language)) for piece in pieces)
        if not (telling := {piece: own & wanted for piece, own in terms if not own.isdisjoint(wanted)}):
            continue
        sentences = _SENTENCE.finditer(text, offset, end)
        found = [
            (own, {term for piece in telling.keys() & own[0].split() for term in telling[piece]}) for own in sentences
        ]
        if best := max(found, key=lambda pair: (len(pair[1]), len(pair[0][0]) > _LEAD), default=None):
            return best[0].start()
    return 0


@lru_cache(maxsize=100_000)
def _terms_in(piece: str, language: str | None) -> frozenset[str]:
    """Of what stands between two spaces."""
    return frozenset(term_of(word, language) for word in words(piece))
