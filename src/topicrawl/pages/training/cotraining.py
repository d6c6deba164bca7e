"""Co-training (Blum and Mitchell), adapted as in PARCELS: each view labels the blocks that it is surest of."""

from collections.abc import Callable, Sequence

import numpy as np

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.labels import LABELS
from topicrawl.pages.training.lessons import IS_BODY, Lesson
from topicrawl.pages.training.training import Schedule, train
from topicrawl.text.scanning import Indices

VIEWS = ("stylistic", "lexical")
ROUNDS = 3
# Chosen on the training folds: the share of the pool that each view labels, and the least chance that it must give.
_TAKEN, _MIN_CHANCE = 0.5, 0.8
_UNLABELLED = -1


def cotrain(
    model: BlockModel, labelled: Sequence[Lesson], draw_pool: Callable[[], Sequence[Views]], schedule: Schedule
) -> BlockModel:
    """`model` has learnt from `labelled`. The unlabelled pool is drawn anew for each round."""
    ratios = label_ratios(labelled)
    taught: list[Lesson] = []
    for number in range(ROUNDS):
        if pool := draw_pool():
            taught += teach(model, pool, ratios)
            # The true labels keep half of the weight, however many others there are.
            repeats = max(1, len(taught) // len(labelled))
            model = train([*labelled] * repeats + taught, schedule, model, seed=number)
    return model


def label_ratios(lessons: Sequence[Lesson]) -> Floats:
    allowed = np.concatenate([lesson.allowed for lesson in lessons])
    counts = (allowed / np.maximum(1, allowed.sum(axis=1, keepdims=True))).sum(axis=0)
    return np.asarray(counts / counts.sum())


def teach(model: BlockModel, pool: Sequence[Views], ratios: Floats) -> list[Lesson]:
    """Lessons from the views' surest blocks. A block on which they differ stays unlabelled."""
    one, other = (surest(np.concatenate([_chances(model, page, view) for page in pool]), ratios) for view in VIEWS)
    agree = (one == other) | (np.minimum(one, other) == _UNLABELLED)
    picks = np.where(agree, np.maximum(one, other), _UNLABELLED)
    by_page = np.split(picks, np.cumsum([len(page.lexical.sizes) for page in pool])[:-1])
    return [
        Lesson.of(page, [() if pick == _UNLABELLED else (LABELS[pick],) for pick in own])
        for page, own in zip(pool, by_page, strict=True)
    ]


def surest(chances: Floats, ratios: Floats) -> Indices:
    """Each label takes blocks by its ratio among the true labels. Without that, the large classes swallow the small."""
    picks, best = np.full(len(chances), _UNLABELLED), chances.argmax(axis=1)
    for label, ratio in enumerate(ratios):
        own = ((best == label) & (chances[:, label] >= _MIN_CHANCE)).nonzero()[0]
        picks[own[np.argsort(-chances[own, label])[: round(_TAKEN * ratio * len(chances))]]] = label
    return picks


def _chances(model: BlockModel, page: Views, view: str) -> Floats:
    beliefs = model.believe(page, only=view)
    return np.asarray(beliefs.labels * np.where(IS_BODY, beliefs.body[:, None], 1 - beliefs.body[:, None]))
