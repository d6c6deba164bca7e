"""What the pipeline has made of one response, for the frontier to act on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from topicrawl.focus.link_features import Parent
from topicrawl.pages.signatures import Signatures
from topicrawl.pipeline.parsed import Outlink
from topicrawl.store.observations import Observation
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import Standing


class Displaced(NamedTuple):
    """A page that was stored, and is now a duplicate of a better one."""

    id: int
    detail: str


@dataclass(frozen=True, slots=True)
class Verdict:
    reason: Reason
    detail: str | None = None
    target: int | None = None
    """The page that it duplicates."""
    displaced: Sequence[Displaced] = ()
    unmasked: Sequence[int] = ()
    """The pages that were taken for real ones, and have turned out to be the same stand-in."""


@dataclass(frozen=True, slots=True)
class Links:
    links: Sequence[Outlink]
    standing: Standing
    parent: Parent | None = None
    """None for a listing, which says nothing of its links."""
    unusable: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Lesson:
    """What a page that is read for the first time teaches."""

    signatures: Signatures
    observation: Observation
    is_same: bool
    """As an earlier page, by the strict measure of URL rules."""
    is_copy: bool
    """By the measure of the corpus."""
    worth: float
    """Its relevance, if it was new and in a wanted language."""


@dataclass(slots=True)
class Outcome:
    verdict: Verdict
    redirect: str | None = None
    links: Links | None = None
    lesson: Lesson | None = None
    is_miss: bool = False
    """It was no page, which speaks against URLs like it."""
    is_withdrawn: bool = False
    """It had been read before, and is no page any more."""
    orphans: list[int] = field(default_factory=list)
    """The duplicates of what it used to say, which have to be read again."""
