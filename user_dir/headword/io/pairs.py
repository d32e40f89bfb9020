"""A clean row of a prepared directory."""

from typing import NamedTuple


class Pair(NamedTuple):
    clue: str  # normalized
    answer: str  # display form
    times_in_training: int
    source: int  # which of the split's files it first came from
