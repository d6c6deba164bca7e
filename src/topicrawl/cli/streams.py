"""URLs from a file or from standard input, as the lines come in."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from topicrawl.cli.terminal import say
from topicrawl.errors import InputError


def url_batches(file: Path | None) -> Iterator[list[str]]:
    """A line that is no URL is reported, unless it is a header."""
    from topicrawl.genres.files import stream_urls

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
