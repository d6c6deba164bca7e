"""What a response turns out to be once it has been read. All of it is plain data that can cross processes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from topicrawl.focus.features import PageFeatures
from topicrawl.focus.link_features import worth_of
from topicrawl.focus.topic import Judgement
from topicrawl.net.messages import Response
from topicrawl.pages.script_signs import ScriptSign
from topicrawl.pages.shells import Emptiness
from topicrawl.pages.signatures import Signatures
from topicrawl.pages.stand_ins import StandIn
from topicrawl.records.crawled import PageRecords
from topicrawl.records.segmentation.recognition import ListSign
from topicrawl.store.pages import Content
from topicrawl.store.reasons import Reason
from topicrawl.store.recrawls import Symptom
from topicrawl.store.urls import key_for


class Outlink(NamedTuple):
    url: str
    key: int
    anchor: str = ""
    label: str | None = None
    block: int | None = None
    """The key of its block if that is in the body, to be looked up in the site's template."""
    is_listing: bool = False
    language: str | None = None
    """Of the target, if the link declares it."""
    context: str = ""

    @classmethod
    def to(cls, url: str, anchor: str = "", *, is_listing: bool = False) -> "Outlink":
        return cls(url, key_for(url, is_listing=is_listing), anchor, is_listing=is_listing)

    @property
    def promise(self) -> tuple[float, bool]:
        return worth_of(self.label or "other"), bool(self.anchor)


@dataclass(frozen=True, slots=True)
class ParsedPage:
    content: Content
    features: PageFeatures
    signatures: Signatures
    links: list[Outlink]
    unusable_links: list[str]
    translations: list[Outlink]
    """The page in other languages, as its head declares them."""
    list_sign: ListSign | None
    emptiness: Emptiness
    stand_in: StandIn | None
    note: str | None
    """For the URL's detail."""
    script_sign: ScriptSign | None = None
    """None once the browser has had its chance."""
    records: list[PageRecords] = field(default_factory=list)
    """For each of a spreadsheet's tables, or for a page's list, which takes a second job."""
    packed: bytes = b""
    """The response as WARC records, which spares the coordinator the compressing."""

    @property
    def is_shell(self) -> bool:
        return self.emptiness == Emptiness.SHELL

    @property
    def wall(self) -> str | None:
        """What kind of wall it is, once it has been prepared."""
        return self.stand_in.kind if self.stand_in and self.stand_in.chance == 1 else None


@dataclass(frozen=True, slots=True)
class ParsedListing:
    links: list[Outlink]
    note: str
    lastmods: dict[int, float]
    """By the links' keys."""


@dataclass(frozen=True, slots=True)
class Redirect:
    """By HTTP, or by a stub page that sends the browser on."""

    url: str
    is_temporary: bool = False


@dataclass(frozen=True, slots=True)
class ReadFailure:
    reason: Reason
    detail: str | None
    traceback: str = ""
    """If a fault of ours was the cause."""


@dataclass(frozen=True, slots=True)
class Unchanged:
    """Since the URL was last read."""


@dataclass(frozen=True, slots=True)
class ForCustomReader:
    media_type: str


Parsed = ParsedPage | ParsedListing | Redirect | ReadFailure | Unchanged | ForCustomReader


@dataclass(frozen=True, slots=True)
class Document:
    """What goes through the pipeline."""

    response: Response
    parsed: Parsed
    judgement: Judgement | None = None
    """Of a page, once it has been prepared."""
    packed: bytes = b""
    """The response as WARC records, if it was held back as those."""
    symptom: Symptom | None = None
    """If it could be part of an outage. Such a page has not been judged."""
