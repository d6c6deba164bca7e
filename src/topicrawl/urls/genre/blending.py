"""Blends the hybrid's parts into calibrated probabilities, and chooses a class from those."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.models.softmax import softmax
from topicrawl.urls.genre.features import Floats, Indices

# Of naive Bayes, the regression, the most telling word and n-gram, and what the user said. They hold until there are
# URLs to fit them to.
_FIRST_WEIGHTS = np.array([0.2, 0.5, 0.5, 0.4, 1.0])
_TRUST = 3.0  # In those, as a number of URLs.
_REMEMBERED = 10_000
_GROWTH = 0.1
_DOMINANT = 0.75


class Blend:
    """It is fitted to what the parts said of recent URLs before they learnt from them, so it needs no held-out set."""

    def __init__(self, classes: int) -> None:
        self.said = np.zeros((0, len(_FIRST_WEIGHTS), classes), np.float32)
        self.labels: Indices = np.zeros(0, np.intp)
        self.weights = np.concatenate([_FIRST_WEIGHTS, np.zeros(classes)])
        """Of each part, and then each class's bias."""
        self.thresholds = np.zeros(classes)
        """All 0 unless one class dominates."""
        self._unfitted = 0

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in ("said", "labels", "weights", "thresholds")}

    @classmethod
    def of(cls, arrays: dict[str, NDArray[Any]], classes: int, places: list[int]) -> "Blend":
        """From `arrays`, whose classes are now at `places` among `classes`."""
        new, parts = cls(classes), len(_FIRST_WEIGHTS)
        new.said = np.zeros((len(arrays["labels"]), parts, classes), np.float32)
        new.said[..., places], new.labels = arrays["said"], np.array(places, np.intp)[arrays["labels"]]
        new.weights[[*range(parts), *(parts + place for place in places)]] = arrays["weights"]
        new.thresholds[places] = arrays["thresholds"]
        return new

    def remember(self, said: Floats, labels: Indices) -> None:
        self.said = np.concatenate([self.said, said])[-_REMEMBERED:]
        self.labels = np.concatenate([self.labels, labels])[-_REMEMBERED:]
        self._unfitted += len(labels)

    def refit(self) -> None:
        """If enough is new."""
        if self._unfitted <= _GROWTH * len(self.labels):
            return
        from scipy.optimize import minimize  # It takes long to import, and a saved model never needs it.

        classes = self.said.shape[2]
        truth, first = np.eye(classes)[self.labels], np.concatenate([_FIRST_WEIGHTS, np.zeros(classes)])
        trust = np.where(first > 0, _TRUST, 0.3)

        def loss(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
            chances = _chances(self.said, weights)
            slope = np.concatenate([np.einsum("npc,nc->p", self.said, chances - truth), (chances - truth).sum(axis=0)])
            error = -np.log((chances * truth).sum(axis=1) + 1e-12).sum()
            return error + trust @ (weights - first) ** 2, slope + 2 * trust * (weights - first)

        bounds = [(0, None)] * len(_FIRST_WEIGHTS) + [(None, None)] * classes
        self.weights = minimize(loss, self.weights, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x
        shares, self._unfitted = truth.mean(axis=0), 0
        self.thresholds = np.array([_best_threshold(own) for own in self.chances(self.said).T])
        self.thresholds[shares.argmax()] = 1
        self.thresholds *= shares.max() > _DOMINANT

    def chances(self, said: Floats) -> NDArray[Any]:
        return _chances(said, self.weights)

    def choose(self, chances: NDArray[Any]) -> Indices:
        """The likeliest class. But beside a dominant one, a class wins at the chance that gives it the best F1."""
        if not self.thresholds.all():
            return np.asarray(chances.argmax(axis=1))
        margins = chances / self.thresholds
        return np.asarray(np.where(margins.max(axis=1) >= 1, margins.argmax(axis=1), chances.argmax(axis=1)))


def _chances(said: Floats, weights: NDArray[Any]) -> NDArray[Any]:
    parts = len(_FIRST_WEIGHTS)
    return softmax(np.einsum("npc,p->nc", said, weights[:parts]) + weights[parts:])


def _best_threshold(chances: NDArray[Any]) -> float:
    """Half of the best expected F1 (Lipton, Elkan and Naryanaswamy, 2014), and never so low as to mean nothing."""
    right = np.sort(chances)[::-1].cumsum()
    return max(0.1, float((right / (np.arange(1, len(right) + 1) + right[-1])).max()))
