"""What a URL is about, from the embeddings of its English words, even where they are run together as in host names."""

from functools import lru_cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from topicrawl.text.embeddings import embedding_table, rows_of, whole_words
from topicrawl.urls.genre.learners import Floats

_SHORTEST, _LONGEST = 4, 12  # Of a word that is looked for inside a token.
_HOST_TOKENS = 3  # Words are run together in these first tokens, and seldom later.
_MOST_TOKENS = 24


def meanings_of(tokens: list[list[str]]) -> Floats:
    """A vector for each URL, of about length 1."""
    rows = [
        [
            *chain.from_iterable(map(_split, own[:_HOST_TOKENS])),
            *chain.from_iterable(map(rows_of, own[_HOST_TOKENS:_MOST_TOKENS])),
        ]
        for own in tokens
    ]
    table, bounds = embedding_table(), np.cumsum([0, *map(len, rows)])
    flat = np.fromiter(chain.from_iterable(rows), np.intp, bounds[-1])
    sums = csr_array((np.ones(len(flat), np.float32), flat, bounds), shape=(len(rows), len(table))) @ table
    return np.asarray(sums / (np.sqrt(np.einsum("ij,ij->i", sums, sums))[:, None] + 1))


@lru_cache(maxsize=50_000)
def _split(token: str) -> tuple[int, ...]:
    """Cut around the longest word that the embeddings know whole."""
    known, token = whole_words(), token[:60]
    if token not in known:
        for size in range(min(_LONGEST, len(token) - 3), _SHORTEST - 1, -1):
            for start in range(len(token) - size + 1):
                before, word, after = token[:start], token[start : start + size], token[start + size :]
                if word in known:
                    return (
                        *chain.from_iterable(_split(rest) for rest in (before, after) if len(rest) > 2),
                        *rows_of(word),
                    )
    return rows_of(token)
