"""Reads a text file in any encoding, compressed or not."""

import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.pages.decoding import decode, is_binary

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_UNPACK: dict[str, Callable[[bytes], bytes]] = {".gz": gzip.decompress, ".xz": lzma.decompress}


def read_text(path: Path) -> str:
    try:
        content = path.expanduser().read_bytes()
        content = _UNPACK[path.suffix](content) if path.suffix in _UNPACK else content
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}. Check the path.") from None
    if codec := wide_codec(content):
        return content.decode(codec, "replace").translate(INVISIBLE)
    if is_binary(content):
        raise InputError(f"{path} is not a text file. Unpack it, or save it as CSV or plain text.")
    return decode(content, may_declare=False).translate(INVISIBLE)


def wide_codec(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    for codec, high in ("utf-16-le", start[1:200:2]), ("utf-16-be", start[:200:2]):
        if high and high.count(0) > 0.8 * len(high) and start[:200].count(0) == high.count(0):
            return codec
    return None
