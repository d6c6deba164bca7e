"""The array types that the views and the network share. NumPy's own overhead matters here, as pages are small."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from topicrawl.text.scanning import Indices

Floats = NDArray[np.float32]
Matrix = Any
"""A NumPy array or a SciPy sparse one: both have `@` and `.T`."""
MAX_DENSE_CELLS = 30_000  # Up to here, making a sparse matrix takes longer than using a dense one.


@dataclass(frozen=True, slots=True)
class Bags:
    """For each row, a bag of hashed stems: those from `bounds[row]` to `bounds[row + 1]`."""

    stems: NDArray[np.uint32]
    bounds: Indices


def sparse(values: ArrayLike, places: ArrayLike, bounds: Indices, width: int) -> Matrix:
    """Row n has `values` at `places`, from `bounds[n]` to `bounds[n + 1]`."""
    parts = np.asarray(values, np.float32), np.asarray(places, np.int32), bounds.astype(np.int32)
    return csr_array(parts, shape=(len(bounds) - 1, width))


def ones_at(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Matrix:
    """Counts each pair of row and column."""
    if shape[0] * shape[1] <= MAX_DENSE_CELLS:
        matrix = np.zeros(shape, np.float32)
        np.add.at(matrix.reshape(-1), rows * shape[1] + columns, np.float32(1))
        return matrix
    bounds = sums_before(np.bincount(rows, minlength=shape[0]))
    return sparse(np.ones(len(rows), np.float32), columns[rows.argsort(kind="stable")], bounds, shape[1])


def sums_before(values: NDArray[Any]) -> NDArray[Any]:
    """The running sums down the first axis, after a row of zeros."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]), np.float64 if values.dtype.kind == "f" else np.intp)
    values.cumsum(axis=0, out=sums[1:])
    return sums


def side_by_side(*features: ArrayLike) -> Floats:
    """One column for each feature."""
    return np.array(features, np.float32).T


def log(counts: NDArray[Any]) -> Floats:
    """Brings counts to about the range of the other features, 0 to 2."""
    return np.asarray(np.log1p(counts, dtype=np.float32) * 0.25)


def indices(numbers: Iterable[int]) -> Indices:
    return np.fromiter(numbers, np.intp)


def numbered(keys: Sequence[str]) -> tuple[list[str], Indices]:
    """The distinct keys in the order that they first come, and the place of each key among them."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return list(numbers), indices(map(numbers.__getitem__, keys))
