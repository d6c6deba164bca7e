"""Hashes the words and n-grams of many URLs at once, into a fixed number of slots."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

FeatureKind = Literal["words", "4-grams", "5-grams", "6-grams", "7-grams", "8-grams", "all-grams", "mixed"]
"""The paper's n-grams run across the joined tokens. "mixed" is each token, with its own 3- to 6-grams."""
Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

# Saved models hold features that were hashed like this: a change here is a change of their format.
SLOT_BITS = 20
SLOTS = 2**SLOT_BITS
_BASE, _MIXER = np.uint32(16_777_619), np.uint32(0x9E3779B1)


@dataclass(frozen=True, slots=True)
class Groups:
    """Group n is `members[bounds[n] : bounds[n + 1]]`."""

    members: Indices
    bounds: Indices

    def matrix(self, width: int) -> Any:
        """Counts by group and member."""
        return csr_array(
            (np.ones(len(self.members), np.float32), self.members, self.bounds), shape=(len(self.bounds) - 1, width)
        )

    def greatest(self, rows: Floats) -> Floats:
        """The greatest of each group's rows; 0 for an empty group."""
        found, is_filled = np.zeros((len(self.bounds) - 1, rows.shape[1]), np.float32), np.diff(self.bounds) > 0
        if len(self.members):
            columns = np.ascontiguousarray(rows.T).take(self.members, axis=1)
            found[is_filled] = np.maximum.reduceat(columns, self.bounds[:-1][is_filled], axis=1).T
        return found


class Features:
    """URLs are made of units, and units of features. A unit is a token, or for the paper's n-grams all of them joined.

    URLs share most of their tokens, so that looking at each distinct one once is several times as fast.
    """

    def __init__(self, tokens: list[list[str]], kind: FeatureKind) -> None:
        self._sizes = sizes = sizes_of(kind)
        by_url = tokens if 0 in sizes else [["".join(own)] for own in tokens]
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.urls = Groups(np.fromiter(map(numbers.__getitem__, chain.from_iterable(by_url)), np.intp), _bounds(by_url))
        self.units = list(numbers)
        texts = [f" {unit} " for unit in self.units] if 0 in sizes else self.units
        self._text, edges = "".join(texts), _bounds(texts)
        grid = _hash(self._text, edges, sizes)
        self._places = np.flatnonzero(grid)
        self.slots = grid.ravel()[self._places]
        """Of each feature of each unit. A word is its unit's first."""
        self.of_units = Groups(np.arange(len(self.slots)), self._places.searchsorted(edges * len(sizes)))
        self.units_by_url = self.urls.matrix(len(self.units))
        self.features_by_unit = self.of_units.matrix(len(self.slots))
        self.counts: Floats = self.units_by_url @ np.diff(self.of_units.bounds).astype(np.float32)[:, None]
        """A column with each URL's number of features."""

    def sums(self, rows: Floats) -> Floats:
        """For each URL, from a row for each of `slots`."""
        return np.asarray(self.units_by_url @ (self.features_by_unit @ rows))

    def shares(self, rows: Floats) -> Floats:
        """For each of `slots`, the sum of the rows of the URLs that have it."""
        return np.asarray(self.features_by_unit.T @ (self.units_by_url.T @ rows))

    def names(self) -> list[str]:
        """What each of `slots` stands for."""
        starts, columns = np.divmod(self._places, len(self._sizes))
        return [
            self._text[start : start + size] if (size := self._sizes[column]) else self._text[start:].split()[0]
            for start, column in zip(starts.tolist(), columns.tolist(), strict=True)
        ]


def sizes_of(kind: FeatureKind) -> tuple[int, ...]:
    """Of its n-grams, with 0 for words."""
    return {"words": (0,), "all-grams": (4, 5, 6, 7, 8), "mixed": (0, 3, 4, 5, 6)}.get(kind) or (int(kind[0]),)


def _bounds(groups: list[Any]) -> Indices:
    return np.cumsum([0, *map(len, groups)])


def _hash(text: str, edges: Indices, sizes: tuple[int, ...]) -> NDArray[np.uint32]:
    """For each character and size, the slot of the feature that starts there, or 0."""
    codes = np.frombuffer(f"{text}        ".encode("utf-32-le"), "<u4")
    room = edges[1:].repeat(np.diff(edges)) - np.arange(len(text))
    grid, hashes = np.zeros((len(text), len(sizes)), np.uint32), np.zeros(len(text), np.uint32)
    for size in range(1, max(sizes) + 1):
        hashes = hashes * _BASE + codes[size - 1 : size - 1 + len(text)]
        if size in sizes:
            grid[:, sizes.index(size)] = _slot(hashes) * (room >= size)
    if 0 in sizes and text:  # A word's hash is the sum of a hash of each letter with its place.
        mixed = (codes[: len(text)] * _BASE + room.astype(np.uint32)) * _MIXER
        mixed = (mixed ^ (mixed >> np.uint32(15))) * _MIXER
        grid[edges[:-1], 0] = _slot(np.add.reduceat(mixed ^ (mixed >> np.uint32(13)), edges[:-1], dtype=np.uint32))
    return grid


def _slot(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    mixed = hashes * _MIXER
    return np.asarray(np.maximum(((mixed ^ (mixed >> np.uint32(16))) * _MIXER) >> np.uint32(32 - SLOT_BITS), 1))
