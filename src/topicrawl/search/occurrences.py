"""Where a query's concepts occur in some texts, read from their tokens all at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicrawl.search.concepts import Concept
from topicrawl.search.zones import ZONE_BITS, Zone, code_of
from topicrawl.text.embeddings import Vector

EXACT, RELATED = 0, 1
_UNRELATED, _SYNONYM = 0.2, 0.9  # Cosines, between which a related word's worth rises from 0 to 1.
_LOOKUP_BITS = 16
_MAX_IN_WINDOW = 6


class Occurrences:
    """Its arrays have a row for each text, then `EXACT` and `RELATED`, then a column for each concept."""

    def __init__(self, concepts: Sequence[Concept], texts: Sequence[bytes]) -> None:
        codes, table = _worths(concepts)
        tokens = np.frombuffer(b"".join(texts), "<u4")
        ends = np.cumsum([len(text) // 4 for text in texts])
        owners = np.repeat(np.arange(len(texts)), np.diff(ends, prepend=0))
        zones = tokens & 2**ZONE_BITS - 1
        self.sizes = np.bincount(owners * len(Zone) + zones, minlength=len(texts) * len(Zone)).reshape(-1, len(Zone))
        """Of each text's zones."""
        # A small table rules out nearly all tokens, far quicker than a search would.
        may_be_sought = np.zeros(2**_LOOKUP_BITS, bool)
        may_be_sought[codes >> 32 - ZONE_BITS - _LOOKUP_BITS] = True
        places = np.flatnonzero(may_be_sought[tokens >> 32 - _LOOKUP_BITS])
        rows = np.minimum(np.searchsorted(codes, tokens[places] >> ZONE_BITS), len(codes) - 1)
        is_sought = codes[rows] == tokens[places] >> ZONE_BITS
        places = places[is_sought]
        self._worths, self._owners, self._zones = table[rows[is_sought]], owners[places], zones[places]
        self._places = places - np.concatenate([[0], ends])[self._owners]
        self._shape = len(texts), *table.shape[1:]

    def best(self, *zones: Zone, before: int | None = None) -> Vector:
        """The worth of each concept's best occurrence, of those that are `before` a place."""
        chosen = self._in(zones) & (self._places < before if before else True)
        return self._by_text(np.maximum, self._worths[chosen], self._owners[chosen])

    def counts(self, *zones: Zone) -> Vector:
        chosen = self._in(zones)
        return self._by_text(np.add, self._worths[chosen] ** 2, self._owners[chosen])

    def filled(self, zone: Zone) -> Vector:
        """How much of the zone is the query's."""
        chosen = self._zones == zone
        found = self._by_text(np.add, self._worths[chosen].max(axis=2, initial=0), self._owners[chosen])
        return np.asarray(found / np.maximum(self.sizes[:, zone, None], 1), np.float32)

    def best_window(self, weights: Vector, width: int) -> Vector:
        """The most of the query's weight that so many words of the body hold."""
        worths, owners, places = self._of_body()
        held = worths.copy()
        for step in range(1, min(_MAX_IN_WINDOW, width)):
            is_near = (owners[step:] == owners[:-step]) & (places[step:] - places[:-step] < width)
            np.maximum(held[:-step], worths[step:] * is_near[:, None, None], out=held[:-step])
        return self._by_text(np.maximum, held @ weights, owners)

    def pairs(self, gap: int) -> Vector:
        """For each concept but the last, whether the next follows it in the body, at most `gap` words on."""
        worths, owners, places = self._of_body()
        is_near = (owners[1:] == owners[:-1]) & (places[1:] - places[:-1] <= gap)
        return self._by_text(np.maximum, (worths[:-1, :, :-1] * worths[1:, :, 1:])[is_near], owners[1:][is_near])

    def _in(self, zones: Sequence[Zone]) -> NDArray[np.bool]:
        return np.asarray((1 << self._zones) & sum(1 << zone for zone in zones) > 0)

    def _of_body(self) -> tuple[Vector, NDArray[np.intp], NDArray[np.intp]]:
        chosen = self._zones == Zone.BODY
        return self._worths[chosen], self._owners[chosen], self._places[chosen]

    def _by_text(self, join: np.ufunc, values: Vector, owners: NDArray[np.intp]) -> Vector:
        found = np.zeros((self._shape[0], *values.shape[1:]), np.float32)
        if values.size:
            starts = np.flatnonzero(np.diff(owners, prepend=-1))
            found[owners[starts]] = join.reduceat(values, starts)
        return found


def _worths(concepts: Sequence[Concept]) -> tuple[NDArray[np.uint32], Vector]:
    """The terms' codes in order, and for each its worth as each concept."""
    codes = sorted({0, *(code_of(term) for concept in concepts for term in [*concept.exact, *concept.related])})
    rows = {code: row for row, code in enumerate(codes)}
    table = np.zeros((len(codes), 2, len(concepts)), np.float32)
    for column, concept in enumerate(concepts):
        cosines = np.fromiter(concept.related.values(), np.float32)
        related = [rows[code_of(term)] for term in concept.related]
        table[related, RELATED, column] = np.clip((cosines - _UNRELATED) / (_SYNONYM - _UNRELATED), 0, 1)
        table[[rows[code_of(term)] for term in concept.exact], EXACT, column] = list(concept.exact.values())
    table[:, RELATED] = table.max(axis=1)
    return np.array(codes, np.uint32), table
