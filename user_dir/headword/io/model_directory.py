"""The directories that `headword export` writes, and `Solver` and `Reader` read."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats
from headword.core.errors import HeadwordError
from headword.core.lexicon import LexiconIds
from headword.io.manifest import DirectoryFormat
from headword.io.vocabulary_files import COUNTS_FILE, VocabularyFiles

MODEL_FORMAT = DirectoryFormat("model folder", 3, "headword export")
READER_FORMAT = DirectoryFormat("reader folder", 1, "headword export")
READER_FILE = "reader.onnx"
ENCODER_FILE, DECODER_FILE = "encoder.onnx", "decoder.onnx"
_CODES_FILE, _CODEBOOKS_FILE = "answer-codes.npy", "answer-codebooks.npy"
_RESIDUALS_FILE = "answer-residuals.npz"
_PRIOR_FILE = "answer-prior.npy"  # [entry], for a model with no decoder
_RERANKERS_FILE = "mixers.json"
_NETWORK_FILE, _PARAMETERS_FILE = "network.json", "parameters.npz"

ENCODER_INPUTS = ("tokens", "answer_lengths")  # a graph without the length token has only the first
MEMORY_INPUTS = ("tokens_memory", "mask", "clue_memory")
STEP_INPUTS = ("state", "clues", "parents", "symbols", "remaining")


def compress_counts(counts: NDArray[np.int32]) -> NDArray[np.uint8]:
    """Encode each count in one byte, as 16 log(1 + count)."""
    return np.round(16 * np.log1p(counts)).clip(max=255).astype(np.uint8)


def decompress_counts(counts: NDArray[np.uint8]) -> NDArray[np.float32]:
    return np.expm1(np.arange(256, dtype=np.float32) / 16)[counts]


class QuantizedTable(NamedTuple):
    """One stage of product quantization. An answer's vector is the sum of its stages."""

    codes: NDArray[np.uint8]  # [row, part]
    codebooks: NDArray[np.float16]  # [part, 256, dimension of a part]
    entries: LexiconIds | None = None  # [row]; None for the first stage, which has every entry


class ModelDirectory(VocabularyFiles):
    """Each `load_*` reads what the function `save_*` of the same name below wrote."""

    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, MODEL_FORMAT.read(path)
        self.has_head: bool = self.manifest["has_head"]
        self.has_decoder = DECODER_FILE in self.manifest["files"]

    def load_table(self) -> list[QuantizedTable]:
        codes = np.load(self.path / _CODES_FILE, mmap_mode="r")
        stages = [QuantizedTable(codes, np.load(self.path / _CODEBOOKS_FILE))]
        if _RESIDUALS_FILE in self.manifest["files"]:
            stages.append(QuantizedTable(**np.load(self.path / _RESIDUALS_FILE)))
        return stages

    def load_prior(self) -> Floats:
        prior: Floats = np.load(self.path / _PRIOR_FILE)
        return prior

    def load_counts(self) -> NDArray[np.uint8]:
        """[entry, training file], compressed. They are zero unless the model has both heads."""
        if COUNTS_FILE not in self.manifest["files"]:
            return np.zeros((len(self.lexicon), 1), np.uint8)
        counts: NDArray[np.uint8] = np.load(self.path / COUNTS_FILE)["counts"]
        return counts

    def load_rerankers(self) -> dict[str, Any]:
        is_stored = _RERANKERS_FILE in self.manifest["files"]
        return dict(json.loads((self.path / _RERANKERS_FILE).read_bytes())) if is_stored else {}

    def load_network(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        if _NETWORK_FILE not in self.manifest["files"]:
            raise HeadwordError(
                f"{self.path} has format 1, which does not record its architecture: use the "
                "checkpoint that it was exported from"
            )
        description = json.loads((self.path / _NETWORK_FILE).read_bytes())
        return description, dict(np.load(self.path / _PARAMETERS_FILE))


def save_table(directory: Path, stages: Sequence[QuantizedTable]) -> None:
    np.save(directory / _CODES_FILE, stages[0].codes)
    np.save(directory / _CODEBOOKS_FILE, stages[0].codebooks)
    for stage in stages[1:]:
        np.savez(directory / _RESIDUALS_FILE, **stage._asdict())


def save_prior(directory: Path, prior: Floats) -> None:
    np.save(directory / _PRIOR_FILE, prior)


def save_counts(directory: Path, counts: NDArray[np.uint8]) -> None:
    np.savez_compressed(directory / COUNTS_FILE, counts=counts)


def save_rerankers(directory: Path, weights: Mapping[str, Any]) -> None:
    (directory / _RERANKERS_FILE).write_text(json.dumps(weights))


def save_network(
    directory: Path, description: Mapping[str, Any], parameters: Mapping[str, NDArray[Any]]
) -> None:
    """Store the architecture, each parameter's location in a graph, and the other parameters."""
    (directory / _NETWORK_FILE).write_text(json.dumps(description))
    np.savez(directory / _PARAMETERS_FILE, allow_pickle=False, **parameters)
