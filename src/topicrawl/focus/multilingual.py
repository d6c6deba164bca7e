"""A second opinion on text that is not English, beside the glossary's, from a multilingual sentence model.

A linear map from the model's space to ours is fitted on English phrases, which both understand. English text never
needs the model, so it is as quick as without it, and all that was tuned on English holds.
"""

import os
import random
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np

from topicrawl.errors import InputError
from topicrawl.focus.features import described
from topicrawl.focus.outline import built_in_outline
from topicrawl.text.common_words import telling_words
from topicrawl.text.embeddings import Vector, unit
from topicrawl.text.glossary import is_read_as_english, language_of_words
from topicrawl.text.words import words

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_PHRASES_A_NODE = 4
_RIDGE = 0.1
_GLOSSARY = 0.7  # The weight of the glossary's vector, beside the model's.


def is_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def is_english(text: str) -> bool:
    language = language_of_words(found := words(text))
    return 2 * sum(is_read_as_english(word, language) for word in found) >= len(found)


class MultilingualModel:
    def __init__(self, model: str, mapping: Vector | None = None) -> None:
        """`model` is a name on Hugging Face, or a folder. Without a `mapping`, one is fitted, in about ten seconds."""
        self._name = model
        self.mapping = self._fit() if mapping is None else mapping

    def vector(self, text: str, language: str | None, own: Vector) -> Vector:
        """`own` is what the default install makes of the text."""
        is_foreign = language != "en" if language else not is_english(text)
        return unit(self.vectors([text])[0] + _GLOSSARY * own) if text and is_foreign else own

    def vectors(self, texts: Sequence[str]) -> Vector:
        mapped = self._encode(texts) @ self.mapping
        return np.asarray(mapped / np.linalg.norm(mapped, axis=1, keepdims=True), np.float32)

    def _fit(self) -> Vector:
        chance, phrases = random.Random(0), []
        for node in built_in_outline():
            own = telling_words(text := node.text)
            phrases += [text, *own, *(", ".join(chance.choices(own, k=4)) for _ in range(_PHRASES_A_NODE))]
        phrases = list(dict.fromkeys(phrases))
        theirs, ours = self._encode(phrases), np.array(list(map(described, phrases)))
        return np.linalg.solve(theirs.T @ theirs + _RIDGE * np.eye(theirs.shape[1]), theirs.T @ ours).astype(np.float32)

    def _encode(self, texts: Sequence[str]) -> Vector:
        return np.asarray(
            self._model.encode(list(texts), batch_size=128, normalize_embeddings=True, show_progress_bar=False)
        )

    @cached_property
    def _model(self) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        problem: Exception | None = None
        for is_local in True, False:  # A model that is on this machine needs no request.
            try:
                return SentenceTransformer(self._name, device="cpu", local_files_only=is_local)
            except (OSError, ValueError) as error:
                problem = error
        cause = str(problem).partition("\n")[0]
        raise InputError(f"Cannot load the model {self._name} ({cause}). Check --multilingual, or set it to off.")
