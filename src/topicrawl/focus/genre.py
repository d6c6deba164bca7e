"""What a crawl's judged pages have taught about their URLs."""

from collections import Counter
from collections.abc import Sequence

from topicrawl.text.words import paired_words
from topicrawl.urls.genre.classifier import UrlClassifier

_MIN_MISSES, _MAX_WORDS = 8, 50_000


class UrlGenre:
    def __init__(self) -> None:
        self._classifier = UrlClassifier().partial_fit([], [], classes=[False, True])
        self._count = self._good = 0
        self._missed: Counter[str] = Counter()

    def learn(self, urls: Sequence[str], are_good: Sequence[bool]) -> None:
        self._classifier.partial_fit(urls, are_good)
        self._count, self._good = self._count + len(urls), self._good + sum(are_good)
        if not self._good and len(self._missed) < _MAX_WORDS:
            self._missed.update(word for url in urls for word in set(paired_words(url)))

    def lifts(self, urls: list[str]) -> list[float]:
        """How much likelier than the crawl's usual page each is to be a good one, from -1 to 1."""
        if not self._good and self._count >= _MIN_MISSES:
            return list(map(self._strangeness, urls))
        if not 0 < self._good < self._count:
            return [0.0] * len(urls)
        return list((self._classifier.predict_proba(urls)[:, 1] - self._good / self._count).tolist())

    def _strangeness(self, url: str) -> float:
        """With only misses, a classifier has nothing to tell apart. A URL unlike them is then the better bet."""
        rarest = min((self._missed[word] for word in paired_words(url) if word.isalpha()), default=0)
        return -rarest / self._count
