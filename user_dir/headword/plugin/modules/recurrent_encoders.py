"""The bag-of-words and recurrent encoders."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor, nn

from headword.core.alphabet import PAD
from headword.plugin.encoders import (
    ClueEncoder,
    word_embedding,
)


def read_directions(layers: nn.ModuleList, inputs: Tensor, mask: Tensor) -> Tensor:
    """Concatenate the states of a forward and a backward recurrent layer.

    Padding stays at the end for both, which avoids packed sequences: they are slow on a CPU.
    """
    states = [layers[0](inputs)[0]]
    if len(layers) > 1:
        indices = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - indices, indices)
        rows = torch.arange(mask.shape[0], device=mask.device)[:, None] * mask.shape[1]
        slots = (rows + mirrored).flatten()

        def reverse_sequences(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, slots).view_as(values)

        states.append(reverse_sequences(layers[1](reverse_sequences(inputs))[0]))
    return torch.cat(states, 2)


def select_last_states(states: Tensor, mask: Tensor, forward_width: int) -> Tensor:
    """From `read_directions`: the forward state at the last token, and the backward at the
    first."""
    last = states[torch.arange(mask.shape[0], device=mask.device), mask.sum(1) - 1]
    return torch.cat([last[:, :forward_width], states[:, 0, forward_width:]], 1)


class BagEncoder(ClueEncoder):
    def __init__(self, dictionary: Any, width: int, dropout: float) -> None:
        super().__init__(dictionary, width)
        self.embedding = word_embedding(dictionary, width)
        self.dropout = nn.Dropout(dropout)

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        return self.dropout(self.embedding(tokens)), tokens != PAD


class RecurrentEncoder(ClueEncoder):
    """One layer for each direction. The summary is their last states, or the mean of all."""

    def __init__(
        self, dictionary: Any, layers: Sequence[nn.RNNBase], takes_mean: bool, dropout: float
    ) -> None:
        super().__init__(dictionary, sum(layer.hidden_size for layer in layers))
        self.embedding = word_embedding(dictionary, layers[0].input_size)
        self.layers, self.takes_mean = nn.ModuleList(layers), takes_mean
        self.forward_width = layers[0].hidden_size
        self.dropout = nn.Dropout(dropout)

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        mask = tokens != PAD
        return read_directions(self.layers, self.dropout(self.embedding(tokens)), mask), mask

    def summarize(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.takes_mean:
            return super().summarize(states, mask)
        return select_last_states(states, mask, self.forward_width)


class LstmEncoder(ClueEncoder):
    """For a decoder to attend to: bidirectional, with half of the width for each direction."""

    def __init__(self, dictionary: Any, width: int, layers: int, dropout: float) -> None:
        super().__init__(dictionary, width)
        self.embedding = word_embedding(dictionary, width)
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def read(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        mask = tokens != PAD
        states = embedded = self.dropout(self.embedding(tokens))
        for directions in self.layers:
            states = read_directions(cast(nn.ModuleList, directions), states, mask)
        return self.dropout(self.norm(states + embedded)), mask
