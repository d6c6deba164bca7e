"""The vectors of words and passages, in the one space of meaning."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from topicrawl.text.common_words import is_telling
from topicrawl.text.embeddings import Vector, summed, summed_all, unit, zeros
from topicrawl.text.glossary import ANOTHER_LANGUAGE, is_read_as_english

_OF_SPELLING = 0.5


@lru_cache(maxsize=50_000)
def word_vector(word: str, language: str) -> Vector | None:
    """Its length says how much the word means. None if it means nothing."""
    if not is_telling(word, language):
        return None
    vector = summed({word: 1.0}, "en")
    if not is_read_as_english(word, language):
        # Its spelling, read as English, brings it close to its cognates and to the compounds that it is part of.
        meant = summed({word: 1.0}, ANOTHER_LANGUAGE)
        vector = meant + _OF_SPELLING * max(float(np.linalg.norm(meant)), 4.0) * unit(vector)
    return vector if vector.any() else None


def word_vectors(found: Sequence[str], language: str) -> Vector:
    """`word_vector` for many, in rows, with zeros for None."""
    is_english = [is_read_as_english(word, language) for word in found]
    pairs = list(zip(found, is_english, strict=True))
    vectors = summed_all([{word: 1.0} if english and is_telling(word, language) else {} for word, english in pairs])
    for place, (word, english) in enumerate(pairs):
        if not english and (vector := word_vector(word, language)) is not None:
            vectors[place] = vector
    return vectors


def vector_of(weights: Mapping[str, float], language: str) -> Vector:
    """A unit vector, or zeros."""
    known = [
        (weight, vector) for word, weight in weights.items() if (vector := word_vector(word, language)) is not None
    ]
    if not known:
        return zeros()
    sizes, vectors = zip(*known, strict=True)
    return unit(np.array(sizes, np.float32) @ np.array(vectors))
