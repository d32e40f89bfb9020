"""Answers from a model with only a retrieval head."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from headword.core.arrays import Floats, log_sum_exp, select_top_indices
from headword.core.lexicon import ABSENT, Lexicon
from headword.core.pattern import Pattern
from headword.core.query import Query
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import COSINE_SCALE, Network, encode_queries
from headword.ranking.allowed_words import AllowedWords

_BATCH_SCORES, _MIN_BATCH_ROWS = 2**20, 12  # fewer rows would not fill the product's kernel


class HeadScorer:
    """The head's logits, and the entries that a pattern and a word list allow."""

    def __init__(
        self, network: Network, lexicon: Lexicon, prior: Floats, words: AllowedWords | None = None
    ) -> None:
        self.network, self.lexicon, self.prior, self.words = network, lexicon, prior, words
        self._lengths: list[int] = np.bincount(lexicon.lengths).nonzero()[0].tolist()
        self.fitting = lru_cache(maxsize=64)(words.find_known if words else lexicon.find_matching)

    def compute_logits(
        self, queries: Sequence[Query], vectors: Floats
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each query's row, and a logit for each entry of its length. `vectors` are
        scaled."""

        def get_length(row: int) -> int:
            return queries[row].pattern.length or 0

        for length, group in groupby(sorted(range(len(queries)), key=get_length), get_length):
            rows, span = list(group), self.lexicon.get_length_range(length or None)
            lengths = [length] if length else self._lengths
            step = max(_MIN_BATCH_ROWS, _BATCH_SCORES // max(span.stop - span.start, 1))
            for start in range(0, len(rows), step):
                chunk = rows[start : start + step]
                logits = np.empty((len(chunk), span.stop - span.start), np.float32)
                for row_length in lengths:
                    part = self.lexicon.get_length_range(row_length)
                    out = logits[:, part.start - span.start : part.stop - span.start]
                    np.add(
                        self.network.score_answers(vectors[chunk], row_length),
                        self.prior[part],
                        out,
                    )
                yield from zip(chunk, logits, strict=True)

    def predict(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], count: int
    ) -> list[Hypotheses]:
        raise NotImplementedError

    def score_answer(self, query: Query, tokens: Sequence[int], letters: str) -> float:
        count = len(self.lexicon) + (len(self.words.unseen) if self.words else 0)
        [answers] = self.predict([query], [tokens], count)
        return float(answers.scores[answers.letters == letters.encode()].max(initial=-np.inf))


class Retriever(HeadScorer):
    def predict(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], count: int
    ) -> list[Hypotheses]:
        vectors = COSINE_SCALE * encode_queries(self.network, queries, tokens).vectors
        found = {
            row: self._select_best(queries[row].pattern, vectors[row], logits, count)
            for row, logits in self.compute_logits(queries, vectors)
        }
        return [found[row] for row in range(len(queries))]

    def _select_best(
        self, pattern: Pattern, vector: Floats, logits: Floats, count: int
    ) -> Hypotheses:
        entries, start = self.fitting(pattern), self.lexicon.get_length_range(pattern.length).start
        sources = [(self.lexicon, entries, logits[entries - start])]
        if self.words and len(unseen := self.words.unseen_matching(pattern)):
            sources.append((self.words.unseen, unseen, self.words.get_vectors(unseen) @ vector))
        total = log_sum_exp(np.concatenate([scores for _, _, scores in sources]))
        parts = []
        for lexicon, entries, scores in sources:
            best = select_top_indices(scores, count)
            no_breaks = np.zeros(len(best), np.uint64)
            ids = entries[best] if lexicon is self.lexicon else np.full(len(best), ABSENT)
            parts.append(
                Hypotheses(lexicon.get_letters(entries[best]), scores[best] - total, no_breaks, ids)
            )
        return Hypotheses.concatenate(parts).select_best(count)
