"""A small ONNX graph writer, in which a node is a function call and an array is a constant."""

from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from sightmark.arrays import Array, Floats

Value: TypeAlias = str  # the name of an input, a constant or a node's output

OPSET = 20  # the first with Gelu
IR_VERSION = 9  # fixed, so that the bytes do not depend on the version of onnx


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: Value | Array, output: Value | None = None, **attributes: Any) -> Value:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = output or f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def reshape(self, value: Value, *shape: int) -> Value:
        return self.node("Reshape", value, np.array(shape, np.int64))

    def transpose(self, value: Value, *axes: int) -> Value:
        return self.node("Transpose", value, perm=axes)

    def quantised(self, matrix: Floats) -> Value:
        """A constant (inputs, outputs), stored as 8-bit integers with a scale for each output."""
        scale = np.maximum(np.abs(matrix).max(axis=0) / 127, np.finfo(np.float32).tiny)
        levels = np.rint(matrix / scale).astype(np.int8)
        return self.node("DequantizeLinear", levels, scale, np.zeros(len(scale), np.int8), axis=1)

    def to_bytes(self, *, inputs: dict[Value, list[int]], outputs: dict[Value, list[int]], notice: str) -> bytes:
        """The ONNX file. `inputs` and `outputs` give the shapes of float tensors."""
        graph = helper.make_graph(self._nodes, "sightmark", _declare(inputs), _declare(outputs), self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, doc_string=notice)
        return bytes(model.SerializeToString(deterministic=True))

    def _constant(self, array: Array) -> Value:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _declare(shapes: dict[Value, list[int]]) -> list[onnx.ValueInfoProto]:
    return [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in shapes.items()]
