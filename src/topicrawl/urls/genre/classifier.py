"""`UrlClassifier`: the paper's three methods, and a hybrid of them."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from topicrawl.errors import InputError
from topicrawl.models.files import ModelFormat, read_model, write_model
from topicrawl.models.garbage import without_collections
from topicrawl.models.softmax import softmax
from topicrawl.models.threads import one_thread
from topicrawl.urls.genre.blending import Blend
from topicrawl.urls.genre.features import FeatureKind, Features, Floats
from topicrawl.urls.genre.hybrid import Opinions
from topicrawl.urls.genre.knowledge import Knowledge
from topicrawl.urls.genre.learners import Learners
from topicrawl.urls.genre.tokens import tokens_of

Method = Literal["hybrid", "list", "bayes", "incremental"]
FORMAT = ModelFormat("URL model", 1, "topicrawl urls train")
OTHER = "other"
_LEARNT_AT_ONCE = 64
_JUDGED_AT_ONCE = 128
_JUDGED_BY_TOKEN_AT_ONCE = 50_000  # Over the number of classes, which bounds the memory.
_MAX_CLASSES = 200  # Each takes 12 MB.


class UrlClassifier:
    """Tells a page's genre from its URL, with scikit-learn's habits. Its memory does not grow as it learns.

    `words` gives classes a word list and `topics` a description; with either it needs no labelled URLs, and calls what
    fits none of them "other". `features` are by default words for a list and all-grams for naive Bayes.
    """

    def __init__(
        self,
        method: Method = "hybrid",
        features: FeatureKind | None = None,
        *,
        words: Mapping[str, Sequence[str]] | None = None,
        topics: Mapping[str, str] | None = None,
    ) -> None:
        for name, value, choices in ("method", method, get_args(Method)), ("features", features, get_args(FeatureKind)):
            if value not in choices and (value or name == "method"):
                raise InputError(f"--{name} must be one of {', '.join(choices)}, not {value!r}.")
        if not all(isinstance(given, Mapping | None) for given in (words, topics)):
            raise InputError('words and topics go by class, as in topics={"health": "diseases and their treatment"}.')
        if (method == "list") != bool(words or topics) and method != "hybrid":
            raise InputError("The list method needs word lists or topics, and naive Bayes takes neither.")
        if method == "hybrid" and features not in (None, "mixed"):
            raise InputError("The hybrid has its own features. Leave out --features, or choose another --method.")
        defaults: dict[str, FeatureKind] = {"hybrid": "mixed", "list": "words"}
        self.method, self.features = method, features or defaults.get(method, "all-grams")
        self.words = {name: own.split() if isinstance(own, str) else list(own) for name, own in (words or {}).items()}
        self.topics = dict(topics or {})
        self._knowledge = Knowledge(self.words, self.topics, self.features)
        self._forget()

    @property
    def classes_(self) -> NDArray[Any]:
        """Sorted, and in the order of `predict_proba`'s columns."""
        return np.array(self._classes)

    def fit(self, urls: Iterable[str], labels: Iterable[Any]) -> Self:
        """Forget what was learnt, and learn from these, in any order."""
        urls, labels = _checked(urls, labels)
        order = np.random.default_rng(0).permutation(len(urls))
        self._forget()
        return self.partial_fit([urls[n] for n in order], [labels[n] for n in order])

    def partial_fit(self, urls: Iterable[str], labels: Iterable[Any], classes: Iterable[Any] | None = None) -> Self:
        """Learn further. New classes may turn up at any time."""
        urls, labels = _checked(urls, labels)
        self._add_classes({*labels, *_plain(() if classes is None else classes)})
        numbers = np.array(list(map({name: n for n, name in enumerate(self._classes)}.__getitem__, labels)), np.intp)
        with one_thread():
            start = 0
            while start < len(urls) and self.method != "list":
                # While little is known, what a URL teaches changes much of what is said of the next.
                end = start + int(np.clip(self._learners.urls.sum() // 8, 4, _LEARNT_AT_ONCE))
                if self.method == "hybrid":
                    opinions = self._opinions(urls[start:end])
                    self._blend.remember(opinions.said, numbers[start:end])
                    opinions.teach(numbers[start:end])
                else:
                    self._learners.count(self._features(urls[start:end]), numbers[start:end])
                start = end
            self._blend.refit()
        return self

    def predict_proba(self, urls: Iterable[str]) -> NDArray[np.float64]:
        """Once the hybrid has learnt from labelled URLs, its probabilities are calibrated."""
        urls = _checked(urls)[0]
        if not self._classes:
            raise InputError("The classifier knows no class yet. Fit it to labelled URLs, or give it words or topics.")
        with one_thread(), without_collections():
            return np.vstack([np.zeros((0, len(self._classes))), *map(self._chances, self._batches(urls))])

    def predict(self, urls: Iterable[str]) -> NDArray[Any]:
        """The likeliest class, except that a rare class beside a dominant one wins at the chance that suits its F1."""
        return self.choose(self.predict_proba(urls))

    def choose(self, probabilities: NDArray[np.float64]) -> NDArray[Any]:
        """What `predict` gives for the result of `predict_proba`."""
        return self.classes_[self._blend.choose(probabilities)]

    def explain(self, url: str, limit: int = 8) -> list[tuple[str, float]]:
        """The features that speak most for the predicted class and against its nearest rival, with their log odds."""
        chances = self.predict_proba([url])
        best = int(self._blend.choose(chances)[0])
        rival = int(np.where(np.arange(len(self._classes)) == best, -1, chances[0]).argmax())
        found: dict[str, float] = {}
        if self.method == "list" and (entries := self._knowledge.lists.get(self._classes[best])):
            found = {f"{match} (listed)": 1.0 for match in sorted(entries.matches(tokens_of(url)))}
        elif self.method == "hybrid":
            found = self._opinions([url]).reasons(self._blend.weights, best, rival)
        else:
            features = self._features([url])
            rows = self._likelihoods(features)
            found = dict(zip(features.names(), rows[:, best] - rows[:, rival], strict=True))
        ranked = sorted(((name, round(float(weight), 3)) for name, weight in found.items()), key=lambda item: -item[1])
        return [(name, weight) for name, weight in ranked[:limit] if weight > 0]

    def save(self, path: str | os.PathLike[str]) -> None:
        about = {name: getattr(self, name) for name in ("method", "features", "words", "topics")}
        text = np.array(json.dumps(about | {"classes": self._classes}))
        write_model(path, FORMAT.pack(self._learners.arrays() | self._blend.arrays() | {"about": text}))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "UrlClassifier":
        with FORMAT.unpack(read_model(path), str(path)) as arrays:
            about = json.loads(str(arrays["about"]))
            classes = about.pop("classes")
            model = cls(**about)
            model._take(arrays, classes, classes)
            return model

    def _forget(self) -> None:
        self._classes: list[Any] = sorted({*self._knowledge.lists, OTHER}) if self._knowledge.lists else []
        self._learners, self._blend = Learners(len(self._classes)), Blend(len(self._classes))

    def _add_classes(self, labels: set[Any]) -> None:
        if labels - set(self._classes):
            try:
                classes = sorted(labels.union(self._classes))
            except TypeError:
                raise InputError("The labels are of mixed types. Give all as text, or all as numbers.") from None
            if len(classes) > _MAX_CLASSES:
                raise InputError(f"There are over {_MAX_CLASSES} different labels. Are they really the genres?")
            self._take(self._learners.arrays() | self._blend.arrays(), self._classes, classes)

    def _take(self, arrays: dict[str, NDArray[Any]], old: list[Any], classes: list[Any]) -> None:
        places, self._classes = list(map(classes.index, old)), classes
        self._learners, self._blend = Learners.of(arrays, len(classes), places), Blend.of(arrays, len(classes), places)

    def _batches(self, urls: list[str]) -> Iterator[list[str]]:
        size = _JUDGED_BY_TOKEN_AT_ONCE // len(self._classes) if self.method == "hybrid" else _JUDGED_AT_ONCE
        return (urls[start : start + size] for start in range(0, len(urls), size))

    def _opinions(self, urls: list[str]) -> Opinions:
        return Opinions(urls, self._learners, self._knowledge, self._classes)

    def _features(self, urls: list[str]) -> Features:
        return Features(list(map(tokens_of, urls)), self.features)

    def _likelihoods(self, features: Features) -> Floats:
        return self._learners.likelihoods(self._learners.look_up(features)[0])

    def _chances(self, urls: list[str]) -> NDArray[Any]:
        if self.method == "hybrid":
            return self._blend.chances(self._opinions(urls).said)
        if self.method == "list":
            counts = self._knowledge.matches(list(map(tokens_of, urls)), self._classes)
            counts[:, self._classes.index(OTHER)] += ~counts.any(axis=1)
            return np.asarray(counts / counts.sum(axis=1, keepdims=True))
        features = self._features(urls)
        priors = (self.method == "bayes") * np.log(self._learners.urls + 1e-9)
        return softmax(features.sums(self._likelihoods(features)) + priors)


def _plain(labels: Iterable[Any]) -> list[Any]:
    return [label.item() if isinstance(label, np.generic) else label for label in labels]


def _checked(urls: Iterable[str], labels: Iterable[Any] | None = None) -> tuple[list[str], list[Any]]:
    listed = [None] if isinstance(urls, str) else list(urls)
    texts, plain = [url for url in listed if isinstance(url, str)], _plain(() if labels is None else labels)
    if len(texts) < len(listed):
        raise InputError("Give the URLs as a list of strings, even if there is only one.")
    if labels is not None and len(plain) != len(texts):
        raise InputError(f"There are {len(texts)} URLs but {len(plain)} labels. Give one label for each URL.")
    return texts, plain
