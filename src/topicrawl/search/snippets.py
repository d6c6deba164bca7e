"""Picks the passage of a text that best shows why it was found, and marks the query's words in it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import regex

from topicrawl.search.terms import term_of
from topicrawl.text.words import words

Spans = tuple[tuple[int, int], ...]
_LENGTH, _LEAD = 240, 60
_STRETCH, _MOST_STRETCHES = 6000, 30  # A long text is read only until a stretch of it has a match.
_SENTENCE = re.compile(r"[^\n.!?।。]{1,200}(?:[.!?।。]\S{0,30}|[^\s]{0,30})")
_PIECE = re.compile(r"\S+")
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
    """Most words start as their stems do, and only those are looked at unless none of them matches."""
    heads = "|".join(sorted({re.escape(term[: max(2, len(term) - 2) if term.isascii() else 1]) for term in wanted}))
    for pieces in re.compile(rf"(?:{heads})\S*"), _PIECE:
        for offset in range(0, min(len(text), _STRETCH * _MOST_STRETCHES), _STRETCH):
            stretch = text[offset : offset + _STRETCH + _LEAD].replace("İ", "I").lower()
            found = [
                (at.start(), own) for at in pieces.finditer(stretch) if (own := _terms_in(at[0], language) & wanted)
            ]
            if found and (sentences := [own.span() for own in _SENTENCE.finditer(stretch)]):
                terms: dict[tuple[int, int], set[str]] = defaultdict(set)
                for at, own in found:
                    if not stretch[at - 1 : at].isalpha():
                        terms[sentences[max(0, bisect(sentences, (at, len(stretch))) - 1)]] |= own
                if terms:
                    return offset + max(terms, key=lambda span: (len(terms[span]), span[1] - span[0] > _LEAD))[0]
    return 0


@lru_cache(maxsize=100_000)
def _terms_in(piece: str, language: str | None) -> frozenset[str]:
    """Of what stands between two spaces."""
    return frozenset(term_of(word, language) for word in words(piece))
