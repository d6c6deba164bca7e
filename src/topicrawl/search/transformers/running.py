"""Loads a transformer from Hugging Face or a folder, and runs it through ONNX Runtime."""

import json
import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from xxhash import xxh3_64_hexdigest

from topicrawl.errors import InputError, MissingExtraError
from topicrawl.text.embeddings import Vector, unit

_MAX_TOKENS = 192
_TOKENS = "tokenizer.json"
_FILES = [_TOKENS, "config.json", "1_Pooling/config.json"]
_WEIGHTS, _GRAPHS = "model.safetensors", ["model.onnx", "onnx/model.onnx"]


class Transformer:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(graph := _graph_in(folder), options, ["CPUExecutionProvider"])
        self.identity = xxh3_64_hexdigest(graph)
        self._inputs = [one.name for one in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENS))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        pooling = folder / "1_Pooling" / "config.json"
        self._pools_first = pooling.is_file() and bool(json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))
        self.is_reranker = self._run("a", "b").size == 1

    def vector(self, text: str) -> Vector:
        states = np.atleast_2d(self._run(text))
        return unit(states[0] if self._pools_first else states.mean(axis=0))

    def log_odds(self, query: str, text: str) -> float:
        return float(self._run(query, text)[0])

    def _run(self, text: str, pair: str | None = None) -> Vector:
        tokens = self._tokenizer.encode(_valid(text), None if pair is None else _valid(pair))
        known = {
            "input_ids": tokens.ids,
            "token_type_ids": tokens.type_ids,
            "attention_mask": tokens.attention_mask,
            "position_ids": range(len(tokens.ids)),
        }
        return np.asarray(
            self._session.run(None, {name: np.array([known[name]], np.int64) for name in self._inputs})[0][0]
        )


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


@lru_cache(maxsize=4)
def load(name: str) -> Transformer:
    """`name` is one on Hugging Face, or a folder."""
    if not all(map(find_spec, ["huggingface_hub", "onnx", "onnxruntime"])):
        raise MissingExtraError("Search with transformers", "answers")
    try:
        return Transformer(folder if (folder := Path(name).expanduser()).is_dir() else _downloaded(name))
    except Exception as error:  # Those of ONNX Runtime, safetensors and tokenizers have no closer base class.
        cause = str(error).strip().partition("\n")[0][:300]
        raise InputError(
            f"Cannot load the model {name} ({cause}). Check the name, or give a folder that holds it."
        ) from error


def _downloaded(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    def has_model(folder: Path) -> bool:
        return (folder / _TOKENS).is_file() and (
            _has_known_weights(folder) or any((folder / file).is_file() for file in _GRAPHS)
        )

    for is_local in True, False:  # A model that is on this machine needs no request.
        for files in [_WEIGHTS], _GRAPHS:
            try:
                folder = Path(snapshot_download(name, allow_patterns=[*_FILES, *files], local_files_only=is_local))
            except OSError:
                if is_local:
                    continue
                raise
            if has_model(folder):
                return folder
    return folder


def _has_known_weights(folder: Path) -> bool:
    from topicrawl.search.transformers.bert import FAMILIES

    config = folder / "config.json"
    return (
        (folder / _WEIGHTS).is_file()
        and config.is_file()
        and json.loads(config.read_bytes()).get("model_type") in FAMILIES
    )


def _graph_in(folder: Path) -> bytes:
    from topicrawl.search.transformers.bert import graph_of

    if _has_known_weights(folder):
        return graph_of(json.loads((folder / "config.json").read_bytes()), load_file(folder / _WEIGHTS))
    for file in _GRAPHS:
        if (folder / file).is_file():
            return (folder / file).read_bytes()
    raise ValueError(f"it has neither a model.onnx, nor BERT's or RoBERTa's weights in {_WEIGHTS}")
