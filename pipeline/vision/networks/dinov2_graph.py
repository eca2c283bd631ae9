"""DINOv2's vision transformer as an ONNX graph, built from its published weights.

Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", TMLR, 2024.
"""

from pipeline.vision.networks.graph import Graph
from pipeline.vision.networks.tensors import Weights
from pipeline.vision.networks.transformer import Affine, Layer, affine, after_norm, transform


def build(weights: Weights) -> bytes:
    """Return a serialised model that reads one photo.

    Its inputs are `patches`, (1, N, pixels of a patch), and the `positions` to add to them,
    (1, N, width). Its output has the shape of `positions`.
    """
    graph = Graph()
    gain, bias = affine(weights, "layernorm")
    projection = weights["embeddings.patch_embeddings.projection.weight"].reshape(len(gain), -1)
    tokens = graph.add("Add", graph.add("MatMul", "patches", projection.T), "positions")
    depth = sum(name.endswith(".norm1.weight") for name in weights)
    layers = (layer(weights, f"encoder.layer.{number}") for number in range(depth))
    tokens = transform(graph, tokens, layers, "Gelu")
    features = graph.add("LayerNormalization", tokens, gain, bias, epsilon=1e-6)
    return graph.serialise(
        "dinov2",
        inputs={"patches": [1, "N", projection.shape[1]], "positions": [1, "N", len(gain)]},
        outputs={features: [1, "N", len(gain)]},
    )


def layer(weights: Weights, name: str) -> Layer:
    def before_scale(linear: str, scale: str) -> Affine:
        weight, bias = affine(weights, f"{name}.{linear}")
        factor = weights[f"{name}.{scale}.lambda1"]
        return weight * factor[:, None], bias * factor

    return Layer(
        query=after_norm(weights, f"{name}.norm1", f"{name}.attention.attention.query"),
        key=after_norm(weights, f"{name}.norm1", f"{name}.attention.attention.key"),
        value=after_norm(weights, f"{name}.norm1", f"{name}.attention.attention.value"),
        mix=before_scale("attention.output.dense", "layer_scale1"),
        expand=after_norm(weights, f"{name}.norm2", f"{name}.mlp.fc1"),
        contract=before_scale("mlp.fc2", "layer_scale2"),
    )
