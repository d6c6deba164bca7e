"""Undoes the compression of a body or a sitemap, within a limit on size."""

import sys
import zlib
from contextlib import suppress

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_MARK = b"\x1f\x8b"
_MAX_CODINGS = 5
_CORRUPT = "the compressed body is corrupt"


class CutOffError(ValueError):
    def __init__(self) -> None:
        super().__init__("the compressed body breaks off before its end")


def decoded(body: bytes, codings: str, max_bytes: int, *, must_be_whole: bool = False) -> bytes:
    """Without its Content-Encoding, cut off after `max_bytes`. Raises ValueError if it is corrupt."""
    for coding in reversed(codings.lower().replace(",", " ").split()[:_MAX_CODINGS]):
        if coding == "deflate" or (coding in ("gzip", "x-gzip") and body.startswith(GZIP_MARK)):
            body, is_whole = _inflated(body, max_bytes)
        elif coding == "br":
            body, is_whole = _from_brotli(body, max_bytes)
        elif coding == "zstd":
            body, is_whole = _from_zstd(body, max_bytes)
        elif coding in ("compress", "dcb", "dcz"):
            raise ValueError(f"sent as {coding}, which was not asked for")
        else:  # Other values, such as "utf-8", are slips that browsers ignore.
            continue
        if len(body) >= max_bytes:
            must_be_whole = False
        elif must_be_whole and not is_whole:
            raise CutOffError
    return body[:max_bytes]


def _inflated(data: bytes, max_bytes: int) -> tuple[bytes, bool]:
    """Of gzip, zlib or bare deflate. Each of these functions also says whether the data ran to its end."""
    has_zlib_head = len(data) > 1 and data[0] & 0x8F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    is_gzip = data.startswith(GZIP_MARK)
    out = bytearray()
    while data and len(out) < max_bytes:
        inflater = zlib.decompressobj(32 + zlib.MAX_WBITS if is_gzip or has_zlib_head else -zlib.MAX_WBITS)
        try:
            out += (member := inflater.decompress(data, max_bytes - len(out)))
        except zlib.error:
            raise ValueError(_CORRUPT) from None
        if not inflater.eof and len(out) < max_bytes:
            with suppress(zlib.error):  # Some servers leave out only the checksum.
                inflater.decompress(_trailer(member, is_gzip=is_gzip), 1)
            return bytes(out), inflater.eof and (is_gzip or has_zlib_head)
        data = inflater.unused_data if inflater.unused_data.startswith(GZIP_MARK) else b""
    return bytes(out), True


def _trailer(content: bytes, *, is_gzip: bool) -> bytes:
    if is_gzip:
        return zlib.crc32(content).to_bytes(4, "little") + len(content).to_bytes(4, "little")
    return zlib.adler32(content).to_bytes(4)


def _from_brotli(data: bytes, max_bytes: int) -> tuple[bytes, bool]:
    decompressor = brotli.Decompressor()
    try:
        out = bytearray(decompressor.process(data, output_buffer_limit=max_bytes))
        while len(out) < max_bytes and not decompressor.is_finished():
            if not (more := decompressor.process(b"", output_buffer_limit=max_bytes - len(out))):
                break
            out += more
    except brotli.error:
        raise ValueError(_CORRUPT) from None
    return bytes(out[:max_bytes]), decompressor.is_finished() or not data


def _from_zstd(data: bytes, max_bytes: int) -> tuple[bytes, bool]:
    out = bytearray()
    while data and len(out) < max_bytes:
        decompressor = zstd.ZstdDecompressor()
        try:
            out += decompressor.decompress(data, max_bytes - len(out))
        except zstd.ZstdError:
            raise ValueError(_CORRUPT) from None
        if not decompressor.eof:
            return bytes(out), False
        data = decompressor.unused_data
    return bytes(out), True
