"""The commands about a topic: try it, and see how a crawl kept to it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicrawl
from topicrawl.cli import options
from topicrawl.cli.options import AsJson, Folder, Limit
from topicrawl.cli.streams import file_in, output_path
from topicrawl.cli.terminal import columns, say, show


def topic(
    pages: Annotated[list[str] | None, Argument(metavar="URL_OR_FILE", help="Pages to judge.")] = None,
    topic: options.Topic = None,
    not_topic: options.NotTopic = None,
    node: options.Nodes = None,
    taxonomy: options.Taxonomy = None,
    example: options.Examples = None,
    counter_example: options.CounterExamples = None,
    multilingual: options.Multilingual = None,
    min_relevance: options.MinRelevance = None,
    list_nodes: Annotated[bool, Option("--list", help="Show the taxonomy.")] = False,
) -> None:
    """Try a topic before a crawl: the nodes that suit it, and how pages would be judged."""
    from topicrawl.cli.trial import describe_taxonomy, describe_trial
    from topicrawl.config.run_config import make_run_config

    asked = {
        "topic": topic,
        "not_topic": not_topic,
        "node": node,
        "examples": example,
        "counter_examples": counter_example,
    }
    config = make_run_config(
        {"taxonomy": taxonomy, "multilingual": multilingual, "min_relevance": min_relevance, **asked}
    )
    if not (list_nodes or pages or topic or node or example):
        raise topicrawl.InputError('Give pages or a topic, as in: topicrawl topic page.html --topic "diseases"')
    show(describe_taxonomy(config) if list_nodes else describe_trial(config, pages or [], taxonomy))


def hubs(folder: Folder, limit: Limit = 10, as_json: AsJson = False) -> None:
    """List the best hubs and authorities on the topic."""
    from topicrawl.corpus.writers import to_json

    best = topicrawl.open(folder).hubs(limit)
    found = {"hubs": best.hubs, "authorities": best.authorities}
    if as_json:
        show(to_json(asdict(best)))
        return
    rows = []
    for name, pages in found.items():
        rows += [[name.title(), "Relevance", "", ""]]
        rows += [[f"{page.score:.2f}", f"{page.relevance:.2f}", page.url, page.title[:60]] for page in pages]
    show(
        columns(rows, left=4)
        if found["hubs"]
        else "There are none yet: no page that was read links to one on the topic."
    )


def report(
    folder: Folder,
    to: Annotated[
        Path | None, Option(metavar="FILE", parser=output_path, help="[default: report.html in the crawl's folder]")
    ] = None,
    compare: Annotated[Path | None, Option(metavar="DIR", help="A second crawl, to plot the overlap with.")] = None,
) -> None:
    """Write one HTML page with plots of how well the crawl kept to its topic."""
    from topicrawl.corpus.writers import write_text

    page = topicrawl.open(folder).report(compare=topicrawl.open(compare) if compare else None)
    to = file_in(to or folder, "report.html")
    if to.exists() and to.suffix.lower() not in (".html", ".htm"):
        raise topicrawl.InputError(f"{to} is there already, and is no report. Give a name such as report.html as --to.")
    write_text(to, page)
    say(f"Wrote {to}.")
