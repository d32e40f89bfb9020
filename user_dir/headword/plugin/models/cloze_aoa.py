"""Attention-over-Attention (Cui et al., 2017), plain or with match features."""

import copy
from dataclasses import dataclass
from typing import Any, Self

import torch
from fairseq.dataclass import ChoiceEnum
from fairseq.models import register_model
from torch import Tensor, nn
from torch.nn import functional

from headword.cloze.batch import ENTITY_ROWS
from headword.cloze.features import CANDIDATE_FEATURES, MENTION_FEATURES
from headword.core.alphabet import PAD
from headword.plugin.models.base import define_option
from headword.plugin.models.cloze_base import (
    IMPOSSIBLE,
    ClozeModel,
    Inputs,
    ReaderOutput,
    RecurrentReaderConfig,
    build_word_embedding,
    normalize_over_entities,
)
from headword.plugin.modules.recurrent_encoders import read_directions

Cell: Any = ChoiceEnum(["gru", "lstm"])
_OFFSETS = 8  # the distances from the blank that have their own embedding


@dataclass
class AttentionConfig(RecurrentReaderConfig):
    cell: Cell = define_option("gru", "gru, or lstm, which trains several times faster on a CPU")
    window: int = define_option(0, "read a document in stretches of so many words: faster on a CPU")
    bilinear: bool = define_option(
        False, "match states through a learned matrix, not a dot product"
    )
    attention_sum: bool = define_option(
        False, "attend from the blank alone: the Attention Sum reader"
    )
    match_features: bool = define_option(
        False, "tell the network which words match, and how entities fit"
    )
    second_softmax: bool = define_option(
        False, "ablation: put the attention through another softmax"
    )
    first_mention_only: bool = define_option(
        False, "ablation: do not sum over an entity's mentions"
    )


@register_model("cloze_aoa", dataclass=AttentionConfig)
class AttentionReader(ClozeModel):
    def __init__(self, cfg: AttentionConfig, embedding: nn.Embedding, blank: int) -> None:
        super().__init__()
        self.embedding, self.dropout, self.blank = embedding, nn.Dropout(cfg.dropout), blank
        self.uses_features, self.attention_sum = cfg.match_features, cfg.attention_sum
        self.second_softmax, self.first_mention_only = cfg.second_softmax, cfg.first_mention_only
        self.window = cfg.window
        width, hidden = embedding.embedding_dim, cfg.hidden_dim
        if cfg.match_features:
            self.evidence, width = _FeatureScorer(width, hidden, cfg.dropout), hidden
        cell = nn.GRU if str(cfg.cell) == "gru" else nn.LSTM
        self.document_layers = nn.ModuleList(cell(width, hidden, batch_first=True) for _ in "fb")
        for name, weights in self.document_layers.named_parameters():
            for gate in weights.data.split(hidden) if "weight" in name else ():
                nn.init.orthogonal_(gate)
        # Identical initialization gives similar words in similar contexts a high initial match.
        self.query_layers = copy.deepcopy(self.document_layers)
        self.match: nn.Module = nn.Identity()
        if cfg.bilinear:
            self.match = nn.Linear(2 * hidden, 2 * hidden, bias=False)
            nn.init.eye_(self.match.weight)

    @classmethod
    def build_modules(cls, cfg: AttentionConfig, task: Any) -> Self:
        return cls(cfg, build_word_embedding(cfg, task), task.prepared.vocabulary.blank)

    def forward(self, inputs: Inputs) -> ReaderOutput:
        documents, queries, entities = inputs["documents"], inputs["queries"], inputs["entities"]
        is_word, is_query_word, is_blank = documents != PAD, queries != PAD, queries == self.blank
        document_indices = inputs["document_of"]
        if self.uses_features:  # the document's encoding then depends on the query
            # The features encode coreference, so entity numbers would only add noise.
            last_row = self.embedding.num_embeddings - ENTITY_ROWS
            words, query_words = (
                self.embedding(x.clamp(max=last_row))
                for x in (documents[document_indices], queries)
            )
            query_inputs = self.evidence.build_query_inputs(query_words, is_blank, inputs)
            query = read_directions(self.query_layers, query_inputs, is_query_word)
            document_inputs = self.evidence.build_document_inputs(words, query_words, query, inputs)
            document = self._read_document(document_inputs, is_word[document_indices])
        else:
            words, query_words = (self.dropout(self.embedding(x)) for x in (documents, queries))
            document = self._read_document(words, is_word)[document_indices]
            query = read_directions(self.query_layers, query_words, is_query_word)

        matches = (document @ self.match(query).transpose(1, 2)).float()
        is_attended = is_word[document_indices]
        if self.uses_features:
            matches, is_attended = (
                matches + self.evidence.score_mentions(document, inputs),
                entities > 0,
            )
        attention = compute_attention_over_attention(
            matches, is_attended, is_blank if self.attention_sum else is_query_word
        )
        if self.second_softmax:
            attention = attention.masked_fill(~is_attended, IMPOSSIBLE).softmax(1)
        counted = attention
        if self.first_mention_only:
            numbers = torch.ones_like(inputs["entity_rows"]).cumsum(1)
            is_named = (entities[..., None] == numbers[:, None]).float()
            counted = attention * (is_named * (is_named.cumsum(1) == 1)).sum(2)
        empty = functional.pad(torch.zeros_like(inputs["entity_rows"], dtype=torch.float32), (1, 0))
        scores = (empty.scatter_add(1, entities, counted)[:, 1:] + 1e-12).log()
        if self.uses_features:
            scores = normalize_over_entities(
                scores + self.evidence.score_candidates(inputs), inputs
            )
        return ReaderOutput(scores, attention)

    def _read_document(self, inputs: Tensor, is_word: Tensor) -> Tensor:
        if not self.window:
            return read_directions(self.document_layers, inputs, is_word)
        documents, words, width = inputs.shape
        remaining = (words + self.window - 1) // self.window * self.window - words
        stretches = functional.pad(inputs, (0, 0, 0, remaining)).view(-1, self.window, width)
        is_word = functional.pad(is_word, (0, remaining)).view(-1, self.window)
        states = read_directions(self.document_layers, stretches, is_word)
        return states.reshape(documents, words + remaining, -1)[:, :words]


