"""A small network that maps a candidate's features to a logit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from headword.core.arrays import Floats
from headword.io.migrations import migrate_reranker


@dataclass(frozen=True)
class Reranker:
    names: Sequence[str]  # of the features, in order
    direct: Floats  # [feature]
    hidden: Floats  # [feature, unit]
    bias: Floats  # [unit]
    out: Floats  # [unit]
    # The decoder runs if no entry has this log probability in the first stage. Above it, the
    # decoder would double the time and add no accuracy.
    decoding_threshold: float = math.log(0.1)

    def compute_logits(self, features: Floats) -> Floats:
        """[feature, ...] to [...]."""
        flat = features.reshape(len(features), -1)
        units = self.hidden.T @ flat
        units += self.bias[:, None]
        logits: Floats = self.direct @ flat + self.out @ np.maximum(units, 0, out=units)
        return logits.reshape(features.shape[1:])

    def to_lists(self) -> dict[str, Any]:
        return {name: np.asarray(values).tolist() for name, values in vars(self).items()}

    @classmethod
    def from_lists(cls, lists: Mapping[str, Any]) -> "Reranker":
        names, weights = lists["names"], ("direct", "hidden", "bias", "out")
        threshold = migrate_reranker(lists).get("decoding_threshold", cls.decoding_threshold)
        direct, hidden, bias, out = (np.array(lists[name], np.float32) for name in weights)
        return cls(names, direct, hidden, bias, out, threshold)

    @classmethod
    def from_weights(cls, weights: Mapping[str, float]) -> "Reranker":
        direct, nothing = np.array([*weights.values()], np.float32), np.zeros(0, np.float32)
        return cls([*weights], direct, nothing.reshape(len(direct), 0), nothing, nothing)


# The weights of an uncalibrated checkpoint, and the initialization of `headword calibrate`.
DEFAULT_WEIGHTS = {
    "first": 1.0,
    "is_repeat": 3.0,
    "same_words": 0.5,
    "spelling": 0.5,
    "is_sure": 0.0,
    "completes_clue": 1.0,
    "echoes_word": -5.0,
    "holds_stem": -1.5,
    "breaks_differ": -4.0,
    "is_guess": -2.0,
    "anagram_guess": -6.0,
    "is_unfound": -3.0,
}
