"""An export as one stream of bytes, made while it is read. Markdown comes as a ZIP file."""

import os
import threading
import zipfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from topicrawl.corpus.changes import logged_changes
from topicrawl.corpus.chunks import check_size
from topicrawl.corpus.exports import Format, table_of
from topicrawl.corpus.markdown_folder import file_of
from topicrawl.corpus.writers import check_writable, write_bytes
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.reports import Reports
from topicrawl.store.state import CrawlState
from topicrawl.store.stored_pages import StoredPage, read_pages

_BLOCK_BYTES = 65_536


@dataclass(frozen=True, slots=True)
class Selection:
    """As the arguments of `Corpus.export`."""

    format: Format
    chunk_size: int | None
    include_off_topic: bool
    licenses: Sequence[str]
    respect_opt_outs: bool
    changes: bool
    since: int | None


class Download:
    def __init__(self, folder: Folder, selection: Selection) -> None:
        """A mistake in the selection is raised now, before any byte is sent."""
        self._folder, self._selection = folder, selection
        self._is_of_changes = selection.changes or selection.since is not None
        check_writable(selection.format, Path())
        if selection.chunk_size is not None:
            check_size(selection.chunk_size)
        with folder.snapshot() as db:
            counted = JUDGED - {Reason.REMOVED} if selection.include_off_topic else {Reason.KEPT}
            self.total = sum(Reports(db).tally().get(reason, 0) for reason in counted)
            """The most pages that it can have."""
            if self._is_of_changes:
                self.total = len(logged_changes(db, selection.since))
        self.pages = 0
        """So far."""
        self.is_over = self.is_whole = False
        self._error: BaseException | None = None

    def blocks(self) -> Generator[bytes, None, None]:
        """It raises what went wrong, so that a part never passes for the whole. Closing it ends the work."""
        source, sink = os.pipe()
        writer = threading.Thread(target=self._write_into, args=[os.fdopen(sink, "wb")], daemon=True)
        writer.start()
        try:
            with os.fdopen(source, "rb") as stream:
                while block := stream.read1(_BLOCK_BYTES):
                    yield block
            writer.join()
            if self._error:
                raise self._error
            self.is_whole = True
        finally:
            self.is_over = True

    def _write_into(self, stream: BinaryIO) -> None:
        try:
            self._write(stream)
        except Exception as error:  # noqa: BLE001 - the reader raises it.
            self._error = error
        finally:
            with suppress(OSError):
                stream.close()

    def _write(self, stream: BinaryIO) -> None:
        selection = self._selection
        with self._folder.snapshot() as db:
            changes = logged_changes(db, selection.since) if self._is_of_changes else None
            pages = read_pages(
                db,
                include_off_topic=selection.include_off_topic and changes is None,
                licenses=selection.licenses,
                respect_opt_outs=selection.respect_opt_outs,
                only=None if changes is None else [change.url_id for change in changes],
            )
            has_cursors = selection.since is not None
            rows, columns = table_of(self._counted(pages), selection.chunk_size, changes, has_cursors=has_cursors)
            if selection.format != "markdown":
                write_bytes(rows, columns, selection.format, stream)
                return
            crawl = CrawlState(db).identity
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
                for row in rows:
                    archive.writestr(*file_of(row, crawl))

    def _counted(self, pages: Iterable[StoredPage]) -> Iterator[StoredPage]:
        for page in pages:
            yield page
            self.pages += 1
