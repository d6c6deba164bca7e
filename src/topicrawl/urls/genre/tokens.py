"""Tokenises and cleans a URL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse
from urllib.parse import unquote

from topicrawl.text.romanisation import romanise
from topicrawl.text.words import paired_words

_MAX_CHARACTERS = 2000
_FILLER = frozenset("http https www com html htm shtml xhtml php asp aspx jsp cgi cms ece index".split())
_PUNYCODE = re.compile(r"xn--([a-z0-9-]+)", re.IGNORECASE)
_LETTERS = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalpha() else 32 for n in range(256))


def tokens_of(url: str) -> list[str]:
    """The words that may tell a genre, in lower case: escapes and IDN decoded, Indic scripts romanised, no numbers."""
    folder, _, name = url[:_MAX_CHARACTERS].rpartition("/")
    return [*_folder_tokens(folder), *_tokens(name)]


@lru_cache(maxsize=2000)
def _folder_tokens(folder: str) -> tuple[str, ...]:
    return tuple(_tokens(folder))


def _tokens(url: str) -> Iterator[str]:
    if "%" in url:
        url = unquote(url)
    if "--" in url:
        url = _PUNYCODE.sub(_decoded, url)
    if url.isascii():
        found = url.encode().translate(_LETTERS).decode().split()
    else:
        found = paired_words(re.sub(r"\d", " ", romanise(url.encode(errors="replace").decode())))
    return filterfalse(_FILLER.__contains__, found)


def shape_of(url: str) -> str:
    """A token for what cleaning takes from the host: www.ab-cd9.org has the shape #www.a-a0.org."""
    return _shape(url.split("/", 3)[2 if "//" in url[:8] else 0][:100])


@lru_cache(maxsize=1000)
def _shape(host: str) -> str:
    name, dot, suffix = host.encode(errors="replace").decode().lower().rpartition(".")
    return f"#{re.sub('[0-9]+', '0', re.sub('(?!www)(?<![a-z])[a-z]+', 'a', name))}{dot}{suffix}"


def _decoded(label: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return label[1].encode().decode("punycode")
    return label[0]
