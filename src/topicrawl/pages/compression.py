"""Undoes the compression of a body or a sitemap, within a limit on size."""

import zlib


def inflate(data: bytes, max_bytes: int) -> bytes:
    """Undo gzip, zlib or bare deflate, giving at most `max_bytes` bytes."""
    is_wrapped = data.startswith(b"\x1f\x8b") or (data[:1] == b"\x78" and int.from_bytes(data[:2]) % 31 == 0)
    out = bytearray()
    while data and len(out) < max_bytes:
        inflater = zlib.decompressobj(32 + zlib.MAX_WBITS if is_wrapped else -zlib.MAX_WBITS)
        try:
            out += inflater.decompress(data, max_bytes - len(out))
        except zlib.error:
            raise ValueError("the compressed body is corrupt") from None
        data = inflater.unused_data if inflater.unused_data.startswith(b"\x1f\x8b") else b""
    return bytes(out)
