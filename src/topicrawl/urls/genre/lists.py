"""Word lists: matching them against a URL, and finding the words or n-grams that are significant for a genre."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from topicrawl.text.romanisation import loose_key, romanise
from topicrawl.text.words import paired_words, stem
from topicrawl.urls.genre.features import FeatureKind, sizes_of

_MIN_LOOSE = 4  # Letters of a loose key. Shorter ones meet by chance: दवा is "dv".
_MIN_INSIDE = 6  # With mixed features, an entry of so many letters may match anywhere, even inside a token.
_MIN_URLS, _MIN_G, _MIN_RATIO = 3, 3.84, 8  # That G is p < .05.
_NEARLY_ALL = 0.9


class WordList:
    def __init__(self, entries: Iterable[str], kind: FeatureKind) -> None:
        phrases = [own for own in map(paired_words, entries) if own]
        joined = {"".join(map(romanise, own)) for own in phrases}
        singles = [own[0] for own in phrases if len(own) == 1]
        self._by_words = 0 in sizes_of(kind)
        self._stems = {stem(word) for word in joined}
        self._loose = {key for word in singles if len(key := loose_key(word)) >= _MIN_LOOSE + word.isascii()}
        if kind == "mixed":
            self._grams = {word for word in joined if len(word) >= _MIN_INSIDE}
            self._sizes = sorted({len(word) for word in self._grams})
        else:
            self._sizes = [size for size in sizes_of(kind) if size]
            self._grams = {gram for word in joined for gram in _grams(word, self._sizes)}

    def matches(self, tokens: list[str]) -> set[str]:
        found = self._grams.intersection(_grams("".join(tokens), self._sizes))
        if self._by_words:
            whole = {token for token in tokens if stem(token) in self._stems}
            whole |= {token for token in tokens if loose_key(token) in self._loose} if self._loose else set()
            found = whole | {gram for gram in found if not any(gram in token for token in whole)}
        return found


def significant(own: Sequence[list[str]], others: Sequence[list[str]], kind: FeatureKind, most: int) -> list[str]:
    """The features that are frequent in a genre's tokenised URLs, and far rarer in any others."""
    here, elsewhere = (Counter(name for tokens in side for name in _names(tokens, kind)) for side in (own, others))
    scores = {}
    for name, count in here.items():
        other = elsewhere[name]
        if count >= _MIN_URLS and count * len(others) >= _MIN_RATIO * other * len(own):
            # With no others to compare, only what nearly all have is known to be the provider's own.
            is_telling = count < _NEARLY_ALL * len(own)
            scores[name] = (
                _g_statistic(count, len(own), other, len(others)) if others else is_telling * (_MIN_G + count)
            )
    return sorted((name for name in scores if scores[name] >= _MIN_G), key=lambda name: (-scores[name], name))[:most]


def _names(tokens: list[str], kind: FeatureKind) -> set[str]:
    sizes = sizes_of(kind)
    return {token for token in tokens if len(token) > 2} if 0 in sizes else set(_grams("".join(tokens), sizes))


def _grams(text: str, sizes: Sequence[int]) -> list[str]:
    return [text[start : start + size] for size in sizes for start in range(len(text) - size + 1)]


def _g_statistic(hits: int, total: int, other_hits: int, other_total: int) -> float:
    share = (hits + other_hits) / (total + other_total)
    cells = [(hits, total * share), (other_hits, other_total * share)]
    cells += [(total - hits, total * (1 - share)), (other_total - other_hits, other_total * (1 - share))]
    return 2 * sum(seen * math.log(seen / expected) for seen, expected in cells if seen)
