"""A text as a row of numbers, from which ranking reads where a query's terms stand: each a term's hash and a zone."""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache

import numpy as np
from xxhash import xxh32_intdigest

ZONE_BITS = 4


class Zone(IntEnum):
    BODY = 0
    """The passage's words, in order. It comes first."""
    FORMS = 1
    """What else finds the body: technical words, and the parts of compounds."""
    HEADING = 2
    OUTER_HEADINGS = 3
    NAME = 4
    """What the heading or its anchor names, such as a function."""
    ENTRY = 5
    """The terms of entries that have no anchor, as in a list of options or the first column of a table."""
    ENTRY_NAME = 6
    ANCHOR = 7
    SPELT_NAME = 8
    """Like the next, unstemmed and with its capitals, which tell Flask.json from flask.json."""
    SPELT_ENTRY = 9
    TITLE = 10
    """From here on they are the page's."""
    URL = 11
    LINKS = 12
    """The texts of the links to it."""


@lru_cache(maxsize=300_000)
def code_of(term: str) -> int:
    return xxh32_intdigest(term.encode(errors="replace")) >> ZONE_BITS


def tokens_of(zones: Mapping[Zone, Iterable[str]]) -> bytes:
    parts = [np.fromiter(map(code_of, terms), "<u4") << ZONE_BITS | int(zone) for zone, terms in zones.items() if terms]
    return b"".join(part.tobytes() for part in parts)
