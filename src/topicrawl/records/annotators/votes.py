"""What an annotator is given, and what it gives back."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from topicrawl.records import kinds
from topicrawl.records.columns import Draft
from topicrawl.records.cutting import Span
from topicrawl.records.forms import Form
from topicrawl.records.units import Splitter

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_MOST_WORDS = 5
_SIGNS = {"#": "number", "%": "percent"}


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


def as_label(text: str) -> str:
    """Such as last_modified. Spelling is kept, which `text.words` would fold."""
    found = _WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", text)).lower())
    return "_".join(found[:_MOST_WORDS]) or _SIGNS.get(text.strip(), "")
