"""The keyword arguments of a run. One that is left out or None keeps its value from the folder's last run."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TypedDict

from topicrawl.config.settings import Dedup, RenderMode
from topicrawl.corpus.changes import Change
from topicrawl.engine.progress import Progress
from topicrawl.focus.modes import Focus
from topicrawl.pages.classifier.model import ModelChoice
from topicrawl.protocols import FetchFunction, FilterFunction, JudgeFunction, ReadFunction, ScoreFunction
from topicrawl.urls.scope import ScopeName

_Path = str | os.PathLike[str]


class ImportOptions(TypedDict, total=False):
    """The keyword arguments of `import_pages`."""

    topic: str | Iterable[str] | None
    """What to look for, in a few words; or several such topics. Without topic and examples, every page is kept."""
    not_topic: str | Iterable[str] | None
    """What to leave out. A topic that says "but not" or "except" does the same."""
    node: str | Iterable[str] | None
    """Nodes of the taxonomy to look for, by name or path."""
    taxonomy: _Path | None
    """An indented text file, or a folder of folders of example documents, in place of the built-in taxonomy."""
    examples: _Path | Iterable[_Path] | None
    """URLs or files of pages on the topic. The URLs are the start pages if there are no others."""
    counter_examples: _Path | Iterable[_Path] | None
    """URLs or files of pages that are off the topic."""
    language: str | Iterable[str] | None
    """Keep only pages in these, such as "hi", and steer toward them."""
    multilingual: _Path | None
    """Either "on", "off", or a sentence model's name or folder. It needs the extra, and no language needs it."""
    min_relevance: float | None
    """The least probability of being on topic at which a page is kept; 0.4 at first."""
    model: ModelChoice | None
    """The block model that reads the pages; the built-in one at first. Only `reread` can change it."""
    content: str | Iterable[str] | None
    """CSS selectors for all that is a page's content, in place of the model wherever they match."""
    drop: str | Iterable[str] | None
    """CSS selectors for what is never content. Links in it are still followed."""
    sites: Mapping[str, Mapping[str, str | Iterable[str]]] | None
    """By a site's name, which covers its subdomains: its own "content", and further "drop"."""
    dedup: Dedup | None
    """Which duplicates are left out: "near" ones too (at first), only "exact" ones, or "none"."""
    workers: int | None
    """The most reader processes; one for each core at first."""
    on_progress: Callable[[Progress], object] | None
    """Called about four times a second, from the crawl's own thread."""
    judge: JudgeFunction | str | None
    """Gives a `PageText` its relevance, from 0 to 1, in place of the topic. It may be slow, or async."""
    readers: Mapping[str, ReadFunction | str] | str | None
    """By media type: makes simple HTML of a body and its URL, or None."""
    sink: Callable[[list[Change]], object] | str | None
    """Is given each change to the kept pages at least once, in batches. It may be async."""


class RefreshOptions(TypedDict, total=False):
    """The keyword arguments of `refresh`."""

    max_pages: int | None
    """Page URLs to fetch over all runs; 1,000 at first. For `refresh`, that refresh's own budget."""
    max_time: float | None
    """Seconds for each run; `math.inf` lifts the limit."""
    delay: float | None
    """The least seconds between requests to a host; 1 at first."""
    user_agent: str | None
    allow_private: bool | None
    """Whether links may lead to loopback, private and link-local addresses."""
    workers: int | None
    """The most reader processes; one for each core at first."""
    timeout: float | None
    """The most seconds for one request; 60 at first."""
    patience: float | None
    """How many seconds to wait with no page coming, as in an outage, before the run ends; 240 at first."""
    retry_failed: bool | None
    """Fetch again, in this run, the URLs that have failed."""
    render: RenderMode | None
    """Which pages have their JavaScript run. With the extra it is "auto" at first."""
    proxy: str | None
    """An HTTP proxy's URL, or "none"; at first, what the usual variables say."""
    headers: str | Iterable[str] | dict[str, str] | None
    """Each "Name: value", or "host Name: value". Most go only to the start URLs' hosts, and are not stored."""
    auth: str | None
    """As in "user:password", for the start URLs' site. It is not stored."""
    cookies: _Path | None
    """A cookies.txt file."""
    ca_file: _Path | None
    """Certificates to trust besides the system's."""
    cluster: object
    """For this run: a Dask scheduler's address or file, or a Dask client or cluster, whose workers fetch and read."""
    config: _Path | None
    """A TOML file with any of these options, `urls` and `out`. What is given here overrides it."""
    url_filter: FilterFunction | str | None
    """Says why a `Candidate` must not be fetched, or gives None."""
    link_scorer: ScoreFunction | str | None
    """Gives a score to each of some `Candidate`s. Higher is fetched sooner."""
    fetcher: FetchFunction | str | None
    """Makes one `FetchRequest`, and gives its status, headers and body."""
    on_progress: Callable[[Progress], object] | None
    """Called about four times a second, from the crawl's own thread."""
    judge: JudgeFunction | str | None
    """Gives a `PageText` its relevance, from 0 to 1, in place of the topic. It may be slow, or async."""
    readers: Mapping[str, ReadFunction | str] | str | None
    """By media type: makes simple HTML of a body and its URL, or None."""
    sink: Callable[[list[Change]], object] | str | None
    """Is given each change to the kept pages at least once, in batches. It may be async."""


class CrawlOptions(ImportOptions, RefreshOptions, total=False):
    """The keyword arguments of `crawl`. One that is left out or None keeps its value from the folder's last run."""

    discover: bool | None
    """Find start pages through `wiki` or `searxng`, when the crawl begins."""
    wiki: str | None
    searxng: str | None
    min_harvest: float | None
    """End a run when less than this share of its last 100 pages was kept."""
    max_depth: int | None
    """Links away from a start page."""
    max_pages_per_host: int | None
    scope: ScopeName | None
    """Under a start URL's folder, on its host, on its registrable domain (at first), or anywhere."""
    include: str | Iterable[str] | None
    """Patterns, one of which a link must match."""
    exclude: str | Iterable[str] | None
    """Patterns that a link must not match."""
    focus: Focus | None
    """How links are ranked; "learned" at first."""
    sitemaps: bool | None
    """Whether sitemaps and feeds are read; true at first."""
    url_rules: bool | None
    """Whether URLs that are learnt to be duplicates or traps are skipped; true at first."""
    rules: _Path | Iterable[_Path] | None
    """A file of URL rules from `UrlRules.save`, to start from."""
    seeds: _Path | Iterable[_Path] | None
    """Files of start URLs."""
    suggested: str | Iterable[str] | None
    """Start URLs that someone else has chosen. They must be on public addresses, and get none of your logins."""
    shards: int | None
    """Run so many whole engines, each with its own sites: as processes, or on the `cluster`. It cannot change."""
