"""SigLIP's two towers, and the head that sums up a picture, as ONNX graphs.

Tschannen et al., "SigLIP 2: Multilingual Vision-Language Encoders", 2025.

A few of its channels are far larger than the rest, which rounding to bytes would ruin. So the
towers work in a turned basis that spreads them out, as in QuaRot (Ashkboos et al., 2024).
"""

import numpy as np
from scipy.fft import dct, idct

from pipeline.vision.networks.graph import RUNTIME, Graph
from pipeline.vision.networks.tensors import Floats, Weights
from pipeline.vision.networks.transformer import (
    HEAD_WIDTH,
    Affine,
    Layer,
    affine,
    after_norm,
    attend,
    transform,
)


def build_picture_tower(weights: Weights) -> bytes:
    """From `patches`, (1, N, pixels of a patch), to their features, (1, N, width)."""
    graph = Graph()
    projection, bias = affine(weights, "vision_model.embeddings.patch_embedding")
    projection = projection.reshape(len(bias), -1).T
    positions = weights["vision_model.embeddings.position_embedding.weight"] + bias
    tokens = graph.add("Add", graph.add("MatMul", "patches", turn(projection)), turn(positions))
    features = tower(graph, tokens, weights, "vision_model", "post_layernorm")
    return graph.serialise(
        "picture",
        inputs={"patches": [1, len(positions), len(projection)]},
        outputs={features: [1, *positions.shape]},
    )


def build_picture_head(weights: Weights) -> bytes:
    """From `features` to an embedding of each of some parts of the picture, (1, parts, width).

    `hidden`, (1, 1, parts, N), is 0 for the patches of each part and very low for the others.
    """
    graph, head = Graph(), "vision_model.head"
    matrices = np.split(weights[f"{head}.attention.in_proj_weight"], 3)
    query, key, value = zip(
        matrices, np.split(weights[f"{head}.attention.in_proj_bias"], 3), strict=True
    )
    probe = weights[f"{head}.probe"] @ query[0].T + query[1]
    width = probe.shape[-1]
    column = graph.add("ReduceMax", "hidden", axes=[0, 3], keepdims=0)
    probes = graph.add("Add", graph.add("Unsqueeze", column, np.array([2])), probe)
    keys, values = (graph.exact_linear("features", *part) for part in (key, value))
    mixed = attend(graph, width, probes, keys, values, "", "", "hidden")
    pooled = graph.exact_linear(mixed, *affine(weights, f"{head}.attention.out_proj"))
    expand = after_norm(weights, f"{head}.layernorm", f"{head}.mlp.fc1")
    inner = graph.exact_linear(graph.standardise(pooled, width), *expand)
    inner = graph.add("FastGelu", inner, domain=RUNTIME)
    change = graph.exact_linear(inner, *affine(weights, f"{head}.mlp.fc2"))
    return graph.serialise(
        "head",
        inputs={"features": [1, "N", width], "hidden": [1, 1, "parts", "N"]},
        outputs={graph.add("Add", pooled, change): [1, "parts", width]},
    )


def build_words_tower(weights: Weights) -> bytes:
    """From the embeddings of a text's `tokens`, (1, N, width), to its own, (1, 1, width)."""
    graph = Graph()
    positions = weights["text_model.embeddings.position_embedding.weight"]
    width = positions.shape[1]
    tokens = graph.add("MatMul", graph.add("Add", "tokens", positions), turning(width))
    features = tower(graph, tokens, weights, "text_model", "final_layer_norm")
    last = graph.add("Gather", features, np.array([-1]), axis=1)
    embedding = graph.exact_linear(last, *affine(weights, "text_model.head"))
    return graph.serialise(
        "words", inputs={"tokens": [1, *positions.shape]}, outputs={embedding: [1, 1, width]}
    )


def tower(graph: Graph, tokens: str, weights: Weights, name: str, last_norm: str) -> str:
    """Take turned tokens through every layer, and turn them back."""
    prefix = f"{name}.encoder.layers."
    depth = sum(key.startswith(prefix) and key.endswith("norm1.bias") for key in weights)
    layers = (turned(layer(weights, f"{prefix}{number}")) for number in range(depth))
    gain, bias = affine(weights, f"{name}.{last_norm}")
    tokens = transform(graph, tokens, layers, "FastGelu", spiky=True)
    tokens = graph.add("MatMul", tokens, turning(len(gain)))
    return graph.add("LayerNormalization", tokens, gain, bias, epsilon=1e-6)


def layer(weights: Weights, name: str) -> Layer:
    return Layer(
        query=after_norm(weights, f"{name}.layer_norm1", f"{name}.self_attn.q_proj"),
        key=after_norm(weights, f"{name}.layer_norm1", f"{name}.self_attn.k_proj"),
        value=after_norm(weights, f"{name}.layer_norm1", f"{name}.self_attn.v_proj"),
        mix=affine(weights, f"{name}.self_attn.out_proj"),
        expand=after_norm(weights, f"{name}.layer_norm2", f"{name}.mlp.fc1"),
        contract=affine(weights, f"{name}.mlp.fc2"),
    )


def turned(plain: Layer) -> Layer:
    """The same layer for turned tokens. Each head's values are turned as well."""

    def reading(weight: Floats, bias: Floats, run: int | None = None) -> Affine:
        return turn(weight, run), bias

    def writing(weight: Floats, bias: Floats, run: int | None = None) -> Affine:
        return turn(weight.T, run).T, turn(bias, run)

    return Layer(
        query=reading(*plain.query),
        key=reading(*plain.key),
        value=writing(*reading(*plain.value), HEAD_WIDTH),
        mix=writing(*reading(*plain.mix, HEAD_WIDTH)),
        expand=reading(*plain.expand),
        contract=writing(*plain.contract),
    )


def turn(vectors: Floats, run: int | None = None) -> Floats:
    """Mix the last axis, or each `run` of its numbers. Doing so twice undoes it.

    It keeps a vector's mean and length, so norms work the same before and after.
    """
    runs = vectors.reshape(-1, run or vectors.shape[-1])
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), runs.shape[1])
    signs[0] = 1
    return idct(dct(runs, norm="ortho") * signs, norm="ortho").reshape(vectors.shape)


def turning(width: int) -> Floats:
    return turn(np.eye(width, dtype=np.float32))
