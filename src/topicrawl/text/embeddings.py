"""The one space of meaning: static English word embeddings, into which the glossary carries all other languages.

They are read straight from the two data files in the wordllama package.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from topicrawl.errors import TopicrawlError
from topicrawl.models.memo import memoised
from topicrawl.text.glossary import in_english
from topicrawl.text.words import script

Vector = NDArray[np.float32]
DIMENSIONS = 256
_TOKENIZER, _WEIGHTS = "tokenizers/l2_supercat_tokenizer_config.json", "weights/l2_supercat_256.safetensors"


class _Model(NamedTuple):
    vocabulary: dict[str, int]
    stored: NDArray[np.float16]
    table: Vector
    """The same, in numbers that are quick to work with. A search needs few rows, so each is filled when it is named."""
    filled: set[int]


def embed(weights: Mapping[str, float], language: str | None = None) -> Vector:
    """The unit vector of weighted words in any language, or zeros if none of them is known."""
    return unit(summed(weights, language))


def summed(weights: Mapping[str, float], language: str | None) -> Vector:
    """Its length says how much the words mean."""
    weights = in_english(weights, language)
    rows = list(map(rows_of, weights))
    row_weights = np.fromiter(weights.values(), np.float32, len(rows)).repeat(list(map(len, rows)))
    return row_weights @ _model().table.take(list(chain.from_iterable(rows)), axis=0) if any(rows) else zeros()


def embed_all(bags: Sequence[Mapping[str, float]]) -> Vector:
    """`embed` for each bag of English words, in rows. For many small bags it is several times as fast."""
    return units(summed_all(bags))


def summed_all(bags: Sequence[Mapping[str, float]]) -> Vector:
    """Likewise for `summed`."""
    from scipy.sparse import csr_array  # It takes long to import, and a search never needs it.

    rows, table = [rows_of(word) for bag in bags for word in bag], _model().table
    bounds = np.cumsum([0, *map(len, rows)])
    weights = np.array([weight for bag in bags for weight in bag.values()], np.float32).repeat(np.diff(bounds))
    parts = weights, np.fromiter(chain.from_iterable(rows), np.intp), bounds[np.cumsum([0, *map(len, bags)])]
    return np.asarray(csr_array(parts, shape=(len(bags), len(table))) @ table)


@cache
def whole_words() -> frozenset[str]:
    """The words that the model has a row of its own for, in lower case."""
    return frozenset(piece[1:].lower() for piece in _model().vocabulary if piece.startswith("▁"))


def nearest_words(vector: Vector, count: int) -> dict[str, float]:
    """The whole words that are closest to a unit vector, with their cosines."""
    known, vectors = _word_vectors()
    cosines = vectors @ vector
    return {known[place]: float(cosines[place]) for place in np.argsort(-cosines, kind="stable")[:count].tolist()}


def embedding_table() -> Vector:
    """Only the rows that `rows_of` has named are sure to be filled."""
    return _model().table


def unit(vector: Vector) -> Vector:
    length = float(vector @ vector) ** 0.5
    return vector / np.float32(length) if length else vector


def units(rows: Vector) -> Vector:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    return np.asarray(rows / np.where(lengths, lengths, np.float32(1)))


def zeros() -> Vector:
    return np.zeros(DIMENSIONS, np.float32)


@memoised(100_000)
def rows_of(word: str) -> tuple[int, ...]:
    """The rows of the embedding table whose sum is an English word's vector."""
    # The model spells other scripts letter by letter, which would make any two Hindi texts look alike.
    if not word[0].isalpha() or (not word.isascii() and script(word) != "LATIN"):
        return ()
    # Words arrive case-folded but the model is cased: it knows "Africa" whole and "africa" only in pieces.
    model, whole = _model(), _whole_row(word)
    rows = (whole,) if whole else tuple([piece.id for piece in _pieces().tokenize(f"▁{word}")])
    for row in set(rows) - model.filled:
        model.table[row] = model.stored[row]
        model.filled.add(row)
    return rows


@cache
def _word_vectors() -> tuple[list[str], Vector]:
    known = sorted(word for word in whole_words() if len(word) > 2 and word.isascii() and word.isalpha())
    ids = list(map(_whole_row, known))
    vectors = _model().stored[[row for row in ids if row]].astype(np.float32)
    return list(compress(known, ids)), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _whole_row(word: str) -> int | None:
    vocabulary = _model().vocabulary
    return vocabulary.get(f"▁{word}") or vocabulary.get(f"▁{word.capitalize()}")


@cache
def _pieces() -> Any:
    """It takes three times as long to load as the vocabulary, and most queries have only whole words."""
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(_file(_TOKENIZER))).model


@cache
def _model() -> _Model:
    vocabulary = json.loads(_file(_TOKENIZER).read_bytes())["model"]["vocab"]
    stored = load_file(_file(_WEIGHTS))["embedding.weight"]
    return _Model(vocabulary, stored, np.zeros(stored.shape, np.float32), set())


def _file(name: str) -> Path:
    # Importing wordllama would be slow, and its loader goes to the network for a file that it already has.
    spec = find_spec("wordllama")
    if spec is None or spec.origin is None:
        raise TopicrawlError("The wordllama package is missing. Install topicrawl again, with its dependencies.")
    return Path(spec.origin).parent / name