def compute_attention_over_attention(
    matches: Tensor, is_word: Tensor, is_query_word: Tensor
) -> Tensor:
    """From [question, document word, query word] to a distribution over the document's words."""
    alpha = matches.masked_fill(~is_word[..., None], IMPOSSIBLE).softmax(1)
    beta = matches.masked_fill(~is_query_word[:, None], IMPOSSIBLE).softmax(2)
    shares = is_word.float() / is_word.sum(1, keepdim=True)  # a mean over the true length
    return (alpha @ (shares[:, None] @ beta).transpose(1, 2))[..., 0]


class _FeatureScorer(nn.Module):
    """Scores match features, which a plain reader learns only from very large corpora."""

    def __init__(self, word_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.from_word = nn.Linear(word_width, width)
        self.offsets = nn.Embedding(2 * _OFFSETS + 1, width)
        nn.init.normal_(self.offsets.weight, std=0.3)
        self.from_weight = nn.Linear(1, width, bias=False)
        self.from_query = nn.Linear(2 * width, width)
        self.from_mentions = nn.Linear(MENTION_FEATURES, width, bias=False)
        self.likeness = nn.Parameter(torch.tensor([1.0, -0.6, 0.5]))
        self.mention = _build_scorer(MENTION_FEATURES + 2 * width, 32)
        self.candidate = _build_scorer(CANDIDATE_FEATURES, 64)
        self.direct = nn.Linear(CANDIDATE_FEATURES, 1)
        nn.init.zeros_(self.direct.weight)
        self.dropout = nn.Dropout(dropout)

    def build_query_inputs(self, query_words: Tensor, is_blank: Tensor, inputs: Inputs) -> Tensor:
        indices = torch.ones_like(inputs["queries"]).cumsum(1)
        offsets = (indices - (indices * is_blank).sum(1, keepdim=True)).clamp(-_OFFSETS, _OFFSETS)
        extras = self.offsets(offsets + _OFFSETS) + self.from_weight(inputs["weights"][..., None])
        result: Tensor = self.from_word(self.dropout(query_words)) + extras
        return result

    def build_document_inputs(
        self, words: Tensor, query_words: Tensor, query: Tensor, inputs: Inputs
    ) -> Tensor:
        """Each word receives the states of the query words that it equals or resembles."""
        cosines = functional.normalize(words, dim=2) @ functional.normalize(
            query_words, dim=2
        ).transpose(1, 2)
        slope, floor, height = self.likeness
        is_plain = (inputs["entities"] == 0)[..., None] & (inputs["queries"] != PAD)[:, None]
        resemblance = (8 * (slope * cosines + floor)).sigmoid() * is_plain * height
        aligned = (inputs["matches"].float() + resemblance) @ self.from_query(query)
        result: Tensor = self.from_word(words) + aligned + self.from_mentions(inputs["mentions"])
        return result

    def score_mentions(self, document: Tensor, inputs: Inputs) -> Tensor:
        indices = (inputs["entities"].flatten() > 0).nonzero()[:, 0]
        features = [
            x.flatten(0, 1).index_select(0, indices) for x in (inputs["mentions"], document)
        ]
        scores = self.mention(self.dropout(torch.cat(features, 1)))[:, 0].float()
        empty = torch.zeros_like(inputs["entities"], dtype=torch.float32)
        return empty.flatten().scatter(0, indices, scores).view_as(empty)[..., None]

    def score_candidates(self, inputs: Inputs) -> Tensor:
        scores: Tensor = self.candidate(inputs["candidates"]) + self.direct(inputs["candidates"])
        return scores[..., 0]


def _build_scorer(width: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 1))
