"""What a URL is about, from the embeddings of its English words, even where they are run together as in host names."""

from functools import lru_cache
from itertools import chain

import numpy as np

from topicrawl.text.embeddings import embedding_table, rows_of, whole_words
from topicrawl.urls.genre.features import Features, Floats, Groups

_SHORTEST, _LONGEST = 4, 12  # Of a word that is looked for inside a token.
_MIN_COMPOUND = 8
_HOST_TOKENS = 3  # Words are run together in these first tokens, and seldom later.


class Meanings:
    """A URL's vector is the sum of its tokens', scaled to about length 1. Only products with it are worked out."""

    def __init__(self, features: Features) -> None:
        urls, table = features.urls, embedding_table()
        early = np.minimum(urls.bounds[:-1, None] + np.arange(_HOST_TOKENS), urls.bounds[1:, None] - 1)
        in_host = set(np.flatnonzero(np.bincount(urls.members[early.ravel()])).tolist())
        rows = [_split(unit) if number in in_host else rows_of(unit) for number, unit in enumerate(features.units)]
        pieces = Groups(np.fromiter(chain.from_iterable(rows), np.intp), np.cumsum([0, *map(len, rows)]))
        self._features, self._vectors = features, pieces.matrix(len(table)) @ table
        squares = np.einsum("ij,ij->i", self._vectors, self._vectors)[:, None]
        self._scales = 1 / (np.sqrt(features.units_by_url @ squares) + 1)

    def __len__(self) -> int:
        return len(self._scales)

    def times(self, weights: Floats) -> Floats:
        return np.asarray(self._features.units_by_url @ (self._vectors @ weights) * self._scales)

    def weighted_sums(self, weights: Floats) -> Floats:
        """The URLs' vectors, summed with each column of weights."""
        return np.asarray(self._vectors.T @ (self._features.units_by_url.T @ (weights * self._scales)))


@lru_cache(maxsize=100_000)
def _split(token: str) -> tuple[int, ...]:
    """Cut around the longest word that the embeddings know whole."""
    known, token = whole_words(), token[:60]
    if len(token) >= _MIN_COMPOUND and token.isalpha() and token not in known:
        for size in range(min(_LONGEST, len(token) - 3), _SHORTEST - 1, -1):
            for start in range(len(token) - size + 1):
                if (word := token[start : start + size]) in known:
                    rests = [rest for rest in (token[:start], token[start + size :]) if len(rest) > 2]
                    return (*chain.from_iterable(map(_split, rests)), *rows_of(word))
    return rows_of(token)
