"""What a user's own code is given, and the shapes that it may have."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Candidate:
    """A link that has not been fetched, as `url_filter` and `link_scorer` see it."""

    url: str
    anchor: str
    """The most promising of its anchor texts; empty if it has none."""
    depth: int
    """Links away from a start page."""
    label: str | None
    """Of the block that it was found in, such as "main" or "navigation"."""
    parents: int
    """How many pages link to it so far."""
    mean_relevance: float
    """Of those pages; 0 if there are none, as for a sitemap's links."""
    best_relevance: float


@dataclass(frozen=True, slots=True)
class PageText:
    """A page that has been read, as `judge` sees it."""

    url: str
    title: str
    text: str
    language: str | None


@dataclass(frozen=True, slots=True)
class FetchRequest:
    """One GET request, as `fetcher` sees it."""

    url: str
    headers: dict[str, str] = field(repr=False)
    """With the User-Agent, cookies, credentials and a refresh's conditions."""


FetchResult = tuple[int, Mapping[str, str] | Iterable[tuple[str, str]], bytes | str]
"""The status, the headers and the body."""

FilterFunction = Callable[[Candidate], str | None]
ScoreFunction = Callable[[Sequence[Candidate]], Iterable[float]]
JudgeFunction = Callable[[PageText], float | Awaitable[float]]
ReadFunction = Callable[[bytes, str], str | Awaitable[str | None] | None]
FetchFunction = Callable[[FetchRequest], FetchResult | Awaitable[FetchResult]]
