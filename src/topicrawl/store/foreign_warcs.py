"""Reads the WARC and WACZ files of other tools."""

import gzip
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from topicrawl.errors import InputWarning
from topicrawl.net.messages import Response, Truncation, content_type, joined, made_response, media_type
from topicrawl.pages.compression import GZIP_MARK
from topicrawl.pages.decoding import is_binary
from topicrawl.pages.formats import HTML
from topicrawl.pages.media_types import MAX_FILE_BYTES, may_be_readable
from topicrawl.store.left_out import LeftOut
from topicrawl.urls.parsing import resolve_with_route

_DAMAGE = (
    ArchiveLoadFailed,
    OSError,
    EOFError,
    AttributeError,
    ValueError,
    RuntimeError,
    zlib.error,
    zipfile.BadZipFile,
)
_WHOLE_RANGE = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")


@dataclass(slots=True)
class _Capture:
    response: Response
    names: list[str]
    """What a revisit may call it by, or for a revisit, what it calls its original by."""
    is_revisit: bool
    method: str | None = None


def is_archive(path: Path) -> bool:
    with suppress(*_DAMAGE):
        return any(file.read(5) == b"WARC/" for file in _warc_files(path))
    return ".warc" in path.name.lower() or path.suffix.lower() == ".wacz"  # So that the damage is named.


def warc_responses(path: Path) -> Iterator[Response]:
    """Of one file by itself."""
    reader = WarcReader((), LeftOut())
    yield from reader.responses(path)
    yield from reader.revisits()


class WarcReader:
    def __init__(self, custom_types: Collection[str], left_out: LeftOut) -> None:
        self._custom_types = custom_types
        self._left_out = left_out
        self._paths: list[Path] = []
        self._revisits: dict[str, list[Response]] = defaultdict(list)  # By the name of their original.

    def responses(self, path: Path) -> Iterator[Response]:
        """Those before any damage, which is named in a warning."""
        self._paths.append(path)
        count = 0
        try:
            for capture in _captures(path, self._custom_types):
                count += 1
                if kind := _unwanted(capture):
                    self._left_out.add(kind)
                elif capture.is_revisit and capture.response.is_success:
                    self._revisits[capture.names[0]].append(capture.response)
                elif capture.response.status != 304:
                    yield capture.response
        except (*_DAMAGE, _CutError):
            problem = f"{path} is damaged or cut short. Only its first {count:,} responses were read."
            warnings.warn(InputWarning(problem), stacklevel=1)

    def revisits(self) -> Iterator[Response]:
        """Each with its original's content. That may be anywhere in the files, which are read again for it."""
        for path in self._paths:
            with suppress(*_DAMAGE, _CutError):
                for capture in _captures(path, self._custom_types) if self._revisits else ():
                    is_original = capture.response.is_success and not (capture.is_revisit or _unwanted(capture))
                    for name in capture.names if is_original else ():
                        for revisit in self._revisits.pop(name, ()):
                            yield replace(capture.response, url=revisit.url, fetched_at=revisit.fetched_at)
        self._left_out.add("revisits whose originals are elsewhere", sum(map(len, self._revisits.values())))


def _unwanted(capture: _Capture) -> str | None:
    if capture.method not in (None, "GET"):
        return "answers to other requests than GET"
    return "parts of a file" if capture.response.status == 206 else None


def _captures(path: Path, custom_types: Collection[str]) -> Iterator[_Capture]:
    """A request stands just before its response or just after it, so each response is held for one more record."""
    held: _Capture | None = None
    held_id = ""
    request = rendered = ("", "")  # A URL and a method; the id of a response and its HTML.
    try:
        for record in (record for file in _warc_files(path) for record in ArchiveIterator(_Strict(file))):
            field = record.rec_headers.get_header
            if record.rec_type == "conversion" and media_type(record.content_type or "") == HTML:
                rendered = field("WARC-Refers-To"), record.raw_stream.read(MAX_FILE_BYTES).decode(errors="replace")
            elif record.rec_type == "request" and record.http_headers:
                request = resolve_with_route(field("WARC-Target-URI", "")) or "", record.http_headers.protocol.upper()
                is_its = held and held.response.url == request[0] and field("WARC-Concurrent-To", held_id) == held_id
                if held and is_its and held.method is None:
                    held.method, request = request[1], ("", "")
            elif capture := _capture(record, custom_types):
                if held:
                    yield held
                held, held_id = capture, field("WARC-Record-ID")
                held.method = request[1] if request[0] == held.response.url else None
                if rendered[0] == held_id:
                    held.response = replace(held.response, rendered=rendered[1])
                request = "", ""
    except (*_DAMAGE, _CutError):
        if held:
            yield held
        raise
    if held:
        yield held


