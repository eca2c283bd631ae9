"""Building an ONNX graph from a network's weights, with its matrix products in integers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from pipeline.vision.networks.tensors import Floats

Shapes = Mapping[str, Sequence[int | str]]  # of named values; text stands for any size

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

    def exact_linear(self, tokens: str, weight: Floats, bias: Floats) -> str:
        return self.add("Add", self.add("MatMul", tokens, weight.T), bias)

    def linear(self, tokens: str, weight: Floats, bias: Floats) -> str:
        """`tokens @ weight.T + bias` in integers, with a scale for each output."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / LARGEST_WEIGHT
        integers = np.rint(weight.T / scale).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", tokens, integers, scale, "", bias, domain=RUNTIME)

    def linear_by_token(self, tokens: str, weight: Floats, bias: Floats) -> str:
        """`linear` with a scale for each token too, so that a large one cannot drown the rest."""
        sizes = self.add("ReduceMax", self.add("Abs", tokens), axes=[-1])
        product = self.linear(self.add("Div", tokens, sizes), weight, np.zeros_like(bias))
        return self.add("Add", self.add("Mul", product, sizes), bias)

    def standardise(self, tokens: str, width: int) -> str:
        return self.add("LayerNormalization", tokens, np.ones(width, np.float32), epsilon=1e-6)

    def serialise(self, name: str, inputs: Shapes, outputs: Shapes) -> bytes:
        body = helper.make_graph(
            self.nodes, name, declare(inputs), declare(outputs), self.constants
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(body, opset_imports=versions, ir_version=8).SerializeToString()


def declare(shapes: Shapes) -> list[ValueInfoProto]:
    return [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in shapes.items()
    ]
