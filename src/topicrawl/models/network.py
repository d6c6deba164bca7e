"""A small network on named signals, as the judge and the search's ranker have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
MAX_DEVIATIONS = 4.0
"""A signal that is further than this from its mean says no more."""


@dataclass(frozen=True, slots=True)
class Network:
    """A logistic regression with one hidden layer beside it."""

    names: Sequence[str]
    inputs: Floats
    """A row for each signal: its mean and its deviation, its own weight, and its weight into each hidden unit."""
    biases: Floats
    """Of the result, and of each hidden unit."""
    outputs: Floats

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Network":
        arrays = list(data["signals"].values()), data["biases"], data["outputs"]
        return cls(list(data["signals"]), *(np.array(numbers, np.float32) for numbers in arrays))

    def log_odds(self, signals: Mapping[str, ArrayLike], rows: int) -> Floats:
        deviations = (table_of(signals, self.names, rows) - self.inputs[:, 0]) / self.inputs[:, 1]
        sums = np.clip(deviations, -MAX_DEVIATIONS, MAX_DEVIATIONS) @ self.inputs[:, 2:] + self.biases
        return np.asarray(sums[:, 0] + np.tanh(sums[:, 1:]) @ self.outputs)


def table_of(signals: Mapping[str, ArrayLike], names: Sequence[str], rows: int) -> Floats:
    table = np.empty((rows, len(names)), np.float32)
    for column, name in enumerate(names):
        table[:, column] = signals[name]
    return table
