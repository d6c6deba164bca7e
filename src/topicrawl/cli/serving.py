"""The commands that serve a crawl: to people in a browser, and to assistants."""

import os
import signal
from contextlib import closing
from importlib.util import find_spec
from typing import Annotated

from typer import Option

import topicrawl
from topicrawl.cli.options import Folder
from topicrawl.cli.progress import count_display
from topicrawl.cli.terminal import say

TOKEN_VARIABLE = "TOPICRAWL_TOKEN"


def serve(
    folder: Folder,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 is everywhere.")] = "127.0.0.1",
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="[default: 8765, or any that is free]")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A host name by which the app is reached. May repeat.")
    ] = None,
    token: Annotated[
        str | None,
        Option(metavar="TEXT", envvar=TOKEN_VARIABLE, help="For signing in.  [default: off loopback, a random one]"),
    ] = None,
    search_only: Annotated[
        bool, Option("--search-only", help="For publishing: nobody can sign in or change anything.")
    ] = False,
    log_queries: Annotated[
        bool, Option("--log-queries", help="Log, and learn from, visitors' searches and clicks too.")
    ] = False,
    crawls: Annotated[
        bool, Option("--crawls", help="DIR is to hold many crawls.  [default: if it has one inside it]")
    ] = False,
) -> None:
    """Start, review, search and export crawls in a browser. Also a JSON API."""
    from topicrawl.web.access import access_for
    from topicrawl.web.served import Shelf
    from topicrawl.web.server import address_of, listen, run

    with listen(host, port) as socket:
        access = access_for(socket.getsockname(), host, allow_host or [], token, search_only, log_queries)
        shelf = Shelf(folder, access, has_many=crawls)
        if (served := shelf.only) and (search_only or served.folder.has_crawl()):
            with count_display("Indexing") as on_progress:
                served.corpus.search("*", on_progress=on_progress)
        elif served or not shelf.names():
            say(f"There is no crawl in {folder} yet. The app can start one.")
        if access.token and not token:
            say(f"To sign in, use the token {access.token}. Set {TOKEN_VARIABLE} to have one that lasts.")
        say(f"Serving {folder} at {address_of(socket)} (Ctrl-C stops it)")
        run(shelf, socket)


def mcp(
    folder: Folder,
    crawl_budget: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Let it start, watch and teach the crawl, and fetch N pages in all."),
    ] = None,
    allow_private: Annotated[
        bool, Option("--allow-private", help="Let its crawls reach loopback and private addresses.")
    ] = False,
) -> None:
    """Give an assistant search, passages, pages and records, as an MCP server on standard input and output."""
    if find_spec("mcp") is None:
        raise topicrawl.MissingExtraError("The MCP server", "mcp")
    from topicrawl.hosting.hosted import Hosted
    from topicrawl.mcp.crawling import Allowance
    from topicrawl.mcp.server import server_for

    if not crawl_budget:
        topicrawl.open(folder).close()  # It says what is wrong with the folder.
    with closing(Hosted(folder)) as hosted:

        def end(*_: object) -> None:
            hosted.close()
            os._exit(0)  # The thread that reads standard input would never end.

        signal.signal(signal.SIGTERM, end)
        server_for(hosted, Allowance(crawl_budget, allow_private) if crawl_budget else None).run()
