"""The paper's experiments on a user's labelled URLs, with F1 and the majority baseline beside its accuracy."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

import numpy as np

from topicrawl.errors import InputError
from topicrawl.urls.genre.classifier import OTHER, Method, UrlClassifier
from topicrawl.urls.genre.features import FeatureKind

_PAPER_FEATURES = [kind for kind in get_args(FeatureKind) if kind != "mixed"]
_TRAINING_SHARE = 0.6
_MIN_URLS = 10
_POINTS = 10
_LONGEST_STEP = 50


@dataclass(frozen=True, slots=True)
class Score:
    method: str
    features: str
    urls: int
    """How many were scored."""
    accuracy: float
    macro_f1: float
    f1: dict[str, float]
    accuracy_by_class: dict[str, float]
    """Of telling each class from all others, which is the paper's figure."""


class Evaluation:
    """URLs are in crawl order. `words` and `topics` are as for `UrlClassifier`."""

    def __init__(
        self, urls: list[str], labels: list[str], words: Mapping[str, Sequence[str]], topics: Mapping[str, str]
    ) -> None:
        self._urls, self._labels, self._words, self._topics = urls, labels, words, topics
        self.cut = int(len(urls) * _TRAINING_SHARE)
        self.classes = sorted(set(labels))
        if len(urls) < _MIN_URLS or len(self.classes) < 2:
            raise InputError(f"Evaluating needs at least {_MIN_URLS} URLs, with two or more different labels.")
        if unknown := {*words, *topics} - set(self.classes):
            raise InputError(f"No URL is labelled {min(unknown)!r}. The labels are: {', '.join(self.classes)}.")
        if sum(map(str.__ne__, labels, labels[1:])) < len(self.classes):
            raise InputError("The URLs are sorted by label, so the last would be of a class not learnt. Add --shuffle.")

    def table(self) -> Iterator[Score]:
        """Each method with each kind of feature, on the last 40%. Incremental naive Bayes goes on learning there."""
        learnt, rest = (self._urls[: self.cut], self._labels[: self.cut]), self._urls[self.cut :]
        yield self._score("majority", "-", [_commonest(learnt[1])] * len(rest), self.cut)
        for kind in _PAPER_FEATURES if self._words or self._topics else ():
            yield self._score("list", kind, self._model("list", kind).predict(rest).tolist(), self.cut)
        for kind in _PAPER_FEATURES:
            yield self._score("bayes", kind, self._model("bayes", kind).fit(*learnt).predict(rest).tolist(), self.cut)
        for kind in _PAPER_FEATURES:
            said = self._in_order(self._model("incremental", kind).fit(*learnt), self.cut)
            yield self._score("incremental", kind, said, self.cut)
        yield self._score("hybrid", "mixed", self._model("hybrid").fit(*learnt).predict(rest).tolist(), self.cut)

    def curve(self) -> list[list[Score]]:
        """From nothing, each URL is predicted and then learnt. At each tenth of the way: the scores so far."""
        runs = {
            ("majority", "-"): [_commonest(self._labels)] * len(self._urls),
            ("incremental", "all-grams"): self._in_order(self._model("incremental"), 0),
            ("hybrid", "mixed"): self._in_order(self._model("hybrid"), 0),
        }
        ends = [len(self._urls) * (n + 1) // _POINTS for n in range(_POINTS)]
        return [[self._score(*name, said[:end], 0) for name, said in runs.items()] for end in ends]

    def _model(self, method: Method, kind: FeatureKind | None = None) -> UrlClassifier:
        if method in ("list", "hybrid"):
            return UrlClassifier(method, kind, words=self._words, topics=self._topics)
        return UrlClassifier(method, kind)

    def _in_order(self, model: UrlClassifier, start: int) -> list[str]:
        """A few at a time, as a crawl has several pages in flight."""
        said: list[str] = []
        while start < len(self._urls):
            end = start + int(np.clip(start // 100, 1, _LONGEST_STEP))
            urls = self._urls[start:end]
            said += model.predict(urls).tolist() if len(model.classes_) else [""]
            model.partial_fit(urls, self._labels[start:end])
            start = end
        return said

    def _score(self, method: str, features: str, said: list[str], start: int) -> Score:
        true = self._labels[start : start + len(said)]
        if OTHER not in self.classes and (
            unlisted := [n for n in self._labels if n not in {**self._words, **self._topics}]
        ):
            commonest = _commonest(unlisted)  # What matches no list is of whichever class has none.
            said = [commonest if label == OTHER else label for label in said]
        right, given, wanted = (
            Counter(a for a, b in zip(said, true, strict=True) if a == b),
            Counter(said),
            Counter(true),
        )
        f1 = {name: 2 * right[name] / max(1, given[name] + wanted[name]) for name in self.classes}
        by_class = {name: 1 - (given[name] + wanted[name] - 2 * right[name]) / len(true) for name in self.classes}
        return Score(
            method, features, len(true), right.total() / len(true), fmean(map(f1.__getitem__, wanted)), f1, by_class
        )


def _commonest(labels: list[str]) -> str:
    return Counter(labels).most_common(1)[0][0]
