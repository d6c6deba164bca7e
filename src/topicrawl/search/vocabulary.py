"""Finds the index's words that are spelt like a given one: for slips of the finger, and for romanised Indic words."""

import math
import string
from functools import lru_cache

import tantivy
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from topicrawl.text.romanisation import loose_key, romanise

SPELLINGS = "spellings"
_SHORTEST, _LONGEST = 3, 30
_TWO_SLIPS = 7  # Letters, from which a word may have two.
# These were set on one half of the crowd's spellings; the benchmark reports the other.
_MOST_ORIGINALS, _LEAST_LIKENESS, _NEAR_THE_BEST, _FOR_FREQUENCY = 4, 0.62, 0.12, 0.01


@lru_cache(maxsize=300_000)
def spelling_terms(word: str) -> str:
    """Terms start with a first letter and a length, so that a word's likely neighbours are read in a few runs."""
    if len(word) > _LONGEST or any(map(str.isdigit, word)):
        return ""
    own = f"{_shelf(word)}{word}" if len(word) >= _SHORTEST else ""
    key = "" if word.isascii() else loose_key(word)
    return f"{own} ~{_sound_shelf(key)}{key}|{word}" if key and key.isascii() else own


def _shelf(word: str, change: int = 0) -> str:
    return f"{word[0]}{len(word) + change:02}"


def _sound_shelf(key: str, change: int = 0) -> str:
    return _shelf(f"a{key[1:]}" if key[0] in "aeiouy" else key, change)


class Vocabulary:
    """Of one state of the index."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self._on = lru_cache(maxsize=300)(self._read)

    def corrections(self, word: str) -> list[str]:
        """The likeliest first."""
        if not _SHORTEST <= len(word) <= _LONGEST or any(map(str.isdigit, word)):
            return []
        slips = 1 + (len(word) >= _TWO_SLIPS)
        pages: dict[str, int] = {}
        for shelf in {f"{first}{len(word) + change:02}" for first in word[:2] for change in range(-slips, slips + 1)}:
            known = self._on(shelf)
            near = process.extract(word, known.keys(), scorer=OSA.distance, score_cutoff=slips, limit=None)
            pages |= {other: known[other] for other, _, _ in near}
        for other in (first + rest for first in string.ascii_lowercase * word.isascii() for rest in (word, word[1:])):
            if count := self._searcher.doc_freq(SPELLINGS, _shelf(other) + other):
                pages[other] = count
        return sorted(pages, key=lambda other: (OSA.distance(word, other), -pages[other], other))

    def originals(self, word: str, *, may_differ: bool) -> dict[str, float]:
        """The Indic words that a Latin one may stand for, and how like it each is, up to 1."""
        if not (word.isascii() and word.isalpha() and len(word) <= _LONGEST):
            return {}
        key, likeness = loose_key(word), {}
        slips = may_differ * min(2, (len(key) + 1) // 3)
        for change in range(-slips, slips + 1):
            known = self._on(f"~{_sound_shelf(key, change)}")
            entries = list(known)
            keys = [entry[: len(key) + change] for entry in entries]
            for other, _, place in process.extract(key, keys, scorer=OSA.distance, score_cutoff=slips, limit=None):
                original = entries[place].partition("|")[2]
                own = Indel.normalized_similarity(key, other) + Indel.normalized_similarity(word, romanise(original))
                likeness[original] = own / 2 + _FOR_FREQUENCY * math.log(known[entries[place]])
        best = sorted(likeness, key=lambda original: -likeness[original])[:_MOST_ORIGINALS]
        least = max(_LEAST_LIKENESS, likeness[best[0]] - _NEAR_THE_BEST) if best else 0
        return {original: min(1.0, likeness[original]) for original in best if likeness[original] >= least}

    def _read(self, shelf: str) -> dict[str, int]:
        return {term[len(shelf) :]: count for term, count in self._searcher.terms_with_prefix(SPELLINGS, shelf)}
