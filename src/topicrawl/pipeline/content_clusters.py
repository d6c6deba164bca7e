"""Which fetched pages URL rules may take to be the same. This is far stricter than what the corpus drops."""

from topicrawl.pages.differences import Likeness
from topicrawl.pipeline.copies import Copy
from topicrawl.pipeline.parsed import ParsedPage
from topicrawl.store.novelty import Seen
from topicrawl.store.observations import Observation, ObservationTable
from topicrawl.store.reasons import Reason
from topicrawl.store.urls import UrlRecord, key_for

_NEAR = 0.9
_NEW_ITEMS = 3  # Fewer may be a visitor's name or a trail of visited pages.


class ContentClusters:
    def __init__(self, observations: ObservationTable, seen: Seen) -> None:
        self._observations = observations
        self._seen = seen

    def is_new(self, record: UrlRecord) -> bool:
        """Whether the URL's content has yet to be observed. A shell or wall that is fetched anew has not shown it."""
        observation = self._observations.get(record.id)
        return observation is None or (bool(observation.is_weak) and record.reason == Reason.FETCHING)

    def place(self, url_id: int, page: ParsedPage, copies: list[Copy]) -> tuple[Observation, bool]:
        """A page's observation, and whether its cluster had a page already."""
        signatures = page.signatures
        is_weak = signatures.is_weak or page.is_shell or bool(page.stand_in)
        new = Observation(
            signatures.wording, is_weak, signatures.title, signatures.figures, key_for(signatures.canonical)
        )
        for copy in copies:
            if (other := self._observations.get(copy.id)) and _is_same(new, other, copy):
                new = new._replace(cluster=other.cluster)
                break
        is_copy = self._observations.has_cluster(new.cluster)
        # The next page of a listing may have the same body, and skipping it would lose all that it links to.
        if len(self._seen.add("items", signatures.items)) >= _NEW_ITEMS and is_copy:
            return new._replace(cluster=-url_id), False
        return new, is_copy


def _is_same(one: Observation, other: Observation, copy: Copy) -> bool:
    """Of near duplicates. Pages that differ in a figure or a passage are never the same."""
    is_close = one.canonical == other.canonical or (copy.share >= _NEAR and one.title == other.title)
    return copy.likeness == Likeness.SAME and one.figures == other.figures and is_close
