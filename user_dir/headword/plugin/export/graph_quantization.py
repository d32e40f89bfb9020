"""Quantize the weights of an exported graph to 8 bits."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_MIN_TENSOR_SIZE = 2**16  # weights; quantizing a smaller matrix saves too little
_MIN_ROW_COUNT = 256  # a shorter table is read at each step, and converting its rows is slow
_WEIGHT_RANGE = 64  # of 127, or sums of two products overflow 16 bits on processors without VNNI
_EMBEDDING_RANGE = 63  # 7 bits, so that the file compresses
_INTEGERS, _SCALES = ".integers", ".scales"


def quantize_graph(model: onnx.ModelProto) -> None:
    """Activations are scaled by row. ONNX Runtime's quantizer scales them by batch, which would
    make a clue's answers depend on the other clues."""
    graph = model.graph
    large = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in graph.initializer
        if len(tensor.dims) == 2
        and min(tensor.dims) > 1
        and np.prod(tensor.dims) >= _MIN_TENSOR_SIZE
    }
    nodes = []
    for node in graph.node:
        rewrite = _GraphRewriter(graph, node)
        if node.op_type == "Gather" and len(large.get(node.input[0], ())) >= _MIN_ROW_COUNT:
            rewrite.rewrite_gather(large[node.input[0]])
        elif node.op_type in ("MatMul", "Gemm") and node.input[1] in large:
            is_transposed = any(a.name == "transB" and a.i for a in node.attribute)
            rewrite.rewrite_matmul(large[node.input[1]], is_transposed)
        nodes += rewrite.nodes or [node]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


class _GraphRewriter:
    """Builds the nodes that replace one node."""

    def __init__(self, graph: onnx.GraphProto, node: onnx.NodeProto) -> None:
        self.graph, self.node = graph, node
        self.nodes: list[onnx.NodeProto] = []

    def rewrite_gather(self, table: NDArray[Any]) -> None:
        name = f"{self.node.input[0]}.rows"
        numbers, scales = self._store_rounded(
            name, *_quantize_tensor(table, _EMBEDDING_RANGE, axis=1)
        )
        rows = self._add_node("Cast", self._add_node("Gather", numbers, self.node.input[1]), to=1)
        self._add_node("Mul", rows, self._add_node("Gather", scales, self.node.input[1]))
        self.nodes[-1].output[0] = self.node.output[0]

    def rewrite_matmul(self, weights: NDArray[Any], is_transposed: bool) -> None:
        name = f"{self.node.input[1]}.{'transposed' if is_transposed else 'columns'}"
        integers, steps = _quantize_tensor(
            weights.T if is_transposed else weights, _WEIGHT_RANGE, axis=0
        )
        numbers, scales = self._store_rounded(name, integers, steps[0])
        rows, _, *bias = self.node.input
        peaks = self._add_node("ReduceMax", self._add_node("Abs", rows), axes=[-1])
        peaks = self._add_node("Max", peaks, np.array(1e-12, np.float32))
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        rounded = self._add_node("QuantizeLinear", self._add_node("Div", rows, peaks), step, zero)
        product = self._add_node(
            "MatMulIntegerToFloat", rounded, numbers, step, scales, zero, domain="com.microsoft"
        )
        product = self._add_node("Mul", product, peaks)
        if bias:
            self._add_node("Add", product, *bias)
        self.nodes[-1].output[0] = self.node.output[0]

    def _add_node(self, operation: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        output = f"{self.node.output[0]}.{len(self.nodes)}"
        names = [
            value if isinstance(value, str) else self._store_initializer(value) for value in inputs
        ]
        self.nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def _store_rounded(
        self, name: str, integers: NDArray[Any], scales: NDArray[Any]
    ) -> tuple[str, str]:
        return self._store_initializer(integers, name + _INTEGERS), self._store_initializer(
            scales, name + _SCALES
        )

    def _store_initializer(self, value: NDArray[Any], name: str = "") -> str:
        """A shared tensor is stored once. The default name is a hash of its content."""
        name = name or hashlib.sha256(value.tobytes()).hexdigest()[:16]
        if all(tensor.name != name for tensor in self.graph.initializer):
            self.graph.initializer.append(numpy_helper.from_array(value, name))
        return name


def _quantize_tensor(
    values: NDArray[Any], top: int, axis: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    scales = np.abs(values).max(axis, keepdims=True).clip(min=1e-12) / top
    return np.round(values / scales).astype(np.int8), scales.astype(np.float32)


def read_initializers(path: Path) -> dict[str, NDArray[Any]]:
    """Return a quantized graph's tensors as floats, under their names before quantization."""
    tensors = onnx.load(path, load_external_data=False).graph.initializer
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in tensors}
    for name in [name for name in arrays if name.endswith(_INTEGERS)]:
        original, _, layout = name.removesuffix(_INTEGERS).rpartition(".")
        values = arrays[name] * arrays[name.removesuffix(_INTEGERS) + _SCALES]
        arrays[original] = values.T if layout == "transposed" else values
    return arrays
