"""Hashes the words and n-grams of many URLs at once, into a fixed number of slots."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

FeatureKind = Literal["words", "4-grams", "5-grams", "6-grams", "7-grams", "8-grams", "all-grams", "mixed"]
"""The paper's n-grams run across the joined tokens. "mixed" is words, and 3- to 6-grams that see the gaps."""

# Saved models hold features that were hashed like this: a change here is a change of their format.
SLOT_BITS = 20
SLOTS = 2**SLOT_BITS
_BASE, _MIXER = np.uint32(16_777_619), np.uint32(0x9E3779B1)
_SPACE = 32


@dataclass(frozen=True, slots=True)
class Features:
    """A row for each character of the URLs' joined tokens, with the slot of each feature that starts there, or 0."""

    text: str
    slots: NDArray[np.int32]
    sizes: tuple[int, ...]
    """Of each column's n-grams; 0 for words."""
    bounds: NDArray[np.intp]
    """The rows of URL n are those from `bounds[n]` to `bounds[n + 1]`."""

    def matrix(self) -> Any:
        """Counts by URL and slot. Slot 0 counts what is no feature, and must have no weight."""
        slots, bounds = self.slots.ravel(), (self.bounds * len(self.sizes)).astype(np.int32)
        return csr_array((np.ones(len(slots), np.float32), slots, bounds), shape=(len(bounds) - 1, SLOTS))

    def names(self) -> dict[int, str]:
        """What each slot stands for."""
        rows, columns = self.slots.nonzero()
        return {
            int(self.slots[row, column]): self.text[row : row + size]
            if (size := self.sizes[column])
            else self.text[row:].split()[0]
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        }


def sizes_of(kind: FeatureKind) -> tuple[int, ...]:
    return {"words": (0,), "all-grams": (4, 5, 6, 7, 8), "mixed": (0, 3, 4, 5, 6)}.get(kind) or (int(kind[0]),)


def features_of(tokens: list[list[str]], kind: FeatureKind) -> Features:
    sizes = sizes_of(kind)
    texts = [f" {' '.join(own)} " for own in tokens] if 0 in sizes else list(map("".join, tokens))
    lengths = np.fromiter(map(len, texts), np.intp, len(texts))
    bounds, text = np.concatenate([[0], lengths.cumsum()]), "".join(texts)
    codes = np.frombuffer(f"{text}        ".encode("utf-32-le"), "<u4")
    room = bounds[1:].repeat(lengths) - np.arange(len(text))
    slots, hashes = np.zeros((len(text), len(sizes)), np.int32), np.zeros(len(text), np.uint32)
    for size in range(1, max(sizes) + 1):
        hashes = hashes * _BASE + codes[size - 1 : size - 1 + len(text)]
        if size in sizes:
            slots[:, sizes.index(size)] = _slot(hashes) * (room >= size)
    if 0 in sizes:
        starts, word_slots = _words(codes)
        slots[starts, 0] = word_slots
    return Features(text, slots, sizes, bounds)


def _words(codes: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Each word's start and slot. A word's hash is the sum of a hash of each letter with the two after it."""
    is_letter = codes != _SPACE
    starts = (is_letter[1:] & ~is_letter[:-1]).nonzero()[0] + 1
    pairs = (codes[:-2] * _BASE + codes[1:-1]) * _BASE + codes[2:] * is_letter[1:-1]
    mixed = pairs * _MIXER
    mixed = (mixed ^ (mixed >> np.uint32(15))) * is_letter[:-2]
    return starts, _slot(np.add.reduceat(mixed, starts, dtype=np.uint32)) if len(starts) else codes[:0]


def _slot(hashes: NDArray[np.uint32]) -> NDArray[np.uint32]:
    mixed = hashes * _MIXER
    return np.asarray(((mixed ^ (mixed >> np.uint32(16))) * _MIXER) >> np.uint32(32 - SLOT_BITS))
