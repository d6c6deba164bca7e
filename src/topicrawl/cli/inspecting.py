"""The commands that read a crawl's folder: status, explain, check and export."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import topicrawl
from topicrawl.cli.options import AsJson, Folder
from topicrawl.cli.reports import describe_explanation, describe_status, describe_timings
from topicrawl.cli.streams import file_in, file_or_stream, output, output_path
from topicrawl.cli.terminal import counted, say, show

_Format = Literal["jsonl", "csv", "parquet", "markdown"]
_CHUNK_SIZE = 2000


def status(
    folder: Folder,
    as_json: AsJson = False,
    timings: Annotated[bool, Option("--timings", help="Add the CPU time of each stage.")] = False,
) -> None:
    """Show where a crawl stands and what became of its URLs."""
    from topicrawl.corpus.writers import to_json

    found = (corpus := topicrawl.open(folder)).status()
    seconds = {"timings": corpus.timings()} if timings else {}
    show(to_json(asdict(found) | {"harvest_rate": found.harvest_rate} | seconds) if as_json else describe_status(found))
    if timings and not as_json:
        show(describe_timings(seconds["timings"], found.fetched))


def explain(folder: Folder, url: Annotated[str, Argument(metavar="URL")], as_json: AsJson = False) -> None:
    """Show what became of one URL, and why."""
    from topicrawl.corpus.writers import to_json

    found = topicrawl.open(folder).explain(url)
    show(to_json(asdict(found)) if as_json else describe_explanation(found))


def check(folder: Folder) -> None:
    """Verify a crawl's folder: its database, its archive and its feedback."""
    with topicrawl.open(folder) as corpus:
        if problems := corpus.check():
            show("\n".join(problems))
            raise topicrawl.FolderError(f"{folder} has {counted(len(problems), 'problem')}.")
        show(f"{folder} is sound, with {counted(corpus.status().kept, 'kept page')}.")


def export(
    folder: Folder,
    format: Annotated[_Format | None, Option(help="[default: by the suffix of --to, else jsonl]")] = None,
    to: Annotated[
        Path | None, Option(metavar="PATH", parser=output_path, help="A file, or a folder.  [default: standard output]")
    ] = None,
    include_off_topic: Annotated[
        bool, Option("--include-off-topic", help="Also the pages that were not kept.")
    ] = False,
    chunks: Annotated[bool, Option("--chunks", help="Cut pages into chunks by their headings, for retrieval.")] = False,
    chunk_size: Annotated[
        int | None, Option(metavar="N", help=f"Most characters in a chunk; implies --chunks.  [default: {_CHUNK_SIZE}]")
    ] = None,
    licenses: Annotated[
        list[str] | None,
        Option("--license", metavar="TEXT", help='Only pages whose licence URL contains this, or "any". May repeat.'),
    ] = None,
    respect_opt_outs: Annotated[
        bool, Option("--respect-opt-outs", help="Leave out pages that opt out of AI training or text mining.")
    ] = False,
    changes: Annotated[
        bool, Option("--changes", help="Only what the latest refresh has added, changed or removed.")
    ] = False,
    since: Annotated[
        int | None,
        Option(metavar="CURSOR", help="All changes after this cursor, which an earlier export gave; 0 at first."),
    ] = None,
) -> None:
    """Write the kept pages as JSON Lines, CSV, Parquet or Markdown files."""
    to = file_or_stream(to)
    size = _CHUNK_SIZE if chunks and chunk_size is None else chunk_size
    if to and format != "markdown":
        to = file_in(to, f"{'pages' if size is None else 'chunks'}.{format or 'jsonl'}")
    with topicrawl.open(folder) as corpus:
        cursor = corpus.cursor()  # First, so that a change that comes meanwhile is repeated, and not missed.
        with output() as stream:
            count = corpus.export(
                to or stream,
                format,
                chunk_size=size,
                include_off_topic=include_off_topic,
                licenses=licenses or (),
                respect_opt_outs=respect_opt_outs,
                changes=changes,
                since=since,
            )
        kind = "chunk" if size is not None else "change" if changes or since is not None else "page"
        say(f"Exported {counted(count, kind)}{f' to {to}' if to else ''}.")
        if since is not None:
            say(f"To get the next changes: --changes --since {cursor}")
        elif not (count or changes):
            found = corpus.status()
            say(found.advice or ("No kept page passes the filters." if found.kept else "No page has been kept yet."))
