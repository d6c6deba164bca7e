"""Character classes and hashed stems of many texts at once, for models that see every word of every page.

Words end where `words` ends them, except in scripts without spaces. This is about ten times as fast, as no word becomes
a Python string. A stem here is a word's first letters, which needs no knowledge of its language.
"""

import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

# Saved models hold stems that were hashed like this: a change here is a change of their format.
STEM_BITS = 22
_STEM_LETTERS, _NAME_LETTERS = 6, 10
_MULTIPLIERS = np.array([[pow(0x9E3779B1, n + 1, 2**32)] for n in range(_NAME_LETTERS)], np.uint32)


class Kind(IntEnum):
    """Of a character. Those from LOWER on make up words."""

    SPACE = 0
    SYMBOL = 1
    STOP = 2
    COMMA = 3
    COLON = 4
    QUOTE = 5
    SEPARATOR = 6
    CURRENCY = 7
    COPYRIGHT = 8
    ELLIPSIS = 9
    CODE = 10
    LOWER = 11
    """Also the letters and marks of scripts without case."""
    UPPER = 12
    DIGIT = 13
    UNSPACED = 14


_PUNCTUATION = {
    Kind.STOP: ".!?।॥。！？؟۔։።",
    Kind.COMMA: ",;，、；،",
    Kind.COLON: ":：",
    Kind.QUOTE: "\"'“”„‘’«「」",
    Kind.SEPARATOR: "|·•»›→/",
    Kind.COPYRIGHT: "©",
    Kind.ELLIPSIS: "…",
    Kind.CODE: "{}=<>_\\",
}
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))


@dataclass(frozen=True, slots=True)
class Scan:
    kinds: NDArray[np.uint8]
    """Of each character of the texts, with a space after each text."""
    sizes: Indices
    ends: Indices
    """Each text's length, and where the space after it is."""
    stems: NDArray[np.uint32]
    """The hash of each word's stem, in order."""
    starts: Indices
    """Where each word starts."""
    bounds: Indices
    """The words of text n are those from `bounds[n]` to `bounds[n + 1]`."""


def scan(texts: list[str], *, as_names: bool = False) -> Scan:
    """`as_names` reads identifiers: it also cuts at camel humps, and keeps more of each word."""
    joined = (" ".join(texts) + " ").encode("utf-32-le", "replace")
    codes = np.frombuffer(joined, "<u4")
    kind_of, folded = _tables()
    kinds = kind_of.take(codes, mode="clip")
    in_word = kinds >= Kind.LOWER.value
    joins = in_word[:-1] & in_word[1:]
    if as_names:
        joins &= (kinds[:-1] != Kind.LOWER.value) | (kinds[1:] != Kind.UPPER.value)
    is_first, is_last = in_word.copy(), in_word.copy()
    is_first[1:] &= ~joins
    is_last[:-1] &= ~joins
    starts = is_first.nonzero()[0]
    lengths = is_last.nonzero()[0] + 1 - starts
    places = np.arange(_NAME_LETTERS if as_names else _STEM_LETTERS)[:, None]
    letters = folded.take(codes.take(starts + places, mode="clip"), mode="clip") * (places < lengths)
    stems = (letters * _MULTIPLIERS[: len(places)]).sum(axis=0, dtype=np.uint32) >> np.uint32(32 - STEM_BITS)
    sizes = np.fromiter(map(len, texts), np.intp, len(texts))
    ends, bounds = (sizes + 1).cumsum() - 1, np.zeros(len(texts) + 1, np.intp)
    bounds[1:] = starts.searchsorted(ends)
    return Scan(kinds, sizes, ends, stems, starts, bounds)


@cache
def _tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """For the Basic Multilingual Plane. Its last place, a symbol, stands for all that lies beyond."""
    characters = list(map(chr, range(0x10000)))
    by_category = dict.fromkeys(["Ll", "Lo", "Lm", "Mn", "Mc", "Me"], Kind.LOWER)
    by_category |= {"Lu": Kind.UPPER, "Lt": Kind.UPPER, "Nd": Kind.DIGIT, "Sc": Kind.CURRENCY}
    by_category |= {"Zs": Kind.SPACE, "Cc": Kind.SPACE}
    kinds = np.array([by_category.get(name, Kind.SYMBOL) for name in map(unicodedata.category, characters)], np.uint8)
    for first, last in _UNSPACED:
        kinds[first : last + 1] = Kind.UNSPACED
    for kind, marks in _PUNCTUATION.items():
        kinds[list(map(ord, marks))] = kind
    kinds[[0xAD, 0x200C, 0x200D]] = Kind.LOWER  # Invisible, inside words.
    folded = np.arange(0x10000, dtype=np.uint32)
    capitals = (kinds == Kind.UPPER).nonzero()[0]
    folded[capitals] = [ord(characters[code].lower()[0]) for code in capitals]
    return kinds, folded
