"""A decoder with hashed tables of weights for each prefix of an answer.

A dense decoder needs many epochs to learn a spelling, since all answers share its weights. A
prefix's own weights learn it from a few rows, as a retrieval head's vectors do.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from headword.core.alphabet import END, JOINED, LETTERS
from headword.plugin.encoders import Encoding
from headword.plugin.modules.decoders import LetterDecoder, Memory, StateReorder

_VECTOR_POSITIONS = 6  # later letters have only biases, as they seldom depend on the clue
_BIASES_PER_SLOT = 16
_MODULUS = 2**24 - 3  # a prime, below which the state's floats hold every integer
_HASH_FACTOR, _SYMBOL_FACTOR, _REMAINING_FACTOR = 4_327_319, 9_178_441, 6_700_417
_SCORED_SYMBOL_COUNT = JOINED.stop - END  # a word break does not change a letter's score


class PrefixTableDecoder(LetterDecoder):
    """Adds to each logit of `base` a bias for (prefix, symbol), and the product of that pair's
    vector with the sum of the clue's token vectors.

    The last two columns of its state are the prefix's hash and its length.
    """

    def __init__(
        self, base: LetterDecoder, token_count: int, slot_count: int, embed_dim: int
    ) -> None:
        super().__init__(base.dictionary, base.length_dropout)
        self.base, self.embed_dim = base, embed_dim
        self.tokens = _build_table(0.1 * torch.randn(token_count, embed_dim), lr_scale=2)
        self.vectors = _build_table(
            torch.zeros(slot_count + _SCORED_SYMBOL_COUNT, embed_dim), lr_scale=1
        )
        bias_count = _BIASES_PER_SLOT * slot_count + _SCORED_SYMBOL_COUNT
        self.biases = _build_table(torch.zeros(bias_count, 1), lr_scale=2)

    def project_encoder_output(self, encoding: Encoding) -> tuple[Memory, Tensor]:
        memory, state = self.base.project_encoder_output(encoding)
        is_word = (encoding.tokens > END)[:, None].to(self.tokens.weight)
        query = (is_word @ self.tokens(encoding.tokens)).squeeze(1)
        query = query / is_word.sum(2).clamp(min=1).sqrt()
        memory = memory._replace(clue=torch.cat([memory.clue, query], 1))
        return memory, functional.pad(state.float(), (0, 2))

    def advance_state(
        self,
        memory: Memory,
        state: Tensor,
        reorder_state: StateReorder,
        symbols: Tensor,
        remaining: Tensor,
    ) -> tuple[Tensor, Tensor]:
        clue, query = memory.clue[:, : -self.embed_dim], memory.clue[:, -self.embed_dim :]
        last_hash, position = reorder_state(state[:, 0, -2:]).long().unbind(2)  # [clue, hypothesis]
        logits, state = self.base.advance_state(
            memory._replace(clue=clue), state[..., :-2].to(clue), reorder_state, symbols, remaining
        )
        hashes = []
        for term in (_SYMBOL_FACTOR * symbols + _REMAINING_FACTOR * remaining[:, None]).unbind(2):
            last_hash = (_HASH_FACTOR * last_hash + term) % _MODULUS
            hashes.append(last_hash)
        scores = self._score_symbols(torch.stack(hashes, 2), position, query)
        scores = functional.pad(torch.cat([scores, scores[..., -len(LETTERS) :]], 3), (END, 0))
        columns = torch.stack([last_hash, position + len(hashes)], 2).flatten(0, 1).float()
        columns = columns[:, None].expand(-1, state.shape[1], -1)
        return logits + scores, torch.cat([state.float(), columns], 2)

    def _score_symbols(self, hashes: Tensor, position: Tensor, query: Tensor) -> Tensor:
        """[clue, hypothesis, time] to [..., symbol]. `position` is that of the first time step."""
        biases = _look_up_symbols(self.biases, hashes).squeeze(4)
        vectors = _look_up_symbols(self.vectors, hashes[..., :_VECTOR_POSITIONS])
        products = (query[:, None] @ vectors.flatten(1, 3).transpose(1, 2)).view(vectors.shape[:4])
        positions = position[..., None] + torch.arange(vectors.shape[2], device=hashes.device)
        products = products * (positions < _VECTOR_POSITIONS)[..., None]
        early, late = biases[:, :, :_VECTOR_POSITIONS], biases[:, :, _VECTOR_POSITIONS:]
        return torch.cat([early + products, late], 2)


def _build_table(weights: Tensor, lr_scale: float) -> nn.Embedding:
    table: nn.Embedding = nn.Embedding.from_pretrained(weights, freeze=False)
    vars(table.weight)["row_lr_scale"] = lr_scale  # `answer_adam` gives it row-wise Adagrad
    return table


def _look_up_symbols(table: nn.Embedding, hashes: Tensor) -> Tensor:
    """[...] to [..., symbol, embed_dim]. A prefix's symbols are consecutive rows."""
    starts = hashes % (table.num_embeddings - _SCORED_SYMBOL_COUNT)
    rows: Tensor = table(starts[..., None] + torch.arange(_SCORED_SYMBOL_COUNT).to(starts.device))
    return rows
