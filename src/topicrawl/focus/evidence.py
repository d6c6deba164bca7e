"""What is kept of a page so that it can be judged again, among its site's other pages, without being read again."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topicrawl.focus.features import PageFeatures
from topicrawl.text.embeddings import DIMENSIONS

Floats = NDArray[Any]

_OF_PAGE = "length link_density is_glossed closeness wide_closeness margin best_leaf name_closeness name_margin".split()
_OF_TERM = "count related in_compounds in_title in_opening in_url in_name_compound".split()
_BAG_STEMS = 100
_STORED = np.dtype("<f2")
_BAG = np.dtype([("stem", "<u4"), ("count", _STORED)])
_HEAD = struct.Struct("<H")


@dataclass(frozen=True, slots=True)
class Facts:
    """What some pages show of one subject, a row for each page."""

    rows: Floats

    @classmethod
    def of(cls, of_terms: Floats, **of_page: ArrayLike) -> "Facts":
        """`of_terms` is by page, term and kind. All is rounded as it will be stored."""
        columns = np.array([of_page[name] for name in _OF_PAGE], np.float32).T
        rows = np.hstack([columns, of_terms.reshape(len(columns), -1)])
        return cls(np.minimum(rows, np.finfo(_STORED).max).astype(_STORED).astype(np.float32))

    @staticmethod
    def width(terms: int) -> int:
        return len(_OF_PAGE) + terms * len(_OF_TERM)

    def __getitem__(self, name: str) -> Floats:
        """By page, or by page and term."""
        if name in _OF_PAGE:
            return self.rows[:, _OF_PAGE.index(name)]
        return self.rows[:, len(_OF_PAGE) + _OF_TERM.index(name) :: len(_OF_TERM)]


@dataclass(frozen=True, slots=True)
class Evidence:
    """Of one page."""

    vector: Floats
    bag: NDArray[Any]
    """The hashes of its commonest stems, with their counts."""
    facts: Floats
    """Its rows for all of the topic's subjects, end to end."""

    @classmethod
    def of(cls, page: PageFeatures, facts: Sequence[Floats]) -> "Evidence":
        commonest = sorted(page.stems, key=page.stems.__getitem__, reverse=True)[:_BAG_STEMS]
        bag = np.array([(crc32(name.encode()), min(page.stems[name], 1e4)) for name in commonest], _BAG)
        return cls(page.vector.astype(_STORED), bag, np.concatenate(facts).astype(_STORED))

    def pack(self) -> bytes:
        return _HEAD.pack(len(self.bag)) + self.vector.tobytes() + self.bag.tobytes() + self.facts.tobytes()

    @classmethod
    def unpack(cls, data: bytes) -> "Evidence":
        vector = np.frombuffer(data, _STORED, DIMENSIONS, _HEAD.size)
        bag = np.frombuffer(data, _BAG, _HEAD.unpack_from(data)[0], _HEAD.size + vector.nbytes)
        return cls(vector, bag, np.frombuffer(data, _STORED, offset=_HEAD.size + vector.nbytes + bag.nbytes))
