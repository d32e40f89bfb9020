"""The features of a batch's candidates, laid out for the reranker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats
from headword.core.lexicon import LexiconIds, Words
from headword.decoding.hypotheses import Hypotheses
from headword.ranking.features import Columns
from headword.ranking.first_stage import NEGLIGIBLE

REST, UNFOUND = -2, -1


@dataclass(frozen=True)
class CandidateFeatures:
    """A query's candidates are its shortlist, its guesses, and two aggregates: the REST of the
    lexicon, and the UNFOUND answers that no stage proposed."""

    shortlisted: Words  # [query, candidate], padded with empty letters
    guessed: Words
    columns: Columns
    guess_columns: Columns
    clue_columns: Columns  # [query, 1]
    others: Floats  # [query, 2]: first-stage log probabilities of REST and UNFOUND
    guess_breaks: NDArray[np.uint64]
    lexicon_ids: LexiconIds  # [query, candidate], of the shortlist and the guesses
    tails: Sequence[Hypotheses]

    @property
    def names(self) -> set[str]:
        return {*self.clue_columns, *self.columns, *self.guess_columns, "is_rest", "is_unfound"}

    @property
    def letters(self) -> Words:
        return np.hstack([self.shortlisted, self.guessed])

    @property
    def possible(self) -> NDArray[np.bool_]:
        """[query, candidate]: the mask of the softmax."""
        return np.hstack([self.letters != b"", self.others > NEGLIGIBLE])

    def stack_features(self, names: Sequence[str]) -> Floats:
        """[name, query, candidate]. A feature that does not apply is 0."""
        queries, guesses_from = self.shortlisted.shape
        table = np.zeros(
            (len(names), queries, guesses_from + self.guessed.shape[1] + 2), np.float32
        )
        by_name = dict(zip(names, table, strict=True))
        others: Columns = {"first": self.others, "is_rest": [1, 0], "is_unfound": [0, 1]}
        for columns, indices in (
            (self.clue_columns, slice(None)),
            (self.columns, slice(guesses_from)),
            (self.guess_columns, slice(guesses_from, REST)),
            (others, slice(REST, None)),
        ):
            for name in columns.keys() & by_name.keys():
                by_name[name][:, indices] = columns[name]
        return table

    def to_hypotheses(self, logits: Floats, min_guess_ratio: float) -> list[Hypotheses]:
        """Convert the reranker's [query, candidate] scores, unsorted and without improbable
        guesses."""
        possible = self.possible
        logits = np.where(possible, logits, np.float32(-1e30))
        logits -= logits.max(1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(1, keepdims=True))
        probabilities, first_guess = np.exp(logits), self.shortlisted.shape[1]
        best = probabilities[:, :first_guess].max(1, keepdims=True, initial=0)
        possible[:, first_guess:] &= probabilities[:, first_guess:] >= min_guess_ratio * best
        breaks = np.hstack([np.zeros(self.shortlisted.shape, np.uint64), self.guess_breaks])
        return [
            Hypotheses(
                np.concatenate([letters[real], tail.letters]),
                np.concatenate([scores[:REST][real], tail.scores + max(scores[REST], NEGLIGIBLE)]),
                np.concatenate([row_breaks[real], tail.breaks]),
                np.concatenate([ids[real], tail.lexicon_ids]),
            )
            for letters, scores, row_breaks, ids, real, tail in zip(
                self.letters,
                logits,
                breaks,
                self.lexicon_ids,
                possible[:, :REST],
                self.tails,
                strict=True,
            )
        ]
