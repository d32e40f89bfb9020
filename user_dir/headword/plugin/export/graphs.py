"""Write torch modules as quantised ONNX graphs, into an exported directory."""

import io
import logging
import warnings
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from headword.core.package import VERSION
from headword.io.manifest import DirectoryFormat
from headword.plugin.export.graph_quantization import quantize_graph

logger = logging.getLogger(__name__)

_OPSET = 17


@contextmanager
def open_export(
    directory_format: DirectoryFormat, out: Path, fields: dict[str, Any]
) -> Iterator[Path]:
    fields = {"headword": VERSION, **fields}
    with directory_format.open_for_writing(out, fields) as directory, torch.no_grad():
        yield directory
        fields["sizes"] = {path.name: path.stat().st_size for path in sorted(directory.iterdir())}
    logger.info(f"Wrote {out}: {sum(fields['sizes'].values()) / 1e6:.1f} MB")


def write_graph(
    module: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    path: Path,
    widths: Container[str] | None = None,
) -> onnx.ModelProto:
    """Every axis varies but the last of `widths`, which by default are the float tensors.

    Returns the graph before quantization.
    """
    tensors = {**inputs, **dict(zip(outputs, module(*inputs.values()), strict=True))}
    axes = {}
    for name, tensor in tensors.items():
        has_width = tensor.is_floating_point() if widths is None else name in widths
        axes[name] = {axis: f"{name}_{axis}" for axis in range(tensor.dim() - has_width)}
    graph: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The tracing exporter is fast, and leaves no source paths in the graph.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            graph,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    quantize_graph(model)
    onnx.save(model, path)
    return onnx.load_from_string(graph.getvalue())
