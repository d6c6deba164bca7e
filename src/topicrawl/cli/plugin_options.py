"""The options that give the user's own code, each as module:name."""

from typing import Annotated

from typer import Option

_NAME = "MODULE:NAME"
UrlFilter = Annotated[str | None, Option(metavar=_NAME, help="Your function that says why not to fetch a link.")]
LinkScorer = Annotated[str | None, Option(metavar=_NAME, help="Your function that ranks links.")]
Judge = Annotated[str | None, Option(metavar=_NAME, help="Your function that gives a page its relevance.")]
Readers = Annotated[
    list[str] | None,
    Option("--reader", metavar="TYPE=MODULE:NAME", help="Your function that makes HTML of a media type. May repeat."),
]
Fetcher = Annotated[str | None, Option(metavar=_NAME, help="Your function that makes one request.")]
Sink = Annotated[str | None, Option(metavar=_NAME, help="Your function that is given each change to the kept pages.")]
