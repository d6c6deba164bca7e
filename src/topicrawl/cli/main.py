"""The `topicrawl` command: its subcommands, and how errors become messages and exit codes."""

import re
import sys
import warnings
from copy import copy
from typing import Annotated

import typer

from topicrawl.cli import (
    correcting,
    crawling,
    demo,
    extracting,
    focusing,
    importing,
    inspecting,
    judging,
    records,
    restoring,
    rules,
    searching,
    serving,
    teaching,
    urls,
)
from topicrawl.cli.terminal import BAD_INPUT, BUSY, FAILED, INTERRUPTED, say
from topicrawl.errors import FolderBusyError, InputError, InputWarning, TopicrawlError
from topicrawl.models.processes import prepare_process
from topicrawl.version import VERSION

_NO_MEMORY = re.compile("failed to map segment|cannot allocate|can't start new thread|paging file is too small", re.I)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(crawling.crawl, crawling.resume, crawling.refresh, importing.merge, inspecting.check),
    *(inspecting.status, inspecting.explain, inspecting.export),
    *(searching.search, searching.passages, searching.index, serving.serve, serving.mcp, searching.history),
    *(correcting.remove, correcting.annotate, restoring.dropped, restoring.restore),
    *(focusing.topic, judging.mark, judging.rejudge, focusing.hubs, focusing.report),
    *(records.records, rules.rules, extracting.extract, teaching.reread, demo.demo),
):
    # A query may start with a dash.
    app.command(context_settings={"ignore_unknown_options": command in (searching.search, searching.passages)})(command)
app.command("columns")(correcting.settle_columns)
app.command("import")(importing.import_pages)
app.add_typer(teaching.blocks, name="blocks")
app.add_typer(urls.urls, name="urls")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"topicrawl {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Name a topic and get the part of the web that is about it. To see it work: topicrawl demo"""


def main() -> None:
    prepare_process()
    execute(None)


def execute(words: list[str] | None) -> None:
    """With None, the process's own arguments. It ends by raising SystemExit."""
    usual = warnings.showwarning
    warnings.showwarning = lambda warning, *rest, **named: (
        say(f"Warning: {warning}") if isinstance(warning, InputWarning) else usual(warning, *rest, **named)
    )
    try:
        _app_for(sys.argv[1:] if words is None else words)(
            words, prog_name="topicrawl", windows_expand_args=False
        )  # A * in --exclude is no file's name.
    except TopicrawlError as error:
        say(f"Error: {error}")
        sys.exit(BAD_INPUT if isinstance(error, InputError) else BUSY if isinstance(error, FolderBusyError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (MemoryError, ImportError, RuntimeError, OSError) as error:
        if not _is_lack_of_memory(error):
            raise
        say("Error: The memory has run out. topicrawl needs about 1 GB. Free some, or raise `ulimit -v`.")
        sys.exit(FAILED)


def _app_for(words: list[str]) -> typer.Typer:
    """Typer builds every command that it has at each start, so it is given only the one that is named."""
    named = [
        info for info in app.registered_commands if info.callback and [info.name or info.callback.__name__] == words[:1]
    ]
    if not named:
        return app
    narrowed = copy(app)
    narrowed.registered_commands, narrowed.registered_groups = named, []
    return narrowed


def _is_lack_of_memory(error: BaseException | None) -> bool:
    """A library that cannot be loaded, or a thread that cannot start, says so only in words."""
    if error is None:
        return False
    is_said = isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))
    return is_said or _is_lack_of_memory(error.__cause__)
