"""What a crawl's judged pages have taught about their URLs."""

from collections.abc import Iterable

import numpy as np

from topicrawl.urls.genre.classifier import UrlClassifier

RECALLED = 10_000
"""A crawl that goes on learns so many of its latest pages again, which is quicker than storing the model often."""
_LONGEST_QUEUE = 64


class UrlGenre:
    def __init__(self, judged: Iterable[tuple[str, bool]]) -> None:
        """`judged` are the URLs of earlier runs, and whether each was kept."""
        self._classifier = UrlClassifier().partial_fit([], [], classes=[False, True])
        self._queue = [(url, bool(is_kept)) for url, is_kept in judged]
        self._counts = [1, 1]
        self.catch_up()

    def learn(self, url: str, is_kept: bool) -> None:
        self._queue.append((url, is_kept))
        if len(self._queue) >= _LONGEST_QUEUE:
            self.catch_up()

    def catch_up(self) -> None:
        if self._queue:
            self._classifier.partial_fit(*zip(*self._queue, strict=True))
        for _, is_kept in self._queue:
            self._counts[is_kept] += 1
        self._queue.clear()

    def lifts(self, urls: list[str]) -> list[float]:
        """How much likelier than the crawl's usual page each is to be kept, from -1 to 1."""
        if not urls or min(self._counts) == 1:
            return [0.0] * len(urls)
        return list(
            np.round(self._classifier.predict_proba(urls)[:, 1] - self._counts[1] / sum(self._counts), 4).tolist()
        )
