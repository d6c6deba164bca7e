"""Lets aiohttp read the responses that browsers read, and send a cookie's bytes as they came.

Its own lenient mode is on by default, and still refuses a repeated Content-Length, one beside chunks, a faulty header
line and bytes after the body. So those are mended on their way from the socket to its parser.
"""

import asyncio
import re
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from topicrawl.net.raw_bytes import restored

_MAX_HEAD_BYTES = 1 << 20  # Beyond it, the parser's own limits will name the fault.
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*(.*?)[ \t\r]*$", re.MULTILINE)
_CONTROLS = bytes([0, 13])


class LenientRequest(aiohttp.ClientRequest):
    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        transport, handler = conn.transport, conn.protocol
        if transport is None or handler is None:
            return await super().send(conn)
        transport.set_protocol(_Mender(handler))
        if self.headers.get("Cookie", "").isascii():
            return await super().send(conn)
        handler.transport = (restoring := _RestoringTransport(transport))  # type: ignore[assignment]
        try:
            return await super().send(conn)
        finally:
            if handler.transport is restoring:  # type: ignore[comparison-overlap]
                handler.transport = transport


class _RestoringTransport:
    def __init__(self, inner: asyncio.Transport) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)

    def write(self, data: bytes) -> None:
        self._inner.write(restored(data))


class _Mender(asyncio.Protocol):
    """For one response."""

    def __init__(self, handler: ResponseHandler) -> None:
        self._handler = handler
        self._head: bytes | None = b""
        """As far as it has come; None once it has been passed on."""
        self._left: int | None = None
        """Of the body, if its length is stated."""

    def data_received(self, data: bytes) -> None:
        while self._head is not None:
            data = (self._head + data).lstrip()
            end = _END_OF_HEAD.search(data, max(0, len(self._head) - 3))
            if not b"HTTP/".startswith(data[:5]) or len(data) > _MAX_HEAD_BYTES:
                self._head = None
            elif not end:
                self._head = data
                return
            else:
                head, self._left = _mended(data[: end.start()])
                self._head = b"" if head[9:10] == b"1" else None  # Another follows one with a status of 1xx.
                self._handler.data_received(head)
                data = data[end.end() :]
        self._pass_on(data)

    def _pass_on(self, data: bytes) -> None:
        is_too_long = self._left is not None and len(data) > self._left
        if is_too_long:
            self._handler.force_close()  # The rest would pass for the next response.
        if body := data[: self._left]:
            self._left = None if self._left is None else self._left - len(body)
            self._handler.data_received(body)
        if is_too_long and self._handler.transport:
            self._handler.transport.close()

    def eof_received(self) -> None:
        self._handler.eof_received()

    def connection_lost(self, error: Exception | None) -> None:
        self._handler.connection_lost(error)

    def pause_writing(self) -> None:
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        self._handler.resume_writing()


def _mended(head: bytes) -> tuple[bytes, int | None]:
    """And the body's length. Lengths that differ are left for the parser to refuse, as browsers do (RFC 9112 6.3)."""
    status_line, _, rest = _FOLD.sub(b" ", head).partition(b"\n")
    lines, lengths, is_chunked = [status_line.rstrip(b"\r")], set(), False
    for name, value in _HEADER.findall(rest):
        if name.lower() == b"content-length":
            lengths |= {length.strip() for length in value.split(b",") if length.strip().isdigit()}
        else:
            is_chunked |= name.lower() == b"transfer-encoding"
            lines.append(name + b": " + value.translate(None, _CONTROLS))
    if is_chunked:
        lengths.clear()
    lines += [b"Content-Length: " + length for length in sorted(lengths)]
    length = int(min(lengths)[:20]) if len(lengths) == 1 else None
    return b"\r\n".join(lines) + b"\r\n\r\n", 0 if status_line[9:12] in (b"204", b"304") else length
