"""Answers as JSON, cut to a size that leaves room in an assistant's context. Each says where to go on."""

from collections.abc import Iterable
from itertools import islice

from topicrawl.corpus.serialise import MAX_URL_CHARACTERS, brief_fields, brief_hit, brief_page, brief_results, shortened
from topicrawl.corpus.writers import Row, to_json
from topicrawl.records.tables import Record
from topicrawl.search.hits import Hits
from topicrawl.store.stored_pages import StoredPage
from topicrawl.store.stored_records import RecordList

MAX_CHARACTERS = 16_000


def of_hits(hits: Hits, offset: int) -> str:
    rows = list(map(brief_hit, hits))
    return _paged(brief_results(hits), "hits", rows, offset, has_more=offset + len(rows) < hits.total)


def of_page(page: StoredPage, offset: int) -> str:
    head = brief_page(page, has_annotations=not offset)
    size = MAX_CHARACTERS
    while True:
        end = offset + size
        if end < len(page.markdown) and (gap := page.markdown.rfind("\n\n", offset + size // 2, end)) > 0:
            end = gap + 2
        rest = {"markdown": page.markdown[offset:end], "next_offset": end if end < len(page.markdown) else None}
        if len(answer := to_json(head | rest)) <= MAX_CHARACTERS:
            return answer
        size = size * 9 // 10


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
