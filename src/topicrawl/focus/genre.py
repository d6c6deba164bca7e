"""What a crawl's judged pages have taught about their URLs."""

from collections.abc import Sequence

from topicrawl.urls.genre.classifier import UrlClassifier


class UrlGenre:
    def __init__(self) -> None:
        self._classifier = UrlClassifier().partial_fit([], [], classes=[False, True])
        self._count = self._good = 0

    def learn(self, urls: Sequence[str], are_good: Sequence[bool]) -> None:
        self._classifier.partial_fit(urls, are_good)
        self._count, self._good = self._count + len(urls), self._good + sum(are_good)

    def lifts(self, urls: list[str]) -> list[float]:
        """How much likelier than the crawl's usual page each is to be a good one, from -1 to 1."""
        if not 0 < self._good < self._count:
            return [0.0] * len(urls)
        return list((self._classifier.predict_proba(urls)[:, 1] - self._good / self._count).tolist())
