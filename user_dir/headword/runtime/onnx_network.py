"""The `Network` protocol for an exported model."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

import numpy as np

from headword.core.arrays import Floats, Integers
from headword.decoding.network import UNKNOWN_LENGTH
from headword.io.model_directory import (
    DECODER_FILE,
    ENCODER_FILE,
    MEMORY_INPUTS,
    STEP_INPUTS,
    ModelDirectory,
)
from headword.runtime.answer_table import AnswerTable
from headword.runtime.sessions import create_session

_MAX_BATCH_TOKENS = 512  # keeps the activations in the CPU cache


class OnnxNetwork:
    def __init__(self, files: ModelDirectory) -> None:
        self.encoder = create_session(files.path / ENCODER_FILE)
        self._input_names = [graph_input.name for graph_input in self.encoder.get_inputs()]
        self.decoder = create_session(files.path / DECODER_FILE) if files.has_decoder else None
        if files.has_head:
            self._answers = AnswerTable(files.load_table(), files.lexicon)

    def encode(self, clues: Sequence[Sequence[int]], answer_lengths: Sequence[int]) -> "OnnxClues":
        return self._encode_groups(clues, answer_lengths, map)

    def encode_in_parallel(self, texts: Sequence[Sequence[int]]) -> "OnnxClues":
        """Encode the definitions or sentences of one query, with no length, on every core."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return self._encode_groups(texts, [UNKNOWN_LENGTH] * len(texts), pool.map)

    def _encode_groups(
        self,
        clues: Sequence[Sequence[int]],
        answer_lengths: Sequence[int],
        apply: Callable[..., Any],
    ) -> "OnnxClues":
        """Only clues of one token count share a call. Padding would change the order of sums,
        and so a clue's rounded activations would depend on its batch."""
        lengths, groups = np.array(answer_lengths, np.int64), list(_group_by_size(clues))

        def run_encoder(rows: list[int]) -> Any:
            inputs = np.array([clues[row] for row in rows], np.int64), lengths[rows]
            return self.encoder.run(None, dict(zip(self._input_names, inputs, strict=False)))

        if len(groups) == 1:
            return OnnxClues(self.decoder, run_encoder(groups[0]))
        outputs: list[Any] = []
        for rows, parts in zip(groups, apply(run_encoder, groups), strict=True):
            outputs = outputs or [np.zeros((len(clues), *p.shape[1:]), p.dtype) for p in parts]
            for output, part in zip(outputs, parts, strict=True):
                output[rows, : part.shape[1]] = part
        return OnnxClues(self.decoder, outputs)

    def score_answers(self, vectors: Floats, length: int) -> Floats:
        return self._answers.compute_scores(vectors, length)


def _group_by_size(clues: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Yield the rows of each call, longest clues first."""
    sizes = [*map(len, clues)]
    order = sorted(range(len(clues)), key=sizes.__getitem__, reverse=True)
    for size, group in groupby(order, sizes.__getitem__):
        rows = list(group)
        call_count = min(-(-len(rows) * size // _MAX_BATCH_TOKENS), len(rows))
        yield from (rows[start::call_count] for start in range(call_count))


class OnnxClues:
    def __init__(self, decoder: Any, outputs: list[Any]) -> None:
        self._decoder, self._outputs = decoder, outputs
        self._memory = dict(zip(MEMORY_INPUTS, outputs, strict=False))

    @property
    def vectors(self) -> Floats:
        vectors: Floats = self._outputs[-1]
        return vectors

    @property
    def token_states(self) -> Floats:
        """[clue, token, dimension], as projected for the decoder."""
        states: Floats = self._outputs[0]
        return states

    def step(
        self,
        state: object,
        clues: Integers,
        parents: Integers,
        symbols: Integers,
        remaining: Integers,
    ) -> tuple[Floats, object]:
        state = self._outputs[len(MEMORY_INPUTS)] if state is None else state
        inputs = dict(zip(STEP_INPUTS, (state, clues, parents, symbols, remaining), strict=True))
        probabilities, state = self._decoder.run(None, self._memory | inputs)
        return probabilities, state
