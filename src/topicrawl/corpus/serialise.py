"""The JSON of a hit and of a page, for the command, exports, the HTTP API and MCP.

Their shapes differ, and all are promised. A new field gets one name in all of them.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from itertools import islice
from typing import TYPE_CHECKING

from topicrawl.corpus.writers import Row, to_json
from topicrawl.pages.facts.annotations import Annotation
from topicrawl.search.hits import AsRead, Facet, Hit, Hits, Passage, SectionHit
from topicrawl.store.stored_pages import StoredPage

if TYPE_CHECKING:
    from topicrawl.corpus.status import Status
    from topicrawl.pages.page import Page

PAGE_FIELDS = [field.name for field in fields(StoredPage)]
_EXTRACTED_FIELDS = ("url", "title", "author", "date", "language", "unreadable", "text", "markdown", "keywords")
# For an assistant, whose context is small.
_MAX_VALUE_CHARACTERS, MAX_URL_CHARACTERS = 200, 2000
_MAX_FIELDS, _MAX_FIELDS_CHARACTERS = 20, 5333


def hit_row(hit: Hit) -> Row:
    """For `search --json`."""
    return asdict(hit) | {"annotations": _by_name(hit.annotations)}


def page_row(page: StoredPage) -> Row:
    """For exports."""
    return {name: getattr(page, name) for name in PAGE_FIELDS} | {"annotations": _by_name(page.annotations)}


def extracted_row(page: "Page") -> Row:
    """For `extract --format json`."""
    links = [{"url": link.url, "text": link.text, "label": link.label} for link in page.links]
    blocks = [{"label": block.label, "text": block.text} for block in page.blocks]
    row = {name: getattr(page, name) for name in _EXTRACTED_FIELDS}
    return row | {
        "annotations": _by_name(page.annotations),
        "links": links,
        "blocks": blocks,
        "languages": page.languages,
        "structured_data": page.structured_data,
    }


@dataclass(frozen=True, slots=True)
class Results:
    total: int
    hits: list[Hit]
    facets: tuple[Facet, ...]
    suggestion: str | None
    is_by_meaning: bool
    unknown_attributes: tuple[str, ...]
    search_id: str | None
    is_corrected: bool
    filters: tuple[str, ...]
    exclusions: tuple[str, ...]
    problems: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PassageResults:
    passages: list[Passage]
    suggestion: str | None
    is_corrected: bool
    filters: tuple[str, ...]
    exclusions: tuple[str, ...]
    problems: tuple[str, ...]
    unknown_attributes: tuple[str, ...]


def results_of(hits: Hits) -> Results:
    """For the HTTP API, which gives hits and pages field for field as Python has them."""
    return Results(hits=hits, **vars(hits))


def brief_results(hits: Hits) -> Row:
    """For MCP, like the other brief ones: texts are cut, and what is empty is left out."""
    facets = {facet.name: {value.filter: value.count for value in facet.values} for facet in hits.facets}
    row: Row = {"total": hits.total, "facets": facets, "no_page_has_the_words": hits.is_by_meaning or None}
    return _filled(row) | brief_reading(hits)


def brief_reading(read: AsRead) -> Row:
    row: Row = {"suggestion": read.suggestion, "searched_for_the_suggestion": read.is_corrected or None}
    for name in "filters", "exclusions", "problems", "unknown_attributes":
        row[name] = [shortened(text) for text in getattr(read, name)[:3]]
    return _filled(row)


def brief_hit(hit: Hit) -> Row:
    row = _place(hit) | {"snippet": hit.snippet, "is_record": hit.is_record or None}
    row["more_sections"] = [
        _place(more, headings=1) for more in hit.more_sections if len(more.section_url) < MAX_URL_CHARACTERS // 2
    ]
    return _about(hit, hit.annotations) | _filled(row)


def brief_passage(passage: Passage) -> Row:
    return _filled({"title": shortened(passage.title)} | _place(passage) | {"date": passage.date, "text": passage.text})


def brief_status(status: "Status") -> Row:
    row: Row = {
        "topic": shortened(status.topic),
        "ending": status.ending,
        "fetched": status.fetched,
        "kept": status.kept,
    }
    row |= {"likely_more": status.likely_more, "marks": status.marks, "reasons": status.reasons}
    return _filled(row | {"advice": shortened(status.advice or "", 1000), "hint": shortened(status.hint or "", 1000)})


def brief_page(page: StoredPage, *, has_annotations: bool) -> Row:
    """Without its Markdown."""
    about = _about(page, page.annotations if has_annotations else ())
    return about | _filled({"author": shortened(page.author or ""), "characters": len(page.markdown)})


def brief_fields(pairs: Iterable[tuple[str, str]]) -> Row:
    found: Row = {}
    for name, text in islice((pair for pair in pairs if pair[1]), _MAX_FIELDS):
        length = MAX_URL_CHARACTERS if text.startswith("http") else _MAX_VALUE_CHARACTERS
        if len(to_json(more := found | {shortened(name): shortened(text, length)})) < _MAX_FIELDS_CHARACTERS:
            found = more
    return found


def shortened(text: str, length: int = _MAX_VALUE_CHARACTERS) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _about(page: Hit | StoredPage, annotations: Iterable[Annotation]) -> Row:
    row: Row = {"url": shortened(page.url, MAX_URL_CHARACTERS), "title": shortened(page.title)}
    attributes = brief_fields((note.name, note.text) for note in annotations if note.name != "title")
    return _filled(row | {"date": page.date, "language": page.language, "annotations": attributes})


def _place(section: Hit | SectionHit | Passage, headings: int = 4) -> Row:
    innermost = [shortened(heading) for heading in section.headings[-headings:]]
    return {"section_url": shortened(section.section_url, MAX_URL_CHARACTERS), "headings": innermost}


def _by_name(annotations: Iterable[Annotation]) -> dict[str, str]:
    return {annotation.name: annotation.text for annotation in annotations}


def _filled(row: Row) -> Row:
    return {name: value for name, value in row.items() if value or value == 0}
