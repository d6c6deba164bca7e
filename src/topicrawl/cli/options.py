"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

Folder = Annotated[Path, Argument(metavar="DIR", help="A crawl's folder.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Limit = Annotated[int, Option("--limit", metavar="N", min=1, help="How many to list.")]

Topic = Annotated[
    list[str] | None, Option(metavar="TEXT", help="What to look for. May repeat. With no topic, every page is kept.")
]
NotTopic = Annotated[list[str] | None, Option(metavar="TEXT", help="What to leave out of the topic. May repeat.")]
Nodes = Annotated[list[str] | None, Option(metavar="NAME", help="A node of the taxonomy to look for. May repeat.")]
Taxonomy = Annotated[
    Path | None, Option(metavar="PATH", help="An indented text file, or folders of examples.  [default: built-in]")
]
Examples = Annotated[
    list[str] | None, Option("--example", metavar="URL_OR_FILE", help="A page on the topic. May repeat.")
]
CounterExamples = Annotated[
    list[str] | None, Option("--counter-example", metavar="URL_OR_FILE", help="A page off the topic. May repeat.")
]
Multilingual = Annotated[
    str | None,
    Option(
        metavar="MODEL", help="Also ask a sentence model: on, off, or its name. No language needs it.  [default: off]"
    ),
]
MinRelevance = Annotated[
    float | None, Option(metavar="P", help="Keep a page at this probability of being on topic.  [default: 0.4]")
]
Wiki = Annotated[str | None, Option(metavar="URL", help="Any page of a MediaWiki wiki, or its api.php.")]
Searxng = Annotated[str | None, Option(metavar="URL", help="A SearXNG server that gives JSON.")]
Languages = Annotated[
    list[str] | None, Option(metavar="CODE", help="Keep and seek only this one, such as hi. May repeat.")
]
Workers = Annotated[int | None, Option(metavar="N", help="Processes that read pages.  [default: one for each core]")]


def _log_to_terminal(is_asked: bool) -> None:
    if is_asked:
        import logging

        from topicrawl.engine.log import FORMAT, SafeFormatter, run_log

        handler = logging.StreamHandler()
        handler.setFormatter(SafeFormatter(FORMAT))
        logging.getLogger("topicrawl").setLevel(logging.DEBUG)
        logging.getLogger("topicrawl").addHandler(handler)
        run_log.addHandler(handler)


Content = Annotated[
    list[str] | None,
    Option(metavar="SELECTOR", help="CSS for all that is a page's content, wherever it matches. May repeat."),
]
Drop = Annotated[list[str] | None, Option(metavar="SELECTOR", help="CSS for what is never content. May repeat.")]
Dedup = Annotated[
    Literal["near", "exact", "none"] | None, Option(help="Which duplicates are left out.  [default: near]")
]
Verbose = Annotated[
    bool,
    Option("--verbose", callback=_log_to_terminal, help="Show the log, with every request, and keep that in it too."),
]


def without_verbose(arguments: dict[str, Any]) -> dict[str, Any]:
    """A command's arguments, as the keywords of its function."""
    return {name: value for name, value in arguments.items() if name != "verbose"}
