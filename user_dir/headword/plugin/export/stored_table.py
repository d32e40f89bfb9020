"""Write a retrieval head's answer vectors into a model directory, and read them back."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from headword.decoding.network import UNKNOWN_LENGTH
from headword.io.model_directory import (
    ModelDirectory,
    QuantizedTable,
    save_table,
)
from headword.plugin.export.product_quantization import (
    Quantizer,
    compute_rotation,
    decode_vectors,
    select_part_dim,
    select_refined_entries,
)
from headword.plugin.models.answer_vectors import encode_texts
from headword.plugin.modules.retrieval_head import StandaloneRetrievalHead

CODEBOOKS_STATE = "codebooks"  # in the task state of a checkpoint made from a model directory
_SAMPLED_CLUES, _MIN_CLUES_PER_AXIS = 4096, 8


def write_table(model: Any, task: Any, directory: Path) -> None:
    """It may rotate the head's projection, so the graphs are written afterwards."""
    head, table = model.head, model.head.get_vectors(UNKNOWN_LENGTH).float()
    # New codebooks would add their error to that of the codebooks which the vectors came from.
    stored = task.state.state_dict.get(CODEBOOKS_STATE, [])
    part_dim = stored[0].shape[2] if stored else select_part_dim(*table.shape)
    weights = torch.ones(table.shape[1])
    if not stored and part_dim > 1 and (clues := _encode_sample(model, task)) is not None:
        # The tanh of a standalone head does not commute with a rotation.
        if not isinstance(head, StandaloneRetrievalHead):
            rotation = compute_rotation(clues, table, part_dim)
            head.rotate_output(rotation)
            table, clues = table @ rotation, clues @ rotation
        weights = clues.square().mean(0).sqrt().clamp(min=1e-4)

    def quantize(vectors: Tensor, stage: int) -> tuple[Tensor, Tensor]:
        if stage < len(stored):
            quantizer = Quantizer(stored[stage], weights.view(-1, 1, part_dim))
        else:
            quantizer = Quantizer.from_vectors(vectors, weights, part_dim)
        return quantizer.encode(vectors), quantizer.codebooks

    codes, codebooks = quantize(table, 0)
    stages = [QuantizedTable(codes.numpy(), codebooks.half().numpy())]
    if len(stored) != 1 and len(entries := select_refined_entries(head.prior, len(codebooks))):
        codes, codebooks = quantize(table[entries] - decode_vectors(codes[entries], codebooks), 1)
        stages.append(QuantizedTable(codes.numpy(), codebooks.half().numpy(), entries.numpy()))
    save_table(directory, stages)


def _encode_sample(model: Any, task: Any) -> Tensor | None:
    """Encode training clues, if there are enough to estimate their principal axes."""
    if task.prepared.splits.get("train", 0) < _MIN_CLUES_PER_AXIS * model.head.project.out_features:
        return None
    clues = task.load_clue_tokens("train")
    tokens = [clues[row].tolist() for row in range(0, len(clues), 1 + len(clues) // _SAMPLED_CLUES)]
    vectors: Tensor = model.head(encode_texts(model.encoder, tokens, UNKNOWN_LENGTH))
    return vectors


def read_answer_vectors(files: ModelDirectory) -> tuple[Tensor, list[Tensor]]:
    """Return the vectors, and the codebooks of each stage."""
    stages = files.load_table()
    codebooks = [torch.from_numpy(stage.codebooks).float() for stage in stages]
    table = decode_vectors(torch.tensor(stages[0].codes), codebooks[0])
    for stage, residual_codebooks in zip(stages[1:], codebooks[1:], strict=True):
        residuals = decode_vectors(torch.from_numpy(stage.codes), residual_codebooks)
        table[torch.from_numpy(stage.entries)] += residuals
    return table, codebooks
