"""The commands that fill a folder from other files: pages that were fetched elsewhere, and shards."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicrawl
from topicrawl.cli import options, plugin_options
from topicrawl.cli.progress import interruptible
from topicrawl.cli.reports import describe_status
from topicrawl.cli.terminal import say


def import_pages(
    sources: Annotated[list[Path], Argument(metavar="SOURCE", help="WARC or WACZ files, or folders of pages.")],
    out: Annotated[Path, Option(metavar="DIR", help="A crawl's folder, new or not.")],
    base_url: Annotated[str | None, Option(metavar="URL", help="Where a folder's files came from.")] = None,
    topic: options.Topic = None,
    not_topic: options.NotTopic = None,
    node: options.Nodes = None,
    taxonomy: options.Taxonomy = None,
    examples: options.Examples = None,
    counter_examples: options.CounterExamples = None,
    multilingual: options.Multilingual = None,
    min_relevance: options.MinRelevance = None,
    language: options.Languages = None,
    content: options.Content = None,
    drop: options.Drop = None,
    dedup: options.Dedup = None,
    workers: options.Workers = None,
    judge: plugin_options.Judge = None,
    readers: plugin_options.Readers = None,
    sink: plugin_options.Sink = None,
    verbose: options.Verbose = False,
) -> None:
    """Read, judge and de-duplicate WARC files or saved pages, with no fetching."""
    given = options.without_verbose(locals())
    with interruptible() as on_progress:
        status = topicrawl.import_pages(on_progress=on_progress, **given)
    say(describe_status(status))


def merge(folder: options.Folder, out: Annotated[Path, Option(metavar="DIR", help="The new folder.")]) -> None:
    """Copy a crawl in shards into an ordinary folder."""
    status = topicrawl.merge(folder, out=out)
    say(f"Merged the shards of {folder} into {out}.\n\n{describe_status(status)}")
