"""Gathers the few hundred pages and passages that are ranked: by words, by related words, and by vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicrawl.search.concepts import Concepts
from topicrawl.search.matching import Matching
from topicrawl.search.view import View, among, narrowed, passages_of
from topicrawl.store.folder import one_view
from topicrawl.store.index_metadata import PASSAGES_A_PAGE, DocumentRow, PassageRow
from topicrawl.store.sketches import unpacked
from topicrawl.text.embeddings import DIMENSIONS

_PAGES = 100
_BY_WORDS, _WITHIN_PAGES, _BY_SKETCH, _BY_VECTOR = 80, 60, 300, 40


@dataclass(frozen=True, slots=True)
class Candidates:
    pages: list[DocumentRow]
    passages: list[PassageRow]
    """Each page has at least its first."""
    word_scores: dict[int, float]
    """BM25, of the pages that have a word of the query."""
    total: int
    """Of all pages that have one."""

    @property
    def owners(self) -> NDArray[np.intp]:
        """The place of each passage's page."""
        numbers = [row.key // PASSAGES_A_PAGE for row in self.passages]
        return np.searchsorted([page.number for page in self.pages], numbers)


def candidates_for(
    view: View, matching: Matching, concepts: Concepts, also_pages: Iterable[int] = (), also: Iterable[int] = ()
) -> Candidates:
    """The same query gives the same ones, whichever page of results is asked for. `also` are keys of passages."""
    best, total = view.best(matching.matches(), _PAGES)
    query = concepts.query()
    keys = {*view.best_passages(query, _BY_WORDS), *_nearest(view, concepts), *also}
    keys.update(view.best_passages(narrowed(query, [passages_of(best)]), _WITHIN_PAGES))
    numbers = {*best, *also_pages, *(key // PASSAGES_A_PAGE for key in keys)}
    scores = view.best(matching.allowed(narrowed(matching.score(), [among(numbers)])), len(numbers) or 1)[0]
    keys = {key for key in keys if key // PASSAGES_A_PAGE in scores} | {number * PASSAGES_A_PAGE for number in scores}
    with one_view(view.metadata.db):
        pages, passages = view.metadata.documents(scores), view.metadata.passages(keys)
    return Candidates(pages, passages, {number: score for number, score in scores.items() if score}, total)


def _nearest(view: View, concepts: Concepts) -> list[int]:
    if not concepts.vector.any():
        return []
    vectors = view.metadata.passage_vectors(view.passage_sketches.nearest(concepts.vector, _BY_SKETCH))
    cosines = unpacked(list(vectors.values()), DIMENSIONS) @ concepts.vector
    return [*np.array(list(vectors), np.int64)[np.argsort(-cosines, kind="stable")[:_BY_VECTOR]].tolist()]
