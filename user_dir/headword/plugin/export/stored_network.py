"""Record in a model directory how to rebuild its torch network, and rebuild it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from omegaconf import OmegaConf
from onnx import numpy_helper
from torch import Tensor

from headword.io.model_directory import ModelDirectory, save_network
from headword.plugin.export.graph_quantization import read_initializers

Graphs = Mapping[str, onnx.ModelProto]  # by file name, before quantization

# Options that only affect initialization. They may hold private paths.
_INITIALIZATION_OPTIONS = (
    "pretrained_encoder",
    "definition_files",
    "head_vectors",
    "gloss_vectors",
)
_SHAPE_STATE = ("encoder_shape", "widths")


def write_network(model: Any, task: Any, graphs: Graphs, directory: Path) -> None:
    initializers = {
        _get_key(numpy_helper.to_array(tensor)): (file_name, tensor.name)
        for file_name, graph in graphs.items()
        for tensor in graph.graph.initializer
    }
    locations, others = {}, {}
    for name, array in _select_parameters(model.state_dict().items()):
        if location := initializers.get(_get_key(array)):
            locations[name] = [*location, False]
        elif location := initializers.get(_get_key(array.T)):
            locations[name] = [*location, True]
        else:  # the exporter reorders an LSTM's gates
            others[name] = array
    config = OmegaConf.to_container(model.config, resolve=True, enum_to_str=True)
    assert isinstance(config, dict)
    network = {
        "config": {
            key: value for key, value in config.items() if key not in _INITIALIZATION_OPTIONS
        },
        "state": {
            key: value for key, value in task.state.state_dict.items() if key in _SHAPE_STATE
        },
        "parameters": locations,
    }
    save_network(directory, network, others)


def _select_parameters(state: Iterable[tuple[str, Tensor]]) -> list[tuple[str, NDArray[Any]]]:
    return [
        (name, tensor.numpy())
        for name, tensor in state
        if name != "fingerprint" and not name.startswith("head.answers.")
    ]


def _get_key(array: NDArray[Any]) -> tuple[tuple[int, ...], bytes]:
    return array.shape, array.tobytes()


def read_network(files: ModelDirectory) -> tuple[dict[str, Any], dict[str, Any], dict[str, Tensor]]:
    """Return the model's config, its task state, and all parameters but the answer vectors."""
    network, arrays = files.load_network()
    file_names = {file_name for file_name, _, _ in network["parameters"].values()}
    initializers = {name: read_initializers(files.path / Path(name).name) for name in file_names}
    for name, (file_name, initializer, is_transposed) in network["parameters"].items():
        array = initializers[file_name][initializer]
        arrays[name] = array.T if is_transposed else array
    return network["config"], network["state"], {k: torch.tensor(v) for k, v in arrays.items()}
