"""Fits a block model to lessons, by gradient descent."""

import operator
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import autograd.numpy  # noqa: F401 - it teaches autograd the operators.
import numpy as np
from autograd import grad
from autograd.extend import defvjp, primitive

from topicrawl.models.threads import one_thread
from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.model import BlockModel, Vocabulary
from topicrawl.pages.classifier.network import NAME_WIDTH, STEM_WIDTH, Array, Network
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.training.lessons import IS_BODY, Lesson

Weights = dict[str, Floats]

# All chosen by cross-validation over hosts.
_PAGES_A_STEP = 4
_LABEL_LOSS, _VIEW_LOSS = 0.5, 0.15  # Beside the loss on what is body, by both views together.
_STEM_DROPOUT, _UNIT_DROPOUT = 0.3, 0.15
_UNKNOWN_SCRIPT = 0.25  # The share of pages that are shown without their words and case.
_DECAY = 0.1
_MAX_STEMS = 30_000


@dataclass(frozen=True, slots=True)
class Schedule:
    pages: int
    """How many lessons are gone through, repeats included."""
    rate: float
    least_sites: int
    """A name gets an embedding if so many sites use it; a stem needs three times as many."""


_send = primitive(operator.matmul)
defvjp(_send, None, lambda _result, matrix, _inputs: lambda slope: matrix.T @ slope)
_times = primitive(operator.matmul)
defvjp(
    _times, lambda _, _left, right: lambda slope: slope @ right.T, lambda _, left, _right: lambda slope: left.T @ slope
)
_positive = primitive(lambda values: np.maximum(values, 0))
defvjp(_positive, lambda result, _values: lambda slope: slope * (result > 0))
# Differentiating by a dict of weights takes autograd longer than all the arithmetic. So it differentiates by a dummy,
# from which each weight seems to come, and the weight's slope is added to a total on the way back.
_tapped = primitive(lambda _dummy, weight, _total: weight)
defvjp(_tapped, lambda _result, _dummy, _weight, total: lambda slope: _add_to(total, slope))


def _add_to(total: Floats, slope: Floats) -> float:
    total += slope
    return 0.0


class _TracedNetwork(Network):
    send = staticmethod(_send)

    def layer(self, name: str, inputs: Array, width: int, extra: Array = None) -> Array:
        total = self.linear(name, inputs, width) + self._weights[f"{name}.bias"]
        return _positive(total if extra is None else total + extra)

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        return _times(inputs, self._weights[name])


class _NewNetwork(_TracedNetwork):
    """Makes each weight when it is first asked for."""

    def __init__(self, weights: Weights, chance: np.random.Generator) -> None:
        super().__init__(weights)
        self._made, self._chance = weights, chance

    def layer(self, name: str, inputs: Array, width: int, extra: Array = None) -> Array:
        self._made[f"{name}.bias"] = np.full(width, 0.05, np.float32)
        return super().layer(name, inputs, width, extra)

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        shape = inputs.shape[1], width
        self._made[name] = self._chance.normal(0, 0.6 / shape[0] ** 0.5, shape).astype(np.float32)
        return super().linear(name, inputs, width)


