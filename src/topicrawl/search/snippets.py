"""Picks the passage of a text that best shows why it was found, and marks the query's words in it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import regex

from topicrawl.search.terms import term_of
from topicrawl.text.technical import searchable_forms
from topicrawl.text.words import as_written, is_unspaced, words

Spans = tuple[tuple[int, int], ...]
_LENGTH, _LEAD = 240, 60
_SENTENCE = re.compile(r"(?:[^\n.!?।。]|[.!?](?=\S)){1,200}(?:[.!?।。]|\S{0,30})")
_PIECE = re.compile(r"\S+")
# A mark is never parted from its letter, or the two would be drawn apart.
_RUN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d\u00ad]*")


def snippet_of(text: str, wanted: set[str], language: str | None, start: int | None = None) -> tuple[str, Spans]:
    if start is None:
        start = _best_start(text, wanted, language) if wanted else 0
    passage = " ".join(text[start : start + 2 * _LENGTH].split())
    is_cut = len(passage) > _LENGTH or start + 2 * _LENGTH < len(text)
    if len(passage) > _LENGTH:
        space = passage.rfind(" ", _LENGTH - _LEAD, _LENGTH)
        passage = passage[: space if space > 0 else _LENGTH]
    passage = f"{'… ' * bool(start)}{passage}{' …' * is_cut}"
    return passage, highlights_in(passage, wanted, language)


def terms_in(text: str, language: str | None) -> set[str]:
    return {term for piece in text.split() for term in _terms_in(piece, language)}


def highlights_in(text: str, wanted: set[str], language: str | None) -> Spans:
    spans: list[tuple[int, int]] = []
    for start, end in sorted([*_matches(text, wanted, language), *_inner_matches(text, wanted)]) if wanted else ():
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return tuple(spans)


def _matches(text: str, wanted: set[str], language: str | None) -> Iterator[tuple[int, int]]:
    for run in _RUN.finditer(text):
        found, at = words(run[0]), 0
        for word in found:
            at = max(at, run[0].lower().find(word, at))
            if term_of(word, language) in wanted and not is_unspaced(word):  # A run may be in several scripts.
                yield (
                    run.span() if len(found) == 1 else (run.start() + at, min(run.end(), run.start() + at + len(word)))
                )


def _inner_matches(text: str, wanted: set[str]) -> Iterator[tuple[int, int]]:
    """In a script without spaces, a word may be part of a compound. A technical word is marked with its signs."""
    for term in (term for term in wanted if term.isascii() and not term.isalnum()):
        pattern = rf"(?<![\w-]){re.escape(term)}(?!\w)" if any(map(str.isalnum, term)) else re.escape(term)
        yield from (found.span() for found in re.finditer(pattern, text, re.IGNORECASE if len(term) > 2 else 0))
    for term in filter(is_unspaced, wanted):
        yield from (found.span() for found in re.finditer(re.escape(as_written(term)), text))


def _best_start(text: str, wanted: set[str], language: str | None) -> int:
    """Of the sentence that has the most terms. Prose goes before a scrap that has as many."""
    sentences = [sentence.span() for sentence in _SENTENCE.finditer(text)]
    found = [(piece.start(), _terms_in(piece[0], language) & wanted) for piece in _PIECE.finditer(text)]
    found += [(start, frozenset([text[start:end]])) for start, end in _inner_matches(text, wanted)]
    terms: dict[tuple[int, int], set[str]] = defaultdict(set)
    for at, in_piece in found if sentences else ():
        if in_piece:
            terms[sentences[max(0, bisect(sentences, (at, len(text))) - 1)]] |= in_piece
    rated = [(len(held), end - start > _LEAD, -start) for (start, end), held in terms.items()]
    start = -max(rated, default=(0, False, 0))[2]
    return 0 if start < _LEAD else start


@lru_cache(maxsize=100_000)
def _terms_in(piece: str, language: str | None) -> frozenset[str]:
    """Of what stands between two spaces."""
    return frozenset(term_of(word, language) for word in [*words(piece), *searchable_forms(piece)])
