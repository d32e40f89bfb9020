"""The protocol that search and ranking use. Torch and ONNX Runtime both implement it."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from headword.core.alphabet import PAD
from headword.core.arrays import Floats, Integers, pad_and_stack
from headword.core.query import Query

UNKNOWN_LENGTH = 0
ANSWER_TEXT = -1  # a special length: the text is an answer, not a clue
COSINE_SCALE = 20.0


class EncodedClues(Protocol):
    """The encoder's output for a batch of clues."""

    @property
    def vectors(self) -> Floats:
        """[clue, dimension], for a network with a retrieval head."""

    def step(
        self,
        state: object,
        clues: Integers,
        parents: Integers,
        symbols: Integers,
        remaining: Integers,
    ) -> tuple[Floats, object]:
        """Feed the decoder one symbol for each hypothesis.

        clues: [row], the clue of each row.
        parents: [row, hypothesis], flat indices into the hypotheses of `state`. A state of None
            has one hypothesis for each clue of the batch.
        symbols: [row, hypothesis].
        remaining: [row], 1 + the letters still to spell, or UNKNOWN_LENGTH.

        Returns the next symbol's probabilities, [row, hypothesis, symbol], and the new state.
        """


class Network(Protocol):
    def encode(self, clues: Sequence[Sequence[int]], answer_lengths: Sequence[int]) -> EncodedClues:
        """Each length is the answer's, UNKNOWN_LENGTH or ANSWER_TEXT."""

    def score_answers(self, vectors: Floats, length: int) -> Floats:
        """[vector, entry of that length]: dot products, for a network with a retrieval head."""


def encode_queries(
    network: Network, queries: Sequence[Query], tokens: Sequence[Sequence[int]]
) -> EncodedClues:
    return network.encode(tokens, [query.pattern.length or UNKNOWN_LENGTH for query in queries])


def compute_answer_prior(counts: NDArray[np.number]) -> Floats:
    """Compute the clue-independent term of each logit, from counts [entry, training file]."""
    prior: Floats = 0.5 * np.log(counts.sum(1, dtype=np.float32).clip(min=1))
    return prior


def pad_tokens(clues: Sequence[Sequence[int]]) -> Integers:
    return pad_and_stack([np.array(clue, np.int64) for clue in clues], PAD)
