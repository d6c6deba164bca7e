"""The options of all commands that fetch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

MaxTime = Annotated[float | None, Option(metavar="SECONDS", help="Stop each run after this long; inf lifts it.")]
Delay = Annotated[
    float | None,
    Option(metavar="SECONDS", help="Least gap between requests to a host; with 0, several at once.  [default: 1]"),
]
UserAgent = Annotated[
    str | None, Option(metavar="TEXT", help='Who is asking, such as "mybot/1.0 (+https://example.org/bot)".')
]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="Most time for one request.  [default: 60]")]
Patience = Annotated[
    float | None, Option(metavar="SECONDS", help="Wait this long with no page coming, as in an outage.  [default: 240]")
]
RetryFailed = Annotated[bool | None, Option("--retry-failed", help="Fetch again the URLs that have failed.")]
Render = Annotated[
    Literal["auto", "always", "never"] | None,
    Option(help="Run JavaScript; auto does so for empty shells.  [default: auto, with the render extra]"),
]
Proxy = Annotated[
    str | None, Option(metavar="URL", help="An HTTP proxy, or none.  [default: by http_proxy, https_proxy, no_proxy]")
]
Headers = Annotated[
    list[str] | None, Option("--header", metavar="TEXT", help='"Name: value", or "host Name: value". May repeat.')
]
Auth = Annotated[
    str | None, Option(metavar="USER:PASSWORD", envvar="TOPICRAWL_AUTH", help="For the start URLs' site only.")
]
Cookies = Annotated[str | None, Option(metavar="FILE", help="A cookies.txt file, from a browser.")]
CaFile = Annotated[str | None, Option(metavar="FILE", help="Certificates to trust besides the system's.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="Options in a TOML file. Those given here go first.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Fetch and read on a Dask cluster: its scheduler's address or file.")
]
AllowPrivate = Annotated[
    bool | None,
    Option("--allow-private/--no-allow-private", help="Follow links to loopback and private addresses.  [default: no]"),
]


def for_single_pages(arguments: Mapping[str, object]) -> dict[str, object]:
    """Those of a command's arguments that say how to connect."""
    names = "delay", "user_agent", "timeout", "render", "proxy", "headers", "auth", "cookies", "ca_file"
    return {name: arguments[name] for name in names if arguments.get(name) is not None}
