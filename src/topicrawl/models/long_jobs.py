"""Lets a job of many slow steps, such as a scan, say that it is getting on. A reader's time limit then starts anew."""

from collections.abc import Callable

listeners: list[Callable[[], None]] = []


def note_step() -> None:
    for listener in listeners:
        listener()
