"""Which fetched pages URL rules may take to be the same. This is far stricter than what the corpus drops."""

import sqlite3
from collections.abc import Mapping

from topicrawl.pages.traits import Traits
from topicrawl.store.novelty import Seen
from topicrawl.store.observations import Observation, ObservationTable
from topicrawl.store.urls import key_for

_NEAR = 0.9
_NEW_ITEMS = 3  # Fewer may be a visitor's name or a trail of visited pages.


class Clusters:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._observations, self._seen = ObservationTable(db), Seen(db)

    def place(self, url_id: int, traits: Traits, resembling: Mapping[int, float]) -> tuple[Observation, bool]:
        """A page's observation, and whether its cluster had a page already."""
        own = Observation(traits.wording, traits.is_weak, traits.title, traits.figures, key_for(traits.canonical))
        for page, share in sorted(resembling.items(), key=lambda item: -item[1]):
            if (other := self._observations.get(page)) and _is_same(own, other, share):
                own = own._replace(cluster=other.cluster)
                break
        is_copy = self._observations.has_cluster(own.cluster)
        # The next page of a listing may have the same body, and skipping it would lose all that it links to.
        if len(self._seen.add("items", traits.items)) >= _NEW_ITEMS and is_copy:
            return own._replace(cluster=-url_id), False
        return own, is_copy


def _is_same(one: Observation, other: Observation, share: float) -> bool:
    """Of near duplicates. Pages that differ in a price or a date are never the same."""
    is_declared = one.canonical == other.canonical
    return one.figures == other.figures and (is_declared or (share >= _NEAR and one.title == other.title))
