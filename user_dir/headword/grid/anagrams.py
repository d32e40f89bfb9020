"""Restrict a slot's lattice to the permutations of an anagram's letters."""

from typing import Any

import numpy as np

from headword.core.arrays import Integers
from headword.grid.lattice import Lattice, Probabilities
from headword.grid.segments import ALPHABET

_MATCHING_ITERATIONS, _EXCHANGE_ROUNDS = 12, 3
_FLOOR = 1e-9


class AnagramLattice(Lattice):
    """The arcs and the matching of letters to positions exchange messages."""

    def __init__(self, letters: Integers, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._letter_codes = np.eye(ALPHABET)[letters]
        self._matching_message = np.tile(self._letter_codes.any(0) + _FLOOR, (self.length, 1))

    def prune_arcs(self, crossing: Probabilities) -> None:
        super().prune_arcs(crossing * (self._letter_codes.any(0) + _FLOOR))

    def compute_message(self, crossing: Probabilities) -> Probabilities:
        for _ in range(_EXCHANGE_ROUNDS):
            arcs = super().compute_message(crossing * self._matching_message)
            matching = _compute_matching_message(crossing * arcs, self._letter_codes)
            self._matching_message = np.sqrt(self._matching_message * matching)  # damping
        product = arcs * self._matching_message
        message: Probabilities = product / product.sum(1, keepdims=True)
        return message

    def find_best_phrases(self, crossing: Probabilities, count: int) -> list[str]:
        return super().find_best_phrases(crossing * self._matching_message, count)


def _compute_matching_message(weights: Probabilities, letter_codes: Probabilities) -> Probabilities:
    """Run belief propagation on the bipartite matching of positions and letters."""
    edges = weights @ letter_codes.T
    edges = edges / edges.max(1, keepdims=True) + 1e-4
    others, to_positions = 1 - np.eye(len(edges)), np.ones_like(edges)
    for _ in range(_MATCHING_ITERATIONS):
        to_letters = edges / ((edges * to_positions) @ others + _FLOOR)
        to_positions = 1 / (others @ to_letters + _FLOOR)
    totals = to_positions @ letter_codes
    message: Probabilities = totals / totals.max(1, keepdims=True) + _FLOOR
    return message
