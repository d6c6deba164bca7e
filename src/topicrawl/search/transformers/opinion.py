"""What the transformers add to the ranking of one query."""

import numpy as np

from topicrawl.search.matching import Matching
from topicrawl.search.queries import without_stop_words
from topicrawl.search.transformers.choice import Models
from topicrawl.search.transformers.running import Transformer
from topicrawl.search.transformers.texts import text_for
from topicrawl.search.view import View
from topicrawl.store.embeddings import Embeddings
from topicrawl.store.index_metadata import PASSAGES_A_PAGE
from topicrawl.store.sketches import Sketches, packed, unpacked
from topicrawl.text.embeddings import Vector
from topicrawl.text.glossary import is_read_as_english, language_of_words

_BY_SKETCH, _NEAREST, _COMPARED, _RERANKED = 200, 10, 30, 12
_MIN_COSINE = 0.35  # By judgement, for a passage that nothing else speaks for.
# Log odds for a unit of cosine and of the re-ranker's logit, by a grid on the training manuals. A sentence gains much
# from its vector, and a name or a few loose words little.
_OF_COSINE, _OF_SENTENCE_COSINE, _OF_RERANKER = 3.0, 25.0, 0.5


class Opinion:
    def __init__(self, view: View, matching: Matching, models: Models, sketches: Sketches) -> None:
        self._view, self._models, self._sketches = view, models, sketches
        self._embeddings = Embeddings(view.metadata.db, models.embedder.identity)
        self._query, words = " ".join(part.typed for part in matching.sought), matching.typed
        language = language_of_words(words)
        self._is_english = 2 * sum(is_read_as_english(word, language) or word.isdigit() for word in words) >= len(words)
        self._is_sentence = len(words) > max(2, len(without_stop_words(words)))
        self._vector = models.embedder.vector(self._query)
        self._near: list[int] = []

    def nearest(self) -> list[int]:
        stored = self._embeddings.of(self._sketches.nearest(self._vector, _BY_SKETCH))
        cosines = dict(zip(stored, self._cosines(list(stored.values())).tolist(), strict=True))
        best = sorted(cosines, key=lambda key: (-cosines[key], key))[:_NEAREST]
        self._near = [key for key in best if cosines[key] >= _MIN_COSINE and self._reads(self._models.embedder, key)]
        return self._near

    def revised(self, keys: list[int], log_odds: Vector) -> Vector:
        """Passages that are not embedded yet are embedded now, so that only `nearest` has to wait for the rest."""
        before = log_odds
        embedder, reranker = self._models.embedder, self._models.reranker
        places = np.union1d(_best(log_odds, _COMPARED), np.flatnonzero(np.isin(keys, self._near)))
        read = [place for place in places.tolist() if self._reads(embedder, keys[place])]
        stored = self._embeddings.of([keys[place] for place in read])
        vectors = [stored.get(keys[place]) or packed(embedder.vector(self._text(keys[place]))) for place in read]
        worth = _OF_SENTENCE_COSINE if self._is_sentence else _OF_COSINE
        log_odds = _raised(log_odds, places.tolist(), read, worth * self._cosines(vectors))
        best = _best(log_odds, _RERANKED)
        read = [place for place in best if self._reads(reranker, keys[place])]
        logits = np.array([reranker.log_odds(self._query, self._text(keys[place])) for place in read], np.float32)
        log_odds = _raised(log_odds, best, read, _OF_RERANKER * logits)
        return log_odds if self._is_sentence else _within_pages(keys, before, log_odds)

    def _reads(self, model: Transformer, key: int) -> bool:
        if model not in self._models.english_only:
            return True
        page = self._view.shown(key // PASSAGES_A_PAGE)
        return self._is_english and page is not None and page.language in ("en", None)

    def _text(self, key: int) -> str:
        return text_for(self._view, key)

    def _cosines(self, vectors: list[bytes]) -> Vector:
        return unpacked(vectors, len(self._vector)) @ self._vector


def _best(log_odds: Vector, count: int) -> list[int]:
    return [*np.argsort(-log_odds, kind="stable")[:count].tolist()]


def _within_pages(keys: list[int], before: Vector, revised: Vector) -> Vector:
    """Each page keeps its best score. For a name or a few words the models find better sections, not better pages."""
    owners = np.unique(np.array(keys) // PASSAGES_A_PAGE, return_inverse=True)[1]
    bests = np.full((2, owners.max() + 1), -np.inf, np.float32)
    np.maximum.at(bests[0], owners, before)
    np.maximum.at(bests[1], owners, revised)
    return np.asarray(revised + (bests[0] - bests[1])[owners])


def _raised(log_odds: Vector, places: list[int], read: list[int], gains: Vector) -> Vector:
    """None sinks below those that were not looked at. One in a language that the model cannot read gains the mean."""
    if 2 * len(read) <= len(places):  # The few that it could read would be judged against nothing.
        return log_odds
    raised = log_odds.copy()
    raised[places] += gains.mean() - gains.min()
    raised[read] += gains - gains.mean()
    return raised
