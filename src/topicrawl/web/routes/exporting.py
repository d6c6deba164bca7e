"""Getting the corpus out, as a download."""

import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import iterate_in_threadpool
from fastapi.responses import StreamingResponse

from topicrawl.corpus.downloads import Download, Selection
from topicrawl.corpus.exports import Format
from topicrawl.store.state import CrawlState
from topicrawl.web.routes.crawling import Since
from topicrawl.web.screens import screen
from topicrawl.web.served import Serving

router = APIRouter(tags=["Export"])
Ticket = Annotated[str, Query(max_length=40, description="Any text, by which to ask for its progress.")]
_FILES = {
    "jsonl": ("jsonl", "application/jsonl"),
    "csv": ("csv", "text/csv"),
    "parquet": ("parquet", "application/vnd.apache.parquet"),
    "markdown": ("zip", "application/zip"),
}
_MAX_TICKETS = 20


@dataclass(frozen=True, slots=True)
class ExportProgress:
    pages: int
    total: int
    """The most that it can have."""
    is_over: bool
    is_whole: bool


@router.get("/export", include_in_schema=False)
def export_screen(request: Request, served: Serving) -> Response:
    status = served.corpus.status()
    with served.folder.snapshot() as db:
        was_refreshed = CrawlState(db).refresh is not None
    values = {"was_refreshed": was_refreshed, "has_parquet": find_spec("pyarrow") is not None}
    return screen(request, "export", status=status, ticket=secrets.token_urlsafe(9), **values)


@router.get("/export/file", include_in_schema=False)
def export_from_form(
    served: Serving,
    format: Format = "jsonl",
    unit: Literal["pages", "chunks"] = "pages",
    size: int = 2000,
    which: Literal["kept", "all", "changes"] = "kept",
    licenses: str = "",
    respect_opt_outs: bool = False,
    ticket: Ticket = "",
) -> Response:
    chunk_size, wanted = size if unit == "chunks" else None, licenses.replace(",", " ").split()
    return export(
        served, format, chunk_size, which == "all", wanted, respect_opt_outs, which == "changes", None, ticket
    )


@router.get("/api/export", response_class=Response)
def export(
    served: Serving,
    format: Format = "jsonl",
    chunk_size: Annotated[int | None, Query(description="For chunks of at most so many characters.")] = None,
    include_off_topic: bool = False,
    licenses: Annotated[list[str] | None, Query(description='Parts of licences\' URLs, or "any". May repeat.')] = None,
    respect_opt_outs: bool = False,
    changes: Annotated[bool, Query(description="Only what has changed since the latest refresh began.")] = False,
    since: Since = None,
    ticket: Ticket = "",
) -> Response:
    """The pages or their chunks as a file, which is sent while it is made. Markdown comes as a ZIP file."""
    served.corpus.status()  # It says if there is no crawl.
    selection = Selection(format, chunk_size, include_off_topic, licenses or [], respect_opt_outs, changes, since)
    download = Download(served.folder, selection)
    if ticket:
        served.downloads = dict([*served.downloads.items()][-_MAX_TICKETS:]) | {ticket: download}
    suffix, media_type = _FILES[format]
    name = f"{'pages' if chunk_size is None else 'chunks'}.{suffix}"
    return StreamingResponse(
        _sent(download), 200, {"Content-Disposition": f'attachment; filename="{name}"'}, media_type
    )


@router.get("/api/export/progress")
def export_progress(served: Serving, ticket: Ticket = "") -> ExportProgress:
    """How far the export with this ticket has got. All is 0 or false until it begins."""
    if (download := served.downloads.get(ticket)) is None:
        return ExportProgress(0, 0, is_over=False, is_whole=False)
    return ExportProgress(download.pages, download.total, download.is_over, download.is_whole)


async def _sent(download: Download) -> AsyncIterator[bytes]:
    """If the browser goes away, the work ends at once."""
    blocks = download.blocks()
    try:
        async for block in iterate_in_threadpool(blocks):
            yield block
    finally:
        blocks.close()
