"""How well the labels that blocks were given match the true ones."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from topicrawl.pages.labels import BODY_LABELS, LABELS


@dataclass(frozen=True, slots=True)
class BlockScore:
    accuracy: float
    """The share of the blocks that have the right label."""
    body_f1: float
    """F1 of the text that is taken as body, by its length."""
    f1_by_label: dict[str, float]
    blocks_by_label: dict[str, int]
    """How many blocks truly have each label."""

    @property
    def overall(self) -> float:
        return (self.accuracy + self.body_f1) / 2


def score(cases: Iterable[tuple[str, str, int]]) -> BlockScore:
    """Each case is a block's true label, the one that it was given, and its length."""
    true, given, right, body = Counter[str](), Counter[str](), Counter[str](), Counter[tuple[bool, bool]]()
    for truth, label, length in cases:
        true[truth] += 1
        given[label] += 1
        right[label] += truth == label
        body[truth in BODY_LABELS, label in BODY_LABELS] += length
    labels, wrong = [label for label in LABELS if true[label] or given[label]], body[True, False] + body[False, True]
    return BlockScore(
        right.total() / max(1, true.total()),
        1 - wrong / max(1, 2 * body[True, True] + wrong),
        {label: 2 * right[label] / (true[label] + given[label]) for label in labels},
        {label: true[label] for label in labels},
    )
