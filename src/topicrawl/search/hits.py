"""What a search gives."""

from collections.abc import Iterable
from dataclasses import dataclass

from topicrawl.pages.facts.annotations import Annotation
from topicrawl.urls.parsing import split_anchor

_FIRST_FACTS, _MAX_FACTS, _LONGEST_FACT = ("price", "rating", "author"), 4, 40
_LONGEST_HEADING = 80


@dataclass(frozen=True, slots=True)
class SectionHit:
    """A further section of a hit's page. Its fields are as those of `Hit`."""

    section_url: str
    headings: tuple[str, ...]
    snippet: str
    highlights: tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class Hit:
    url: str
    title: str
    snippet: str
    """Plain text, from the section that answers best."""
    score: float
    """It orders the hits of one query, and means nothing beyond that."""
    highlights: tuple[tuple[int, int], ...]
    """Where the query's words start and end in the snippet."""
    date: str | None
    language: str | None
    annotations: tuple[Annotation, ...]
    is_record: bool
    """Whether it is a record of a list, whose own page the crawl has not read."""
    section_url: str = ""
    """Opens the page at that section."""
    headings: tuple[str, ...] = ()
    """From the page's title down to that section. A function's signature counts as one."""
    more_sections: tuple[SectionHit, ...] = ()
    key: str = ""
    """For votes and clicks. It is the URL, unless this is a record that has only its list's URL."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A section of a page, or a part of a long one, that answers a query."""

    url: str
    section_url: str
    title: str
    headings: tuple[str, ...]
    text: str
    """As Markdown."""
    score: float
    date: str | None
    language: str | None


def facts_in_brief(hit: Hit) -> list[Annotation]:
    """The few annotations to show beside it."""
    short = [own for own in hit.annotations if len(own.text) < _LONGEST_FACT and own.name != "title"]
    # Prose has many a colon, and a table elsewhere on the page says nothing of a section.
    is_of_top = not headings_in_brief(hit)
    short = [own for own in short if (is_of_top and own.source != "text") or own.name in _FIRST_FACTS]
    return sorted(short, key=lambda own: own.name not in _FIRST_FACTS)[:_MAX_FACTS]


def headings_in_brief(hit: Hit | SectionHit) -> list[str]:
    """The innermost, to show beside its page's title."""
    inner = hit.headings[1:] or hit.headings if split_anchor(hit.section_url)[1] else ()
    return [text if len(text) <= _LONGEST_HEADING else f"{text[:_LONGEST_HEADING]}…" for text in inner[-2:]]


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


class AsRead:
    """How a query was read."""

    def __init__(self) -> None:
        self.suggestion: str | None = None
        """The query with its likely slips mended."""
        self.is_corrected = False
        """The results are those of the `suggestion`."""
        self.filters: tuple[str, ...] = ()
        """The parts of the query that were read as filters."""
        self.exclusions: tuple[str, ...] = ()
        """Those that were read as exclusions."""
        self.problems: tuple[str, ...] = ()
        """A message for each filter that could not be read."""
        self.unknown_attributes: tuple[str, ...] = ()
        """Those that a filter names and that no page has."""


class Passages(list[Passage], AsRead):
    """The best first."""

    def __init__(self) -> None:
        AsRead.__init__(self)


class Hits(list[Hit], AsRead):
    """One page of results."""

    def __init__(self, hits: Iterable[Hit] = (), total: int = 0) -> None:
        super().__init__(hits)
        AsRead.__init__(self)
        self.total = total
        """Over all pages of results."""
        self.facets: tuple[Facet, ...] = ()
        self.is_by_meaning = False
        """No page has the words, so these are the pages that are close in meaning."""
        self.search_id: str | None = None
        """For `History.click`, if the search was logged."""
