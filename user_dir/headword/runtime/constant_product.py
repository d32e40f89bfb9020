"""Multiply by a constant int8 matrix in ONNX Runtime, as numpy has no fast product of integers."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from headword.core.allocator import release_freed_memory
from headword.core.arrays import Floats
from headword.runtime.sessions import create_session

# One node, whose initializer `matrix` is left out. tests/runtime holds its source.
PRODUCT_GRAPH = Path(__file__).with_name("byte_product.onnx")
_ROW_RANGE = 63  # or sums of two products overflow 16 bits on processors without VNNI
# TensorProto(data_type=INT8, name="matrix", external_data={"location": "-"}, EXTERNAL), serialized
_MATRIX_FIELDS = b"\x10\x03B\x06matrixj\r\n\x08location\x12\x01-p\x01"


def quantize_rows(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Each row has its own scale, so its result is independent of the other rows."""
    scales = np.abs(rows).max(1, keepdims=True).clip(min=1e-20) / np.float32(_ROW_RANGE)
    return np.round(rows / scales).astype(np.int8), scales


class ConstantProduct:
    """ONNX Runtime packs an initializer for its kernel once, but an input at every call."""

    def __init__(self, matrix: NDArray[np.int8]) -> None:
        graph = PRODUCT_GRAPH.read_bytes() + _declare_matrix(matrix.shape)
        self._session = create_session(graph, {"matrix": matrix})
        release_freed_memory()  # or the unpacked copy stays resident, as a gap in the heap

    def multiply(self, rows: NDArray[np.int8], scales: Floats) -> Floats:
        inputs = {"rows": (rows + _ROW_RANGE).view(np.uint8), "scales": scales}
        products: Floats = self._session.run(None, inputs)[0]
        return products


def _declare_matrix(shape: tuple[int, ...]) -> bytes:
    """Serialize ModelProto.graph.initializer, which Protocol Buffers merge into the graph before
    it. The `onnx` package takes longer to import than a query takes."""
    tensor = _encode_field(1, b"".join(map(_encode_varint, shape))) + _MATRIX_FIELDS
    return _encode_field(7, _encode_field(5, tensor))


def _encode_field(number: int, payload: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _encode_varint(len(payload)) + payload


def _encode_varint(value: int) -> bytes:
    if value < 128:
        return bytes([value])
    return bytes([value & 127 | 128]) + _encode_varint(value >> 7)
