"""One state of the index, with the lookups that searches share."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import tantivy
from tantivy import Occur, Query

from topicrawl.search import terms
from topicrawl.search.fields import BODY, ID, SCHEMA, TAGS
from topicrawl.search.vocabulary import Vocabulary
from topicrawl.store.index_metadata import IndexMetadata
from topicrawl.text.embeddings import Vector

_LARGE = 20_000
_SKETCH_DIMENSIONS = 64  # The embeddings are trained so that their first dimensions say most.


class View:
    def __init__(self, searcher: tantivy.Searcher, metadata: IndexMetadata, change: int) -> None:
        self.searcher, self.metadata, self.change = searcher, metadata, change
        self.vocabulary = Vocabulary(searcher)

    def pages_with(self, term: str, field: str = BODY) -> int:
        """Some that were removed may still count."""
        return self.searcher.doc_freq(field, term)

    def rarity(self, term: str) -> float:
        count = self.pages_with(term)
        return math.log(1 + (max(0, self.searcher.num_docs - count) + 0.5) / (count + 0.5))

    @property
    def is_small(self) -> bool:
        return self.searcher.num_docs < _LARGE

    def count(self, query: Query) -> int:
        return self.best(query, 1)[1]

    def best(
        self, query: Query, limit: int, offset: int = 0, order: str | None = None
    ) -> tuple[dict[int, tuple[float, tantivy.DocAddress]], int]:
        """Documents' scores and addresses by their numbers, and how many match in all."""
        found = self.searcher.search(query, limit, offset=offset, order_by_field=order)
        numbers = self.searcher.fast_field_values(ID, [address for _, address in found.hits])
        return dict(zip(numbers, found.hits, strict=True)), found.count  # type: ignore[arg-type, attr-defined]

    def counted(self, query: Query, fields: list[str], most: int) -> tuple[dict[str, int], int]:
        """The commonest values of each field among the matches, and the number of matches."""
        asked = {field: {"terms": {"field": field, "size": most, "segment_size": 2 * most}} for field in fields}
        found = self.searcher.aggregate(query, {**asked, ID: {"value_count": {"field": ID}}})
        counts = {bucket["key"]: bucket["doc_count"] for field in fields for bucket in found[field]["buckets"]}
        return counts, int(found[ID]["value"])

    def tags(self, prefix: str, among: Query | None = None, most: int | None = None) -> dict[str, int]:
        """What follows the prefix in each tag, and how many documents have it."""
        found = self.searcher.terms_with_prefix(TAGS, prefix, among, most)
        return {term[len(prefix) :]: count for term, count in found if count}

    @cached_property
    def languages(self) -> list[str]:
        return list(self.tags(terms.language_tag("")))

    def nearest(self, vector: Vector, count: int) -> list[int]:
        """Roughly."""
        numbers, sketches = self._sketches
        closeness = sketches @ vector[:_SKETCH_DIMENSIONS]
        return (
            [numbers[n] for n in np.argpartition(-closeness, min(count, len(numbers) - 1))[:count]] if numbers else []
        )

    @cached_property
    def _sketches(self) -> tuple[list[int], Vector]:
        numbers, sketches = [], [np.zeros((0, _SKETCH_DIMENSIONS), np.float32)]
        for own, vectors in self.metadata.page_vectors():
            numbers += own
            sketches.append(vectors[:, :_SKETCH_DIMENSIONS].copy())
        return numbers, np.concatenate(sketches)


def tagged(tag: str) -> Query:
    return Query.term_query(SCHEMA, TAGS, tag, "basic")


def among(numbers: Iterable[int]) -> Query:
    return Query.term_set_query(SCHEMA, ID, list(numbers))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def narrowed(query: Query, required: Iterable[Query] = (), excluded: Iterable[Query] = ()) -> Query:
    """The scores stay those of `query`."""
    clauses = [(Occur.Must, Query.const_score_query(own, 0.0)) for own in required]
    clauses += [(Occur.MustNot, own) for own in excluded]
    return Query.boolean_query([(Occur.Must, query), *clauses]) if clauses else query
