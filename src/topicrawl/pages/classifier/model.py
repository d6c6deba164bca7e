"""A trained block model: its weights, its file, and what it makes of a page."""

import os
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from topicrawl.errors import InputError
from topicrawl.models.files import ModelFormat, read_model, write_model
from topicrawl.models.threads import one_thread
from topicrawl.pages.classifier.arrays import Bags, Floats, Matrix, sparse
from topicrawl.pages.classifier.network import Network
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.text.scanning import STEM_BITS

FORMAT = ModelFormat("block model", 1, "topicrawl blocks adapt")


class Vocabulary:
    """Hashed stems that have an embedding: `keys[n]` has row n + 1, and row 0, all zeros, is for the others."""

    def __init__(self, keys: NDArray[np.uint32]) -> None:
        self.keys = keys
        self._rows = np.zeros(2**STEM_BITS, np.uint16)
        self._rows[keys] = np.arange(1, len(keys) + 1)

    def matrix(self, bags: Bags, damping: float) -> Matrix:
        """Each stem of a bag of n weighs n to the power of -damping."""
        counts = bags.bounds[1:] - bags.bounds[:-1]
        values = (np.maximum(counts, 1, dtype=np.float32) ** -damping).repeat(counts)
        return sparse(values, self._rows.take(bags.stems), bags.bounds, len(self.keys) + 1)


@dataclass(frozen=True, slots=True)
class Beliefs:
    """What a model makes of each block."""

    body: Floats
    """The chance that it is part of the body."""
    labels: Floats
    """The chance of each label: for the body's labels if it is part of the body, and for the others if it is not."""

    @classmethod
    def of(cls, outputs: Floats) -> "Beliefs":
        odds = np.exp(np.maximum(np.minimum(outputs, 30), -30))
        for side in odds[:, 1 : 1 + len(BODY_LABELS)], odds[:, 1 + len(BODY_LABELS) :]:
            side /= side.sum(axis=1, keepdims=True)
        return cls(odds[:, 0] / (1 + odds[:, 0]), odds[:, 1:])

    def chances(self, label: str) -> Floats:
        return self.labels[:, LABELS.index(label)] * (self.body if label in BODY_LABELS else 1 - self.body)


class BlockModel:
    """Labels the blocks of a page."""

    def __init__(self, weights: dict[str, Floats], names: Vocabulary, stems: Vocabulary) -> None:
        self.weights, self.names, self.stems = weights, names, stems

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "BlockModel":
        return cls.from_bytes(read_model(path), str(path), like=built_in_model())

    def save(self, path: str | os.PathLike[str]) -> None:
        write_model(path, self.to_bytes())

    @classmethod
    def from_bytes(cls, data: bytes, source: str, like: "BlockModel | None" = None) -> "BlockModel":
        with FORMAT.unpack(data, source) as arrays:
            names, stems = Vocabulary(arrays.pop("names.keys")), Vocabulary(arrays.pop("stems.keys"))
            model = cls({name: array.astype(np.float32) for name, array in arrays.items()}, names, stems)
            if like and (model._shapes() != like._shapes() or not all(np.isfinite(a).all() for a in arrays.values())):
                raise ValueError
            return model

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        """The same for all sound models: embeddings count the rows that they have beyond their vocabulary."""
        sizes = {"names.embedding": len(self.names.keys), "stems.embedding": len(self.stems.keys)}
        return {
            name: (w.size and len(w) - sizes.get(name, 0), *w.shape[1:]) for name, w in self.weights.items() if w.ndim
        }

    def to_bytes(self) -> bytes:
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        return FORMAT.pack({**arrays, "names.keys": self.names.keys, "stems.keys": self.stems.keys})

    def bags(self, views: Views) -> tuple[Matrix, Matrix]:
        """The page's names and its stems, by their rows in the embeddings."""
        return self.names.matrix(views.stylistic.structure.names, 0.3), self.stems.matrix(views.lexical.stems, 0.5)

    def believe(self, views: Views, only: str | None = None) -> Beliefs:
        """`only` is "stylistic" or "lexical" for one view's own opinion."""
        network = Network(self.weights)
        with one_thread():
            names, stems = self.bags(views)
            (style, groups), words = network.encode_style(views, names), network.encode_words(views, stems)
            if only:
                return Beliefs.of(network.judge_alone(only, style if only == "stylistic" else words))
            return Beliefs.of(network.judge(views, style, groups, words))


ModelChoice = BlockModel | str | os.PathLike[str]
"""A model, its file, or "built-in"."""


@cache
def built_in_model() -> BlockModel:
    return BlockModel.from_bytes(files(__package__).joinpath("model.npz").read_bytes(), "The built-in model")


def model_in(data: bytes | None) -> BlockModel:
    """The model that a crawl has stored, or the built-in one if it has none."""
    return built_in_model() if data is None else BlockModel.from_bytes(data, "The crawl's model")


def model_file(choice: ModelChoice) -> bytes | None:
    """What a crawl stores for the model that a user names."""
    if choice == "built-in":
        return None
    if not isinstance(choice, BlockModel | str | os.PathLike):
        raise InputError(f"model takes a BlockModel or the path of one, not {choice!r}.")
    return (choice if isinstance(choice, BlockModel) else BlockModel.load(choice)).to_bytes()
