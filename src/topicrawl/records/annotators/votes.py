"""What an annotator is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.columns import Draft
from topicrawl.records.alignment.units import Splitter
from topicrawl.records.paging.forms import Form
from topicrawl.records.segmentation.cutting import Span


@dataclass(frozen=True)
class Setting:
    """A list's columns, and the page that it is on."""

    drafts: list[Draft]
    splitter: Splitter
    spans: list[Span]
    forms: list[Form]
    url: str | None
    query: str | None

    @cached_property
    def texts(self) -> list[Draft]:
        return [draft for draft in self.drafts if draft.source.take == kinds.TEXT]


class Vote(NamedTuple):
    draft: Draft
    label: str
    probability: float
    evidence: str
