"""Writes WARC 1.1 records, each as one gzip member."""

import base64
import hashlib
import re
import uuid
import zlib
from collections.abc import Iterable
from datetime import datetime
from typing import cast

from topicrawl.net.messages import Response, Truncation, read_headers
from topicrawl.store.times import timestamp

_READ_AS = "Topicrawl-Read-As"
_GZIP_LEVEL = 2  # Under half of the default's time, for files a fifth larger.
_SET_COOKIE_VALUE = re.compile(rb"(?im)^(set-cookie2?: (?:[^=;\r\n]*=)?)[^;\r\n]*")
# The stored body is no longer chunked, and a truncated one is shorter than announced.
_TRANSFER_ENCODING = re.compile(rb"(?im)^(?=transfer-encoding:)")
_CONTENT_LENGTH = re.compile(rb"(?im)^(?=content-length:)")


def info_record(filename: str, software: str, now: float) -> bytes:
    fields = {"WARC-Type": "warcinfo", "WARC-Record-ID": _new_id(), "WARC-Date": timestamp(now)}
    fields |= {"WARC-Filename": filename, "Content-Type": "application/warc-fields"}
    return _record(fields, f"software: {software}\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\n".encode())


def exchange_records(response: Response) -> bytes:
    """What its scripts have built, if they were run; the response, without the values of cookies; and its request."""
    head = _TRANSFER_ENCODING.sub(b"X-Crawler-", _SET_COOKIE_VALUE.sub(rb"\1redacted", response.head))
    common = {"WARC-Date": timestamp(response.fetched_at), "WARC-Target-URI": response.url}
    received = {"WARC-Type": "response", "WARC-Record-ID": (own_id := _new_id()), **common}
    received |= {"WARC-Payload-Digest": _digest(response.body), "Content-Type": "application/http;msgtype=response"}
    if response.truncated:
        received["WARC-Truncated"] = response.truncated
        head = _CONTENT_LENGTH.sub(b"X-Crawler-", head)
    records = _record(received, head + b"\r\n\r\n" + response.body)
    if response.rendered is not None:
        built = {"WARC-Type": "conversion", "WARC-Record-ID": _new_id(), **common, "WARC-Refers-To": own_id}
        built |= {_READ_AS: response.read_as} if response.read_as else {}
        records = _record(built | {"Content-Type": "text/html; charset=utf-8"}, response.rendered.encode()) + records
    if response.request_head:
        sent = {"WARC-Type": "request", "WARC-Record-ID": _new_id(), **common, "WARC-Concurrent-To": own_id}
        records += _record(
            sent | {"Content-Type": "application/http;msgtype=request"}, response.request_head + b"\r\n\r\n"
        )
    return records


def response_in(records: Iterable[bytes]) -> Response | None:
    """The inverse of `exchange_records` for unzipped records, as far as a reader needs it."""
    rendered = None
    read_as = ""
    for fields, block in map(_parts, records):
        if fields["WARC-Type"] == "conversion":
            rendered = block.decode()
            read_as = fields.get(_READ_AS, "")
            continue
        head, _, body = block.partition(b"\r\n\r\n")
        status_line, *lines = head.split(b"\r\n")
        headers = read_headers(line.partition(b":")[::2] for line in lines)
        url, at = fields["WARC-Target-URI"], datetime.fromisoformat(fields["WARC-Date"]).timestamp()
        truncated = cast(Truncation, fields.get("WARC-Truncated", ""))
        status = int(status_line.split()[1])
        return Response(url, status, headers, body, truncated, head, b"", at, 0.0, rendered, read_as)
    return None


def unpacked_response(packed: bytes) -> Response:
    """The inverse of `exchange_records`."""
    records = []
    while packed:
        inflater = zlib.decompressobj(31)
        records.append(inflater.decompress(packed))
        packed = inflater.unused_data
    response = response_in(records)
    assert response
    return response


def has_right_digest(record: bytes) -> bool:
    try:
        fields, block = _parts(record)
        return fields["WARC-Block-Digest"] == _digest(block)
    except (KeyError, ValueError):
        return False


def _parts(record: bytes) -> tuple[dict[str, str], bytes]:
    head, _, rest = record.partition(b"\r\n\r\n")
    fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n")[1:])
    return fields, rest[: int(fields["Content-Length"])]


def _record(fields: dict[str, str], block: bytes) -> bytes:
    fields = {**fields, "WARC-Block-Digest": _digest(block), "Content-Length": str(len(block))}
    head = "WARC/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in fields.items()) + "\r\n"
    return zlib.compress(head.encode() + block + b"\r\n\r\n", _GZIP_LEVEL, wbits=31)


def _digest(data: bytes) -> str:
    return "sha1:" + base64.b32encode(hashlib.sha1(data, usedforsecurity=False).digest()).decode()


def _new_id() -> str:
    return f"<urn:uuid:{uuid.uuid4()}>"
