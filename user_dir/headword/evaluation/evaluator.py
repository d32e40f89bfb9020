"""Rank the gold answers among a model's candidates, for training, scripts and reports alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Integers
from headword.evaluation.metrics import CUTOFFS, RankMetrics, Ranks, compute_rank

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Evaluation:
    ranks: Ranks  # [row]
    candidate_counts: Integers  # [row], distinct
    best_scores: NDArray[np.float64]  # [row]; 0 where there is no candidate

    def compute_metrics(
        self, rows: Any = slice(None), depth: int | None = None, cutoffs: Iterable[int] = CUTOFFS
    ) -> RankMetrics:
        """Summarize the selected `rows`. By default, `depth` is the length of the longest list."""
        depth = int(self.candidate_counts.max(initial=0)) if depth is None else depth
        return RankMetrics.from_ranks(self.ranks[rows], depth, cutoffs)

    def compute_calibration_error(self) -> float:
        """The expected calibration error of the first answer, if scores are probabilities."""
        bins = np.minimum(self.best_scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        errors = np.bincount(bins, self.best_scores - (self.ranks == 1))
        return float(np.abs(errors).sum() / len(self.ranks))


def evaluate_candidates(
    golds: Iterable[str], candidate_lists: Iterable[Iterable[tuple[str, float]]]
) -> Evaluation:
    """Golds and candidates are grid letters, and a higher score is better."""
    rows = []
    for gold, candidates in zip(golds, map(list, candidate_lists), strict=True):
        best_score = max((score for _, score in candidates), default=0)
        rows.append((compute_rank(gold, candidates), len(dict(candidates)), best_score))
    ranks, counts, best_scores = np.array(rows, np.float64).reshape(-1, 3).T
    return Evaluation(ranks, counts.astype(np.int64), best_scores)
