"""All that a running app holds."""

import threading
import time
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from topicrawl.corpus.overview import Overview, read_overview
from topicrawl.corpus.status import Status
from topicrawl.hosting.hosted import Hosted
from topicrawl.store.reasons import Ending
from topicrawl.web.access import Access

_REST = 10  # Watching a large crawl may take a tenth of a core.


class Served(Hosted):
    def __init__(self, folder: Path, access: Access) -> None:
        super().__init__(folder)
        self.access = access
        self._watching = threading.Lock()
        self._overview: tuple[Status, float, Overview] | None = None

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


def served_by(request: Request) -> Served:
    served: Served = request.app.state.served
    return served


Serving = Annotated[Served, Depends(served_by)]
