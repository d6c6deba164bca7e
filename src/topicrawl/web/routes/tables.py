"""Records as tables, to look at and to download."""

import sqlite3
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from topicrawl.corpus.record_exports import RecordFormat, write_records
from topicrawl.corpus.record_tables import parts_of, selected
from topicrawl.hosting.made_tables import MadeTables
from topicrawl.records.tables import Column, Record
from topicrawl.store.stored_records import RecordList, StoredRecords
from topicrawl.urls.parsing import readable
from topicrawl.web.routes.searching import Offset, Page
from topicrawl.web.screens import here, last_page, link, screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Records"])
RowLimit = Annotated[int, Query(ge=0, le=1000)]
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


@dataclass(frozen=True, slots=True)
class Shown:
    """Which records, and in what order."""

    having: Annotated[str, Query(description="A phrase that one of its cells must have.")] = ""
    where: Annotated[
        list[str] | None, Query(max_length=20, description="Such as status:sold out, or price<=500. May repeat.")
    ] = None
    sort: Annotated[str, Query(description="A column's name; with - before it, from the greatest down.")] = ""


Showing = Annotated[Shown, Depends()]


@dataclass(frozen=True, slots=True)
class Rows:
    """All of a list or a table."""

    name: str
    columns: dict[str, Column]
    """By the names that were learnt. Addresses use those, so that they outlast a renaming."""
    records: list[Record]

    def shown(self, how: Shown) -> list[Record]:
        by_any_name = self.columns | {column.name: column for column in self.columns.values()}
        return selected(self.records, by_any_name, how.having, how.where or [], how.sort)

    def table(self, how: Shown, limit: int, offset: int) -> Table:
        records = self.shown(how)
        rows = [TableRow(record.fields, record.url) for record in records[offset : offset + limit]]
        return Table(len(records), (*self.columns.values(),), rows)

    def file(self, how: Shown, name: str, format: RecordFormat) -> Response:
        with tempfile.TemporaryDirectory(prefix="topicrawl-") as scratch:
            write_records(self.shown(how), self.columns.values(), path := Path(scratch, f"records.{format}"), format)
            headers = {"Content-Disposition": f'attachment; filename="{name}.{format}"'}
            return Response(path.read_bytes(), 200, headers, _MEDIA_TYPES.get(format, "application/octet-stream"))


def lists_in(db: sqlite3.Connection) -> list[RecordList]:
    return StoredRecords(db).lists()


@router.get("/records", include_in_schema=False)
def lists_screen(request: Request, served: Serving) -> Response:
    summary = served.summaries.latest("lists", lists_in) if served.folder.has_crawl() else None
    made = MadeTables(served.folder).all() if request.state.is_owner else []
    lists, is_counting = (summary.value or [], not summary.is_fresh) if summary else ([], False)
    return screen(request, "lists", lists=lists, made=made, is_counting=is_counting)


@router.get("/records/{number}", include_in_schema=False)
def list_screen(request: Request, served: Serving, number: int, how: Showing, page: Page = 1) -> Response:
    return table_screen(request, _rows_of(served, number), how, page, f"/api/lists/{number}/download", number)


def table_screen(request: Request, rows: Rows, how: Shown, page: int, download: str, number: int | None) -> Response:
    """`number` is that of a crawl's list, whose columns can be renamed."""
    if column := request.query_params.get("column"):  # The form for a new filter.
        relations = {"contains": ":", "least": ">=", "most": "<="}
        typed = {sign: request.query_params.get(name, "").strip() for name, sign in relations.items()}
        where = [*(how.where or ()), *(f"{column}{sign}{text}" for sign, text in typed.items() if text)]
        address = here(request).partition("?")[0]
        return RedirectResponse(link(address, having=how.having, where=[*dict.fromkeys(where)], sort=how.sort), 303)
    conditions = {condition: parts_of(condition) for condition in how.where or ()}
    conditions = {condition: parts for condition, parts in conditions.items() if parts[0] in rows.columns}
    table = rows.table(how := Shown(how.having, list(conditions), how.sort), _PAGE_SIZE, (page - 1) * _PAGE_SIZE)
    pages = -(-table.total // _PAGE_SIZE)
    values = {"rows": rows, "table": table, "how": how, "conditions": conditions, "page": page, "pages": pages}
    values |= {"path": request.scope["path"], "download": download, "has_parquet": find_spec("pyarrow") is not None}
    return last_page(request, page, pages) or screen(request, "table", number=number, **values)


@router.get("/api/lists")
def record_lists(served: Serving) -> list[RecordList]:
    """The lists that records were read from."""
    return served.corpus.record_lists()


@router.get("/api/lists/{number}")
def read_records(served: Serving, number: int, how: Showing, limit: RowLimit = 100, offset: Offset = 0) -> Table:
    """The records of one list. Filters ignore case and accents."""
    return _rows_of(served, number).table(how, limit, offset)


@router.get("/api/lists/{number}/download", response_class=Response)
def download_records(served: Serving, number: int, how: Showing, format: RecordFormat = "csv") -> Response:
    """The records of one list as a file: all of them, or those that the filters let through."""
    return _rows_of(served, number).file(how, f"list-{number}", format)


def _rows_of(served: Served, number: int) -> Rows:
    def read(db: sqlite3.Connection) -> Rows:
        stored = StoredRecords(db)
        records = list(stored.read(number))
        url = min((str(record.url) for record in records), default="")
        return Rows(url and (stored.title_at(url) or readable(url)), stored.columns(number), records)

    served.corpus.cursor()  # It says if there is no crawl.
    return served.summaries.fresh(("list", number), read)
