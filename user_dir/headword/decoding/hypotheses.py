"""The hypotheses for one clue, as arrays. Text is formatted only on demand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from headword.core.arrays import Bits, Floats, Integers
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds, Words
from headword.core.pattern import Pattern
from headword.core.query import Query


@dataclass(frozen=True)
class Hypotheses:
    letters: Words
    scores: Floats  # natural logarithms of probabilities
    breaks: Bits  # the decoder's word breaks: bit n means after n letters
    lexicon_ids: LexiconIds  # ABSENT outside the predictor's lexicon, and in a search's own results

    def __len__(self) -> int:
        return len(self.scores)

    @classmethod
    def create_empty(cls) -> "Hypotheses":
        return cls(
            np.zeros(0, "S1"),
            np.zeros(0, np.float32),
            np.zeros(0, np.uint64),
            np.zeros(0, np.int64),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Hypotheses"]) -> "Hypotheses":
        parts = parts or [cls.create_empty()]
        return cls(
            np.concatenate([part.letters for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.breaks for part in parts]),
            np.concatenate([part.lexicon_ids for part in parts]),
        )

    def look_up(self, lexicon: Lexicon) -> "Hypotheses":
        return replace(self, lexicon_ids=lexicon.find(self.letters))

    def items(self) -> Iterator[tuple[str, float]]:
        return zip(self.letters.astype(str).tolist(), self.scores.tolist(), strict=True)

    def take(self, rows: Integers | slice) -> "Hypotheses":
        return Hypotheses(
            self.letters[rows], self.scores[rows], self.breaks[rows], self.lexicon_ids[rows]
        )

    def select_best(self, count: int | None) -> "Hypotheses":
        return self.take(np.argsort(-self.scores, kind="stable")[:count])

    def sum_duplicates(self) -> "Hypotheses":
        """Merge the rows that have the same letters. The result is unsorted."""
        _, firsts, inverse = np.unique(self.letters, return_index=True, return_inverse=True)
        totals = np.full(len(firsts), -np.inf, np.float32)
        np.logaddexp.at(totals, inverse, self.scores)
        return replace(self.take(firsts), scores=totals)

    def format_displays(self, lexicon: Lexicon, pattern: Pattern) -> list[str]:
        """Word breaks come from the pattern, or else the lexicon, or else the decoder."""
        entries = self.lexicon_ids.copy()
        if pattern.breaks or pattern.words:
            known = np.flatnonzero(entries != ABSENT)
            stored = lexicon.breaks[entries[known]]
            differs = (
                stored != pattern.break_mask
                if pattern.breaks
                else np.bitwise_count(stored) + 1 != pattern.words
            )
            entries[known[differs]] = ABSENT
        return [
            pattern.insert_breaks(letters.decode(), breaks)
            if entry == ABSENT
            else lexicon.get_cased_display(entry)
            for entry, letters, breaks in zip(
                entries.tolist(), self.letters.tolist(), self.breaks.tolist(), strict=True
            )
        ]


class Predictor(Protocol):
    lexicon: Lexicon

    def predict(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], count: int
    ) -> list[Hypotheses]:
        """Return up to `count` answers to each query, best first. `tokens` are the encoded
        clues."""

    def score_answer(self, query: Query, tokens: Sequence[int], letters: str) -> float:
        """Return the log probability of one answer, or -inf if the model cannot produce it."""
