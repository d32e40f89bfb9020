"""Bootstrap confidence intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Integers

RESAMPLES, SEED = 1000, 12345


class Estimate(NamedTuple):
    """A statistic, and the bounds of its 95% interval."""

    value: float
    low: float
    high: float


def resample_counts(counts: Integers) -> Integers:
    """[distinct value] to [sample, distinct value]. The first sample is the observed one.

    Drawing counts costs the same for any number of observations.
    """
    total = int(counts.sum())
    resampled = np.random.default_rng(SEED).multinomial(total, counts / total, RESAMPLES)
    return np.vstack([counts, resampled])


def estimate_interval(statistics: NDArray[Any]) -> Estimate:
    """`statistics` has a value for each sample of `resample_counts`."""
    low, high = np.quantile(statistics[1:], [0.025, 0.975], method="nearest")
    return Estimate(float(statistics[0]), float(low), float(high))


def compute_p_value(statistics: NDArray[Any]) -> float:
    """Test whether a statistic is 0, by how often resampling moves it as far as its value."""
    observed = statistics[0]
    is_as_far = np.abs(statistics[1:] - observed) >= abs(observed) - 1e-12
    return (1 + int(is_as_far.sum())) / (1 + RESAMPLES)
