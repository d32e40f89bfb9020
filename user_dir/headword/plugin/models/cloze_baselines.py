"""The linear classifier and the BiLSTM of Lin, Mann and Menezes."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.models import register_model
from torch import nn

from headword.cloze.batch import ENTITY_ROWS
from headword.cloze.features import CANDIDATE_FEATURES, PAPER_FEATURES
from headword.core.alphabet import PAD
from headword.plugin.models.base import define_option
from headword.plugin.models.cloze_base import (
    ClozeModel,
    Inputs,
    ReaderOutput,
    RecurrentReaderConfig,
    build_word_embedding,
    normalize_over_entities,
)
from headword.plugin.modules.recurrent_encoders import read_directions, select_last_states


@dataclass
class LinearConfig(FairseqDataclass):
    overlap_features: bool = define_option(False, "add features of word overlap to the paper's")


@register_model("cloze_linear", dataclass=LinearConfig)
class LinearReader(ClozeModel):
    uses_features = True

    @classmethod
    def build_modules(cls, cfg: LinearConfig, task: Any) -> Self:
        model = cls()
        model.weigh = nn.Linear(CANDIDATE_FEATURES if cfg.overlap_features else PAPER_FEATURES, 1)
        nn.init.zeros_(model.weigh.weight)
        return model

    def forward(self, inputs: Inputs) -> ReaderOutput:
        logits = self.weigh(inputs["candidates"][..., : self.weigh.in_features])[..., 0]
        # There is no attention, so the mention with the most overlap is reported.
        return ReaderOutput(
            normalize_over_entities(logits, inputs), inputs["mentions"].sum(2).exp()
        )


@dataclass
class BilstmConfig(RecurrentReaderConfig):
    shuffle_entities: bool = define_option(
        False, "train on random entity numbers, in place of numbers by first appearance"
    )


@register_model("cloze_bilstm", dataclass=BilstmConfig)
class BilstmReader(ClozeModel):
    """Encodes `document ||| query`, and predicts an entity number from its last states."""

    @classmethod
    def build_modules(cls, cfg: BilstmConfig, task: Any) -> Self:
        model = cls()
        model.shuffles_entities = cfg.shuffle_entities
        model.separator = task.prepared.vocabulary.separator
        model.embedding, model.dropout = build_word_embedding(cfg, task), nn.Dropout(cfg.dropout)
        width = model.embedding.embedding_dim
        model.layers = nn.ModuleList(
            nn.LSTM(width, cfg.hidden_dim, batch_first=True) for _ in range(2)
        )
        # Chrono initialization (Tallec and Ollivier, 2018): the input gate closes as far as the
        # forget gate opens, so that a cell averages over a document and does not saturate.
        forget_bias = torch.linspace(1, 7, cfg.hidden_dim)
        for layer in model.layers:
            layer.bias_hh_l0.data[: 2 * cfg.hidden_dim] = torch.cat([-forget_bias, forget_bias])
        model.project = nn.Linear(2 * cfg.hidden_dim, width)
        return model

    def forward(self, inputs: Inputs) -> ReaderOutput:
        documents, queries = inputs["documents"][inputs["document_of"]], inputs["queries"]
        queries = torch.cat([torch.full_like(queries[:, :1], self.separator), queries], 1)
        indices = (documents != PAD).sum(1, keepdim=True) + torch.ones_like(queries).cumsum(1) - 1
        tokens = torch.cat([documents, torch.full_like(queries, PAD)], 1).scatter(
            1, indices, queries
        )
        mask = tokens != PAD
        states = read_directions(self.layers, self.dropout(self.embedding(tokens)), mask)
        summary = self.project(select_last_states(states, mask, self.layers[0].hidden_size))
        # The output layer is tied to the entities' input vectors.
        rows = inputs["entity_rows"].clamp(min=0) + (self.embedding.num_embeddings - ENTITY_ROWS)
        logits = (self.embedding(rows) @ summary[..., None])[..., 0]
        return ReaderOutput(
            normalize_over_entities(logits, inputs), (inputs["entities"] > 0).float()
        )
