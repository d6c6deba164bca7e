"""Puts the app together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from topicrawl.version import VERSION
from topicrawl.web.failures import HANDLED, failure
from topicrawl.web.guard import guard, require_owner
from topicrawl.web.routes import blocks, crawling, frame, history, reading, searching, tables, teaching
from topicrawl.web.served import Served

_ABOUT = 'Search, read, watch and teach one crawl. An error comes as {"error": "its cause and remedy"}.'


def app_for(served: Served) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(served.close)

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
    app.state.served = served
    app.middleware("http")(guard)
    for kind in HANDLED:
        app.add_exception_handler(kind, failure)
    for public in frame, searching, reading, tables:
        app.include_router(public.router)
    if not served.access.is_search_only:
        for own in crawling, teaching, blocks, history:
            app.include_router(own.router, dependencies=[Depends(require_owner), Depends(HTTPBearer(auto_error=False))])
    return app
