"""Making a table from a URL, apart from any crawl."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from topicrawl.corpus.record_exports import RecordFormat
from topicrawl.hosting.made_tables import MadeTable, MadeTables
from topicrawl.urls.parsing import parse_typed
from topicrawl.web.actions import Asked, Outcome, action
from topicrawl.web.routes.searching import Offset, Page
from topicrawl.web.routes.tables import RowLimit, Rows, Showing, Table, table_screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Records"])


class TableOrder(Asked):
    """As the options of `topicrawl records URL`."""

    url: str
    name: str = Field("", max_length=200)
    query: str | None = None
    """To search for with the page's form."""
    max_pages: int = Field(10, ge=1, le=10_000)
    details: bool = False
    """Join in the attributes of each record's own page."""
    delay: float | None = Field(None, ge=0)


class TableNumber(Asked):
    number: int


@router.get("/tables/{number}", include_in_schema=False)
def made_table_screen(request: Request, served: Serving, number: int, how: Showing, page: Page = 1) -> Response:
    return table_screen(request, _rows_of(served, number), how, page, f"/api/tables/{number}/download", None)


@router.get("/api/tables")
def made_tables(served: Serving) -> list[MadeTable]:
    """The tables that were made from URLs."""
    return MadeTables(served.folder).all()


@action(router, "/tables/make")
def make_table(served: Served, asked: TableOrder) -> Outcome:
    """Read a list on the web over its next pages, as a job."""
    served.jobs.start_task("table", asked.model_dump() | {"url": parse_typed(asked.url)})
    return Outcome("The table is being made.", is_told=False)


@action(router, "/tables/delete", asks=lambda _: "Delete this table? It cannot be brought back.")
def delete_table(served: Served, asked: TableNumber) -> str:
    """Delete one of them."""
    MadeTables(served.folder).delete(asked.number)
    return "The table is deleted."


@router.get("/api/tables/{number}")
def read_table(served: Serving, number: int, how: Showing, limit: RowLimit = 100, offset: Offset = 0) -> Table:
    """Its records, as for a list."""
    return _rows_of(served, number).table(how, limit, offset)


@router.get("/api/tables/{number}/download", response_class=Response)
def download_table(served: Serving, number: int, how: Showing, format: RecordFormat = "csv") -> Response:
    """Its records as a file, as for a list."""
    return _rows_of(served, number).file(how, f"table-{number}", format)


def _rows_of(served: Served, number: int) -> Rows:
    table, records = MadeTables(served.folder).read(number)
    return Rows(table.name, {column.name: column for column in table.columns}, records)
