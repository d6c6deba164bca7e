"""Writing for people. Text from pages passes through here, so that it cannot command the terminal."""

import os
import re
import shlex
import subprocess
import sys
from typing import TextIO

INTERRUPTED = 130
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(message: str = "") -> None:
    """A message, on standard error."""
    _write(message, sys.stderr)


def show(result: str = "") -> None:
    """What was asked for, on standard output."""
    _write(result, sys.stdout)


def show_text(text: str) -> None:
    """A page's text, which has no control characters but needs its tabs."""
    print(text, flush=True)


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
