"""A text as a row of numbers, from which ranking reads where a query's terms stand: each a term's hash and a zone."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import accumulate, chain, pairwise

import numpy as np
from xxhash import xxh32_intdigest

from topicrawl.models.memo import memoised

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


@memoised(300_000)
def code_of(term: str) -> int:
    return xxh32_intdigest(term.encode(errors="replace")) >> ZONE_BITS


def tokens_of(texts: Sequence[Mapping[Zone, Sequence[str]]]) -> list[bytes]:
    """For each of the texts."""
    parts = [terms for zones in texts for terms in zones.values()]
    codes = np.fromiter(map(code_of, chain.from_iterable(parts)), "<u4")
    zones = np.fromiter(chain.from_iterable(texts), "<u4").repeat(list(map(len, parts)))
    tokens = codes << ZONE_BITS | zones
    ends = accumulate((sum(map(len, zones.values())) for zones in texts), initial=0)
    return [tokens[start:end].tobytes() for start, end in pairwise(ends)]
