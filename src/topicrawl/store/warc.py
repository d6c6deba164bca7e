"""Writes WARC 1.1 records, each as one gzip member."""

import base64
import hashlib
import re
import uuid
import zlib
from datetime import UTC, datetime

from topicrawl.net.messages import Response, read_headers

_GZIP_LEVEL = 2  # Under half of the default's time, for files a fifth larger.
_SET_COOKIE_VALUE = re.compile(rb"(?im)^(set-cookie: [^=;\r\n]*=)[^;\r\n]*")
_COOKIES = re.compile(rb"(?im)^(cookie: )[^\r\n]*")
# The stored body is no longer chunked, and a truncated one is shorter than announced.
_TRANSFER_ENCODING = re.compile(rb"(?im)^(?=transfer-encoding:)")
_CONTENT_LENGTH = re.compile(rb"(?im)^(?=content-length:)")


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def info_record(filename: str, software: str, now: float) -> bytes:
    fields = {"WARC-Type": "warcinfo", "WARC-Record-ID": _new_id(), "WARC-Date": timestamp(now)}
    fields |= {"WARC-Filename": filename, "Content-Type": "application/warc-fields"}
    return _record(fields, f"software: {software}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n".encode())


def exchange_records(response: Response) -> bytes:
    """The response and then its request, with the values of cookies redacted."""
    head = _TRANSFER_ENCODING.sub(b"X-Crawler-", _SET_COOKIE_VALUE.sub(rb"\1redacted", response.head))
    common = {"WARC-Date": timestamp(response.fetched_at), "WARC-Target-URI": response.url}
    received = {"WARC-Type": "response", "WARC-Record-ID": _new_id(), **common}
    received |= {"WARC-Payload-Digest": _digest(response.body), "Content-Type": "application/http;msgtype=response"}
    if response.truncated:
        received["WARC-Truncated"] = "length"
        head = _CONTENT_LENGTH.sub(b"X-Crawler-", head)
    sent = {"WARC-Type": "request", "WARC-Record-ID": _new_id(), **common}
    sent |= {"WARC-Concurrent-To": received["WARC-Record-ID"], "Content-Type": "application/http;msgtype=request"}
    request = _COOKIES.sub(rb"\1redacted", response.request_head)
    return _record(received, head + b"\r\n\r\n" + response.body) + _record(sent, request + b"\r\n\r\n")


def response_in(record: bytes) -> Response:
    """The inverse of `exchange_records` for an unzipped response record, as far as a reader needs it."""
    warc_head, _, rest = record.partition(b"\r\n\r\n")
    fields = dict(line.split(": ", 1) for line in warc_head.decode().split("\r\n")[1:])
    head, _, body = rest[: int(fields["Content-Length"])].partition(b"\r\n\r\n")
    status_line, *lines = head.split(b"\r\n")
    headers = read_headers(line.partition(b":")[::2] for line in lines)
    fetched_at = datetime.fromisoformat(fields["WARC-Date"]).timestamp()
    status, is_truncated = int(status_line.split()[1]), "WARC-Truncated" in fields
    return Response(fields["WARC-Target-URI"], status, headers, body, is_truncated, head, b"", fetched_at, 0.0)


def _record(fields: dict[str, str], block: bytes) -> bytes:
    fields = {**fields, "WARC-Block-Digest": _digest(block), "Content-Length": str(len(block))}
    head = "WARC/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in fields.items()) + "\r\n"
    return zlib.compress(head.encode() + block + b"\r\n\r\n", _GZIP_LEVEL, wbits=31)


def _digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()


def _new_id() -> str:
    return f"<urn:uuid:{uuid.uuid4()}>"
