"""What LaBSE makes of word pieces and of whole words."""

import hashlib
import sys
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

MODEL = "sentence-transformers/LaBSE"
_WORDS_A_FILE = 4096


def unit(rows):
    return rows / np.maximum(1e-9, np.linalg.norm(rows, axis=-1, keepdims=True))


class Labse:
    def __init__(self, cache: Path) -> None:
        self._cache, self._model = cache, SentenceTransformer(MODEL, device="cpu")
        vocabulary = self._model.tokenizer.get_vocab()
        self.pieces = sorted(vocabulary, key=vocabulary.get)
        """Single characters first, and then the others from the most frequent down."""
        table = self._model[0].auto_model.get_input_embeddings().weight.detach().numpy()
        self.inputs = unit(table - table.mean(axis=0))

    def summed_inputs(self, words):
        cut = self._model.tokenizer(words, add_special_tokens=False)["input_ids"]
        return unit(np.array([self.inputs[pieces].sum(axis=0) for pieces in cut]))

    def outputs(self, words):
        """Of the whole model, for each word alone. They are the slow part, so a second run finds them in the cache."""
        parts = []
        for start in range(0, len(words), _WORDS_A_FILE):
            some = words[start : start + _WORDS_A_FILE]
            path = self._cache / f"{hashlib.sha256(' '.join(some).encode()).hexdigest()[:20]}.npy"
            if not path.exists():
                print(f"{start:,} of {len(words):,} words", file=sys.stderr, flush=True)
                np.save(path, self._encode(some))
            parts.append(np.load(path))
        return np.vstack(parts).astype(np.float32)

    def _encode(self, words):
        """Words with the same number of pieces go together, so that nothing is padded."""
        sizes = np.array(list(map(len, self._model.tokenizer(words)["input_ids"])))
        vectors = np.zeros((len(words), self.inputs.shape[1]), np.float16)
        for size in set(sizes):
            places = np.flatnonzero(sizes == size)
            vectors[places] = self._model.encode([words[place] for place in places], batch_size=256)
        return vectors
