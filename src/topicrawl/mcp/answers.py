"""Answers as JSON, cut to a size that leaves room in an assistant's context. Each says where to go on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice

from mcp.server.mcpserver.exceptions import ToolError

from topicrawl.corpus.outlines import OutlineEntry
from topicrawl.corpus.serialise import (
    MAX_URL_CHARACTERS,
    brief_fields,
    brief_hit,
    brief_page,
    brief_passage,
    brief_reading,
    brief_results,
    shortened,
)
from topicrawl.corpus.writers import Row, to_json
from topicrawl.errors import TopicrawlError
from topicrawl.records.tables import Record
from topicrawl.search.hits import Hits, Passages
from topicrawl.store.stored_pages import StoredPage
from topicrawl.store.stored_records import RecordList

MAX_CHARACTERS, MAX_TEXT = 16_000, 12_000


@contextmanager
def as_tool_errors() -> Iterator[None]:
    try:
        yield
    except TopicrawlError as error:
        raise ToolError(str(error)[:1000]) from error


def of_hits(hits: Hits, offset: int) -> str:
    rows = list(map(brief_hit, hits))
    return _paged(brief_results(hits), "hits", rows, offset, has_more=offset + len(rows) < hits.total)


def of_passages(passages: Passages) -> str:
    """Markdown grows as JSON, so the last ones may not fit, and the first is then cut."""
    rows = list(map(brief_passage, passages))
    while len(answer := to_json(brief_reading(passages) | {"passages": rows})) > MAX_CHARACTERS:
        rows = rows[:-1] or [rows[0] | {"text": shortened(text := str(rows[0]["text"]), len(text) // 2)}]
    return answer


def of_outline(entries: list[OutlineEntry], offset: int) -> str:
    rows = [
        asdict(entry) | {"section_url": shortened(entry.section_url, MAX_URL_CHARACTERS)} for entry in entries[offset:]
    ]
    return _paged({"total": len(entries)}, "sections", rows, offset, has_more=False)


def of_page(page: StoredPage, offset: int) -> str:
    return of_text(brief_page(page, has_annotations=not offset), page.markdown, offset)


def of_text(head: Row, markdown: str, offset: int) -> str:
    size = MAX_CHARACTERS
    while True:
        end = offset + size
        if end < len(markdown) and (gap := markdown.rfind("\n\n", offset + size // 2, end)) > 0:
            end = gap + 2
        rest = {"markdown": markdown[offset:end], "next_offset": end if end < len(markdown) else None}
        if len(answer := to_json(head | rest)) <= MAX_CHARACTERS:
            return answer
        size = size * 9 // 10


def of_doubts(pages: list[StoredPage]) -> str:
    rows = [
        brief_page(page, has_annotations=False) | {"is_kept": page.on_topic, "opening": shortened(page.text, 300)}
        for page in pages
    ]
    return _paged({}, "pages", rows, 0, has_more=False)


def of_lists(lists: list[RecordList], offset: int) -> str:
    rows = [
        {"list_number": own.number, "url": shortened(own.url, MAX_URL_CHARACTERS), "records": own.count}
        | {"columns": brief_fields((column.name, column.type) for column in own.columns)}
        for own in lists[offset:]
    ]
    return _paged({"total": len(lists)}, "lists", rows, offset, has_more=False)


def of_records(records: Iterable[Record], limit: int, offset: int) -> str:
    chosen = list(islice(records, offset, offset + limit + 1))
    rows = [
        brief_fields(own.fields.items()) | {"source_url": shortened(own.url or "", MAX_URL_CHARACTERS)}
        for own in chosen[:limit]
    ]
    return _paged({}, "records", rows, offset, has_more=len(chosen) > limit)


def _paged(head: Row, name: str, rows: list[Row], offset: int, *, has_more: bool) -> str:
    """The limits on a row's parts make sure that one row fits."""
    room, count = MAX_CHARACTERS - len(to_json(head)) - 100, 0
    while count < len(rows) and ((room := room - len(to_json(rows[count])) - 2) >= 0 or not count):
        count += 1
    return to_json(
        head | {name: rows[:count], "next_offset": offset + count if has_more or count < len(rows) else None}
    )
