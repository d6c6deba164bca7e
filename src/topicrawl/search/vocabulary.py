"""Finds the index's words that are spelt like a given one: for slips of the finger, and for romanised Indic words."""

import math
import re
import string
from collections.abc import Iterator
from functools import lru_cache

import tantivy
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from topicrawl.models.memo import memoised
from topicrawl.text.loanwords import hearings
from topicrawl.text.romanisation import loose_key, romanise
from topicrawl.text.words import STOP_WORDS

SPELLINGS = "spellings"
_SHORTEST, _LONGEST = 3, 30
_TWO_SLIPS = 7  # Letters, from which a word may have two.
# These were set on one half of the crowd's spellings; the benchmark reports the other. Likeness is made up of that of
# the loose keys, of the spellings and of the consonants.
_OF_KEY, _OF_SPELLING, _OF_CONSONANTS, _AS_ENGLISH, _FOR_FREQUENCY = 0.3, 0.4, 0.3, -0.04, 0.01
_MAX_ORIGINALS, _MIN_LIKENESS, _NEAR_THE_BEST, _SHARPNESS = 4, 0.62, 0.07, 3
_MIN_FOR_STOP_WORDS = 0.95  # They are on every page, and sound a little like many a word.
_W_BETWEEN_VOWELS = re.compile("(?<=[aeiou])w(?=a)")  # As in dawa, where it is not the English "aw".


@memoised(300_000)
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


@lru_cache(maxsize=100_000)
def _consonants(spelling: str) -> str:
    return re.sub("[aeiouy]", "", loose_key(spelling))


class Vocabulary:
    """Of one state of the index."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self._on = lru_cache(maxsize=300)(self._read)
        self._by_sound = lru_cache(maxsize=300)(self._read_sounds)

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
        """The Indic words that a Latin one may stand for, and the worth of each, up to 1."""
        if not (word.isascii() and word.isalpha() and len(word) <= _LONGEST):
            return {}
        likeness: dict[str, float] = {}
        word = _W_BETWEEN_VOWELS.sub("v", word)
        for spelling in hearings(word):
            for original, own in self._sounding_like(spelling, may_differ=may_differ):
                if own >= _MIN_FOR_STOP_WORDS or original not in STOP_WORDS:
                    likeness[original] = max(likeness.get(original, 0), own + _AS_ENGLISH * (spelling != word))
        best = sorted(likeness, key=lambda original: -likeness[original])[:_MAX_ORIGINALS]
        least = max(_MIN_LIKENESS, likeness[best[0]] - _NEAR_THE_BEST) if best else 0
        return {
            original: min(1.0, likeness[original]) ** _SHARPNESS for original in best if likeness[original] >= least
        }

    def _sounding_like(self, spelling: str, *, may_differ: bool) -> Iterator[tuple[str, float]]:
        key, frame = loose_key(spelling), _consonants(spelling)
        slips = may_differ * min(2, (len(key) + 1) // 3)
        for change in range(-slips, slips + 1):
            keys, originals = self._by_sound(_sound_shelf(key, change))
            for other, _, place in process.extract(key, keys, scorer=OSA.distance, score_cutoff=slips, limit=None):
                original, pages = originals[place]
                own = _OF_KEY * Indel.normalized_similarity(key, other)
                own += _OF_SPELLING * Indel.normalized_similarity(spelling, latin := romanise(original))
                own += _OF_CONSONANTS * Indel.normalized_similarity(frame, _consonants(latin))
                yield original, own + _FOR_FREQUENCY * math.log(pages)

    def _read_sounds(self, shelf: str) -> tuple[list[str], list[tuple[str, int]]]:
        entries = [(term.partition("|"), pages) for term, pages in self._read(f"~{shelf}").items()]
        return [parts[0] for parts, _ in entries], [(parts[2], pages) for parts, pages in entries]

    def _read(self, shelf: str) -> dict[str, int]:
        return {term[len(shelf) :]: count for term, count in self._searcher.terms_with_prefix(SPELLINGS, shelf)}
