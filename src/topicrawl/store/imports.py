"""Reads what other tools have fetched: WARC files, and folders of saved pages."""

import gzip
import mimetypes
import os
import re
import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from topicrawl.errors import InputError, InputWarning
from topicrawl.net.messages import Headers, Response, Truncation, media_type
from topicrawl.pages.formats import HTML, PDF, TEXT
from topicrawl.pages.media_types import MAX_FILE_BYTES, may_be_readable
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import resolve
from topicrawl.urls.scope import is_public_name

_TYPES = dict.fromkeys([".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp"], HTML)
_TYPES |= {".pdf": PDF, ".txt": TEXT, ".md": TEXT, "": "application/octet-stream"}
_SAVED_FROM = re.compile(rb"<!-- (?:saved from url=\(\d+\)|Mirrored from )(\S+)")  # By browsers, and by HTTrack.
_DAMAGE = (ArchiveLoadFailed, OSError, EOFError, AttributeError, ValueError, zlib.error)


def is_warc(path: Path) -> bool:
    try:
        with _opened(path) as file:
            return bool(file.read(5) == b"WARC/")
    except (OSError, EOFError, zlib.error):
        return False


def responses_in(
    sources: list[Path], base_url: str | None, left_out: Path, custom_types: Collection[str]
) -> Iterator[Response]:
    """`left_out` is the crawl's own folder, which may lie among the sources. Raises InputError if they hold nothing."""
    remedy = "Give WARC files with responses in them (not WET or WAT), or a folder of HTML, PDF or text files."
    if missing := [source for source in sources if not source.exists()]:
        raise InputError(f"There is no {missing[0]}. {remedy}")
    if inside := [source for source in sources if source.resolve().is_relative_to((left_out / "archive").resolve())]:
        raise InputError(f"{inside[0]} is this crawl's own archive. Give a new folder as --out, or use `reread`.")
    found = _responses(sources, base_url, left_out, custom_types)
    if (first := next(found, None)) is None:
        raise InputError(f"There is no page in {', '.join(map(str, sources[:3])) or 'the sources'}. {remedy}")
    return chain([first], found)


def _responses(
    sources: list[Path], base_url: str | None, left_out: Path, custom_types: Collection[str]
) -> Iterator[Response]:
    for source in sources:
        home = source if source.is_dir() else source.parent
        for path in _files(source, left_out):
            if ".warc" in path.name.lower() or (path == source and is_warc(path)):
                yield from warc_responses(path, custom_types)
            elif response := _saved_page(path, home, base_url, custom_types):
                yield response


def warc_responses(path: Path, custom_types: Collection[str] = ()) -> Iterator[Response]:
    """Those before any damage, which is named in a warning. Their bodies are no longer chunked or compressed."""
    count, rendered = 0, ("", "")
    try:
        with _opened(path) as file:
            for record in ArchiveIterator(_Strict(file)):
                fields = record.rec_headers
                if record.rec_type == "conversion" and media_type(record.content_type or "") == HTML:
                    rendered = (
                        fields["WARC-Refers-To"],
                        record.raw_stream.read(MAX_FILE_BYTES).decode(errors="replace"),
                    )
                elif response := _response(record, custom_types):
                    count += 1
                    yield (
                        replace(response, rendered=rendered[1]) if rendered[0] == fields["WARC-Record-ID"] else response
                    )
    except (*_DAMAGE, _CutError):
        problem = f"{path} is damaged or cut short. Only its first {count:,} responses were read."
        warnings.warn(InputWarning(problem), stacklevel=1)


class _CutError(Exception):
    pass


class _Strict:
    """warcio takes an EOFError from a file for its proper end."""

    def __init__(self, file: Any) -> None:
        self._file, self.tell = file, file.tell

    def read(self, size: int = -1) -> bytes:
        try:
            return bytes(self._file.read1(size))
        except EOFError as error:
            raise _CutError from error


def _opened(path: Path) -> Any:
    """Python's gzip reads a file that is compressed as a whole just as one that is compressed by the record."""
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_packed else path.open("rb")


