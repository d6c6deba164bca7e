"""The array types that the views and the network share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from topicrawl.text.scanning import Indices

Floats = NDArray[np.float32]
Sparse = Any
"""A SciPy sparse array."""


@dataclass(frozen=True, slots=True)
class Bags:
    """For each row, a bag of hashed stems: those from `bounds[row]` to `bounds[row + 1]`."""

    stems: NDArray[np.uint32]
    bounds: Indices

    def rows(self, first: int, end: int) -> "Bags":
        bounds = self.bounds[first : end + 1]
        return Bags(self.stems[bounds[0] : bounds[-1]], bounds - bounds[0])


def sparse(values: ArrayLike, places: ArrayLike, bounds: Indices, width: int) -> Sparse:
    """Row n has `values` at `places`, from `bounds[n]` to `bounds[n + 1]`."""
    parts = np.asarray(values, np.float32), np.asarray(places, np.int32), bounds.astype(np.int32)
    return csr_array(parts, shape=(len(bounds) - 1, width))


def side_by_side(*features: ArrayLike) -> Floats:
    """One column for each feature."""
    return np.array(features, np.float32).T


def log(counts: ArrayLike) -> Floats:
    """Brings counts to about the range of the other features, 0 to 2."""
    return np.log1p(np.asarray(counts, np.float32)) * np.float32(0.25)


def numbered(keys: list[Any]) -> Indices:
    """Equal keys get equal numbers, counted from 0 in the order that they first come."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, len(keys))
