"""The log odds that a link is worth fetching: a logistic regression on its signals, refitted as pages are judged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topicrawl.focus.link_features import LinkFeatures, worth_of


class Signal(NamedTuple):
    weight: float
    """Before anything is learnt."""
    spread: float
    """Its usual standard deviation among good links."""
    meaning: str


# The weights of the first seven were fitted on the tuning topics of the Wikispeedia web. That web has no folders,
# menus or languages, so the others are judgement, checked on Debian's manuals.
SIGNALS = {
    "name": Signal(7.0, 0.17, "what its anchor and URL mean"),
    "named": Signal(1.35, 0.25, "it has a name"),
    "echo": Signal(8.0, 0.04, "how pages with like names turned out"),
    "parents": Signal(2.4, 0.25, "the relevance of the pages that link to it"),
    "context": Signal(2.2, 0.17, "the words around it"),
    "best_context": Signal(0.6, 0.2, "the best words around it"),
    "hubs": Signal(0.3, 0.6, "the hubs that link to it"),
    "words": Signal(2.5, 0.3, "the topic's words in its anchor and URL"),
    "genre": Signal(1.0, 0.2, "the URL classifier"),
    "section": Signal(3.0, 0.25, "what its folder has yielded"),
    "block": Signal(1.0, 0.5, "the label of its block"),
    "language": Signal(3.2, 0.5, "signs of its language"),
    "bias": Signal(-5.7, 0.2, "the same for all links"),
}
PRIOR_RELEVANCE = 0.3
"""Of one imagined parent, so that a sitemap's link ranks amid the others."""
_TRUST = 15.0  # In the first weights, as a number of pages. It keeps a few odd pages from making the crawl drift.


def signals_of(features: LinkFeatures) -> list[float]:
    """In the order of `SIGNALS`."""
    parents = features.parents or 1
    return [
        features.margin or 0.0,
        float(bool(features.margin)),
        features.echo,
        (features.relevance_sum + PRIOR_RELEVANCE) / (features.parents + 1),
        features.context_sum / parents,
        features.best_context,
        features.hub,
        features.word_match,
        features.genre,
        features.section,
        worth_of(features.label) if features.label else 0.0,
        features.language_hint,
        1.0,
    ]


def first_weights() -> list[float]:
    return [signal.weight for signal in SIGNALS.values()]


def fit_weights(signals: Sequence[list[float]], worths: Sequence[float]) -> list[float]:
    """By Newton's method. A weight may fade to nothing, but not turn against what it is known to mean."""
    first, rows, wanted = np.array(first_weights()), np.array(signals), np.array(worths)
    trust = _TRUST * np.array([signal.spread for signal in SIGNALS.values()]) ** 2
    weights = first.copy()
    for _ in range(5):
        chances = 1 / (1 + np.exp(-np.clip(rows @ weights, -20, 20)))
        curvature = (rows.T * (0.05 + 0.8 * chances * (1 - chances))) @ rows + np.diag(trust)
        weights -= np.linalg.solve(curvature, rows.T @ (chances - wanted) + trust * (weights - first))
    return list(np.where(first >= 0, np.clip(weights, 0, 10 * first), weights).tolist())
