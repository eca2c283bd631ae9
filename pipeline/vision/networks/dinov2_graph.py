"""DINOv2's vision transformer as an ONNX graph, built from its published weights.

Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", TMLR, 2024.
"""

from pipeline.vision.networks.graph import RUNTIME, Floats, Graph, Weights

HEAD_WIDTH = 64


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
    return graph.serialise(
        "dinov2",
        inputs={"patches": [1, "N", projection.shape[1]], "positions": [1, "N", len(gain)]},
        outputs={features: [1, "N", len(gain)]},
    )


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