def _response(record: Any, custom_types: Collection[str]) -> Response | None:
    fields, head = record.rec_headers, record.http_headers
    url = resolve(fields.get_header("WARC-Target-URI") or "")
    if not url or url.endswith("/robots.txt") or record.rec_type not in ("response", "resource"):
        return None
    if record.rec_type == "response" and not (head and re.fullmatch(r"[1-9]\d\d", head.get_statuscode(), re.ASCII)):
        return None
    stated = head.headers if head else [("Content-Type", record.content_type or "")]
    # warcio undoes these, and takes a body that does not match them as it is.
    is_undone = ((head and head.get_header("Content-Encoding")) or "").lower() in ("gzip", "deflate")
    dropped = ("content-length", "transfer-encoding", "content-encoding" if is_undone else "")
    headers = [(name.lower(), value) for name, value in stated if name.lower() not in dropped]
    declared = media_type(dict(headers).get("content-type", ""))
    is_wanted = may_be_readable(declared) or declared in custom_types
    body = record.content_stream().read(MAX_FILE_BYTES + 1) if is_wanted else b""
    while record.raw_stream.read(1 << 20):
        pass
    if getattr(record.raw_stream, "limit", 0):
        raise _CutError
    truncated: Truncation = "unspecified" if not is_wanted else "length" if fields.get_header("WARC-Truncated") else ""
    moment = datetime.now(UTC)
    with suppress(ValueError):
        moment = datetime.fromisoformat(fields.get_header("WARC-Date") or "")
    return _made(url, int(head.get_statuscode()) if head else 200, headers, body, truncated, moment.timestamp())


def _files(source: Path, left_out: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
    for parent, folders, names in os.walk(source):
        is_meant = [name for name in folders if not name.startswith((".", "__MACOSX")) and not name.endswith("_files")]
        folders[:] = sorted(name for name in is_meant if Path(parent, name).resolve() != left_out.resolve())
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith(".") and name != "robots.txt")


def _saved_page(path: Path, home: Path, base_url: str | None, custom_types: Collection[str]) -> Response | None:
    name, mark, query = path.name.partition("?")  # As wget saves a URL with a query.
    guessed = mimetypes.guess_type(name)[0]
    kind = guessed if guessed in custom_types else _TYPES.get(Path(name).suffix.lower())
    if not kind or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            body, saved_at = file.read(MAX_FILE_BYTES + 1), path.stat().st_mtime
    except OSError as error:
        warnings.warn(InputWarning(f"Cannot read {path}: {error.strerror}. It is left out."), stacklevel=1)
        return None
    steps = [quote(os.fsencode(step)) for step in (*path.parent.relative_to(home).parts, name)]
    top = home.resolve().name
    if base_url:
        url = f"{base_url.rstrip('/')}/{'/'.join(steps)}"
    elif stated := _SAVED_FROM.search(body[:1000]):
        url, mark, query = re.sub("^(?!http)", "https://", stated[1].decode(errors="replace")), "", ""
    elif origin := _origin_named(top):
        url = "/".join([origin, *steps])
    elif len(steps) > 1 and (origin := _origin_named(unquote(steps[0]))):
        url = "/".join([origin, *steps[1:]])
    else:
        url = f"http://{re.sub('[^a-z0-9]+', '-', top.lower()).strip('-')[:50] or 'files'}.invalid/{'/'.join(steps)}"
    whole = resolve(url + mark + quote(os.fsencode(query), "=&%+"))
    return _made(whole, 200, [("content-type", kind)], body, "", max(0.0, saved_at)) if whole else None


def _origin_named(folder: str) -> str | None:
    """wget names a folder after each host, with any port."""
    name, _, port = folder.partition(":")
    if is_address(name) or name == "localhost" or (port.isdigit() and is_public_name(name)):
        return f"http://{folder}"
    return f"https://{folder}" if is_public_name(folder) else None


def _made(url: str, status: int, headers: Headers, body: bytes, truncated: Truncation, fetched_at: float) -> Response:
    headers = [(name, " ".join(value.split()).encode(errors="replace").decode()) for name, value in headers]
    head = "\r\n".join([f"HTTP/1.1 {status} ", *(f"{name}: {value}" for name, value in headers)]).encode()
    return Response(url, status, headers, body, truncated, head, b"", fetched_at, 0.0)
