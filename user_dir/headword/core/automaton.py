"""Patterns as bit-parallel automata, to filter a lexicon and to steer a search alike.

A state is a 64-bit set. Bit s means that the letters so far can be read with s of them taken by
stars, so after t letters cell t - s comes next. Only states that can still be completed are kept.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from headword.core.alphabet import LETTERS
from headword.core.arrays import ONE, Bits
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.pattern import Pattern


@dataclass(frozen=True)
class Automaton:
    """Each table has a row for every count of letters read, from 0 to the limit."""

    cell_takes: Bits  # [position, letter]
    star_takes: Bits  # [position]
    accepts: Bits  # [position]

    def match_words(self, codes: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """Flag the rows of letter codes, all of one length, that the pattern accepts."""
        states = np.ones(len(codes), np.uint64)
        for position, column in enumerate(codes.T):
            states = advance_states(
                states, self.cell_takes[position][column], self.star_takes[position]
            )
        matched: NDArray[np.bool_] = states & self.accepts[codes.shape[1]] != 0
        return matched


def advance_states(states: Bits, cell_takes: Bits, star_takes: Bits) -> Bits:
    following: Bits = states & cell_takes | (states & star_takes) << ONE
    return following


@lru_cache(maxsize=1024)
def build_automaton(pattern: Pattern) -> Automaton:
    cell_count = len(pattern.cells)
    remaining = pattern.length_range[-1] - cell_count if pattern.stars else 0
    slack_bits = ONE << np.arange(remaining + 1, dtype=np.uint64)
    last_star = max(pattern.stars, default=0)

    cell_takes = np.zeros((MAX_ANSWER_LETTERS + 1, len(LETTERS)), np.uint64)
    star_takes, accepts = np.zeros((2, MAX_ANSWER_LETTERS + 1), np.uint64)
    for index, cell in enumerate(pattern.cells):
        # After the last star, a known length determines how many letters the stars consumed.
        least = remaining if pattern.length and index >= last_star else 0
        cell_takes[index + least : index + remaining + 1] |= slack_bits[
            least:, None
        ] * _compute_bit_mask(cell)
    for index in pattern.stars:
        star_takes[index : index + remaining] |= slack_bits[:remaining]
    least = max(pattern.length_range[0] - cell_count, 0) if pattern.stars else 0
    accepts[cell_count + least : cell_count + remaining + 1] = slack_bits[least:]
    return Automaton(cell_takes, star_takes, accepts)


@lru_cache(maxsize=1024)
def _compute_bit_mask(cell: frozenset[str]) -> Bits:
    return np.array([letter in cell for letter in LETTERS], np.uint64)
