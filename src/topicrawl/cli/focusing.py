"""The commands about a topic: try it, correct it, and see how a crawl kept to it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import topicrawl
from topicrawl.cli import options
from topicrawl.cli.options import AsJson, Folder, Limit
from topicrawl.cli.terminal import columns, command_line, counted, say, show

_FLOOD = 1.5  # Times as many pages kept.


def topic(
    pages: Annotated[list[str] | None, Argument(metavar="URL_OR_FILE", help="Pages to judge.")] = None,
    topic: options.Topic = None,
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

    asked = {"topic": topic, "node": node, "examples": example, "counter_examples": counter_example}
    config = make_run_config(
        {"taxonomy": taxonomy, "multilingual": multilingual, "min_relevance": min_relevance, **asked}
    )
    if not (list_nodes or pages or topic or node or example):
        raise topicrawl.InputError('Give pages or a topic, as in: topicrawl topic page.html --topic "diseases"')
    show(describe_taxonomy(config) if list_nodes else describe_trial(config, pages or [], taxonomy))


def mark(
    folder: Folder,
    on_topic: Annotated[list[str] | None, Option(metavar="URL", help="A page that belongs. May repeat.")] = None,
    off_topic: Annotated[list[str] | None, Option(metavar="URL", help="One that does not. May repeat.")] = None,
    unmark: Annotated[list[str] | None, Option(metavar="URL", help="Take a mark back. May repeat.")] = None,
    limit: Limit = 10,
) -> None:
    """Say which pages belong, to retrain the topic; it then suggests further ones."""
    corpus = topicrawl.open(folder)
    if on_topic or off_topic or unmark:
        before = corpus.status().kept
        status = topicrawl.mark(folder, on_topic=on_topic or (), off_topic=off_topic or (), unmark=unmark or ())
        is_running = status.ending == topicrawl.Ending.RUNNING
        say("The running crawl will take the marks in.\n" if is_running else f"{_change(status.kept, before)}\n")
        if on_topic and not off_topic and status.kept > _FLOOD * (before + len(on_topic)):
            say("That let in many pages. Mark some that do not belong with --off-topic, to draw the line.\n")
    rows = [
        [own.reason, f"{own.relevance:.2f}", own.url, (own.title or "")[:60]] for own in corpus.least_certain(limit)
    ]
    show(
        columns([["Now", "Relevance", "The least certain pages", ""], *rows], left=4)
        if rows
        else "No page is in doubt."
    )
    if rows:
        say(f"\nTo confirm or reject them: {command_line('mark', folder, '--on-topic', 'URL', '--off-topic', 'URL')}")


def rejudge(
    folder: Folder, min_relevance: Annotated[float, Option(metavar="P", help="The new threshold, from 0 to 1.")]
) -> None:
    """Keep more or fewer of a crawl's pages, with no fetching."""
    before = topicrawl.open(folder).status().kept
    say(_change(topicrawl.rejudge(folder, min_relevance=min_relevance).kept, before))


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
    to: Annotated[Path | None, Option(metavar="FILE", help="[default: report.html in the crawl's folder]")] = None,
    compare: Annotated[Path | None, Option(metavar="DIR", help="A second crawl, to plot the overlap with.")] = None,
) -> None:
    """Write one HTML page with plots of how well the crawl kept to its topic."""
    from topicrawl.corpus.writers import write_text

    page = topicrawl.open(folder).report(compare=topicrawl.open(compare) if compare else None)
    to = to or folder / "report.html"
    if to.exists() and to.suffix.lower() not in (".html", ".htm"):
        raise topicrawl.InputError(f"{to} is there already, and is no report. Give a name such as report.html as --to.")
    write_text(to, page)
    say(f"Wrote {to}.")


def _change(kept: int, before: int) -> str:
    return f"Judged the pages anew. The crawl keeps {counted(kept, 'page')}; before, it kept {before:,}."
