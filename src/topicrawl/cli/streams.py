"""A command's input, from a file or standard input, and its standard output."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

from topicrawl.cli.terminal import say
from topicrawl.errors import FolderError, InputError


@contextmanager
def output() -> Iterator[TextIO]:
    """Standard output, for an export."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:  # As with `| head`. Typer ends quietly on it.
        raise
    except OSError as error:
        raise FolderError(f"Cannot write the output: {error.strerror}. Send it elsewhere.") from error


def output_path(typed: str) -> Path:
    """A path that ends in a slash means a folder, so that is made: `Path` would drop the slash."""
    if typed.endswith(("/", os.sep)):
        try:
            Path(typed).expanduser().mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FolderError(f"Cannot make the folder {typed}: {error.strerror}. Give another place.") from error
    return Path(typed)


def file_in(to: Path, name: str) -> Path:
    """`to` itself, or if that is a folder, the file of this name in it."""
    return to / name if to.expanduser().is_dir() else to


def file_or_stream(to: Path | None) -> Path | None:
    """None for standard output."""
    return None if to == Path("-") else to


def read_html(source: str, *, may_be_pdf: bool = False) -> bytes:
    from topicrawl.pages.decoding import is_binary
    from topicrawl.pages.formats import is_pdf

    try:
        content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Give an HTML file or a URL.") from None
    if is_binary(content) and not (may_be_pdf and is_pdf(content)):
        raise InputError(f"{source} is binary data, such as a PDF or an archive. Give an HTML file.")
    return content


def url_batches(file: Path | None) -> Iterator[list[str]]:
    """As the lines come in. A line that is no URL is reported, unless it is a header."""
    from topicrawl.inputs.url_lists import stream_urls

    try:
        stream = sys.stdin.buffer if file is None or file == Path("-") else file.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Give a file of URLs.") from None
    is_first = True
    with stream:
        for batch in stream_urls(cast(io.BufferedIOBase, stream)):
            for number, line, url in batch:
                if url is None and not (is_first and "url" in line.lower() and "/" not in line):
                    say(f"Line {number}: {line[:80]!r} is not a URL")
                is_first = False
            if found := [url for _, _, url in batch if url]:
                yield found