def train(
    lessons: Sequence[Lesson],
    schedule: Schedule,
    start: BlockModel | None = None,
    seed: int = 0,
) -> BlockModel:
    """A new model, which begins as `start` if that is given."""
    chance = np.random.default_rng(seed)
    model = _with_vocabulary(start, lessons, schedule.least_sites)
    if start is None:
        _loss(_NewNetwork(model.weights, chance), model, lessons[0], chance)
    descent = _Adam(model.weights)

    def traced_loss(dummy: float, lesson: Lesson) -> Array:
        weights = {name: _tapped(dummy, weight, descent.slopes[name]) for name, weight in model.weights.items()}
        return _loss(_TracedNetwork(weights), model, lesson, chance)

    add_slopes = grad(traced_loss)
    order = np.concatenate([chance.permutation(len(lessons)) for _ in range(1 + schedule.pages // len(lessons))])
    with one_thread():
        for first in range(0, schedule.pages, _PAGES_A_STEP):
            for place in order[first : first + _PAGES_A_STEP]:
                add_slopes(0.0, lessons[place])
            done = (first + 1) / schedule.pages
            descent.step(_PAGES_A_STEP, schedule.rate * min(done / 0.05, 1 - done))
    return model


def _with_vocabulary(start: BlockModel | None, lessons: Sequence[Lesson], least_sites: int) -> BlockModel:
    """A copy, in which the names and stems that are new and common enough have embeddings of zeros."""
    weights = {name: array.copy() for name, array in start.weights.items()} if start else {}
    vocabularies = []
    for name, width in ("names", NAME_WIDTH), ("stems", STEM_WIDTH):
        by_site: dict[str, set[int]] = defaultdict(set)
        for lesson in lessons:
            bags = lesson.views.stylistic.structure.names if name == "names" else lesson.views.lexical.stems
            by_site[lesson.site].update(np.unique(bags.stems).tolist())
        known = getattr(start, name).keys.tolist() if start else []
        sites = Counter(key for keys in by_site.values() for key in sorted(keys))
        least = least_sites * (1 if name == "names" else 3)
        common = [key for key, count in sites.most_common() if count >= least]
        keys = list(dict.fromkeys(known + common))[:_MAX_STEMS]
        embedding = np.zeros((len(keys) + 1, width), np.float32)
        embedding[: len(known) + 1] = weights.get(f"{name}.embedding", 0)
        weights[f"{name}.embedding"] = embedding
        vocabularies.append(Vocabulary(np.array(keys, np.uint32)))
    return BlockModel(weights, *vocabularies)


def _loss(network: Network, model: BlockModel, lesson: Lesson, chance: np.random.Generator) -> Array:
    views: Views = lesson.views
    if chance.random() < _UNKNOWN_SCRIPT:
        views = replace(views, lexical=views.lexical.in_unknown_script())
    names, stems = model.bags(views)
    for bags in names, stems:
        # A stem is dropped from the whole page, or the model would find it in the next block.
        stays = _dropout(chance, bags.shape[1], _STEM_DROPOUT)
        stays[0] = 0
        bags.data *= stays[bags.indices]
    (style, groups), words = network.encode_style(views, names), network.encode_words(views, stems)
    style, groups, words = (part * _dropout(chance, part.shape[1], _UNIT_DROPOUT) for part in (style, groups, words))
    alone = _error(network.judge_alone("stylistic", style), lesson) + _error(
        network.judge_alone("lexical", words), lesson
    )
    return _error(network.judge(views, style, groups, words), lesson) + _VIEW_LOSS * alone


def _dropout(chance: np.random.Generator, count: int, share: float) -> Floats:
    return ((chance.random(count) >= share) / (1 - share)).astype(np.float32)


def _cross_entropy(outputs: Floats, lesson: Lesson) -> np.float32:
    """On being body, and on having one of the allowed labels among those of the same side."""
    odds, side = _label_odds(outputs, lesson)
    on_body = np.logaddexp(0, outputs[:, 0]) - lesson.body * outputs[:, 0]
    on_labels = np.log((odds * side).sum(axis=1)) - np.log((odds * lesson.allowed).sum(axis=1) + 1e-30)
    return np.float32(on_body @ lesson.body_weights + _LABEL_LOSS * on_labels @ lesson.label_weights)


def _slope_of_error(outputs: Floats, lesson: Lesson) -> Floats:
    odds, side = _label_odds(outputs, lesson)
    said, wanted = (part / (part.sum(axis=1, keepdims=True) + 1e-30) for part in (odds * side, odds * lesson.allowed))
    on_body = (0.5 + 0.5 * np.tanh(outputs[:, 0] / 2) - lesson.body) * lesson.body_weights
    return np.column_stack([on_body, (said - wanted) * (_LABEL_LOSS * lesson.label_weights)[:, None]])


def _label_odds(outputs: Floats, lesson: Lesson) -> tuple[Floats, Floats]:
    return np.exp(outputs[:, 1:].clip(-30, 30)), np.where((lesson.allowed @ IS_BODY)[:, None], IS_BODY, 1 - IS_BODY)


_error = primitive(_cross_entropy)
defvjp(_error, lambda _result, outputs, lesson: lambda slope: slope * _slope_of_error(outputs, lesson))


class _Adam:
    """With decoupled weight decay. All weights become views of one vector, so that a step is a few operations."""

    def __init__(self, weights: Weights) -> None:
        self._values = np.concatenate([array.ravel() for array in weights.values()])
        self._slope, self._mean, self._square = (np.zeros_like(self._values) for _ in range(3))
        self._steps = start = 0
        self.slopes: Weights = {}
        """The totals since the last step."""
        for name, array in weights.items():
            place, start = slice(start, start + array.size), start + array.size
            weights[name], self.slopes[name] = (
                flat[place].reshape(array.shape) for flat in (self._values, self._slope)
            )

    def step(self, pages: int, rate: float) -> None:
        slope = self._slope
        slope /= max(pages, float(slope @ slope) ** 0.5)
        slope += 1e-15  # Keeps the means from fading into subnormal numbers, which are slow.
        self._steps += 1
        self._mean += 0.1 * (slope - self._mean)
        self._square += 0.005 * (slope * slope - self._square)
        scale = rate * (1 - 0.995**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self._values *= 1 - rate * _DECAY
        self._values -= scale * self._mean / (np.sqrt(self._square) + 1e-5)
        slope[:] = 0
