"""Create ONNX Runtime sessions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray


def create_session(
    graph: Path | bytes, external_initializers: Mapping[str, NDArray[Any]] | None = None
) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the graphs are small; batches are spread over threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # shapes seldom repeat
    options.enable_cpu_mem_arena = False  # it would keep the peak of every thread
    if external_initializers:
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, external_initializers.values())]
        options.add_external_initializers([*external_initializers], values)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
