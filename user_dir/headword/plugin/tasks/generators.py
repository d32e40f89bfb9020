"""headword's search, behind fairseq-generate and fairseq-interactive."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import batched, chain
from typing import Any

import torch
from torch import Tensor

from headword.core.alphabet import END, PAD, SYMBOLS, decode_answer
from headword.core.errors import HeadwordError
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.query import Query
from headword.core.text import extract_letters
from headword.plugin.datasets.dictionaries import encode_display
from headword.plugin.patches.generate_writer import GenerateWriter
from headword.ranking.listing import AnswerLister, ListedAnswer, Listing

FairseqHypotheses = Sequence[dict[str, Any]]
_MAX_PARTS, _MIN_PART_ROWS = 4, 16  # the GIL limits the gain from more, or from smaller ones


def build_hypothesis(display: str, score: float) -> dict[str, Any]:
    return encode_hypothesis(encode_display(display), score)


def encode_hypothesis(numbers: Iterable[int], score: float) -> dict[str, Any]:
    return {
        "tokens": torch.tensor([*numbers, END]),
        "score": score,
        "positional_scores": torch.tensor([score]),
        "alignment": None,
    }


def get_clue_tokens(src_tokens: Tensor) -> list[list[int]]:
    sizes = (src_tokens != PAD).sum(1).tolist()
    return [row[:size] for row, size in zip(src_tokens.tolist(), sizes, strict=True)]


def decode_references(sample: dict[str, Any]) -> list[str]:
    rows = sample["target"].tolist()
    return [decode_answer("".join(SYMBOLS[n] for n in row if n not in (PAD, END))) for row in rows]


def constrain_queries(
    queries: Sequence[Query], tokens: Sequence[Sequence[int]], sample: dict[str, Any], options: Any
) -> dict[int, Query]:
    """Apply --prefix-size, --min-len and --max-len-a/b. A row that they rule out is omitted."""
    references = decode_references(sample) if options.prefix_size else None
    feasible = {}
    for row, query in enumerate(queries):
        pattern, max_length = (
            query.pattern,
            options.max_len_a * len(tokens[row]) + options.max_len_b,
        )
        min_length, max_length = options.min_len, min(int(max_length), MAX_ANSWER_LETTERS)
        if references and (letters := extract_letters(references[row])):
            cells = tuple(map(frozenset, letters[: min(options.prefix_size, MAX_ANSWER_LETTERS)]))
            pattern = replace(pattern, cells=cells, stars=frozenset({len(cells)}))
            if options.prefix_size > len(letters):  # the prefix includes the end symbol
                max_length = min(max_length, len(letters))
        with suppress(HeadwordError):
            pattern = replace(pattern, min_length=min_length, max_length=max_length)
            feasible[row] = replace(query, pattern=pattern)
    return feasible


def _map_over_cores(
    list_answers: Callable[[Sequence[int]], list[Listing]], rows: Sequence[int]
) -> list[Listing]:
    """Share torch's threads among parts of the batch, so that the search's numpy work, which has
    one thread, overlaps the network's."""
    thread_count = torch.get_num_threads()
    part_count = min(thread_count, _MAX_PARTS, len(rows) // _MIN_PART_ROWS)
    if part_count < 2:
        return list_answers(rows)
    parts = batched(rows, -(-len(rows) // part_count))
    try:
        initializer = partial(torch.set_num_threads, thread_count // part_count)
        with ThreadPoolExecutor(part_count, initializer=initializer) as pool:
            return list(chain.from_iterable(pool.map(list_answers, parts)))
    finally:
        torch.set_num_threads(thread_count)


class Generator:
    eos = END

    def generate(self, sample: dict[str, Any], queries: Sequence[Query]) -> list[FairseqHypotheses]:
        raise NotImplementedError


class AnswerGenerator(Generator):
    """fairseq caps its beam at the size of the alphabet, and knows no lexicon or pattern."""

    def __init__(self, lister: AnswerLister, options: Any, output: GenerateWriter | None) -> None:
        self.lister, self.options, self.output = lister, options, output

    def generate(self, sample: dict[str, Any], queries: Sequence[Query]) -> list[FairseqHypotheses]:
        tokens, options = get_clue_tokens(sample["net_input"]["src_tokens"]), self.options
        if options.score_reference:
            references = decode_references(sample)
            score_answer = self.lister.predictor.score_answer
            scores = map(score_answer, queries, tokens, map(extract_letters, references))
            return [[build_hypothesis(*pair)] for pair in zip(references, scores, strict=True)]
        results: list[FairseqHypotheses] = [[] for _ in queries]
        if feasible := constrain_queries(queries, tokens, sample, options):
            row_ids = sample.get("id", torch.arange(len(queries))).tolist()

            def list_answers(rows: Sequence[int]) -> list[Listing]:
                inputs = [feasible[row] for row in rows], [tokens[row] for row in rows]
                return self.lister.list_answers(*inputs, [options.nbest] * len(rows))

            listings = _map_over_cores(list_answers, list(feasible))
            for row, listing in zip(feasible, listings, strict=True):
                results[row] = self._build_hypotheses(listing.answers, row_ids[row])
        return results

    def _build_hypotheses(self, answers: Sequence[ListedAnswer], row_id: int) -> FairseqHypotheses:
        """fairseq-generate scores only the first, and prints the others more slowly than the
        search finds them. So those are written to its output already formatted."""
        pairs = [(answer.display, answer.score) for answer in answers]
        if self.output is not None:
            self.output.append_hypotheses(row_id, pairs[1:])
            del pairs[1:]
        return [build_hypothesis(*pair) for pair in pairs]
