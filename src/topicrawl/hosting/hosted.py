"""A crawl folder as a server holds it: its corpus, which a job may yet have to make, and its jobs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from topicrawl.config.settings import Settings, stored_settings
from topicrawl.corpus.corpus import Corpus
from topicrawl.errors import FolderError
from topicrawl.hosting.jobs import Jobs
from topicrawl.hosting.restarts import finish_moves
from topicrawl.hosting.summaries import Summaries
from topicrawl.store.folder import Folder


class NoCrawlError(FolderError):
    pass


class Hosted:
    def __init__(self, folder: Path) -> None:
        self.folder = Folder(folder)
        finish_moves(self.folder)
        self.jobs = Jobs(self.folder)
        self.summaries = Summaries(self.folder)
        self.changing = threading.Lock()
        """Actions take turns, as most of them need the folder's lock."""
        self._corpus: Corpus | None = None
        self._opening = threading.Lock()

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

    def close(self) -> None:
        self.jobs.close()
        self.summaries.close()
        self._let_go()

    @contextmanager
    def released(self) -> Iterator[None]:
        """For moving the crawl's files. Nobody can open them meanwhile."""
        self.jobs.check_idle()
        self.summaries.close()
        with self._opening:
            self._let_go()
            finish_moves(self.folder)
            yield

    def _let_go(self) -> None:
        corpus, self._corpus = self._corpus, None
        if corpus:
            corpus.close()
