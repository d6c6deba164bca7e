"""What the words of any language mean, in English words. All that compares meanings works on those.

The table is made from LaBSE by `training/glossary.py`. Its files are mapped into memory when they are first needed.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import marisa_trie
import numpy as np

from topicrawl.errors import TopicrawlError
from topicrawl.models.memo import memoised
from topicrawl.text.languages import LANGUAGES
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import is_unspaced, script, stem

Glosses = tuple[tuple[str, float], ...]
"""English words with their shares of a meaning, the largest first. What falls to stop words is left out."""

FOLDER = Path(__file__).with_name("glossary_table")
INNER = "#"
"""Before a piece that continues a word."""
INDIC_SOUND, ENGLISH_SOUND = "~", "="
"""Among the spellings, before a loose key, a bar, and a word that has this key."""
STEM = "%"
"""Among them, before a stem, a bar, and the most frequent word that has this stem."""
MIN_STEM = 4
MIN_SOUND = 4
"""Letters of a loose key. Shorter ones meet by chance."""
WHOLE = 255
"""What the shares of an entry add up to."""
ANOTHER_LANGUAGE = "und"
"""Not English, and not known more closely."""
_MAX_LETTERS = 40
_MIN_FOREIGN_LETTERS = 4
_COMMON_WORD_LETTERS = 5  # What "de" or "und" counts for, as it shows its language as surely as a longer word.


def entry_type(glosses: int) -> np.dtype[Any]:
    return np.dtype([("glosses", "<u2", glosses), ("shares", "u1", glosses), ("is_common", "?")])


def in_english(weights: Mapping[str, float], language: str | None = None) -> Mapping[str, float]:
    """Weighted words as weighted English words. Without their text's language, they are left to show it."""
    language = language or language_of_words(weights)
    if language == "en" and all(map(str.isascii, weights)):
        return weights
    english: dict[str, float] = {}
    for word, weight in weights.items():
        for gloss, share in ((word, 1.0),) if is_read_as_english(word, language) else glosses_of(word):
            english[gloss] = english.get(gloss, 0.0) + weight * share
    return english


def is_read_as_english(word: str, language: str) -> bool:
    """On a page in Russian or Tamil too, the words in Latin letters are mostly English."""
    is_latin = word.isascii() or script(word) == "LATIN"
    return is_latin and (language == "en" or (language in LANGUAGES and LANGUAGES[language].script != "LATIN"))


def language_of_words(found: Iterable[str]) -> str:
    """For a text too short to identify: whether its words in Latin letters are "en" or `ANOTHER_LANGUAGE`."""
    english, others = 0, []
    for word in found:
        if is_english_word(word):
            english += len(word)
        elif word.isalpha() and script(word) == "LATIN":
            others.append(word)
    most = sum(max(len(word), _COMMON_WORD_LETTERS) for word in others)
    is_foreign = most > english and sum(map(_foreign_letters, others)) > english
    return ANOTHER_LANGUAGE if is_foreign else "en"


@lru_cache(maxsize=20_000)
def glosses_of(word: str) -> Glosses:
    if not word[0].isalpha() or len(word) > _MAX_LETTERS:
        return ()
    if not is_whole_word(word):
        if is_english_word(word) or (word.isascii() and not word.isalpha()):
            return ((word, 1.0),)
        if not word.isascii() and (form := _known_form(word)):
            return glosses_of(form)
        if not word.isascii() and (loanwords := _sounding_like(word, ENGLISH_SOUND)):
            return tuple((loanword, 1 / len(loanwords)) for loanword in loanwords)
    shares: dict[str, float] = {}
    for piece in _pieces_of(word):
        glosses, sizes, _ = _table().entry(piece)
        part = len(piece.removeprefix(INNER)) / len(word) / WHOLE
        for gloss, size in zip(map(_table().glosses.__getitem__, glosses.tolist()), sizes.tolist(), strict=True):
            if size:
                shares[gloss] = shares.get(gloss, 0.0) + size * part
    return tuple(sorted(shares.items(), key=lambda item: -item[1]))


def is_whole_word(word: str) -> bool:
    return word in _trie("pieces")


def means_a_stop_word(word: str) -> bool:
    return is_whole_word(word) and bool(_table().entry(word)[2])


@memoised(100_000)
def is_english_word(word: str) -> bool:
    return word.isascii() and word in _trie("spellings")


def indic_originals(word: str) -> list[str]:
    """The words in India's scripts that a word in Latin letters may stand for: स्वास्थ्य for swasthya."""
    return _sounding_like(word, INDIC_SOUND)


def _known_form(word: str) -> str | None:
    """Another form of the same word, which the table has whole. Russian mostly leaves the dots off its ё."""
    plain = word.replace("ё", "е")
    root = plain if script(word) == "LATIN" else stem(plain)
    forms = [plain, root, *_spelt_as(STEM, root)] if len(root) >= MIN_STEM else [plain]
    return next(filter(is_whole_word, forms), None)


def _sounding_like(word: str, kind: str) -> list[str]:
    return _spelt_as(kind, loose_key(word))


def _spelt_as(kind: str, key: str) -> list[str]:
    return [found.partition("|")[2] for found in _trie("spellings").keys(f"{kind}{key}|")]


@lru_cache(maxsize=100_000)
def _foreign_letters(word: str) -> int:
    """How much a word that is in no English dictionary speaks for another language. Names and codes fall to scraps."""
    if len(word) > 1 and means_a_stop_word(word):
        return max(len(word), _COMMON_WORD_LETTERS)
    if not word.isascii():
        return len(word)
    first = _first_piece(word)
    if len(first) < _MIN_FOREIGN_LETTERS or is_english_word(first):
        return 0
    return len(word) if len(_pieces_of(word)) <= len(word) / _MIN_FOREIGN_LETTERS else 0


def _pieces_of(word: str) -> list[str]:
    """From the left, the longest that fits. A letter that no piece starts with is passed over."""
    pieces, start = [], 0
    while start < len(word):
        piece = _first_piece(INNER + word[start:] if start and not is_unspaced(word) else word[start:])
        pieces.append(piece)
        start += len(piece.removeprefix(INNER)) or 1
    return list(filter(None, pieces))


def _first_piece(word: str) -> str:
    return str(max(_trie("pieces").prefixes(word), key=len, default=""))


@dataclass(frozen=True, slots=True)
class _Table:
    pieces: Any
    """A trie, which gives each piece's place among the entries."""
    entries: Any
    glosses: list[str]

    def entry(self, piece: str) -> Any:
        return self.entries[self.pieces[piece]].item()


@cache
def _table() -> _Table:
    with _reading():
        entries = np.asarray(np.load(FOLDER / "entries.npy", mmap_mode="r"))
        return _Table(_trie("pieces"), entries, (FOLDER / "glosses.txt").read_text(encoding="ascii").split())


@cache
def _trie(name: str) -> Any:
    with _reading():
        return marisa_trie.Trie().mmap(str(FOLDER / f"{name}.marisa"))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        raise TopicrawlError(f"The glossary in {FOLDER} is damaged ({error}). Install topicrawl again.") from None
