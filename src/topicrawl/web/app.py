"""Puts the app together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from topicrawl.version import VERSION
from topicrawl.web.failures import HANDLED, failure
from topicrawl.web.guard import guard, require_owner
from topicrawl.web.routes import (
    blocks,
    crawling,
    crawls,
    exporting,
    frame,
    history,
    made_tables,
    reading,
    reviewing,
    searching,
    settings,
    tables,
    teaching,
)
from topicrawl.web.served import Shelf

_ABOUT = 'Search, read, watch, teach and export a crawl. An error comes as {"error": "its cause and remedy"}.'


def app_for(shelf: Shelf) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(shelf.close)

    app = FastAPI(
        title="topicrawl",
        description=_ABOUT,
        version=VERSION,
        lifespan=lifespan,
        docs_url=None,  # Those pages load scripts from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.shelf = shelf
    app.middleware("http")(guard)
    for kind in HANDLED:
        app.add_exception_handler(kind, failure)
    for public in frame, crawls, searching, reading, tables:
        app.include_router(public.router)
    if not shelf.access.is_search_only:
        guards = [Depends(require_owner), Depends(HTTPBearer(auto_error=False))]
        for part in crawling, teaching, blocks, history, settings, reviewing, exporting, made_tables:
            app.include_router(part.router, dependencies=guards)
        app.include_router(crawls.of_owner, dependencies=guards)
    return app
