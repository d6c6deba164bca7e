"""Carries the bytes of a cookie that are not UTF-8 through text, so that they can go back as they came.

Each stands as a character of the last private plane. Unlike Python's surrogates, those can be stored and encoded.
"""

import re

_FIRST = 0x10FF00
_SURROGATES = {0xDC00 + byte: _FIRST + byte for byte in range(128, 256)}
_ENCODED = re.compile(rb"\xf4\x8f[\xbe\xbf][\x80-\xbf]")


def as_text(value: bytes) -> str:
    return value.decode(errors="surrogateescape").translate(_SURROGATES)


def restored(encoded: bytes) -> bytes:
    """Of such text that has been encoded as UTF-8."""
    return _ENCODED.sub(lambda found: bytes([ord(found[0].decode()) - _FIRST]), encoded)
