"""Writes the weights of a BERT or RoBERTa encoder as an ONNX graph, for one text at a time.

Most models are published only as weights, and the usual exporter needs PyTorch. The matrices become 8-bit integers.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

FAMILIES = ("bert", "roberta", "xlm-roberta")
_RUNTIME = "com.microsoft"  # The operators that ONNX Runtime adds to the standard.
_MAX_WEIGHT = 63  # Seven bits: processors without VNNI overflow with eight.


def graph_of(config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> bytes:
    """It gives the logits if the model has a classifier, and else a vector for each token."""
    if config.get("hidden_act") != "gelu" or config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("its layers are not BERT's")
    graph = _Graph(config, {name.removeprefix("bert.").removeprefix("roberta."): weights[name] for name in weights})
    states = graph.embedded()
    for layer in range(config["num_hidden_layers"]):
        states = graph.encoded(states, f"encoder.layer.{layer}")
    return graph.finished(graph.classified(states))


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        self._config, self._weights = config, weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embedded(self) -> str:
        first = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        places = self._node("Add", "position_ids", self._constant(np.array(first, np.int64)))
        kinds = "token_type_ids"
        if self._config["type_vocab_size"] == 1:
            kinds = self._node("Sub", kinds, kinds)
        words, places, kinds = (
            self._node("Gather", self._weight(f"embeddings.{table}_embeddings.weight"), ids)
            for table, ids in [("word", "input_ids"), ("position", places), ("token_type", kinds)]
        )
        return self._normalised(words, self._node("Add", places, kinds), "embeddings")

    def encoded(self, states: str, layer: str) -> str:
        parts = [self._dense(states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        heard = self._node("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=self._config["num_attention_heads"])
        heard = self._dense(heard, f"{layer}.attention.output.dense")
        states = self._normalised(heard, states, f"{layer}.attention.output")
        inner = self._node("Gelu", self._dense(states, f"{layer}.intermediate.dense"), domain=_RUNTIME)
        return self._normalised(self._dense(inner, f"{layer}.output.dense"), states, f"{layer}.output")

    def classified(self, states: str) -> str:
        for pooler, last in ("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"):
            if f"{last}.weight" in self._weights:
                first = self._node("Gather", states, self._constant(np.array(0, np.int64)), axis=1)
                return self._dense(self._node("Tanh", self._dense(first, pooler)), last)
        return states

    def finished(self, result: str) -> bytes:
        names = "input_ids", "token_type_ids", "position_ids"
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _dense(self, values: str, name: str) -> str:
        matrix = self._weights[f"{name}.weight"].astype(np.float32).T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-8) / _MAX_WEIGHT
        packed = map(self._constant, [np.rint(matrix / scales).astype(np.int8), scales])
        return self._node("DynamicQuantizeMatMul", values, *packed, "", self._weight(f"{name}.bias"), domain=_RUNTIME)

    def _normalised(self, values: str, skipped: str, name: str) -> str:
        shape = [self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")]
        total = self._node("Add", values, skipped)
        return self._node("LayerNormalization", total, *shape, epsilon=self._config["layer_norm_eps"])

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name].astype(np.float32, copy=False))

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, name := f"constant{len(self._constants)}"))
        return name

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [name := f"node{len(self._nodes)}"], **attributes))
        return name
