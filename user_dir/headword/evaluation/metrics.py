"""Ranks and ranking metrics. Ranks start at 1, and a miss is infinity."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Integers
from headword.evaluation.significance import Estimate, estimate_interval, resample_counts

Ranks = NDArray[np.float64]
MISS = math.inf
CUTOFFS = (1, 10, 100)


def compute_rank(gold: str, candidates: Iterable[tuple[str, float]]) -> float:
    """`candidates` are (letters, score). Duplicates count once, and a tie takes the worse rank."""
    best: dict[str, float] = {}
    for letters, score in candidates:
        best[letters] = max(score, best.get(letters, score))
    if not gold or gold not in best:
        return MISS
    return sum(not score < best[gold] for score in best.values())


def compute_medians(values: Ranks, samples: Integers) -> Ranks:
    """`samples` is [sample, value]: how often each sample has each of `values`."""
    order, count = values.argsort(), int(samples[0].sum())
    totals = samples[:, order].cumsum(1)
    low, high = (values[order][(totals > n).argmax(1)] for n in ((count - 1) // 2, count // 2))
    medians: Ranks = (low + high) / 2
    return medians


@dataclass(frozen=True)
class RankMetrics:
    """Metrics of n-best lists of up to `depth` answers."""

    count: int
    miss_count: int
    depth: int
    estimates: dict[str, Estimate]  # empty if `count` is 0

    @classmethod
    def from_ranks(
        cls, ranks: Ranks, depth: int, cutoffs: Iterable[int] = CUTOFFS
    ) -> "RankMetrics":
        if not (count := len(ranks)):
            return cls(0, 0, depth, {})
        values, counts = np.unique(ranks, return_counts=True)
        samples, capped = resample_counts(counts), np.minimum(values, depth + 1)
        deviations = capped - (samples @ capped / count)[:, None]
        statistics = {
            "median_rank": compute_medians(values, samples),
            **{f"accuracy_at_{k}": samples @ (values <= k) / count for k in cutoffs},
            "mrr": samples @ (1 / values) / count,
            "rank_deviation": np.sqrt((samples * deviations**2).sum(1) / count),
        }
        estimates = {name: estimate_interval(column) for name, column in statistics.items()}
        return cls(count, int(np.count_nonzero(ranks == MISS)), depth, estimates)

    def format_value(self, value: float) -> float | str:
        return f">{self.depth}" if value == MISS else round(value, 6)

    def to_json(self) -> dict[str, Any]:
        if not self.count:
            return {"count": 0}
        values = {name: [*map(self.format_value, x)] for name, x in self.estimates.items()}
        return {
            "count": self.count,
            "misses": self.miss_count,
            **{name: value for name, (value, _, _) in values.items()},
            "intervals": {name: interval for name, (_, *interval) in values.items()},
        }
