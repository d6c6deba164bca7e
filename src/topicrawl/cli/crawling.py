"""The commands that fetch: crawl and resume."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import topicrawl
from topicrawl.cli import options
from topicrawl.cli.options import Folder
from topicrawl.cli.progress import progress_display
from topicrawl.cli.reports import describe_status
from topicrawl.cli.terminal import INTERRUPTED, command_line, say

MaxPages = Annotated[int | None, Option(metavar="N", help="Page URLs to fetch, over all runs.  [default: 1000]")]
MaxTime = Annotated[float | None, Option(metavar="SECONDS", help="Stop each run after this long.")]
Delay = Annotated[
    float | None,
    Option(metavar="SECONDS", help="Least gap between requests to a host; with 0, several at once.  [default: 1]"),
]
MinHarvest = Annotated[
    float | None, Option(metavar="SHARE", help="Stop when less of the last 100 pages was kept.  [default: 0]")
]
Workers = Annotated[int | None, Option(metavar="N", help="Processes that read pages.  [default: one for each core]")]


def crawl(
    out: Annotated[Path, Option(metavar="DIR", help="The crawl's folder.")],
    urls: Annotated[list[str] | None, Argument(metavar="URL", help="Pages, sitemaps or feeds to start from.")] = None,
    topic: options.Topic = None,
    node: options.Nodes = None,
    taxonomy: options.Taxonomy = None,
    example: options.Examples = None,
    counter_example: options.CounterExamples = None,
    multilingual: options.Multilingual = None,
    discover: Annotated[bool, Option("--discover", help="Find start pages through --wiki or --searxng.")] = False,
    wiki: options.Wiki = None,
    searxng: options.Searxng = None,
    min_relevance: options.MinRelevance = None,
    min_harvest: MinHarvest = None,
    language: Annotated[
        list[str] | None, Option(metavar="CODE", help="Keep and seek only this one, such as hi. May repeat.")
    ] = None,
    max_pages: MaxPages = None,
    max_depth: Annotated[int | None, Option(metavar="N", help="Links away from a start page.")] = None,
    max_time: MaxTime = None,
    max_pages_per_host: Annotated[int | None, Option(metavar="N", help="Page URLs to fetch from each host.")] = None,
    scope: Annotated[
        Literal["path", "host", "site", "web"] | None,
        Option(help="Under a start URL's folder, on its host, on its domain, or anywhere.  [default: site]"),
    ] = None,
    include: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Follow only links that contain this; * is anything, re: a regex. May repeat."),
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Follow no link that contains this. May repeat.")
    ] = None,
    focus: Annotated[
        Literal["learned", "soft", "hard", "none"] | None,
        Option(help="How links are ranked; none is breadth-first.  [default: learned]"),
    ] = None,
    sitemaps: Annotated[
        bool | None, Option("--sitemaps/--no-sitemaps", help="Read sitemaps and feeds.  [default: yes]")
    ] = None,
    url_rules: Annotated[
        bool | None,
        Option(
            "--url-rules/--no-url-rules", help="Skip URLs that are learnt to be duplicates or traps.  [default: yes]"
        ),
    ] = None,
    rules: Annotated[Path | None, Option(metavar="FILE", help="URL rules to start from, from `rules --to`.")] = None,
    delay: Delay = None,
    user_agent: Annotated[
        str | None, Option(metavar="TEXT", help='Who is asking, such as "mybot/1.0 (+https://example.org/bot)".')
    ] = None,
    allow_private: Annotated[
        bool | None,
        Option(
            "--allow-private/--no-allow-private", help="Follow links to loopback and private addresses.  [default: no]"
        ),
    ] = None,
    workers: Workers = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A block model from `blocks adapt`.  [default: built-in]")
    ] = None,
) -> None:
    """Crawl a topic into a folder.

    The same command on the same folder continues the crawl. An option that is left out then keeps its last value.
    """
    run_crawl(
        urls or [],
        out,
        topic=topic,
        node=node,
        taxonomy=taxonomy,
        multilingual=multilingual,
        discover=discover,
        wiki=wiki,
        searxng=searxng,
        min_relevance=min_relevance,
        min_harvest=min_harvest,
        examples=example,
        counter_examples=counter_example,
        language=language,
        max_pages=max_pages,
        max_depth=max_depth,
        max_time=max_time,
        max_pages_per_host=max_pages_per_host,
        scope=scope,
        include=include or None,
        exclude=exclude or None,
        focus=focus,
        sitemaps=sitemaps,
        url_rules=url_rules,
        rules=rules,
        delay=delay,
        user_agent=user_agent,
        allow_private=allow_private,
        workers=workers,
        model=model,
    )


def resume(
    folder: Folder,
    max_pages: MaxPages = None,
    max_time: MaxTime = None,
    min_harvest: MinHarvest = None,
    delay: Delay = None,
    workers: Workers = None,
) -> None:
    """Continue a crawl with the settings that it had."""
    topicrawl.open(folder).close()
    run_crawl([], folder, max_pages=max_pages, max_time=max_time, min_harvest=min_harvest, delay=delay, workers=workers)


def run_crawl(urls: list[str], out: Path, **given: Any) -> None:
    try:
        with progress_display() as on_progress:
            status = topicrawl.crawl(urls, out=out, on_progress=on_progress, **given)
    except KeyboardInterrupt:
        say(f"\nInterrupted, with nothing lost. To go on, run the same command or: {command_line('resume', out)}")
        raise typer.Exit(INTERRUPTED) from None
    say(describe_status(status, out))
