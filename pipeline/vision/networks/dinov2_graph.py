"""DINOv2's vision transformer as an ONNX graph, built from its published weights.

Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", TMLR, 2024.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]

HEAD_WIDTH = 64
RUNTIME = "com.microsoft"  # ONNX Runtime's own fused operators
# Processors without VNNI add pairs of byte products in 16 bits. With weights of seven bits,
# 2 * 255 * 63 still fits, so they get the same sums as any other processor.
LARGEST_WEIGHT = 63


class Graph:
    """Collects nodes and constants, and names the values that flow between them."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def linear(self, tokens: str, weight: Floats, bias: Floats) -> str:
        """`tokens @ weight.T + bias` in integers, with a scale for each output."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / LARGEST_WEIGHT
        integers = np.rint(weight.T / scale).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", tokens, integers, scale, "", bias, domain=RUNTIME)

    def standardise(self, tokens: str, width: int) -> str:
        return self.add("LayerNormalization", tokens, np.ones(width, np.float32), epsilon=1e-6)


def build(weights: Weights) -> bytes:
    """Return a serialised model that reads one photo.

    Its inputs are `patches`, (1, N, pixels of a patch), and the `positions` to add to them,
    (1, N, width). Its output has the shape of `positions`.
    """
    graph = Graph()
    gain, bias = affine(weights, "layernorm")
    projection = weights["embeddings.patch_embeddings.projection.weight"].reshape(len(gain), -1)
    tokens = graph.add("Add", graph.add("MatMul", "patches", projection.T), "positions")
    for number in range(sum(name.endswith(".norm1.weight") for name in weights)):
        layer = f"encoder.layer.{number}"
        for block in (attention, perceptron):
            change = block(graph, graph.standardise(tokens, len(gain)), weights, layer)
            tokens = graph.add("Add", tokens, change)
    features = graph.add("LayerNormalization", tokens, gain, bias, epsilon=1e-6)

    widths = {"patches": projection.shape[1], "positions": len(gain), features: len(gain)}
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "N", width])
        for name, width in widths.items()
    )
    body = helper.make_graph(graph.nodes, "dinov2", inputs, [output], graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    return helper.make_model(body, opset_imports=versions, ir_version=8).SerializeToString()


def attention(graph: Graph, tokens: str, weights: Weights, layer: str) -> str:
    query, key, value = (
        graph.linear(tokens, *with_norm(weights, layer, "norm1", f"attention.attention.{part}"))
        for part in ("query", "key", "value")
    )
    weight, bias = with_scale(weights, layer, "attention.output.dense", "layer_scale1")
    heads = len(bias) // HEAD_WIDTH
    mixed = graph.add("MultiHeadAttention", query, key, value, num_heads=heads, domain=RUNTIME)
    return graph.linear(mixed, weight, bias)


def perceptron(graph: Graph, tokens: str, weights: Weights, layer: str) -> str:
    hidden = graph.linear(tokens, *with_norm(weights, layer, "norm2", "mlp.fc1"))
    hidden = graph.add("Gelu", hidden, domain=RUNTIME)
    return graph.linear(hidden, *with_scale(weights, layer, "mlp.fc2", "layer_scale2"))


def with_norm(weights: Weights, layer: str, norm: str, linear: str) -> tuple[Floats, Floats]:
    """Fold a norm's gain into the product after it: evenly sized inputs round better."""
    gain, shift = affine(weights, f"{layer}.{norm}")
    weight, bias = affine(weights, f"{layer}.{linear}")
    return weight * gain, (weight * shift).sum(axis=1) + bias


def with_scale(weights: Weights, layer: str, linear: str, scale: str) -> tuple[Floats, Floats]:
    """Fold a layer scale into the product before it."""
    weight, bias = affine(weights, f"{layer}.{linear}")
    factor = weights[f"{layer}.{scale}.lambda1"]
    return weight * factor[:, None], bias * factor


def affine(weights: Weights, name: str) -> tuple[Floats, Floats]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]
