"""fairseq's own search, under the same length constraints as ours."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from fairseq.sequence_scorer import SequenceScorer
from torch import Tensor

from headword.core.alphabet import END, START, UNKNOWN
from headword.core.query import Query
from headword.plugin.tasks.generators import (
    FairseqHypotheses,
    Generator,
    constrain_queries,
    get_clue_tokens,
)


class StockGenerator(Generator):
    def __init__(self, generator: Any, models: list[Any], options: Any) -> None:
        self.generator, self.models, self.options = generator, models, options
        self._length_bounds = torch.zeros(0, 2)  # [row, (min, max)]
        if not isinstance(generator, SequenceScorer):
            self._search_step, generator.search.step = generator.search.step, self._run_search_step
            generator.repeat_ngram_blocker = None  # on a CPU it never matches
            generator.search.stop_on_max_len = True  # a long prefix leaves the beam unfilled
            generator.min_len, generator.max_len_b = 1, generator.max_len  # the bounds are by row

    def generate(self, sample: dict[str, Any], queries: Sequence[Query]) -> list[FairseqHypotheses]:
        inputs = sample["net_input"]
        src_tokens = inputs["src_tokens"]
        lengths = src_tokens.new_tensor([query.pattern.length or 0 for query in queries])
        if isinstance(self.generator, SequenceScorer):
            scored = sample | {"net_input": inputs | {"answer_lengths": lengths}}
            return list(self.generator.generate(self.models, scored))
        feasible = constrain_queries(queries, get_clue_tokens(src_tokens), sample, self.options)
        if not (rows := list(feasible)):
            return [[] for _ in queries]
        ranges = [query.pattern.length_range for query in feasible.values()]
        self._length_bounds = src_tokens.new_tensor(
            [(allowed[0], allowed[-1]) for allowed in ranges]
        )
        prefix_size = self.options.prefix_size
        results = self.generator.generate(
            self.models,
            {"net_input": {"src_tokens": src_tokens[rows], "answer_lengths": lengths[rows]}},
            prefix_tokens=sample["target"][rows, :prefix_size] if prefix_size else None,
        )
        by_row = dict(zip(rows, results, strict=True))
        return [by_row.get(row, []) for row in range(len(queries))]

    def _run_search_step(
        self, step: int, lprobs: Tensor, scores: Tensor, tokens: Tensor, rows: Tensor
    ) -> Any:
        """`lprobs` is [row, beam, symbol]. Every search strategy sees the same constraints."""
        min_lengths, max_lengths = self._length_bounds[rows].T
        lprobs[..., [START, UNKNOWN]] = -math.inf
        if 0 < (size := self.options.no_repeat_ngram_size) <= step:
            ngrams = tokens[:, 1:].unfold(1, size, 1)
            is_repeat = (ngrams[..., :-1] == tokens[:, None, step + 2 - size :]).all(2)
            penalties = lprobs.new_zeros(is_repeat.shape).masked_fill(is_repeat, -math.inf)
            lprobs.flatten(0, 1).scatter_add_(1, ngrams[..., -1], penalties)
        lprobs[step < min_lengths, :, END] = -math.inf
        must_end = step >= max_lengths
        lprobs[must_end] = -math.inf
        lprobs[must_end, :, END] = 0
        return self._search_step(step, lprobs, scores, tokens, rows)
