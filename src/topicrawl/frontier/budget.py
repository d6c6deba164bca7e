"""How many pages a run may fetch."""

import math

from topicrawl.store.state import CrawlState


class Budget:
    """A crawl's, over all its runs."""

    def __init__(self, state: CrawlState, max_pages: int) -> None:
        self._state = state
        self._max_pages = max_pages
        self._allowance = state.allowance
        self.spent = state.spent
        """The distinct pages that the crawl has had, from anywhere."""
        self.lease: float = math.inf
        """In a shard: what `used` may come to for now."""
        self.is_closed = False
        """In a shard: all of them together have used it up."""

    @property
    def used(self) -> int:
        return self.spent

    @property
    def size(self) -> int:
        return self._max_pages + self._allowance

    @property
    def is_spent(self) -> bool:
        return self.is_closed or self.used >= self.size

    @property
    def awaits_lease(self) -> bool:
        return self.used >= self.lease and not self.is_spent

    def spend(self) -> None:
        self.spent += 1

    def save(self) -> None:
        self._state.spent = self.spent
        self._state.allowance = self._allowance


class OwnBudget(Budget):
    """A refresh's or an import's. The crawl's own grows by each new page, so that none is taken from it."""

    def __init__(self, state: CrawlState, size: int) -> None:
        super().__init__(state, size)
        self._used = 0

    @property
    def used(self) -> int:
        return self._used

    @property
    def size(self) -> int:
        return self._max_pages

    def spend(self) -> None:
        super().spend()
        self._allowance += 1
        self._used += 1

    def spend_on_known_url(self) -> None:
        self._used += 1
