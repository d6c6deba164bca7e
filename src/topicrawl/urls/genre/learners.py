"""Naive Bayes, a learnt word list and a logistic regression on hashed features: incremental, and of a fixed size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.models.softmax import softmax
from topicrawl.text.embeddings import DIMENSIONS
from topicrawl.urls.genre.features import SLOTS, Features, Floats, Groups, Indices
from topicrawl.urls.genre.meaning import Meanings

# Chosen on the first 60% of the benchmark's sets, split again.
_SMOOTHING = 0.1
_RATE, _INERTIA = 0.4, 0.01
_MEANING_RATE, _MEANING_INERTIA = 0.4, 1.0
_USUAL_WORDS, _USUAL_GRAMS = 2, 5  # Imagined occurrences of each feature, in the classes' usual shares.


class Learners:
    """A slot's row in the table has its count in each class, and then its weight for each class in the regression.

    The regression also sees the URL's meaning, and is trained by AdaGrad.
    """

    def __init__(self, classes: int) -> None:
        self.table, self.history = _zeros(SLOTS, 2 * classes), _zeros(SLOTS, classes)
        self.meaning, self.meaning_history = _zeros(DIMENSIONS + 1, classes), _zeros(DIMENSIONS + 1, classes)
        self.urls, self.totals = np.zeros(classes), np.zeros(classes)
        """Of each class: its URLs, and their features."""
        self.vocabulary = 0

    def arrays(self) -> dict[str, NDArray[Any]]:
        """For saving: only the slots that were seen."""
        slots = np.flatnonzero(self.table.any(axis=1)) if self.vocabulary else np.zeros(0, np.intp)
        own = {name: getattr(self, name) for name in ("meaning", "meaning_history", "urls", "totals")}
        return own | {"slots": slots.astype(np.int32), "table": self.table[slots], "history": self.history[slots]}

    @classmethod
    def of(cls, arrays: dict[str, NDArray[Any]], classes: int, places: list[int]) -> "Learners":
        """From `arrays`, whose classes are now at `places` among `classes`."""
        new, slots, columns = cls(classes), arrays["slots"][:, None], np.array(places, np.intp)
        new.table[slots, np.concatenate([columns, classes + columns])] = arrays["table"]
        new.history[slots, columns] = arrays["history"]
        for name in "meaning", "meaning_history", "urls", "totals":
            getattr(new, name)[..., columns] = arrays[name]
        new.vocabulary = len(slots)
        return new

    def look_up(self, features: Features) -> tuple[Floats, Floats]:
        """The counts and the weights of each feature."""
        rows = self.table.take(features.slots, axis=0)
        return np.ascontiguousarray(rows[:, : len(self.urls)]), rows[:, len(self.urls) :]

    def likelihoods(self, counts: Floats) -> Floats:
        """In logs, of each feature, around their mean over the classes. One that was never seen says nothing."""
        norms = np.log(self.totals + _SMOOTHING * max(1, self.vocabulary)).astype(np.float32)
        logs = np.log(counts * np.float32(1 / _SMOOTHING) + 1) - np.sign(_row_sums(counts)) @ norms[None]
        return np.asarray(logs @ (np.eye(len(norms), dtype=np.float32) - 1 / len(norms)))

    def strongest(self, features: Features, counts: Floats) -> tuple[Floats, Floats]:
        """For each unit and class: the log of how much likelier its word, and its most telling n-gram, make the class.

        A sum over all features would drown the one word that gives a genre away.
        """
        usual = ((self.urls + 1) / (self.urls + 1).sum()).astype(np.float32)
        words = counts[features.of_units.bounds[:-1]]
        by_word = (words / usual + _USUAL_WORDS) / (_row_sums(words) + _USUAL_WORDS)
        by_gram = features.of_units.greatest((counts / usual + _USUAL_GRAMS) / (_row_sums(counts) + _USUAL_GRAMS))
        return np.log(by_word), np.log(by_gram)

    def regression(self, features: Features, weights: Floats, meanings: Meanings) -> Floats:
        return np.asarray(
            features.sums(weights) * scales_of(features) + meanings.times(self.meaning[1:]) + self.meaning[0]
        )

    def count(self, features: Features, labels: Indices) -> None:
        classes = len(self.urls)
        truth = np.eye(classes, dtype=np.float32)[labels]
        slots, added = _by_slot(features, truth)
        self.vocabulary += int((~self.table[slots, :classes].any(axis=1)).sum())
        self.table[slots, :classes] += added
        self.urls += truth.sum(axis=0)
        self.totals += added.sum(axis=0)

    def descend(self, features: Features, meanings: Meanings, labels: Indices, scores: Floats) -> None:
        """`scores` are what `regression` has just given."""
        classes = len(self.urls)
        errors = softmax(scores) - np.eye(classes, dtype=np.float32)[labels]
        slots, slopes = _by_slot(features, errors * scales_of(features))
        self.history[slots] = history = self.history[slots] + slopes**2
        self.table[slots, classes:] -= _RATE * slopes / np.sqrt(history + _INERTIA)
        slopes = np.vstack([errors.sum(axis=0), meanings.weighted_sums(errors)])
        self.meaning_history += slopes**2
        self.meaning -= _MEANING_RATE * slopes / np.sqrt(self.meaning_history + _MEANING_INERTIA)


def scales_of(features: Features) -> Floats:
    """A column that brings each URL's features to about length 1."""
    return np.asarray((features.counts + 1) ** -0.5)


def _by_slot(features: Features, rows: Floats) -> tuple[NDArray[np.uint32], Floats]:
    """The distinct slots, and for each the sum of the rows of the URLs that have it."""
    slots, places = np.unique(features.slots, return_inverse=True)
    return slots, Groups(places, np.arange(len(places) + 1)).matrix(len(slots)).T @ features.shares(rows)


def _row_sums(rows: Floats) -> Floats:
    """As a product, which for short rows is many times as fast as `sum`."""
    return rows @ np.ones((rows.shape[1], 1), np.float32)


def _zeros(rows: int, columns: int) -> Floats:
    return np.zeros((rows, columns), np.float32)
