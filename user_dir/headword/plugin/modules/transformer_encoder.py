"""The Transformer encoder, and attention."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from headword.core.alphabet import END, PAD
from headword.core.limits import MAX_CLUE_TOKENS
from headword.decoding.network import ANSWER_TEXT
from headword.plugin.encoders import ClueEncoder

MAX_MARKED_LENGTH = 32


class TransformerShape(NamedTuple):
    width: int
    layers: int
    heads: int
    hidden_width: int
    norm_epsilon: float = 1e-5
    has_relative_bias: bool = False  # as MPNet has


class TransformerEncoder(ClueEncoder):
    """It has BERT's layout, so that it can load BERT's weights.

    Clues are short and vary in length, so everything but attention skips the padding.
    """

    def __init__(
        self, dictionary: Any, shape: TransformerShape, dropout: float, length_token: bool = False
    ) -> None:
        super().__init__(dictionary, shape.width)
        # Added to the end token: nothing, each length, and then the mark of an answer's own text.
        self.lengths = nn.Embedding(MAX_MARKED_LENGTH + 2, shape.width, 0) if length_token else None
        self.relative_bias = nn.Embedding(32, shape.heads) if shape.has_relative_bias else None
        if self.lengths:
            nn.init.normal_(self.lengths.weight[1:], std=0.005)
        self.embedding = nn.Embedding(len(dictionary), shape.width)
        self.positions = nn.Embedding(MAX_CLUE_TOKENS + 2, shape.width)
        nn.init.normal_(self.embedding.weight, std=0.05)
        nn.init.normal_(self.positions.weight, std=0.02)
        self.norm = nn.LayerNorm(shape.width, shape.norm_epsilon)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(_EncoderLayer(shape, dropout) for _ in range(shape.layers))

    def read_with_lengths(self, tokens: Tensor, answer_lengths: Tensor) -> tuple[Tensor, Tensor]:
        tokens = functional.pad(tokens, (1, 0), value=self.dictionary.bos())
        mask = tokens != PAD
        packing = _Packing(mask)
        positions = torch.arange(tokens.shape[1], device=tokens.device).expand_as(tokens)
        states = self.embedding(packing.pack(tokens)) + self.positions(packing.pack(positions))
        if self.lengths:
            marks = answer_lengths.clamp(max=MAX_MARKED_LENGTH)
            marks = marks.masked_fill(answer_lengths == ANSWER_TEXT, MAX_MARKED_LENGTH + 1)
            states = states + self.lengths(packing.pack(marks[:, None] * (tokens == END)))
        bias = None
        if self.relative_bias:
            bias = self.relative_bias(_bucket_distances(tokens)).permute(2, 0, 1)
        states = self.dropout(self.norm(states))
        for layer in self.layers:
            states = layer(states, packing, bias)
        return packing.unpack(states), mask


def _bucket_distances(tokens: Tensor) -> Tensor:
    """[query, key]: exact up to 8, then logarithmic up to 128, in each direction."""
    positions = torch.arange(tokens.shape[1], device=tokens.device)
    distances = positions[:, None] - positions
    sizes = distances.abs()
    far = 8 + (torch.log(sizes.clamp(min=8) / 8) / math.log(128 / 8) * 8).long()
    return 16 * (distances < 0) + torch.where(sizes < 8, sizes, far.clamp(max=15))


class _Packing:
    """Converts between [clue, token, ...] and [real token, ...], unless there is no padding.

    An export traces the case with none, so its graph needs clues of one length.
    """

    def __init__(self, mask: Tensor) -> None:
        self.allowed = None if mask.all() else mask[:, None]  # [clue, 1, key]
        if self.allowed is not None:
            self._slots = mask.flatten().nonzero()[:, 0]
            self._sources = mask.flatten().cumsum(0) - 1  # padding repeats the last real token

    def unpack(self, states: Tensor) -> Tensor:
        if self.allowed is None:
            return states
        return states.index_select(0, self._sources).view(len(self.allowed), -1, states.shape[1])

    def pack(self, states: Tensor) -> Tensor:
        return states if self.allowed is None else states.flatten(0, 1).index_select(0, self._slots)


def compute_attention(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    allowed: Tensor | None,
    heads: int,
    bias: Tensor | None = None,
) -> Tensor:
    """[row, query, embed_dim] over [row, key, embed_dim], where [row, query, key] is allowed."""
    # Widths are plain integers, or an exported graph would compute them at every call.
    key_dim, value_dim = int(keys.shape[2]) // heads, int(values.shape[2]) // heads
    queries, keys, values = (
        part.reshape(part.shape[0], -1, heads, head_dim).transpose(1, 2)
        for part, head_dim in ((queries, key_dim), (keys, key_dim), (values, value_dim))
    )
    # The fused kernels are slower than this on a CPU, for sequences as short as ours.
    scores = queries @ keys.transpose(2, 3) * key_dim**-0.5
    if bias is not None:
        scores = scores + bias.to(scores.dtype)
    if allowed is not None:
        scores = scores.masked_fill(~allowed[:, None], -1e4)
    attended: Tensor = scores.softmax(3) @ values
    return attended.transpose(1, 2).reshape(attended.shape[0], -1, heads * value_dim)


class _EncoderLayer(nn.Module):
    def __init__(self, shape: TransformerShape, dropout: float) -> None:
        super().__init__()
        self.heads, self.width = shape.heads, shape.width
        self.query_key_value = nn.Linear(shape.width, 3 * shape.width)
        self.attention_out = nn.Linear(shape.width, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width, shape.norm_epsilon)
        self.expand = nn.Linear(shape.width, shape.hidden_width)
        self.contract = nn.Linear(shape.hidden_width, shape.width)
        self.final_norm = nn.LayerNorm(shape.width, shape.norm_epsilon)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, packing: _Packing, bias: Tensor | None) -> Tensor:
        queries, keys, values = packing.unpack(self.query_key_value(states)).split(self.width, 2)
        attended = compute_attention(queries, keys, values, packing.allowed, self.heads, bias)
        attended = packing.pack(attended)
        states = self.attention_norm(states + self.dropout(self.attention_out(attended)))
        change = self.contract(functional.gelu(self.expand(states)))
        result: Tensor = self.final_norm(states + self.dropout(change))
        return result
