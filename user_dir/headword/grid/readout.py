"""Read letters and their probabilities from converged beliefs."""

import math
import string
from collections.abc import Iterable, Mapping, Sequence

from headword.grid.fill import ScoredLetters
from headword.grid.propagation import Beliefs
from headword.grid.puzzle import Entry, Puzzle
from headword.grid.rebuses import CellMap
from headword.grid.slots import Slot


def find_own_answers(
    puzzle: Puzzle, cell_map: CellMap, slots: Sequence[Slot], beliefs: Beliefs
) -> dict[Entry, ScoredLetters]:
    """A hint that used the entry's typed letters would only repeat them."""
    answers: dict[Entry, ScoredLetters] = {}
    for index, slot in enumerate(slots):
        if not puzzle.typed_letters.keys().isdisjoint(slot.cells):
            codes, probabilities = beliefs.decode_without_evidence(index)
            decoded = dict(
                zip(
                    slot.cells,
                    zip(codes.tolist(), probabilities.tolist(), strict=True),
                    strict=True,
                )
            )
            for entry in puzzle.entries:
                if entry not in answers and decoded.keys() >= set(entry.cells):
                    answers[entry] = read_cells(set(entry.cells) - puzzle.given, cell_map, decoded)
    return answers


def read_cells(
    cells: Iterable[int], cell_map: CellMap, decoded: Mapping[int, tuple[int, float]]
) -> ScoredLetters:
    """`decoded` has a letter's code and probability for each cell, the virtual ones too."""
    scored = {}
    for cell in cells:
        codes, probabilities = zip(*map(decoded.__getitem__, cell_map.expand([cell])), strict=True)
        scored[cell] = (
            "".join(string.ascii_uppercase[code] for code in codes),
            float(math.prod(probabilities)),
        )
    return scored
