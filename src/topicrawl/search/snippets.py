"""Picks the passage of a text that best shows why it was found, and marks the query's words in it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import regex

from topicrawl.search.terms import term_of
from topicrawl.text.words import as_written, is_unspaced, words

Spans = tuple[tuple[int, int], ...]
_LENGTH, _LEAD = 240, 60
_Sentence = tuple[int, bool, int]
"""How many of the query's terms it has, whether it is prose, and where it starts."""
# A long text is read in stretches, until one has a good match or a few have had one.
_STRETCH, _MAX_STRETCHES, _MAX_COMPARED, _ENOUGH_TERMS = 6000, 30, 5, 3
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
    """In a script without spaces, a word may be part of a compound."""
    for term in filter(is_unspaced, wanted):
        yield from (found.span() for found in re.finditer(re.escape(as_written(term)), text))


def _best_start(text: str, wanted: set[str], language: str | None) -> int:
    """Most words start as their stems do, and only those are looked at unless none of them matches."""
    heads = "|".join(sorted({re.escape(term[: max(2, len(term) - 2) if term.isascii() else 1]) for term in wanted}))
    for pieces in re.compile(rf"(?:{heads})\S*"), _PIECE:
        offsets = range(0, min(len(text), _STRETCH * _MAX_STRETCHES), _STRETCH)
        found: list[_Sentence] = []
        for best in filter(None, (_best_in(text, offset, pieces, wanted, language) for offset in offsets)):
            found.append(best)
            if len(found) == _MAX_COMPARED or best[:2] >= (min(len(wanted), _ENOUGH_TERMS), True):
                break
        if found:
            return max(found, key=lambda own: own[:2])[2]
    return 0


def _best_in(
    text: str, offset: int, pieces: re.Pattern[str], wanted: set[str], language: str | None
) -> _Sentence | None:
    stretch = text[offset : offset + _STRETCH + _LEAD].replace("İ", "I").lower()
    starts = (at for at in pieces.finditer(stretch) if not stretch[at.start() - 1 : at.start()].isalpha())
    found = [(at.start(), own) for at in starts if (own := _terms_in(at[0], language) & wanted)]
    found += [(start, frozenset([stretch[start:end]])) for start, end in _inner_matches(stretch, wanted)]
    sentences = [own.span() for own in _SENTENCE.finditer(stretch)] if found else []
    terms: dict[tuple[int, int], set[str]] = defaultdict(set)
    for at, own in found if sentences else ():
        terms[sentences[max(0, bisect(sentences, (at, len(stretch))) - 1)]] |= own
    rated = [
        (len(own), end - start > _LEAD and "…" not in stretch[start:end], offset + start)
        for (start, end), own in terms.items()
    ]
    return max(rated, key=lambda own: own[:2], default=None)


@lru_cache(maxsize=100_000)
def _terms_in(piece: str, language: str | None) -> frozenset[str]:
    """Of what stands between two spaces."""
    return frozenset(term_of(word, language) for word in words(piece))
