"""Answers from a character decoder: inside the lexicon, outside it, or both."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from headword.core.arrays import Integers
from headword.core.lexicon import Lexicon, Words, encode_words
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.pattern import Pattern
from headword.core.query import Query
from headword.decoding.beam_search import HYPOTHESIS_BATCH_SIZE, run_beam_search
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import EncodedClues, Network, encode_queries
from headword.decoding.trie import TrieBatch

SEARCH_MODES = ("both", "lexicon", "open", "exact")
UNKNOWN_PENALTY = 4.0  # nats
DEFAULT_BEAM = 30


class ConstrainedDecoder:
    """Modes: `lexicon` and `open` are beam searches inside the lexicon and over any spelling;
    `both` lets the two compete in one beam; `exact` scores every entry that fits."""

    def __init__(
        self,
        network: Network,
        lexicon: Lexicon,
        mode: str = "both",
        unknown_penalty: float = UNKNOWN_PENALTY,
        beam: int = DEFAULT_BEAM,
    ) -> None:
        self.network, self.lexicon, self.mode, self.beam = network, lexicon, mode, beam
        self.penalty = {"both": unknown_penalty, "open": 0.0}.get(mode, math.inf)
        self._tree = lru_cache(maxsize=64)(self._build_tree)

    def predict(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], count: int
    ) -> list[Hypotheses]:
        encoded = encode_queries(self.network, queries, tokens)
        patterns = [query.pattern for query in queries]
        found = self.decode(encoded, np.arange(len(queries)), patterns, max(self.beam, count))
        return [answers.take(slice(count)).look_up(self.lexicon) for answers in found]

    def score_answer(self, query: Query, tokens: Sequence[int], letters: str) -> float:
        if not 0 < len(letters) <= MAX_ANSWER_LETTERS:
            return -math.inf
        tree = TrieBatch.from_words([encode_words([letters])])
        encoded = encode_queries(self.network, [query], [tokens])
        [found] = run_beam_search(
            encoded, np.array([0]), [query.pattern], tree, 1, np.array([math.inf])
        )
        return float(found.scores.max(initial=-math.inf))

    def decode(
        self, encoded: EncodedClues, clues: Integers, patterns: Sequence[Pattern], beam: int
    ) -> list[Hypotheses]:
        if self.mode == "exact":
            found = [
                self._score_all(encoded, clue, pattern)
                for clue, pattern in zip(clues.tolist(), patterns, strict=True)
            ]
        else:
            tries = TrieBatch.concatenate([self._tree(pattern) for pattern in patterns])
            penalties = np.array([math.inf if p.filters else self.penalty for p in patterns])
            found = run_beam_search(encoded, clues, patterns, tries, beam, penalties)
        return [
            answers.take(np.flatnonzero(answers.letters != pattern.anagram.encode()))
            if pattern.anagram
            else answers
            for answers, pattern in zip(found, patterns, strict=True)
        ]

    def _score_all(self, encoded: EncodedClues, clue: int, pattern: Pattern) -> Hypotheses:
        """A beam as wide as the trie is exhaustive, and decodes each prefix once."""
        words, parts = np.sort(self._find_matching(pattern)), []
        for start in range(0, len(words), HYPOTHESIS_BATCH_SIZE):
            tree = TrieBatch.from_words([words[start : start + HYPOTHESIS_BATCH_SIZE]])
            parts += run_beam_search(
                encoded,
                np.array([clue]),
                [pattern],
                tree,
                HYPOTHESIS_BATCH_SIZE,
                np.array([math.inf]),
            )
        return Hypotheses.concatenate(parts).select_best(None)

    def _find_matching(self, pattern: Pattern) -> Words:
        return self.lexicon.get_letters(self.lexicon.find_matching(pattern))

    def _build_tree(self, pattern: Pattern) -> TrieBatch:
        is_open = self.mode == "open" and not pattern.filters
        return TrieBatch.from_words([encode_words([]) if is_open else self._find_matching(pattern)])
