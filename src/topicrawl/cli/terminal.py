"""Writing for people. Text from pages passes through here, so that it cannot command the terminal."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from typing import TextIO

from topicrawl.text.cells import as_cell

FAILED, BAD_INPUT, BUSY, INTERRUPTED = 1, 2, 3, 130
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(message: str = "") -> None:
    """A message, on standard error."""
    _write(message, sys.stderr)


def show(result: str = "", *, has_tabs: bool = False) -> None:
    """What was asked for, on standard output."""
    if has_tabs:
        print(_CONTROLS.sub(lambda match: match[0] if match[0] == "\t" else "\ufffd", result), flush=True)
    else:
        _write(result, sys.stdout)


def show_text(text: str) -> None:
    """A page's text, which has no control characters but may need its marks of direction."""
    print(text, flush=True)


def emphasised(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """For standard output, in bold if that is a terminal."""
    text = _CONTROLS.sub("\ufffd", text)
    for start, end in reversed([*spans]) if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else ():
        text = f"{text[:start]}\x1b[1m{text[start:end]}\x1b[0m{text[end:]}"
    return text


def cell(text: str) -> str:
    """Text that stays one cell of a tab-separated line, and that no spreadsheet takes for a formula."""
    return as_cell(text.replace("\t", " ").replace("\n", " "))


def columns(rows: list[list[str]], *, left: int = 1) -> str:
    """A table, whose first columns are set to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(text.ljust(widths[n]) if n < left else text.rjust(widths[n]) for n, text in enumerate(row)).rstrip()
        for row in rows
    )


def _write(text: str, stream: TextIO) -> None:
    print(_CONTROLS.sub("\ufffd", text), file=stream, flush=True)


def command_line(*words: object) -> str:
    """A topicrawl command that can be pasted into this system's shell."""
    parts = ["topicrawl", *map(str, words)]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
