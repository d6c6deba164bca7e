"""Tokenises and cleans a URL."""

import re
from contextlib import suppress
from urllib.parse import unquote

from topicrawl.text.romanisation import romanise
from topicrawl.text.words import words

_MOST_CHARACTERS = 2000
_FILLER = frozenset("http https www com html htm shtml xhtml php asp aspx jsp cgi cms ece index".split())
_PUNYCODE = re.compile(r"xn--([a-z0-9-]+)", re.IGNORECASE)
_LETTERS = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalpha() else 32 for n in range(256))


def tokens_of(url: str) -> list[str]:
    """The words that may tell a genre, in lower case: escapes and IDN decoded, Indic scripts romanised, no numbers."""
    url = url[:_MOST_CHARACTERS]
    if "%" in url:
        url = unquote(url)
    if "--" in url:
        url = _PUNYCODE.sub(_decoded, url)
    if url.isascii():
        found = url.encode().translate(_LETTERS).decode().split()
    else:
        found = words(re.sub(r"\d", " ", romanise(url.encode(errors="replace").decode())))
    return [token for token in found if token not in _FILLER]


def _decoded(label: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return label[1].encode().decode("punycode")
    return label[0]
