"""The log odds that a link is worth fetching: a logistic regression on its signals, refitted as pages are judged."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from topicrawl.focus.link_features import LinkFeatures, worth_of


class Signal(NamedTuple):
    weight: float
    """Before anything is learnt."""
    spread: float
    """Its usual standard deviation among good links."""
    meaning: str


# `training/links.py` fits the weights. It gives none to best_context and section, as its sites have few copies or traps
# to steer away from. Those two keep a weight, since one of nothing could not grow, and the bias makes up for it.
SIGNALS = {
    "name": Signal(5.1, 0.17, "how near its anchor and URL are to the topic, beside other subjects"),
    "unlike": Signal(3.9, 0.17, "they are far nearer to another subject"),
    "closeness": Signal(3.5, 0.17, "what its anchor and URL mean"),
    "named": Signal(0.4, 0.25, "its anchor or URL has words that mean something"),
    "echo": Signal(12.1, 0.04, "how pages with like names turned out"),
    "parents": Signal(4.8, 0.25, "the relevance of the pages that link to it"),
    "context": Signal(2.2, 0.17, "the words around it"),
    "best_context": Signal(0.2, 0.2, "the best words around it"),
    "hubs": Signal(1.0, 0.6, "the hubs that link to it"),
    "siblings": Signal(0.5, 0.2, "how the pages that are listed with it turned out"),
    "beside": Signal(2.4, 0.2, "how those just before and after it turned out"),
    "vouched": Signal(0.6, 0.2, "pages on topic that link to little else"),
    "index": Signal(1.2, 0.3, "it looks like a table of contents"),
    "file": Signal(5.1, 0.3, "it looks like a source file, and no page"),
    "words": Signal(3.8, 0.3, "the topic's words in its anchor and URL"),
    "genre": Signal(1.4, 0.2, "the URL classifier"),
    "section": Signal(1.0, 0.25, "what its folder has yielded"),
    "block": Signal(1.8, 0.5, "the label of its block"),
    "language": Signal(3.7, 0.5, "signs of its language"),
    "bias": Signal(-7.0, 0.2, "the same for all links"),
}
_UNLIKE = -0.1  # Below this margin a name is on something else, and it matters less how far.
_INDEX_URL = re.compile(r"/(?:(?:(?:py-)?[a-z]*index|contents?|toc|sitemap|overview)(?:\.\w+)?)?$", re.IGNORECASE)
_INDEX_ANCHOR = re.compile(
    r"(?:\w+ ){0,3}(?:index|contents|reference|site ?map|modules|topics|categories|sections)", re.IGNORECASE
)
_SOURCE_FILE = re.compile(
    r"//[^/]+/.*\.(?:txt|rst|md|py|ipynb|c|h|cpp|java|sh|json|ya?ml|csv|diff|patch)$", re.IGNORECASE
)
PRIOR_RELEVANCE = 0.3
"""Of one imagined parent, so that a sitemap's link ranks amid the others."""
_TRUST = 15.0  # In the first weights, as a number of pages. It keeps a few odd pages from making the crawl drift.


def signals_of(url: str, features: LinkFeatures) -> list[float]:
    """In the order of `SIGNALS`."""
    parents, margin = features.parents or 1, features.margin or 0.0
    return [
        max(margin, _UNLIKE),
        min(0.0, margin - _UNLIKE),
        features.closeness,
        float(bool(features.margin)),
        features.echo,
        (features.relevance_sum + PRIOR_RELEVANCE) / (features.parents + 1),
        features.context_sum / parents,
        features.best_context,
        features.hub,
        features.siblings,
        features.beside,
        features.vouched,
        *_looks_of(url, features.anchor),
        features.word_match,
        features.genre,
        features.section,
        worth_of(features.label) if features.label else 0.0,
        features.language_hint,
        1.0,
    ]


@lru_cache(maxsize=20_000)
def _looks_of(url: str, anchor: str) -> tuple[float, float]:
    """As a table of contents, and as a source file."""
    return float(bool(_INDEX_URL.search(url[-30:])) + bool(_INDEX_ANCHOR.fullmatch(anchor))), -float(
        bool(_SOURCE_FILE.search(url))
    )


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
