"""Naive Bayes and a logistic regression on hashed features: both incremental, and of a fixed size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from topicrawl.text.embeddings import DIMENSIONS
from topicrawl.urls.genre.features import SLOTS

Floats = NDArray[np.float32]
Labels = NDArray[np.intp]
Matrix = Any

# Chosen on the first 60% of the benchmark's sets, split again.
_SMOOTHING = 0.1
_RATE, _INERTIA = 0.4, 0.01
_MEANING_RATE, _MEANING_INERTIA = 0.4, 1.0


class Learners:
    """Both keep their weights in one table, so that a feature costs one look-up.

    A slot's row has, for each class, log(1 + count / smoothing); for each class, its weight in the regression; and 1
    if the slot was ever seen. The regression also sees the URL's meaning, and is trained by AdaGrad.
    """

    def __init__(self, classes: int) -> None:
        self.table, self.history = _zeros(SLOTS, 2 * classes + 1), _zeros(SLOTS, classes)
        self.meaning, self.meaning_history = _zeros(DIMENSIONS + 1, classes), _zeros(DIMENSIONS + 1, classes)
        self.urls, self.totals = np.zeros(classes), np.zeros(classes)
        """Of each class: its URLs, and their features."""
        self.vocabulary = 0

    def arrays(self) -> dict[str, NDArray[Any]]:
        """For saving: only the slots that were seen."""
        slots = self.table[:, -1].nonzero()[0]
        own = {name: getattr(self, name) for name in ("meaning", "meaning_history", "urls", "totals")}
        return own | {"slots": slots.astype(np.int32), "table": self.table[slots], "history": self.history[slots]}

    @classmethod
    def of(cls, arrays: dict[str, NDArray[Any]], classes: int, places: list[int]) -> "Learners":
        """From `arrays`, whose classes are now at `places` among `classes`."""
        new, slots = cls(classes), arrays["slots"][:, None]
        new.table[slots, [*places, *(classes + place for place in places), 2 * classes]] = arrays["table"]
        new.history[slots, np.array(places, np.intp)] = arrays["history"]
        for name in "meaning", "meaning_history", "urls", "totals":
            getattr(new, name)[..., places] = arrays[name]
        new.vocabulary = len(slots)
        return new

    def scores(self, counts: Matrix, meanings: Floats | None) -> tuple[Floats, Floats]:
        """Log likelihoods, which is naive Bayes with uniform priors; and the regression's scores."""
        bayes, regression = self.split(counts @ self.table)
        regression = regression * scales_of(counts)
        return bayes, regression if meanings is None else regression + meanings @ self.meaning[1:] + self.meaning[0]

    def split(self, rows: Floats) -> tuple[Floats, Floats]:
        """Rows of the table, or sums of them, as each learner's part. A feature that was never seen says nothing."""
        classes = len(self.urls)
        norms = np.log(self.totals + _SMOOTHING * max(1, self.vocabulary)).astype(np.float32)
        bayes = rows[:, :classes] - rows[:, -1:] * (norms - norms.mean())
        return bayes - bayes.mean(axis=1, keepdims=True), rows[:, classes:-1]

    def learn(self, counts: Matrix, meanings: Floats | None, labels: Labels, regression: Floats) -> None:
        """`regression` is what `scores` has just given. Without meanings, only naive Bayes learns."""
        classes, is_real = len(self.urls), counts.indices > 0
        slots, columns = np.unique(counts.indices[is_real], return_inverse=True)
        bounds = np.concatenate([[0], is_real.cumsum()])[counts.indptr]
        by_slot = csr_array((counts.data[is_real], columns, bounds), shape=(len(labels), len(slots))).T
        truth, rows = np.eye(classes, dtype=np.float32)[labels], self.table[slots]
        added = by_slot @ truth
        self.vocabulary += int((rows[:, -1] == 0).sum())
        self.urls += truth.sum(axis=0)
        self.totals += added.sum(axis=0)
        rows[:, :classes] += np.log1p(added / _SMOOTHING * np.exp(-rows[:, :classes]))
        rows[:, -1] = 1
        if meanings is not None:
            errors = softmax(regression) - truth
            slopes = by_slot @ (errors * scales_of(counts))
            self.history[slots] = history = self.history[slots] + slopes**2
            rows[:, classes:-1] -= _RATE * slopes / np.sqrt(history + _INERTIA)
            slopes = np.vstack([errors.sum(axis=0), meanings.T @ errors])
            self.meaning_history += slopes**2
            self.meaning -= _MEANING_RATE * slopes / np.sqrt(self.meaning_history + _MEANING_INERTIA)
        self.table[slots] = rows


def scales_of(counts: Matrix) -> Floats:
    """A column that brings each URL's features to about length 1."""
    return np.asarray((0.8 * np.diff(counts.indptr).astype(np.float32)[:, None] + 1) ** -0.5)


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _zeros(rows: int, columns: int) -> Floats:
    return np.zeros((rows, columns), np.float32)
