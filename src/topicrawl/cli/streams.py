"""A command's input, from a file or standard input, and its standard output."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, cast

from topicrawl.cli.terminal import say
from topicrawl.errors import FolderError, InputError

if TYPE_CHECKING:
    from topicrawl.pages.plain import Plain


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


def read_page(source: str) -> "bytes | Plain":
    """HTML as it is, and any other document as it has been read."""
    from topicrawl.inputs.documents import is_document, plain_document
    from topicrawl.pages.decoding import is_binary
    from topicrawl.pages.formats import INSTALL_TESSERACT, ZIP_MARK, ScanError, UnreadableError
    from topicrawl.pages.media_types import MAX_FILE_BYTES, MIB

    try:
        with nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Give an HTML file or a URL.") from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{source} is larger than {MAX_FILE_BYTES // MIB} MiB. Split it, and give the parts.")
    try:
        if is_document(content) or content.startswith(ZIP_MARK):
            return plain_document(content)
    except ScanError as error:
        raise InputError(f"{source} is a scan: {error}. {INSTALL_TESSERACT}") from None
    except UnreadableError as error:
        raise InputError(f"Cannot read {source}: {error}. Save it anew, or give another file.") from None
    if is_binary(content):
        raise InputError(f"{source} is binary data, such as a picture. Give an HTML, PDF or office file.")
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
