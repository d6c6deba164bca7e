"""Records as tables, to look at and to download."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from topicrawl.corpus.record_exports import RecordFormat
from topicrawl.records.tables import Column, Record
from topicrawl.search.terms import amount_of
from topicrawl.store.stored_records import RecordList
from topicrawl.text.words import paired_words
from topicrawl.web.routes.searching import Offset
from topicrawl.web.screens import screen
from topicrawl.web.served import Serving

router = APIRouter(tags=["Records"])
_PAGE_SIZE = 50
_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


@dataclass(frozen=True, slots=True)
class TableRow:
    fields: dict[str, str]
    url: str | None


@dataclass(frozen=True, slots=True)
class Table:
    total: int
    columns: tuple[Column, ...]
    records: list[TableRow]


@router.get("/records", include_in_schema=False)
def lists_screen(request: Request, served: Serving) -> Response:
    return screen(request, "lists", lists=record_lists(served))


@router.get("/records/{number}", include_in_schema=False)
def table_screen(
    request: Request,
    served: Serving,
    number: int,
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
    having: str = "",
    sort: str = "",
) -> Response:
    table = read_records(served, number, _PAGE_SIZE, (page - 1) * _PAGE_SIZE, having, sort)
    pages = -(-table.total // _PAGE_SIZE)
    return screen(request, "table", table=table, number=number, page=page, pages=pages, having=having, sort=sort)


@router.get("/api/lists")
def record_lists(served: Serving) -> list[RecordList]:
    """The lists that records were read from."""
    return served.corpus.record_lists()


@router.get("/api/lists/{number}")
def read_records(
    served: Serving,
    number: int,
    limit: Annotated[int, Query(ge=0, le=1000)] = 100,
    offset: Offset = 0,
    having: Annotated[str, Query(description="Words that a record must contain.")] = "",
    sort: Annotated[str, Query(description="A column's name; with - before it, from the greatest down.")] = "",
) -> Table:
    """The records of one list."""
    records, wanted = list(served.corpus.records(list_number=number)), paired_words(having[:200])
    columns = records[0].columns if records else ()
    if wanted:
        records = [own for own in records if all(map(" ".join(paired_words(own.text)).__contains__, wanted))]
    if (name := sort.removeprefix("-")) in (column.name for column in columns):
        filled = sorted((own for own in records if own.fields[name]), key=lambda own: _place_of(own, name))
        records = filled[:: -1 if sort != name else 1] + [own for own in records if not own.fields[name]]
    return Table(len(records), columns, [TableRow(own.fields, own.url) for own in records[offset : offset + limit]])


@router.get("/api/lists/{number}/download", response_class=Response)
def download_records(served: Serving, number: int, format: RecordFormat = "csv") -> Response:
    """All the records of one list, as a file."""
    with tempfile.TemporaryDirectory(prefix="topicrawl-") as scratch:
        served.corpus.export_records(path := Path(scratch, f"records.{format}"), list_number=number)
        headers = {"Content-Disposition": f'attachment; filename="list-{number}.{format}"'}
        return Response(path.read_bytes(), 200, headers, _MEDIA_TYPES.get(format, "application/octet-stream"))


def _place_of(record: Record, name: str) -> tuple[float, str]:
    return amount_of(record.values[name]) or 0.0, record.fields[name].casefold()
