"""The commands that fetch: crawl, resume and refresh."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import topicrawl
from topicrawl.cli import fetch_options, options, plugin_options
from topicrawl.cli.fetch_options import Delay, MaxTime, UserAgent
from topicrawl.cli.options import Folder, Workers
from topicrawl.cli.progress import interruptible
from topicrawl.cli.reports import describe_refresh, describe_status
from topicrawl.cli.terminal import FAILED, say

MaxPages = Annotated[int | None, Option(metavar="N", help="Page URLs to fetch, over all runs.  [default: 1000]")]
MinHarvest = Annotated[
    float | None, Option(metavar="SHARE", help="Stop when less of the last 100 pages was kept.  [default: 0]")
]


def crawl(
    urls: Annotated[list[str] | None, Argument(metavar="URL", help="Pages, sitemaps or feeds to start from.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The crawl's folder.  [required]")] = None,
    topic: options.Topic = None,
    not_topic: options.NotTopic = None,
    node: options.Nodes = None,
    taxonomy: options.Taxonomy = None,
    examples: options.Examples = None,
    counter_examples: options.CounterExamples = None,
    multilingual: options.Multilingual = None,
    discover: Annotated[bool | None, Option("--discover", help="Find start pages through --wiki or --searxng.")] = None,
    wiki: options.Wiki = None,
    searxng: options.Searxng = None,
    min_relevance: options.MinRelevance = None,
    min_harvest: MinHarvest = None,
    language: options.Languages = None,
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
    rules: Annotated[list[Path] | None, Option(metavar="FILE", help="URL rules from `rules --to`. May repeat.")] = None,
    delay: Delay = None,
    user_agent: UserAgent = None,
    workers: Workers = None,
    model: Annotated[
        str | None, Option(metavar="FILE", help="A block model from `blocks adapt`.  [default: built-in]")
    ] = None,
    content: options.Content = None,
    drop: options.Drop = None,
    dedup: options.Dedup = None,
    shards: Annotated[int | None, Option(metavar="N", help="Run N whole engines, each with its own sites.")] = None,
    seeds: Annotated[list[Path] | None, Option(metavar="FILE", help="A list of start URLs. May repeat.")] = None,
    suggested: Annotated[
        list[str] | None, Option(metavar="URL", help="A start URL from a source that you do not trust. May repeat.")
    ] = None,
    timeout: fetch_options.Timeout = None,
    patience: fetch_options.Patience = None,
    retry_failed: fetch_options.RetryFailed = None,
    render: fetch_options.Render = None,
    proxy: fetch_options.Proxy = None,
    headers: fetch_options.Headers = None,
    auth: fetch_options.Auth = None,
    cookies: fetch_options.Cookies = None,
    ca_file: fetch_options.CaFile = None,
    allow_private: fetch_options.AllowPrivate = None,
    config: fetch_options.Config = None,
    cluster: fetch_options.Cluster = None,
    url_filter: plugin_options.UrlFilter = None,
    link_scorer: plugin_options.LinkScorer = None,
    judge: plugin_options.Judge = None,
    readers: plugin_options.Readers = None,
    fetcher: plugin_options.Fetcher = None,
    sink: plugin_options.Sink = None,
    verbose: options.Verbose = False,
) -> None:
    """Crawl a topic into a folder.

    The same command on the same folder continues the crawl. An option that is left out then keeps its last value.
    """
    given = options.without_verbose(locals())
    has_plugins = any((url_filter, link_scorer, judge, readers, fetcher, sink))
    with interruptible(None if has_plugins else out) as on_progress:
        status = topicrawl.crawl(given.pop("urls") or [], on_progress=on_progress, **given)
    say(describe_status(status))


def resume(
    folder: Folder,
    max_pages: MaxPages = None,
    max_time: MaxTime = None,
    min_harvest: MinHarvest = None,
    delay: Delay = None,
    workers: Workers = None,
    timeout: fetch_options.Timeout = None,
    patience: fetch_options.Patience = None,
    retry_failed: fetch_options.RetryFailed = None,
    render: fetch_options.Render = None,
    proxy: fetch_options.Proxy = None,
    headers: fetch_options.Headers = None,
    auth: fetch_options.Auth = None,
    cookies: fetch_options.Cookies = None,
    ca_file: fetch_options.CaFile = None,
    allow_private: fetch_options.AllowPrivate = None,
    config: fetch_options.Config = None,
    cluster: fetch_options.Cluster = None,
    url_filter: plugin_options.UrlFilter = None,
    link_scorer: plugin_options.LinkScorer = None,
    judge: plugin_options.Judge = None,
    readers: plugin_options.Readers = None,
    fetcher: plugin_options.Fetcher = None,
    sink: plugin_options.Sink = None,
    verbose: options.Verbose = False,
) -> None:
    """Continue a crawl with the settings that it had."""
    given = options.without_verbose(locals())
    topicrawl.open(folder).close()
    with interruptible() as on_progress:
        status = topicrawl.crawl(out=given.pop("folder"), on_progress=on_progress, **given)
    say(describe_status(status))


def refresh(
    folder: Folder,
    max_pages: Annotated[
        int | None, Option(metavar="N", help="This refresh's own budget.  [default: all known pages, and new ones]")
    ] = None,
    accept_outage: Annotated[
        bool, Option("--accept-outage", help="Take in what looks like an outage: the site really has changed so.")
    ] = False,
    max_time: MaxTime = None,
    delay: Delay = None,
    workers: Workers = None,
    timeout: fetch_options.Timeout = None,
    patience: fetch_options.Patience = None,
    retry_failed: fetch_options.RetryFailed = None,
    render: fetch_options.Render = None,
    proxy: fetch_options.Proxy = None,
    headers: fetch_options.Headers = None,
    auth: fetch_options.Auth = None,
    cookies: fetch_options.Cookies = None,
    ca_file: fetch_options.CaFile = None,
    allow_private: fetch_options.AllowPrivate = None,
    config: fetch_options.Config = None,
    cluster: fetch_options.Cluster = None,
    url_filter: plugin_options.UrlFilter = None,
    link_scorer: plugin_options.LinkScorer = None,
    judge: plugin_options.Judge = None,
    readers: plugin_options.Readers = None,
    fetcher: plugin_options.Fetcher = None,
    sink: plugin_options.Sink = None,
    verbose: options.Verbose = False,
) -> None:
    """Bring a crawl up to date: take in changed and new pages, and drop those that have gone."""
    given = options.without_verbose(locals())
    with interruptible() as on_progress:
        found = topicrawl.refresh(on_progress=on_progress, **given)
    say(describe_refresh(found, topicrawl.open(folder).status()))
    if found.outages:
        raise Exit(FAILED)
