"""Compare two systems on the same rows, by a paired bootstrap."""

from dataclasses import dataclass

import numpy as np

from headword.evaluation.metrics import CUTOFFS, Ranks, compute_medians
from headword.evaluation.significance import (
    Estimate,
    compute_p_value,
    estimate_interval,
    resample_counts,
)


@dataclass(frozen=True)
class Difference:
    estimate: Estimate  # of the first system's score minus the second's
    p_value: float  # two-sided


def compare_ranks(first: Ranks, second: Ranks) -> dict[str, Difference]:
    """Each resample takes both ranks of a row, so a row's difficulty adds no variance."""
    scores = {
        **{f"accuracy_at_{k}": (first <= k).astype(float) - (second <= k) for k in CUTOFFS},
        "mrr": 1 / first - 1 / second,
    }
    means = {name: _resample_means(differences) for name, differences in scores.items()}
    return {
        name: Difference(estimate_interval(statistics), compute_p_value(statistics))
        for name, statistics in (_resample_medians(first, second) | means).items()
    }


def _resample_means(differences: Ranks) -> Ranks:
    values, counts = np.unique(differences, return_counts=True)
    means: Ranks = resample_counts(counts) @ values / len(differences)
    return means


def _resample_medians(first: Ranks, second: Ranks) -> dict[str, Ranks]:
    """The result is empty if any resample's median is a miss, which has no rank to subtract."""
    pairs, counts = np.unique(np.stack([first, second], 1), return_counts=True, axis=0)
    samples = resample_counts(counts)
    medians = np.array([compute_medians(ranks, samples) for ranks in pairs.T])
    return {"median_rank": medians[0] - medians[1]} if np.isfinite(medians).all() else {}
