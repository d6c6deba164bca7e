"""The commands that change what a crawl keeps, with no fetching: marks, and another topic or threshold."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import topicrawl
from topicrawl.cli import options
from topicrawl.cli.options import Folder, Limit
from topicrawl.cli.terminal import columns, command_line, counted, say, show

if TYPE_CHECKING:
    from topicrawl import Status, StoredPage

_MAX_LISTED = 8
_SHOWN_CHARACTERS = 400
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "s": None, "skip": None, "": None}


class _QuitError(topicrawl.TopicrawlError):
    """The person has answered enough."""


def mark(
    folder: Folder,
    on_topic: Annotated[
        list[str] | None, Option(metavar="URL", help="A page that belongs, or a URL's start and a *. May repeat.")
    ] = None,
    off_topic: Annotated[list[str] | None, Option(metavar="URL", help="One that does not. May repeat.")] = None,
    unmark: Annotated[list[str] | None, Option(metavar="URL", help="Take a mark back. May repeat.")] = None,
    section: Annotated[bool, Option("--section", help="Each URL is a table of contents: its pages too.")] = False,
    ask: Annotated[bool, Option("--ask", help="Ask about the pages in doubt, one by one.")] = False,
    limit: Limit = 10,
) -> None:
    """Say which pages belong, which moves those that are like or near them; it then suggests further ones."""
    if on_topic or off_topic or unmark:
        said = {"on_topic": on_topic or (), "off_topic": off_topic or (), "unmark": unmark or ()}
        _tell_change(folder, lambda: topicrawl.mark(folder, sections=section, **said))
    if ask:
        _ask(folder, limit)
        return
    doubts = topicrawl.open(folder).least_certain(limit)
    if not doubts:
        show("No page is in doubt.")
        return
    rows = [[page.reason, f"{page.relevance:.2f}", page.url, (page.title or "")[:60]] for page in doubts]
    show(columns([["Now", "Relevance", "The least certain pages", ""], *rows], left=4))
    say(
        f"\nTo confirm or reject them: {command_line('mark', folder, '--ask')}, or give --on-topic and --off-topic URLs"
    )


def rejudge(
    folder: Folder,
    topic: options.Topic = None,
    not_topic: options.NotTopic = None,
    node: options.Nodes = None,
    taxonomy: options.Taxonomy = None,
    examples: options.Examples = None,
    counter_examples: options.CounterExamples = None,
    language: options.Languages = None,
    multilingual: options.Multilingual = None,
    min_relevance: options.MinRelevance = None,
    forget_marks: Annotated[bool, Option("--forget-marks", help="Take all marks back.")] = False,
) -> None:
    """Judge a crawl's pages by another topic or threshold, with no fetching."""
    given = {name: value for name, value in locals().items() if name != "folder"}
    status = _tell_change(folder, lambda: topicrawl.rejudge(folder, **given))
    if topic or node or examples:
        if status.marks:
            say(f"The crawl still has {counted(status.marks, 'mark')} of yours. To take all back, add --forget-marks.")
        say(f"To crawl on for this topic: {command_line('resume', folder, '--max-pages', 2 * max(1, status.fetched))}")


def _ask(folder: Path, questions: int) -> None:
    """Each answer is marked here, and not by `teach`, so that what it changed is told before the next question."""

    def answer(page: "StoredPage") -> None:
        text = " ".join(page.text[:_SHOWN_CHARACTERS].split())
        say(f"{page.title}\n{page.url}\n{text} ...\n")
        if (said := _typed_answer()) is not None:
            marks = {"on_topic" if said else "off_topic": [page.url]}
            _tell_change(folder, lambda: topicrawl.mark(folder, sections=False, **marks))

    say(f"Topic: {topicrawl.open(folder).status().topic}\n")
    try:
        status = topicrawl.teach(folder, answer, questions)
    except _QuitError:
        status = topicrawl.open(folder).status()
    say(f"The crawl keeps {counted(status.kept, 'page')}.")


def _typed_answer() -> bool | None:
    while True:
        say("Is it on topic? y for yes, n for no, s to skip, q to stop")
        line = sys.stdin.readline()
        if (typed := line.strip().lower()) in ("q", "quit") or not line:
            raise _QuitError
        if typed in _ANSWERS:
            return _ANSWERS[typed]


def _tell_change(folder: Path, change: Callable[[], "Status"]) -> "Status":
    from topicrawl.corpus.status import NEW_JUDGE
    from topicrawl.store.changes import last_page_change, page_changes_since
    from topicrawl.store.folder import Folder as CrawlFolder

    before = topicrawl.open(folder).status().kept
    with CrawlFolder(folder).snapshot() as db:
        cursor = last_page_change(db)
    status = change()
    if status.ending == topicrawl.Ending.RUNNING:
        say("The running crawl will take the marks in.\n")
        return status
    with CrawlFolder(folder).snapshot() as db:
        changes = page_changes_since(db, cursor)
    lines = [NEW_JUDGE] if NEW_JUDGE in (status.hint or "") else []
    lines.append(f"Judged the pages anew. The crawl keeps {counted(status.kept, 'page')}; before, it kept {before:,}.")
    for kind, label in ("added", "Now kept"), ("removed", "No longer"):
        urls = [found.url for found in changes if found.kind == kind]
        lines += [f"  {label:<11}{url}" for url in urls[:_MAX_LISTED]]
        if len(urls) > _MAX_LISTED:
            lines.append(f"  {label:<11}{len(urls) - _MAX_LISTED:,} more")
    say("\n".join([*lines, ""]))
    return status
