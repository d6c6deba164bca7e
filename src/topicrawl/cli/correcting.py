"""The commands that put a corpus right: remove pages, settle the names of columns, and annotate pages."""

from typing import Annotated

from typer import Argument, Option

import topicrawl
from topicrawl.cli.options import Folder, Limit
from topicrawl.cli.terminal import columns, command_line, counted, say, show


def remove(
    folder: Folder,
    pages: Annotated[list[str] | None, Argument(metavar="URL", help="Pages to take out.")] = None,
    site: Annotated[list[str] | None, Option(metavar="HOST", help="A host, with its subdomains. May repeat.")] = None,
    undo: Annotated[bool, Option("--undo", help="Bring them back.")] = False,
) -> None:
    """Take pages or sites out of search and exports, or list those that are out."""
    if not (pages or site):
        out = topicrawl.open(folder).removed()
        show("\n".join([*out.pages, *(f"--site {own}" for own in out.sites)]) or "Nothing has been removed.")
        return
    status = topicrawl.remove(folder, pages=pages or (), sites=site or (), undo=undo)
    is_running = status.ending == topicrawl.Ending.RUNNING
    say("The running crawl will take that in." if is_running else f"The crawl keeps {counted(status.kept, 'page')}.")


def settle_columns(
    folder: Folder,
    list_number: Annotated[int | None, Option("--list", metavar="N", help="The list of the column.")] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column to confirm, rename or drop.")] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="Its right name.  [default: as it is]")] = None,
    drop: Annotated[bool, Option("--drop", help="It is of no use.")] = False,
    limit: Limit = 10,
) -> None:
    """Settle the names of records' columns, those that matter most to searches first."""
    if list_number is not None and column and not (name and drop):
        topicrawl.name_column(folder, list_number, column, None if drop else name or column)
        say(f"List {list_number} {'no longer has' if drop else 'now has'} the column {name or column}.\n")
    elif list_number is not None or column or name or drop:
        raise topicrawl.InputError("An answer needs --list and --column, and at most one of --name and --drop.")
    questions = topicrawl.open(folder).column_questions(limit)
    rows = [["List", "Column", "Confidence", "Might be", "Examples"]]
    for own in questions:
        examples = " | ".join(text[:30] for text in own.examples)
        rows.append(
            [str(own.list_number), own.column.name, f"{own.column.confidence:.2f}", " ".join(own.options), examples]
        )
    show(columns(rows, left=5) if questions else "No column's name is in doubt.")
    if questions:
        words = "--list", questions[0].list_number, "--column", questions[0].column.name
        say(f"\nTo confirm one: {command_line('columns', folder, *words)}; add --name NAME or --drop to correct it.")


def annotate(
    folder: Folder,
    url: Annotated[str, Argument(metavar="URL", help="A page of the crawl.")],
    pairs: Annotated[list[str] | None, Argument(metavar="NAME=VALUE", help="With no value, it is taken away.")] = None,
) -> None:
    """Show a page's attributes and those suggested for it, or set some."""
    if odd := [pair for pair in pairs or () if "=" not in pair]:
        raise topicrawl.InputError(f"{odd[0]!r} has no value. Write NAME=VALUE, as in price=₹250.")
    for pair in pairs or ():
        topicrawl.annotate(folder, url, *pair.split("=", 1))
    with topicrawl.open(folder) as corpus:
        rows = [[own.name, own.text[:70], own.source] for own in corpus.page(url).annotations]
        for own in corpus.suggest_attributes(url):
            rows.append([f"{own.name}?", own.text or "", f"suggested; asked for {counted(own.asked, 'time')}"])
        rows += [["tag", tag, "a query that led here"] for tag in corpus.history.tags(url)]
    show(columns(rows, left=3) if rows else "The page has no attributes, and none is suggested.")
