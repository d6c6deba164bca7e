"""The command that turns result pages, or a crawl's records, into a table."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Exit, Option

import topicrawl
from topicrawl.cli import fetch_options
from topicrawl.cli.progress import count_display
from topicrawl.cli.streams import file_in, file_or_stream, output, output_path, read_page
from topicrawl.cli.terminal import INTERRUPTED, counted, say, show
from topicrawl.errors import InputError
from topicrawl.inputs.arguments import looks_like_url

if TYPE_CHECKING:
    from topicrawl import Column, Records
    from topicrawl.records.paging.following import Following

_Format = Literal["table", "csv", "xlsx", "jsonl", "parquet"]
_DOES_NOT_FIT = 1


def records(
    sources: Annotated[
        list[str],
        Argument(metavar="URL|FILE...|DIR", help="A URL, pages or spreadsheets, - for standard input, or a crawl."),
    ],
    to: Annotated[Path | None, Option(metavar="FILE", parser=output_path, help="[default: standard output]")] = None,
    format: Annotated[_Format | None, Option(help="[default: by the suffix of --to, else table]")] = None,
    query: Annotated[
        str | None, Option(metavar="TEXT", help="Search for this with the page's form. For files: what was sought.")
    ] = None,
    field: Annotated[str | None, Option(metavar="NAME", help="The form's field to type the query into.")] = None,
    max_pages: Annotated[int, Option(metavar="N", help='How many pages to read by their "next" links.')] = 10,
    details: Annotated[bool, Option("--details", help="Join in the attributes of each record's own page.")] = False,
    lists: Annotated[bool, Option("--lists", help="Show which lists there are, and stop.")] = False,
    list_number: Annotated[int | None, Option("--list", metavar="N", help="Take this list.")] = None,
    explain: Annotated[bool, Option("--explain", help="Show each column's confidence and evidence.")] = False,
    wrapper: Annotated[Path | None, Option(metavar="FILE", help="Use this wrapper, and learn none.")] = None,
    save_wrapper: Annotated[Path | None, Option(metavar="FILE", help="Save the wrapper, as JSON to edit.")] = None,
    include_off_topic: Annotated[bool, Option("--include-off-topic", help="Of a crawl: all its records.")] = False,
    url: Annotated[str | None, Option("--url", metavar="URL", help="Where files came from, for their links.")] = None,
    delay: Annotated[float | None, Option(metavar="SECONDS", help="Least gap between requests.  [default: 1]")] = None,
    user_agent: fetch_options.UserAgent = None,
    timeout: fetch_options.Timeout = None,
    render: fetch_options.Render = None,
    proxy: fetch_options.Proxy = None,
    headers: fetch_options.Headers = None,
    auth: fetch_options.Auth = None,
    cookies: fetch_options.Cookies = None,
    ca_file: fetch_options.CaFile = None,
) -> None:
    """Turn a listing, a directory or search results into a table with named columns."""
    connecting = fetch_options.for_single_pages(locals())
    from topicrawl.cli.record_views import show_columns, show_page_lists
    from topicrawl.engine.single_pages import visit
    from topicrawl.records.files import read_wrapper, write_wrapper
    from topicrawl.records.paging.following import Following
    from topicrawl.records.wrapping import NO_LIST

    to = to and file_or_stream(file_in(to, f"records.{format or 'jsonl'}"))
    if save_wrapper and save_wrapper.exists():
        raise InputError(
            f"{save_wrapper} is there already, perhaps with your own changes. Give another name, or delete it."
        )
    _check_output(to, format, [*sources, *filter(None, [wrapper, save_wrapper])])
    if len(sources) == 1 and Path(sources[0]).is_dir():
        if query or details or wrapper:
            raise InputError("--query, --details and --wrapper are for pages, not for a crawl's folder. Give a URL.")
        if save_wrapper:
            if list_number is None:
                raise InputError("A crawl has a wrapper for each list. Say which to save, with --list.")
            topicrawl.open(sources[0]).wrapper(list_number).save(save_wrapper)
        columns = _of_crawl(Path(sources[0]), to, format, list_number, include_off_topic, lists=lists)
        show_columns(columns if explain else ())
        return
    following = Following(query, field, read_wrapper(wrapper) if wrapper else None, list_number)
    start, is_whole = _start_of(following, sources, url, details=details), True
    if start:
        try:
            with count_display("Fetching") as on_progress:
                limit = 1 if lists else max_pages
                guide = partial(
                    following.guide, max_pages=limit, details=details and not lists, on_progress=on_progress
                )
                visit(guide, start, connecting)
        except KeyboardInterrupt:
            following.stop, is_whole = "it was interrupted", False
    if save_wrapper and following.sheets:
        raise InputError("A spreadsheet names its own columns, and needs no wrapper. Leave out --save-wrapper.")
    if lists and following.sheets:
        for number, (name, rows) in enumerate(following.sheets, 1):
            show(f"{number}. {name or 'The sheet'}: {counted(len(rows), 'record')} with {', '.join(rows[0].fields)}")
        return
    if lists and following.pages:
        show_page_lists(following.pages[0])
        return
    table = following.records()
    if table:
        _write(table, to, format)
        show_columns(table.columns if explain else ())
        say(
            f"{counted(len(table), 'record')} from {counted(len(following.pages), 'page')}{f', in {to}' if to else ''}."
        )
    if table.stop:
        say(f"Stopped: {table.stop}.")
    if following.failures:
        link, problem = next(iter(following.failures.items()))
        say(f"{counted(len(following.failures), 'record page')} could not be read, such as {link}: {problem}.")
    if table and save_wrapper:
        write_wrapper(following.learnt(), save_wrapper)
        say(f"Saved the wrapper as {save_wrapper}. Rename or remove columns in it, and use it with --wrapper.")
    if not is_whole:
        raise Exit(INTERRUPTED)
    if table.problem == NO_LIST:
        say(f"{NO_LIST} --lists shows its menus and other groups. If JavaScript builds it, try --render always.")
    elif table.problem:
        say(f"Error: {table.problem}")
        raise Exit(_DOES_NOT_FIT)


def _check_output(to: Path | None, format: _Format | None, inputs: list[str | Path]) -> None:
    """Before any fetching, so that none is wasted."""
    from topicrawl.corpus.record_exports import RecordFormat
    from topicrawl.corpus.writers import check_writable, format_for

    if to and format == "table":
        raise InputError("A table is for the terminal. For a file, give another --format, such as csv.")
    if to and any(os.path.realpath(own) == os.path.realpath(to) for own in inputs):
        raise InputError(f"{to} is also given as a page or a wrapper. Give another place as --to.")
    if to or format not in (None, "table"):
        check_writable(format_for(to, format, get_args(RecordFormat)), to)


def _start_of(following: "Following", sources: list[str], url: str | None, *, details: bool) -> str | None:
    """The URL that fetching starts from, if there is anything to fetch. Files become the pages."""
    from topicrawl.urls.parsing import parse_typed

    if any(looks_like_url(source) for source in sources):
        if len(sources) > 1:
            raise InputError("Give one URL, whose next pages are followed, or else only files.")
        return sources[0]
    if details and not url:
        raise InputError("--details needs to know where the files came from. Give that as --url.")
    url = url and parse_typed(url)
    for found in map(read_page, sources):
        if isinstance(found, bytes):
            following.pages.append(topicrawl.ResultPage(found, url, following.query))
        else:
            following.add_document(found.html, found.sheets, url)
    return url if details else None


def _of_crawl(
    folder: Path, to: Path | None, format: _Format | None, number: int | None, include_off_topic: bool, *, lists: bool
) -> list["Column"]:
    from topicrawl.cli.record_views import show_crawl_lists, show_records

    with topicrawl.open(folder) as corpus:
        if number is not None:
            corpus.wrapper(number)  # It names a list that is not there.
        found = [
            own for own in corpus.record_lists(include_off_topic=include_off_topic) if number in (None, own.number)
        ]
        if not found:
            others = "" if include_off_topic else " --include-off-topic also gives those of pages that were not kept."
            say(f"The crawl has no records{f' in a list {number}' if number else ''}.{others}")
            return []
        if lists:
            show_crawl_lists(found)
        elif format == "table" or not (to or format):
            show_records(corpus.records(list_number=number, include_off_topic=include_off_topic))
        else:
            with output() as stream:
                corpus.export_records(to or stream, format, list_number=number, include_off_topic=include_off_topic)
        hidden = corpus.status().records if lists and number is None and not include_off_topic else 0
    total = sum(own.count for own in found)
    if hidden > total:
        say("--include-off-topic also gives the records of pages that were not kept.")
    say(f"{counted(total, 'record')} of {counted(len(found), 'list')}{f', in {to}' if to and not lists else ''}.")
    return [column for own in found for column in own.columns]


def _write(table: "Records", to: Path | None, format: _Format | None) -> None:
    from topicrawl.cli.record_views import show_records

    if format == "table" or not (to or format):
        show_records(table)
        return
    with output() as stream:
        topicrawl.export_records(table, to or stream, format)
