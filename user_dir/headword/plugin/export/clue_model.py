"""`headword export`: a checkpoint and its prepared directory to a model directory."""

import logging
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from headword.core.alphabet import END, UNKNOWN
from headword.io.model_directory import (
    DECODER_FILE,
    ENCODER_FILE,
    ENCODER_INPUTS,
    MEMORY_INPUTS,
    MODEL_FORMAT,
    STEP_INPUTS,
    save_counts,
    save_prior,
    save_rerankers,
)
from headword.io.vocabulary_files import LEXICON_FILE
from headword.plugin.export.graphs import open_export, write_graph
from headword.plugin.export.stored_network import Graphs, write_network
from headword.plugin.export.stored_table import write_table
from headword.plugin.modules.decoders import Memory
from headword.ranking.pipeline import RankingPipeline
from headword.ranking.retrieval import Retriever

logger = logging.getLogger(__name__)


def export_model(model: Any, task: Any, out: Path) -> None:
    prepared, predictor = task.prepared, model.build_predictor(task)
    fields = {
        "tokenizer": prepared.manifest["tokenizer"],
        "has_head": hasattr(model, "head"),
        "answers": len(predictor.lexicon),
    }
    with open_export(MODEL_FORMAT, out, fields) as directory:
        prepared.copy_vocabulary(directory)
        (directory / LEXICON_FILE).write_bytes(predictor.lexicon.cased_lines)
        if fields["has_head"]:
            logger.info("Quantising the answer vectors")
            write_table(model, task, directory)
        logger.info("Exporting the network")
        write_network(model, task, _write_graphs(model, directory), directory)
        if isinstance(predictor, Retriever):
            save_prior(directory, predictor.prior)
        if isinstance(predictor, RankingPipeline):
            save_counts(directory, predictor.counts)
            predictor.inverted_index.save(directory)
            save_rerankers(directory, task.state.state_dict.get("mixers", {}))
            if not predictor.rerankers:
                logger.info("The probabilities are not calibrated: see `headword calibrate`")


class _EncoderGraph(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Tensor, answer_lengths: Tensor) -> tuple[Tensor, ...]:
        encoding = self.model.encoder(tokens, None, answer_lengths)
        vectors = [self.model.head(encoding.summary)] if hasattr(self.model, "head") else []
        if not hasattr(self.model, "decoder"):
            return tuple(vectors)
        memory, state = self.model.decoder.project_encoder_output(encoding)
        return *memory, state, *vectors


class _DecoderStepGraph(nn.Module):
    def __init__(self, decoder: Any) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, *inputs: Tensor) -> Any:
        split = len(MEMORY_INPUTS)
        return self.decoder.step(Memory(*inputs[:split]), *inputs[split:])


def _write_graphs(model: Any, directory: Path) -> Graphs:
    tokens, lengths = torch.tensor([[UNKNOWN, UNKNOWN, END]] * 2), torch.arange(2)
    memory_names = (*MEMORY_INPUTS, "state") if hasattr(model, "decoder") else ()
    outputs = _EncoderGraph(model)(tokens, lengths)
    names = (*memory_names, "vectors")[: len(outputs)]
    inputs = dict(zip(ENCODER_INPUTS, (tokens, lengths), strict=True))
    graphs = {
        ENCODER_FILE: write_graph(_EncoderGraph(model), inputs, names, directory / ENCODER_FILE)
    }
    if memory_names:
        clues, parents = torch.arange(2), torch.zeros(2, 3, dtype=torch.int64)
        example = [*outputs[: len(memory_names)], clues, parents, parents + END, clues + 1]
        inputs = dict(zip((*MEMORY_INPUTS, *STEP_INPUTS), example, strict=True))
        step, names = _DecoderStepGraph(model.decoder), ("probabilities", "next_state")
        graphs[DECODER_FILE] = write_graph(step, inputs, names, directory / DECODER_FILE)
    return graphs
