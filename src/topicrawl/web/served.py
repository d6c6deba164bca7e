"""All that a running app holds."""

import threading
import time
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from topicrawl.config.settings import Settings, stored_settings
from topicrawl.corpus.corpus import Corpus
from topicrawl.corpus.overview import Overview, read_overview
from topicrawl.corpus.status import Status
from topicrawl.errors import FolderError
from topicrawl.store.folder import Folder
from topicrawl.store.reasons import Ending
from topicrawl.web.access import Access
from topicrawl.web.jobs import Jobs

_REST = 10  # Watching a large crawl may take a tenth of a core.


class NoCrawlError(FolderError):
    pass


class Served:
    def __init__(self, folder: Path, access: Access) -> None:
        self.folder, self.access = Folder(folder), access
        self.jobs = Jobs(self.folder)
        self.changing = threading.Lock()
        """Actions take turns, as most of them need the folder's lock."""
        self._corpus: Corpus | None = None
        self._opening, self._watching = threading.Lock(), threading.Lock()
        self._overview: tuple[Status, float, Overview] | None = None

    @property
    def corpus(self) -> Corpus:
        with self._opening:
            if self._corpus is None:
                if not self.folder.has_crawl():
                    raise NoCrawlError(f"There is no crawl in {self.folder.path} yet. Start one first.")
                self._corpus = Corpus(self.folder.path)
            return self._corpus

    def settings(self) -> Settings | None:
        if not self.folder.has_crawl():
            return None
        with self.folder.snapshot() as db:
            return stored_settings(db)

    def overview(self, status: Status) -> Overview:
        with self._watching:
            if self._overview:
                before, due, overview = self._overview
                if before == status or (status.ending == Ending.RUNNING and time.monotonic() < due):
                    return overview
            start = time.thread_time()
            with self.folder.snapshot() as db:
                overview = read_overview(db)
            self._overview = status, time.monotonic() + _REST * (time.thread_time() - start), overview
            return overview

    def close(self) -> None:
        self.jobs.close()
        if self._corpus:
            self._corpus.close()


def served_by(request: Request) -> Served:
    served: Served = request.app.state.served
    return served


Serving = Annotated[Served, Depends(served_by)]
