"""One state of the index, with the lookups that searches share."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import tantivy
from tantivy import Occur, Query

from topicrawl.search import terms
from topicrawl.search.fields import BODY, ID, PAGE, PASSAGE_SCHEMA, SCHEMA, TAGS, ShownPage, ShownPassage, shown_of
from topicrawl.search.thesaurus import Thesaurus
from topicrawl.search.vocabulary import Vocabulary
from topicrawl.store.index_metadata import IndexMetadata
from topicrawl.store.sketches import Sketches

_LARGE = 20_000


class View:
    def __init__(
        self, searcher: tantivy.Searcher, passages: tantivy.Searcher, metadata: IndexMetadata, change: int
    ) -> None:
        self.searcher, self.passages = searcher, passages
        self.metadata, self.change = metadata, change
        self.vocabulary, self.thesaurus = Vocabulary(searcher), Thesaurus(metadata)

    def pages_with(self, term: str, field: str = BODY) -> int:
        """Some that were removed may still count."""
        return self.searcher.doc_freq(field, term)

    def rarity(self, term: str) -> float:
        return _rarity(self.pages_with(term), self.searcher.num_docs)

    @property
    def is_small(self) -> bool:
        return self.searcher.num_docs < _LARGE

    def count(self, query: Query) -> int:
        return self.best(query, 1)[1]

    def best(self, query: Query, limit: int, offset: int = 0, order: str | None = None) -> tuple[dict[int, float], int]:
        """Documents' scores by their numbers, and how many match in all."""
        found = self.searcher.search(query, limit, offset=offset, order_by_field=order)
        numbers = self.searcher.fast_field_values(ID, [address for _, address in found.hits])
        scores = [score for score, _ in found.hits]
        return dict(zip(numbers, scores, strict=True)), found.count  # type: ignore[arg-type, attr-defined]

    def shown(self, number: int) -> ShownPage | None:
        """None if another process has just taken it out."""
        return next(map(ShownPage._make, _shown(self.searcher, Query.term_query(SCHEMA, ID, number))), None)

    def shown_passage(self, key: int) -> ShownPassage | None:
        return next(map(ShownPassage._make, _shown(self.passages, Query.term_query(PASSAGE_SCHEMA, ID, key))), None)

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

    def passage_rarity(self, term: str) -> float:
        return _rarity(self.passages.doc_freq(BODY, term), self.passages.num_docs)

    def best_passages(self, query: Query, limit: int) -> list[int]:
        """Their keys."""
        found = self.passages.search(query, limit, count=False).hits
        return self.passages.fast_field_values(ID, [address for _, address in found])  # type: ignore[return-value]

    @cached_property
    def passage_sketches(self) -> Sketches:
        return self.metadata.passage_sketches.load()


def _shown(searcher: tantivy.Searcher, query: Query) -> list[list[Any]]:
    return [shown_of(searcher.doc(address)) for _, address in searcher.search(query, 1, count=False).hits]


def _rarity(count: int, total: int) -> float:
    return math.log(1 + (max(0, total - count) + 0.5) / (count + 0.5))


def tagged(tag: str) -> Query:
    return Query.term_query(SCHEMA, TAGS, tag, "basic")


def among(numbers: Iterable[int]) -> Query:
    return Query.term_set_query(SCHEMA, ID, list(numbers))


def passages_with(term: str) -> Query:
    return Query.term_query(PASSAGE_SCHEMA, BODY, term, "freq")


def passages_of(numbers: Iterable[int]) -> Query:
    return Query.term_set_query(PASSAGE_SCHEMA, PAGE, list(numbers))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def narrowed(query: Query, required: Iterable[Query] = (), excluded: Iterable[Query] = ()) -> Query:
    """The scores stay those of `query`."""
    clauses = [(Occur.Must, Query.const_score_query(own, 0.0)) for own in required]
    clauses += [(Occur.MustNot, own) for own in excluded]
    return Query.boolean_query([(Occur.Must, query), *clauses]) if clauses else query
