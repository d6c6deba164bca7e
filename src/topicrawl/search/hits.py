"""What a search gives."""

from collections.abc import Iterable
from dataclasses import dataclass

from topicrawl.pages.facts.annotations import Annotation

_FIRST_FACTS, _MAX_FACTS, _LONGEST_FACT = ("price", "rating", "author"), 4, 40


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    """Plain text."""
    score: float
    """It orders the hits of one query, and means nothing beyond that."""
    highlights: tuple[tuple[int, int], ...]
    """Where the query's words start and end in the snippet."""
    date: str | None
    language: str | None
    annotations: tuple[Annotation, ...]
    is_record: bool
    """Whether it is a record of a list, whose own page the crawl has not read."""


def facts_in_brief(hit: Hit) -> list[Annotation]:
    """The few annotations to show beside it."""
    short = [own for own in hit.annotations if len(own.text) < _LONGEST_FACT and own.name != "title"]
    short = [own for own in short if own.source != "text" or own.name in _FIRST_FACTS]  # Prose has many a colon.
    return sorted(short, key=lambda own: own.name not in _FIRST_FACTS)[:_MAX_FACTS]


@dataclass(frozen=True, slots=True)
class FacetValue:
    label: str
    count: int
    filter: str
    """To add to the query."""


@dataclass(frozen=True, slots=True)
class Facet:
    name: str
    values: tuple[FacetValue, ...]


class Hits(list[Hit]):
    """One page of results."""

    def __init__(self, hits: Iterable[Hit] = (), total: int = 0) -> None:
        super().__init__(hits)
        self.total = total
        """Over all pages of results."""
        self.facets: tuple[Facet, ...] = ()
        self.suggestion: str | None = None
        """The query with its likely slips mended."""
        self.is_by_meaning = False
        """No page has the words, so these are the pages that are close in meaning."""
        self.unknown_attributes: tuple[str, ...] = ()
        """Those that a filter names and that no page has."""
        self.search_id: str | None = None
        """For `History.click`, if the search was logged."""
