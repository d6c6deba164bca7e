"""Finds the index's words that mean much the same as a given one, in whatever language."""

from functools import cached_property, lru_cache

import numpy as np

from topicrawl.search.meaning import word_vector
from topicrawl.store.index_metadata import IndexMetadata
from topicrawl.store.sketches import Sketches, unpacked
from topicrawl.text.embeddings import DIMENSIONS, unit

_COMPARED, _MAX_RELATED = 150, 40
_MIN_COSINE = 0.25  # Unrelated words seldom have more.


class Thesaurus:
    """Of one state of the index."""

    def __init__(self, metadata: IndexMetadata) -> None:
        self._metadata = metadata
        self.related = lru_cache(maxsize=2000)(self._find)

    def _find(self, word: str, language: str) -> dict[str, float]:
        """Terms with their cosines, the closest first."""
        if (vector := word_vector(word, language)) is None:
            return {}
        rows = self._metadata.words(self._sketches.nearest(vector, _COMPARED))
        cosines = unpacked([packed for _, packed in rows], DIMENSIONS) @ unit(vector)
        found: dict[str, float] = {}
        for place in np.argsort(-cosines, kind="stable").tolist():
            if cosines[place] < _MIN_COSINE or len(found) == _MAX_RELATED:
                break
            found.setdefault(rows[place][0], float(cosines[place]))
        return found

    @cached_property
    def _sketches(self) -> Sketches:
        return self._metadata.word_sketches.load()
