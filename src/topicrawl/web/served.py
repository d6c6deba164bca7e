"""All that a running app holds: one crawl, or a folder of them."""

import threading
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request

from topicrawl.corpus.downloads import Download
from topicrawl.errors import FolderError
from topicrawl.hosting.hosted import Hosted, NoCrawlError
from topicrawl.hosting.restarts import finish_moves
from topicrawl.store.folder import Folder
from topicrawl.web.access import Access

OF_A_CRAWL = "/c/"
"""In a folder of crawls, each has its screens and its API under this and its name."""


class Served(Hosted):
    def __init__(self, folder: Path, access: Access, base: str = "") -> None:
        super().__init__(folder)
        self.access, self.base = access, base
        self.downloads: dict[str, Download] = {}
        """The latest, by the tickets that their progress is asked with."""


class Shelf:
    def __init__(self, folder: Path, access: Access, *, has_many: bool) -> None:
        """A folder that is no crawl itself, and has one inside it, is taken to have many."""
        self.path, self.access = folder.expanduser(), access
        self.changing = threading.Lock()
        self._open: dict[str, Served] = {}
        self._opening = threading.Lock()
        finish_moves(Folder(self.path))
        is_crawl = Folder(self.path).database.exists()
        if has_many and is_crawl:
            raise FolderError(f"{self.path} is a crawl itself. Give the folder above it, or leave out --crawls.")
        has_inner = not is_crawl and any(name != "earlier" for name in self.names())
        self.only = None if has_many or has_inner else Served(folder, access)

    def names(self) -> list[str]:
        """Also of those that are only starting, or whose start has failed."""
        with Folder(self.path).errors():
            found = {
                path.relative_to(self.path).parts[0]
                for name in ("crawl.db", "earlier/crawl.db")
                for path in self.path.glob(f"*/{name}")
            }
        return sorted(found | {name for name, served in list(self._open.items()) if served.jobs.latest})

    def crawl(self, name: str) -> Served:
        with self._opening:
            if name not in self._open:
                self._open[name] = Served(self.path / name, self.access, OF_A_CRAWL + quote(name, errors="replace"))
            return self._open[name]

    def close(self) -> None:
        for served in [self.only] if self.only else self._open.values():
            served.close()


def shelf_of(request: Request) -> Shelf:
    shelf: Shelf = request.app.state.shelf
    return shelf


def enter_crawl(request: Request) -> None:
    """Notes which crawl a request is for, and takes its name off the path."""
    shelf, path = shelf_of(request), request.scope["path"]
    request.state.served = shelf.only
    if shelf.only is None and path.startswith(OF_A_CRAWL):
        name, _, rest = path.removeprefix(OF_A_CRAWL).partition("/")
        if name in shelf.names():
            request.state.served, request.scope["path"] = shelf.crawl(name), f"/{rest}"


def served_by(request: Request) -> Served:
    served: Served | None = request.state.served
    if served is None:
        raise NoCrawlError("This server has several crawls. Put /c/ and the name of one before the path.")
    return served


def base_of(request: Request) -> str:
    return str(request.state.served.base) if request.state.served else ""


Serving = Annotated[Served, Depends(served_by)]
Shelving = Annotated[Shelf, Depends(shelf_of)]
