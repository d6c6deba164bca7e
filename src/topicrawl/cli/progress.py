"""Shows a running crawl: a live line on a terminal, and a plain one now and then elsewhere."""

import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from topicrawl.cli.terminal import FAILED, INTERRUPTED, command_line, duration, say
from topicrawl.engine.progress import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as Bars

_FIRST_LINE_SECONDS, _LINE_SECONDS = 2, 10


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield _PlainLines()
        return
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.text import Text

    def update(progress: Progress) -> None:
        bar = ProgressBar(progress.max_pages, progress.fetched, width=60)
        live.update(Group(Text(_describe(progress)), bar), refresh=True)

    with Live(Text("Starting..."), console=Console(stderr=True), transient=True, auto_refresh=False) as live:
        yield update


@contextmanager
def interruptible(crawl: Path | None = None) -> Iterator[Callable[[Progress], None]]:
    """A `progress_display` that says at Ctrl-C how to go on. `crawl` is a folder that `resume` can go on with."""
    try:
        with progress_display() as on_progress:
            yield on_progress
    except KeyboardInterrupt:
        other_way = f" or: {command_line('resume', crawl)}" if crawl else "."
        say(f"\nInterrupted, with nothing lost. To go on, run the same command{other_way}")
        raise typer.Exit(INTERRUPTED) from None
    except (EOFError, BrokenPipeError):  # From a plug-in. Typer would take them for the terminal's, and hide them.
        traceback.print_exc()
        raise typer.Exit(FAILED) from None


@contextmanager
def count_display(verb: str, *, says_share: bool = False) -> Iterator[Callable[[int, int], None]]:
    """A bar for work of known size, on a terminal. Elsewhere nothing, or with `says_share` a line now and then."""
    if not sys.stderr.isatty():
        due = time.monotonic() + _FIRST_LINE_SECONDS

        def say_share(done: int, total: int) -> None:
            nonlocal due
            if says_share and time.monotonic() >= due:
                due = time.monotonic() + _LINE_SECONDS
                say(f"{verb}: {done:,} of {total:,}")

        yield say_share
        return
    with ExitStack() as stack:

        @cache  # Mostly there is nothing to show, and then nothing waits for rich to load.
        def bars() -> "Bars":
            from rich.console import Console
            from rich.progress import Progress as Bars

            shown = stack.enter_context(Bars(console=Console(stderr=True), transient=True))
            shown.add_task(verb)
            return shown

        yield lambda done, total: bars().update(bars().task_ids[0], completed=done, total=total)


class _PlainLines:
    def __init__(self) -> None:
        self._due: float = _FIRST_LINE_SECONDS

    def __call__(self, progress: Progress) -> None:
        if progress.seconds >= self._due:
            self._due = progress.seconds + _LINE_SECONDS
            say(_describe(progress))


def _describe(progress: Progress) -> str:
    left = "" if progress.seconds_left is None else f", {duration(progress.seconds_left)} left"
    harvest = "" if progress.is_refresh else f"harvest {progress.harvest_rate:.0%}, "
    return (
        f"fetched {progress.fetched:,}/{progress.max_pages:,}, kept {progress.kept:,}, "
        f"{harvest}{progress.pages_per_second:.1f} pages/s{left}"
    )
