"""What each part of the hybrid says of some URLs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicrawl.urls.genre.features import Features, Floats, Indices
from topicrawl.urls.genre.knowledge import Knowledge
from topicrawl.urls.genre.learners import Learners, scales_of
from topicrawl.urls.genre.meaning import Meanings
from topicrawl.urls.genre.tokens import shape_of, tokens_of

_BAYES_SCALE = 4  # Over the number of features: n-grams overlap, and naive Bayes counts each as new evidence.


class Opinions:
    def __init__(self, urls: list[str], learners: Learners, knowledge: Knowledge, classes: Sequence[object]) -> None:
        tokens = list(map(tokens_of, urls))
        for own, url in zip(tokens, urls, strict=True):
            own.append(shape_of(url))
        self._learners, self._knowledge, self._classes = learners, knowledge, classes
        self._features = features = Features(tokens, "mixed")
        self._meanings = Meanings(features)
        counts, self._weights = learners.look_up(features)
        self._likelihoods = learners.likelihoods(counts) * _BAYES_SCALE
        self._strongest = learners.strongest(features, counts)
        self._regression = learners.regression(features, self._weights, self._meanings)
        parts = [
            features.sums(self._likelihoods) * scales_of(features) ** 2,
            self._regression,
            *map(features.urls.greatest, self._strongest),
            knowledge.scores(tokens, self._meanings, classes),
        ]
        self.said: Floats = np.stack(parts, axis=1)
        """By URL, part and class."""

    def teach(self, labels: Indices) -> None:
        self._learners.count(self._features, labels)
        self._learners.descend(self._features, self._meanings, labels, self._regression)

    def reasons(self, blend: NDArray[np.float64], best: int, rival: int) -> dict[str, float]:
        """For a single URL: what each of its tokens adds to the log odds of one class against another."""
        features, scale = self._features, float(scales_of(self._features)[0, 0])
        rows = features.features_by_unit @ (blend[0] * scale**2 * self._likelihoods + blend[1] * scale * self._weights)
        rows *= features.units_by_url.toarray().T
        for weight, lifts in zip(blend[2:4], self._strongest, strict=True):
            rows[lifts.argmax(axis=0), range(rows.shape[1])] += weight * lifts.max(axis=0)
        found = dict(zip(features.units, (rows[:, best] - rows[:, rival]).tolist(), strict=True))
        told = self._knowledge.closeness(self._meanings, self._classes)
        meant = (blend[1] * self._meanings.times(self._learners.meaning[1:]) + blend[4] * told)[0]
        found["(meaning)"] = meant[best] - meant[rival]
        if entries := self._knowledge.lists.get(str(self._classes[best])):
            listed = blend[4] * (self.said[0, 4] - told[0])[best]
            matches = entries.matches(features.units)
            found.update({f"{match} (listed)": max(listed, 0.01) / len(matches) for match in matches})
        return found
