"""Cells that hold several letters. Each further letter gets a virtual cell, past the grid's own."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

import numpy as np

from headword.core.arrays import select_top_indices
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.pattern import Pattern
from headword.core.query import Query
from headword.decoding.hypotheses import Hypotheses
from headword.grid.lattice import Probabilities
from headword.grid.puzzle import Cells
from headword.grid.segments import ALPHABET, encode_letters
from headword.grid.slots import Slot

MAX_REBUS_LETTERS = 8
_CANDIDATE_COUNT = 50  # for each slot and size
_LETTER_PERPLEXITY = 12.0  # of English, given the letters before
_UNPREDICTABLE_LETTERS = 3
_UNKNOWN_PROBABILITY, _LETTER_FLOOR = 0.1, 1e-4
_SHARED_TEXT_PROBABILITY = 0.6  # a puzzle's rebus cells often hold the same text


class CellMap:
    def __init__(self, grid_size: int, sizes: Mapping[int, int]) -> None:
        virtual = count(grid_size)
        self._cells = {cell: (cell, *islice(virtual, size - 1)) for cell, size in sizes.items()}
        self.size = next(virtual)

    def expand(self, cells: Iterable[int]) -> Cells:
        return tuple(part for cell in cells for part in self._cells.get(cell, (cell,)))


def propose_rebuses(
    slots: Sequence[Slot],
    cells: Collection[int],
    probabilities: Probabilities,
    compute_distributions: Callable[[Sequence[Query]], list[Hypotheses]],
) -> dict[int, str]:
    """Return the text of each cell that best completes its slots' answers.

    `probabilities` are the other cells' letters, from the slots that have no rebus.
    """
    ratios: dict[int, list[dict[str, float]]] = defaultdict(list)
    for slot in slots:
        for cell, ratio in _score_texts(slot, cells, probabilities, compute_distributions).items():
            ratios[cell].append(ratio)
    alone = {cell: _combine_slots(ratios[cell], {}) for cell in cells}
    texts = {}
    for cell in cells:
        shared: dict[str, float] = defaultdict(float)
        for text, probability in (item for n in cells if n != cell for item in alone[n].items()):
            shared[text] += _SHARED_TEXT_PROBABILITY * probability / (len(cells) - 1)
        posterior = _combine_slots(ratios[cell], shared)
        texts[cell] = max(posterior, key=posterior.__getitem__, default="")
    return texts


def _score_texts(
    slot: Slot,
    cells: Collection[int],
    probabilities: Probabilities,
    compute_distributions: Callable[[Sequence[Query]], list[Hypotheses]],
) -> dict[int, dict[str, float]]:
    """Map each rebus cell's texts to their likelihood ratios. A slot's rebuses have one size."""
    is_rebus = np.isin(slot.cells, list(cells))
    ratios: dict[int, dict[str, float]] = {
        cell: defaultdict(float) for cell in slot.cells if cell in cells
    }
    widths = [np.where(is_rebus, size, 1) for size in range(2, MAX_REBUS_LETTERS + 1)]
    widths = [width for width in widths if width.sum() <= MAX_ANSWER_LETTERS]
    if not (ratios and widths and slot.query.clue):
        return {}
    queries = [replace(slot.query, pattern=Pattern(length=int(width.sum()))) for width in widths]
    logs = np.log(ALPHABET * probabilities[np.array(slot.cells)[~is_rebus]] + _LETTER_FLOOR)
    for width, answers in zip(widths, compute_distributions(queries), strict=True):
        starts = width.cumsum() - width
        codes = encode_letters(answers.letters, int(width.sum()))
        plain = codes[:, starts[~is_rebus]].clip(max=ALPHABET - 1)
        scores = answers.scores + logs[np.arange(len(logs)), plain].sum(1, dtype=np.float32)
        for row in select_top_indices(scores, _CANDIDATE_COUNT).tolist():
            for position in np.flatnonzero(is_rebus):
                text = answers.letters[row][starts[position] :][: width[position]].decode()
                ratios[slot.cells[position]][text] += math.exp(scores[row]) / _compute_prior(text)
    return ratios


def _compute_prior(text: str) -> float:
    """A longer text is a word, whose later letters are predictable."""
    return float(_LETTER_PERPLEXITY ** -min(len(text), _UNPREDICTABLE_LETTERS))


def _combine_slots(
    ratios: Sequence[Mapping[str, float]], shared: Mapping[str, float]
) -> dict[str, float]:
    weights = {
        text: (_compute_prior(text) + shared.get(text, 0))
        * math.prod(ratio.get(text, 0) + _UNKNOWN_PROBABILITY for ratio in ratios)
        for text in sorted({*shared, *(text for ratio in ratios for text in ratio)})
        if text.isalpha()
    }
    total = sum(weights.values()) + _UNKNOWN_PROBABILITY ** len(ratios)
    return {text: weight / total for text, weight in weights.items()}
