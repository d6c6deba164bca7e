"""Answers as JSON, cut to a size that leaves room in an assistant's context. Each says where to go on."""

from collections.abc import Iterable
from itertools import islice

from topicrawl.corpus.writers import Row, to_json
from topicrawl.pages.facts.annotations import Annotation
from topicrawl.records.tables import Record
from topicrawl.search.hits import Hits
from topicrawl.store.stored_pages import StoredPage
from topicrawl.store.stored_records import RecordList

MOST_CHARACTERS = 16_000
_LONGEST_VALUE, _LONGEST_URL, _MOST_FIELDS = 200, 2000, 20


def of_hits(hits: Hits, offset: int) -> str:
    facets = {own.name: {value.filter: value.count for value in own.values} for own in hits.facets}
    head: Row = {"total": hits.total, "suggestion": hits.suggestion, "facets": facets}
    head |= {"no_page_has_the_words": hits.is_by_meaning or None, "unknown_attributes": hits.unknown_attributes[:5]}
    rows = [
        _about(hit.url, hit.title, hit.date, hit.language, hit.annotations)
        | _filled({"snippet": hit.snippet, "is_record": hit.is_record or None})
        for hit in hits
    ]
    return _paged(_filled(head), "hits", rows, offset, has_more=offset + len(rows) < hits.total)


def of_page(page: StoredPage, offset: int) -> str:
    about = _about(page.url, page.title, page.date, page.language, () if offset else page.annotations)
    head = about | _filled({"author": _cut(page.author or ""), "characters": len(page.markdown)})
    size = MOST_CHARACTERS
    while True:
        end = offset + size
        if end < len(page.markdown) and (gap := page.markdown.rfind("\n\n", offset + size // 2, end)) > 0:
            end = gap + 2
        rest = {"markdown": page.markdown[offset:end], "next_offset": end if end < len(page.markdown) else None}
        if len(answer := to_json(head | rest)) <= MOST_CHARACTERS:
            return answer
        size = size * 9 // 10


def of_lists(lists: list[RecordList], offset: int) -> str:
    rows = [
        {"list_number": own.number, "url": _cut(own.url, _LONGEST_URL), "records": own.count}
        | {"columns": _fields((column.name, column.type) for column in own.columns)}
        for own in lists[offset:]
    ]
    return _paged({"total": len(lists)}, "lists", rows, offset, has_more=False)


def of_records(records: Iterable[Record], limit: int, offset: int) -> str:
    chosen = list(islice(records, offset, offset + limit + 1))
    rows = [_fields(own.fields.items()) | {"source_url": _cut(own.url or "", _LONGEST_URL)} for own in chosen[:limit]]
    return _paged({}, "records", rows, offset, has_more=len(chosen) > limit)


def _paged(head: Row, name: str, rows: list[Row], offset: int, *, has_more: bool) -> str:
    """The limits on a row's parts make sure that one row fits."""
    room, count = MOST_CHARACTERS - len(to_json(head)) - 100, 0
    while count < len(rows) and ((room := room - len(to_json(rows[count])) - 2) >= 0 or not count):
        count += 1
    return to_json(
        head | {name: rows[:count], "next_offset": offset + count if has_more or count < len(rows) else None}
    )


def _about(url: str, title: str, date: str | None, language: str | None, annotations: Iterable[Annotation]) -> Row:
    attributes = _fields((own.name, own.text) for own in annotations if own.name != "title")
    about = {"url": _cut(url, _LONGEST_URL), "title": _cut(title), "date": date, "language": language}
    return _filled(about | {"annotations": attributes})


def _fields(pairs: Iterable[tuple[str, str]]) -> Row:
    """As many as fit in a third of an answer."""
    found: Row = {}
    for name, text in islice((pair for pair in pairs if pair[1]), _MOST_FIELDS):
        own = {_cut(name): _cut(text, _LONGEST_URL if text.startswith("http") else _LONGEST_VALUE)}
        found |= own if len(to_json(found | own)) < MOST_CHARACTERS // 3 else {}
    return found


def _filled(row: Row) -> Row:
    return {name: value for name, value in row.items() if value or value == 0}


def _cut(text: str, length: int = _LONGEST_VALUE) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
