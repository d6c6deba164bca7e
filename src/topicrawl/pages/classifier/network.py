"""The network: an encoder for each view, and rounds in which the blocks of a page hear of each other.

It is written with operators alone, so the same code runs on NumPy arrays and on those that autograd traces.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from topicrawl.pages.classifier.arrays import Matrix
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.labels import LABELS

Array = Any
OUTPUTS = 1 + len(LABELS)
"""The log odds of being body, and then a score for each label, to be compared within the body's or within the rest."""

# Widths, chosen by cross-validation under the limit on time.
NAME_WIDTH, STEM_WIDTH = 24, 16
_STYLE, _WORDS, _JOINT, _MESSAGE, _MASS, _GROUP = 48, 32, 64, 24, 8, 32
_ROUNDS = 2


class Network:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = weights

    # Training replaces these.
    send: Callable[[Matrix, Array], Array] = staticmethod(operator.matmul)

    def linear(self, name: str, inputs: Array, width: int) -> Array:
        return inputs @ self._weights[name]

    def layer(self, name: str, inputs: Array, width: int, extra: Array = None) -> Array:
        total = inputs @ self._weights[name]
        total += self._weights[f"{name}.bias"]
        if extra is not None:
            total += extra
        return np.maximum(total, 0, out=total)

    def encode_style(self, views: Views, bags: Matrix) -> tuple[Array, Array]:
        """For each block, and for each group. `bags` has the names, by their rows in the embedding."""
        view, routes, linear, count = views.stylistic, views.routes, self.linear, len(views.lexical.sizes)
        names = self.send(view.structure.naming, self.send(bags, self._weights["names.embedding"]))
        groups = self.layer("group", view.group_features, _STYLE, linear("group.names", names[count:], _STYLE))
        inherited = _squash(self.send(routes.down, self.layer("inherit", groups, _GROUP)))
        around = self.send(routes.home, linear("home", groups, _STYLE)) + linear("inherited", inherited, _STYLE)
        return self.layer("style", view.features, _STYLE, around + linear("names", names[:count], _STYLE)), groups

    def encode_words(self, views: Views, bags: Matrix) -> Array:
        stems = self.send(bags, self._weights["stems.embedding"])
        return self.layer("words", views.lexical.features, _WORDS, self.linear("stems", stems, _WORDS))

    def judge_alone(self, view: str, encoded: Array) -> Array:
        """The outputs from one view."""
        return self.linear(f"{view}.out", self.layer(f"{view}.alone", encoded, _STYLE), OUTPUTS)

    def judge(self, views: Views, style: Array, groups: Array, words: Array) -> Array:
        """The outputs from both views."""
        state = self.layer("joint", style, _JOINT, self.linear("joint.words", words, _JOINT))
        for number in range(_ROUNDS):
            state = state + self._hear(f"round{number}.", views, state, groups)
        return self.linear("out", state, OUTPUTS)

    def _hear(self, at: str, views: Views, state: Array, groups: Array) -> Array:
        routes, send, linear = views.routes, self.send, self.linear
        said = self.layer(f"{at}say", state, _MESSAGE)
        means = send(routes.up, said * routes.weights) * routes.group_weights
        # Each block's part of something that the page has only so much of, such as its prose or its headline.
        mass = self.layer(f"{at}mass", state, _MASS) * routes.weights**2
        parts = mass / (mass.sum(axis=0) + 10)
        summary = linear(f"{at}mean", means, _GROUP) + linear(f"{at}part", send(routes.up, parts), _GROUP)
        gathered = self.layer(f"{at}group", groups, _GROUP, summary + linear(f"{at}page", means[:1], _GROUP))
        heard = (
            send(routes.home, linear(f"{at}home", gathered, _JOINT))
            + linear(f"{at}above", _squash(send(routes.down, gathered)), _JOINT)
            + linear(f"{at}passed", parts.cumsum(axis=0), _JOINT)
            + linear(f"{at}earlier", send(routes.earlier, said), _JOINT)
            + linear(f"{at}later", send(routes.later, said), _JOINT)
            + send(routes.from_kind, linear(f"{at}alike", send(routes.to_kind, said) * routes.kind_weights, _JOINT))
        )
        return self.layer(f"{at}hear", state, _JOINT, heard)


def _squash(sums: Array) -> Array:
    """From 0 to 2, however deep the page is."""
    return 2 - 4 / (2 + sums)
