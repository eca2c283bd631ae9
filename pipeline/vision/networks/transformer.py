"""The layers of a transformer that normalises before each block, as part of an ONNX graph."""

from collections.abc import Iterable
from typing import NamedTuple

from pipeline.vision.networks.graph import RUNTIME, Graph
from pipeline.vision.networks.tensors import Floats, Weights

Affine = tuple[Floats, Floats]  # a weight, (outputs, inputs), and a bias

HEAD_WIDTH = 64


class Layer(NamedTuple):
    """Attention, then a perceptron. The norms' gains are folded into the products after them."""

    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    expand: Affine
    contract: Affine


def transform(
    graph: Graph, tokens: str, layers: Iterable[Layer], activation: str, spiky: bool = False
) -> str:
    """`spiky` is for networks in which a few tokens have far larger activations than the rest."""
    contract = graph.linear_by_token if spiky else graph.linear
    for layer in layers:
        width = len(layer.mix[1])
        even = graph.standardise(tokens, width)
        asked = [graph.linear(even, *part) for part in (layer.query, layer.key, layer.value)]
        tokens = graph.add("Add", tokens, graph.linear(attend(graph, width, *asked), *layer.mix))
        hidden = graph.linear(graph.standardise(tokens, width), *layer.expand)
        hidden = graph.add(activation, hidden, domain=RUNTIME)
        tokens = graph.add("Add", tokens, contract(hidden, *layer.contract))
    return tokens


def attend(graph: Graph, width: int, *inputs: str) -> str:
    return graph.add("MultiHeadAttention", *inputs, num_heads=width // HEAD_WIDTH, domain=RUNTIME)


def after_norm(weights: Weights, norm: str, linear: str) -> Affine:
    """Fold a norm's gain into the product after it: evenly sized inputs round better."""
    gain, shift = affine(weights, norm)
    weight, bias = affine(weights, linear)
    return weight * gain, (weight * shift).sum(axis=1) + bias


def affine(weights: Weights, name: str) -> Affine:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]
