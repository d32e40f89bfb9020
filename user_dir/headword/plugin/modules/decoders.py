"""Character decoders.

`advance_state` serves training, our search, fairseq's search and export. A clue's hypotheses have
their own axis, so that they share its memory without copies.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from fairseq.models import FairseqIncrementalDecoder
from torch import Tensor, nn
from torch.nn import functional

from headword.core.alphabet import AFTER_BREAK, LETTERS, SYMBOLS
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.plugin.encoders import Encoding
from headword.plugin.modules.transformer_encoder import compute_attention

_COUNTS = MAX_ANSWER_LETTERS + 2  # of remaining letters, and one value for an unknown length
_MIN_REAL_TOKEN_SHARE = 0.85  # below it, a wide product is worth skipping the padding for
StateReorder = Callable[[Tensor], Tensor]  # [parent, ...] to [clue, hypothesis, ...]


class Memory(NamedTuple):
    """The projected encoder output, computed once for each clue."""

    tokens: Tensor  # [clue, token, embed_dim]
    mask: Tensor  # [clue, token]
    clue: Tensor  # [clue, embed_dim]


class LetterDecoder(FairseqIncrementalDecoder):
    def __init__(self, dictionary: Any, length_dropout: float) -> None:
        super().__init__(dictionary)
        self.length_dropout = length_dropout

    def project_encoder_output(self, encoding: Encoding) -> tuple[Memory, Tensor]:
        """Return the memory, and the initial state: [clue, 1, state_dim]."""
        raise NotImplementedError

    def advance_state(
        self,
        memory: Memory,
        state: Tensor,
        reorder_state: StateReorder,
        symbols: Tensor,
        remaining: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Consume symbols [clue, hypothesis, time] without break marks, and remaining [clue, time].

        `state` is [parent, *, *]: siblings share the work done on it before `reorder_state`. Return
        logits [clue, hypothesis, time, symbol] and the next state, [clue * hypothesis, *, *].
        """
        raise NotImplementedError

    def step(
        self,
        memory: Memory,
        state: Tensor,
        clues: Tensor,
        parents: Tensor,
        symbols: Tensor,
        remaining: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """See `EncodedClues.step`."""
        memory = Memory(*(part.index_select(0, clues) for part in memory))
        survivors, lineage = parents.flatten().unique(return_inverse=True)

        def reorder_state(values: Tensor) -> Tensor:
            return values.index_select(0, lineage).view(*parents.shape, *values.shape[1:])

        state = state.index_select(0, survivors)
        logits, state = self.advance_state(
            memory, state, reorder_state, symbols[..., None], remaining[:, None]
        )
        return logits[:, :, 0].float().softmax(2), state

    def forward(
        self, prev_output_tokens: Tensor, encoder_out: Encoding, incremental_state: Any = None
    ) -> tuple[Tensor, None]:
        positions = torch.arange(prev_output_tokens.shape[1], device=prev_output_tokens.device)
        lengths = encoder_out.answer_lengths[:, None]
        if self.training:
            lengths = lengths * (
                torch.rand(lengths.shape).to(lengths.device) >= self.length_dropout
            )
        remaining = (1 + lengths - positions).clamp(min=1) * (lengths > 0)
        is_marked = prev_output_tokens >= AFTER_BREAK.start
        symbols = (prev_output_tokens - is_marked * len(LETTERS))[:, None]

        if saved := self.get_incremental_state(incremental_state, "decoder"):
            *parts, state = saved
            memory, symbols, remaining = Memory(*parts), symbols[..., -1:], remaining[:, -1:]
        else:
            memory, state = self.project_encoder_output(encoder_out)
        logits, state = self.advance_state(
            memory, state, lambda tensor: tensor[:, None], symbols, remaining
        )
        self.set_incremental_state(incremental_state, "decoder", [*memory, state])
        return logits[:, 0], None

    def reorder_incremental_state(self, incremental_state: Any, new_order: Tensor) -> None:
        if saved := self.get_incremental_state(incremental_state, "decoder"):
            saved[:] = [part.index_select(0, new_order) for part in saved]

    def max_positions(self) -> int:
        return MAX_ANSWER_LETTERS + 1


class LstmDecoder(LetterDecoder):
    """An LSTM that sees the clue's summary at every step, then attends to the clue's tokens.

    With so few symbols, an input's share of the gates is a table lookup, not a matrix product.
    """

    def __init__(
        self, dictionary: Any, clue_width: int, width: int, dropout: float, length_dropout: float
    ) -> None:
        super().__init__(dictionary, length_dropout)
        self.width, self.key_width, self.out_width = width, width // 8, width // 2
        self.symbol_gates = nn.Embedding(AFTER_BREAK.start, 4 * width)
        self.remaining_gates = nn.Embedding(_COUNTS, 4 * width)
        nn.init.normal_(self.symbol_gates.weight, std=0.6)
        nn.init.normal_(self.remaining_gates.weight, std=0.3)
        self.state_gates = nn.Linear(width, 4 * width, bias=False)
        self.from_summary = nn.Linear(clue_width, 5 * width)
        self.from_tokens = nn.Linear(clue_width, self.key_width + self.out_width)
        self.from_hidden = nn.Linear(width, self.key_width + self.out_width)
        self.norm = nn.LayerNorm(self.out_width)
        self.dropout = nn.Dropout(dropout)
        self.out = nn.Linear(self.out_width, len(SYMBOLS))

    def project_encoder_output(self, encoding: Encoding) -> tuple[Memory, Tensor]:
        gates, cell = self.from_summary(encoding.summary).split([4 * self.width, self.width], 1)
        state = torch.cat([cell.tanh(), cell], 1)[:, None]
        return Memory(self.from_tokens(encoding.states), encoding.mask, gates), state

    def advance_state(
        self,
        memory: Memory,
        state: Tensor,
        reorder_state: StateReorder,
        symbols: Tensor,
        remaining: Tensor,
    ) -> tuple[Tensor, Tensor]:
        hidden, cell = state.squeeze(1).split(self.width, 1)
        recurrent, cell = reorder_state(self.state_gates(hidden)), reorder_state(cell)
        clue_gates = memory.clue[:, None] + self.remaining_gates(remaining)
        inputs = self.symbol_gates(symbols).add_(clue_gates[:, None])
        outputs: list[Tensor] = []
        for step_input in inputs.unbind(2):
            gates = (self.state_gates(hidden) if outputs else recurrent).add_(step_input)
            write, forget, show, content = gates.sigmoid_().split(self.width, 2)
            # tanh(x) is 2 sigmoid(2x) - 1, so one sigmoid over the whole tensor serves all four.
            cell = torch.addcmul(forget * cell, write, content - 0.5, value=2)
            hidden = show * (cell * 0.5).tanh()
            outputs.append(hidden)

        widths = [self.key_width, self.out_width]
        stacked = torch.stack(outputs, 2).flatten(1, 2)  # [clue, hypothesis * time, embed_dim]
        queries, direct = self.from_hidden(self.dropout(stacked)).split(widths, 2)
        keys, values = memory.tokens.split(widths, 2)
        mixed = self.norm(
            direct + compute_attention(queries, keys, values, memory.mask[:, None], 1)
        ).relu()
        logits = self.out(mixed).view(*symbols.shape, -1)
        return logits, torch.cat([hidden, cell], 2).flatten(0, 1)[:, None]


class TransformerDecoder(LetterDecoder):
    """Its state is the keys and values of each layer. The first position is the clue's summary."""

    def __init__(
        self,
        dictionary: Any,
        clue_width: int,
        width: int,
        layers: int,
        heads: int,
        hidden_width: int,
        dropout: float,
        length_dropout: float,
    ) -> None:
        super().__init__(dictionary, length_dropout)
        self.width = width
        self.symbols = nn.Embedding(AFTER_BREAK.start, width)
        self.positions = nn.Embedding(_COUNTS, width)
        self.remaining = nn.Embedding(_COUNTS, width)
        for table in (self.symbols, self.positions, self.remaining):
            nn.init.normal_(table.weight, std=0.3)
        self.from_summary = nn.Linear(clue_width, (1 + 2 * layers) * width)
        self.from_tokens = nn.Linear(clue_width, 2 * layers * width)
        self.layers = nn.ModuleList(
            _DecoderLayer(width, heads, hidden_width, dropout) for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        self.out = nn.Linear(width, len(SYMBOLS))

    def project_encoder_output(self, encoding: Encoding) -> tuple[Memory, Tensor]:
        summary = self.from_summary(encoding.summary)
        if self.training and encoding.mask.float().mean() < _MIN_REAL_TOKEN_SHARE:
            real = self.from_tokens(encoding.states[encoding.mask])
            tokens = real.new_zeros(*encoding.mask.shape, real.shape[1])
            tokens[encoding.mask] = real
        else:
            tokens = self.from_tokens(encoding.states)
        memory = Memory(tokens, encoding.mask, summary[:, : self.width])
        return memory, summary[:, None, self.width :]

    def advance_state(
        self,
        memory: Memory,
        state: Tensor,
        reorder_state: StateReorder,
        symbols: Tensor,
        remaining: Tensor,
    ) -> tuple[Tensor, Tensor]:
        state = reorder_state(state)
        seen = torch.arange(state.shape[2] + symbols.shape[2], device=state.device)
        positions = seen[state.shape[2] :]
        shared = memory.clue[:, None] + self.remaining(remaining)
        shared = shared + self.positions(positions.clamp(max=_COUNTS - 1))
        states = self.symbols(symbols) + shared[:, None]  # [clue, hypothesis, time, embed_dim]
        causal = (seen <= positions[:, None])[None]
        caches = []
        for layer, cache, clue in zip(
            self.layers,
            state.split(2 * self.width, 3),
            memory.tokens.split(2 * self.width, 2),
            strict=True,
        ):
            states, cache = layer(states, cache, causal, clue, memory.mask[:, None])
            caches.append(cache)
        state = state if self.training else torch.cat(caches, 3)  # training decodes in one call
        return self.out(self.norm(states)), state.flatten(0, 1)


class _DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.width, self.heads = width, heads
        self.own_norm, self.clue_norm, self.final_norm = (nn.LayerNorm(width) for _ in range(3))
        self.query_key_value = nn.Linear(width, 3 * width)
        self.own_out, self.clue_query, self.clue_out = (nn.Linear(width, width) for _ in range(3))
        self.expand = nn.Linear(width, hidden_width)
        self.contract = nn.Linear(hidden_width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, cache: Tensor, causal: Tensor, clue: Tensor, clue_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        projected = self.query_key_value(self.own_norm(states))
        queries, new = projected.split([self.width, 2 * self.width], 3)
        cache = torch.cat([cache, new], 2)
        keys, values = cache.flatten(0, 1).split(self.width, 2)
        attended = compute_attention(queries.flatten(0, 1), keys, values, causal, self.heads)
        states = states + self.dropout(self.own_out(attended.view_as(states)))

        queries = self.clue_query(self.clue_norm(states)).flatten(1, 2)
        keys, values = clue.split(self.width, 2)
        attended = compute_attention(queries, keys, values, clue_mask, self.heads)
        states = states + self.dropout(self.clue_out(attended.view_as(states)))

        change = self.contract(functional.relu(self.expand(self.final_norm(states))))
        return states + self.dropout(change), cache