def _warc_files(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A WACZ file is a ZIP of them."""
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"PK"):
            yield _unpacked(file)
            return
        with zipfile.ZipFile(file) as package:
            for name in sorted(name for name in package.namelist() if name.lower().endswith((".warc", ".warc.gz"))):
                with package.open(name) as member:
                    yield _unpacked(member)


def _unpacked(file: Any) -> IO[bytes] | gzip.GzipFile:
    """Python's gzip reads a file that is compressed as a whole just as one that is compressed by the record."""
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MARK) else file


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


def _capture(record: Any, custom_types: Collection[str]) -> _Capture | None:
    field, head = record.rec_headers.get_header, record.http_headers
    url = resolve_with_route(field("WARC-Target-URI", ""))
    if not url or url.endswith("/robots.txt") or record.rec_type not in ("response", "resource", "revisit"):
        return None
    if not re.fullmatch(r"[1-9]\d\d", head.get_statuscode(), re.ASCII) if head else record.rec_type == "response":
        return None
    moment = datetime.now(UTC)
    with suppress(ValueError):
        moment = datetime.fromisoformat(field("WARC-Date", ""))
    response = _response(record, url, moment.timestamp(), custom_types)
    if record.rec_type != "revisit":
        return _Capture(response, [field("WARC-Payload-Digest", ""), field("WARC-Record-ID", ""), url], False)
    name = field("WARC-Payload-Digest") or field("WARC-Refers-To") or field("WARC-Refers-To-Target-URI") or url
    return _Capture(response, [name], True)


def _response(record: Any, url: str, fetched_at: float, custom_types: Collection[str]) -> Response:
    head = record.http_headers
    stated = [(name.lower(), value) for name, value in head.headers] if head else []
    headers = [pair for pair in stated if pair[0] not in ("content-length", "transfer-encoding")]
    headers = headers if head else [("content-type", record.content_type or "")]
    declared = media_type(content_type(joined(headers, "content-type")))
    is_wanted = may_be_readable(declared) or declared in custom_types
    # Some tools store a body that is no longer chunked or compressed, under the headers that say it is.
    is_chunked = "chunked" in joined(stated, "transfer-encoding").lower()
    stream = ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream
    body = stream.read(MAX_FILE_BYTES + 1) if is_wanted else b""
    while record.raw_stream.read(1 << 20):
        pass
    if getattr(record.raw_stream, "limit", 0):
        raise _CutError
    status = int(head.get_statuscode()) if head else 200
    if status == 206 and (span := _WHOLE_RANGE.match(joined(headers, "content-range"))):
        status = 200 if int(span[1]) + 1 == int(span[2]) else 206
    is_cut = bool(record.rec_headers.get_header("WARC-Truncated"))
    truncated: Truncation = "unspecified" if not is_wanted else "length" if is_cut else ""
    response = made_response(url, status, headers, body, truncated, fetched_at)
    if _is_decoded_already(response):
        headers = [pair for pair in headers if pair[0] != "content-encoding"]
        return made_response(url, status, headers, body, truncated, fetched_at)
    return response


def _is_decoded_already(response: Response) -> bool:
    if not response.header("content-encoding") or (is_binary(response.body) and response.body[:5] != b"%PDF-"):
        return False
    try:
        response.content(MAX_FILE_BYTES)
    except ValueError:
        return True
    return False
