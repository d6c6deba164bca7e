"""A trained block model: its weights, its file, and what it makes of a page."""

import io
import os
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from topicrawl.errors import InputError
from topicrawl.pages.classifier.arrays import Bags, Floats, Sparse, sparse
from topicrawl.pages.classifier.network import Bagged, Network
from topicrawl.pages.classifier.views import Views
from topicrawl.pages.labels import BODY_LABELS, LABELS
from topicrawl.text.scanning import STEM_BITS

FORMAT_VERSION = 1
_VERSION_ENTRY = "topicrawl_block_model"


class Vocabulary:
    """Hashed stems that have an embedding: `keys[n]` has row n + 1, and row 0, all zeros, is for the others."""

    def __init__(self, keys: NDArray[np.uint32]) -> None:
        self.keys = keys

    @cached_property
    def _rows(self) -> NDArray[np.uint16]:
        rows = np.zeros(2**STEM_BITS, np.uint16)
        rows[self.keys] = np.arange(1, len(self.keys) + 1)
        return rows

    def matrix(self, bags: Bags, *, damping: float) -> Sparse:
        """Each stem of a bag of n weighs n to the power of -damping."""
        counts = np.diff(bags.bounds)
        values = np.repeat(np.maximum(counts, 1).astype(np.float32) ** -damping, counts)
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
        odds = np.exp(outputs.clip(-30, 30))
        for side in odds[:, 1 : 1 + len(BODY_LABELS)], odds[:, 1 + len(BODY_LABELS) :]:
            side /= side.sum(axis=1, keepdims=True)
        return cls(odds[:, 0] / (1 + odds[:, 0]), odds[:, 1:])

    def chances(self, label: str) -> Floats:
        return self.labels[:, LABELS.index(label)] * (self.body if label in BODY_LABELS else 1 - self.body)


class BlockModel:
    """Labels the blocks of a page. Its file is a NumPy archive of plain arrays, so loading one runs no code."""

    def __init__(self, weights: dict[str, Floats], names: Vocabulary, stems: Vocabulary) -> None:
        self.weights, self.names, self.stems = weights, names, stems

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "BlockModel":
        try:
            return cls.from_bytes(Path(path).expanduser().read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from None

    @classmethod
    def from_bytes(cls, data: bytes, source: str = "This") -> "BlockModel":
        try:
            arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False))
            version = int(arrays.pop(_VERSION_ENTRY))
            if version <= FORMAT_VERSION:
                names, stems = Vocabulary(arrays.pop("names.keys")), Vocabulary(arrays.pop("stems.keys"))
                return cls({name: array.astype(np.float32) for name, array in arrays.items()}, names, stems)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
            raise InputError(f"{source} is no block model, or is damaged. `topicrawl blocks adapt` makes one.") from None
        raise InputError(f"{source} has format {version}, and this topicrawl reads up to {FORMAT_VERSION}. Upgrade it.")

    def to_bytes(self) -> bytes:
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        others = {_VERSION_ENTRY: FORMAT_VERSION, "names.keys": self.names.keys, "stems.keys": self.stems.keys}
        np.savez_compressed(file := io.BytesIO(), **arrays, **others)  # type: ignore[arg-type]
        return file.getvalue()

    def bags(self, views: Views) -> list[tuple[Sparse, str]]:
        """What makes up `Bagged`: matrices, and the names of the embeddings that they multiply."""
        return [
            (self.names.matrix(views.stylistic.names, damping=0.25), "names.embedding"),
            (self.names.matrix(views.stylistic.group_names, damping=0.25), "names.embedding"),
            (self.stems.matrix(views.lexical.stems, damping=0.5), "stems.embedding"),
        ]

    def believe(self, views: Views, only: str | None = None) -> Beliefs:
        """`only` is "stylistic" or "lexical" for one view's own opinion."""
        network = Network(self.weights)
        with one_thread():
            bagged = Bagged(*(matrix @ self.weights[name] for matrix, name in self.bags(views)))
            (style, groups), words = network.encode_style(views, bagged), network.encode_words(views, bagged)
            if only:
                return Beliefs.of(network.judge_alone(only, style if only == "stylistic" else words))
            return Beliefs.of(network.judge(views, style, groups, words))


@cache
def built_in_model() -> BlockModel:
    return BlockModel.from_bytes(files(__package__).joinpath("model.npz").read_bytes())


def one_thread():  # type: ignore[no-untyped-def]
    """The products are so small that more threads would only spin."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
