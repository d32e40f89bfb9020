"""The base class of clue encoders. Their output for real tokens is invariant to padding."""

from typing import Any, NamedTuple

import torch
from fairseq.models import FairseqEncoder
from torch import Tensor, nn

from headword.core.alphabet import PAD

_BUCKET_SIZES, _MIN_BUCKETED_ROWS = (12, 40), 256


class Encoding(NamedTuple):
    states: Tensor  # [clue, token, embed_dim]
    mask: Tensor  # [clue, token], true for real tokens
    summary: Tensor  # [clue, embed_dim]
    answer_lengths: Tensor  # [clue], 0 where unknown
    tokens: Tensor  # [clue, token], the input


class ClueEncoder(FairseqEncoder):
    def __init__(self, dictionary: Any, width: int) -> None:
        super().__init__(dictionary)
        self.width = width

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Return the states and their mask."""
        raise NotImplementedError

    def read_with_lengths(self, tokens: Tensor, answer_lengths: Tensor) -> tuple[Tensor, Tensor]:
        return self.read(tokens)

    def summarize(self, states: Tensor, mask: Tensor) -> Tensor:
        # A product, since the order in which ONNX Runtime reduces an axis depends on the batch.
        weights = mask[:, None].to(states.dtype)
        with torch.autocast(states.device.type, enabled=False):
            return (weights @ states).squeeze(1) / weights.sum(2)

    def forward(
        self, src_tokens: Tensor, src_lengths: Any = None, answer_lengths: Tensor | None = None
    ) -> Encoding:
        if answer_lengths is None:
            answer_lengths = torch.zeros_like(src_tokens[:, 0])
        states, mask = self.read_with_lengths(src_tokens, answer_lengths)
        return Encoding(states, mask, self.summarize(states, mask), answer_lengths, src_tokens)

    def reorder_encoder_out(self, encoder_out: Encoding, new_order: Tensor) -> Encoding:
        return Encoding(*(part.index_select(0, new_order) for part in encoder_out))


def encode_in_buckets(
    encoder: ClueEncoder, tokens: Tensor, answer_lengths: Tensor
) -> tuple[Tensor, list[tuple[Tensor, Encoding]]]:
    """Return the summaries, and each length bucket's rows and encoding. Buckets limit padding."""
    sizes = (tokens != PAD).sum(1)
    order = sizes.argsort(stable=True)
    bounds = torch.searchsorted(sizes[order], sizes.new_tensor(_BUCKET_SIZES), right=True).tolist()
    buckets = [
        (rows, encoder(tokens[rows, : int(sizes[rows[-1]])], None, answer_lengths[rows]))
        for rows in order.tensor_split(bounds if len(tokens) >= _MIN_BUCKETED_ROWS else [])
        if len(rows)
    ]
    return torch.cat([encoding.summary for _, encoding in buckets])[order.argsort()], buckets


def word_embedding(dictionary: Any, width: int) -> nn.Embedding:
    embedding = nn.Embedding(len(dictionary), width, PAD)
    nn.init.normal_(embedding.weight, std=0.1)
    return embedding
