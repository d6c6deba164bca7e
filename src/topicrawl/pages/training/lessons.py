"""What is known of the labels of one page's blocks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.labels import BODY_LABELS, LABELS

IS_BODY = np.array([label in BODY_LABELS for label in LABELS], np.float32)
# Text is scored by its words, so a long block counts more. The page's many blocks outside the body count a little less.
_SIZE_POWER, _OUTSIDE_SHARE = 0.8, 0.25


@dataclass(slots=True)
class Lesson:
    """Knowledge may be partial: that a block is body, or that it has one of a few labels. Weight 0 means unknown."""

    views: Views
    body: Floats
    """The share of each block that is body."""
    body_weights: Floats
    allowed: Floats
    """For each block and label, 1 if it may have that label. They are all the body's or all the rest's."""
    label_weights: Floats
    site: str = ""

    @classmethod
    def of(cls, views: Views, labels: Sequence[Collection[str]], site: str = "") -> "Lesson":
        """`labels` are those that each block may have; none if nothing is known of it."""
        allowed = np.array([[label in own for label in LABELS] for own in labels], np.float32)
        is_known, body = np.asarray(allowed.any(axis=1), np.float32), np.minimum(1, allowed @ IS_BODY)
        return cls(views, body, body_weights(views, body, is_known), allowed, is_known / (is_known.sum() + 20), site)


def body_weights(views: Views, body: Floats, is_known: Floats) -> Floats:
    weights = (views.lexical.sizes + 6) ** _SIZE_POWER * is_known
    return np.asarray(weights / (weights @ np.maximum(body, _OUTSIDE_SHARE) + 20))
