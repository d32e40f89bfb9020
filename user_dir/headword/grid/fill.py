"""A filled grid, and how it compares with a solution."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from functools import cached_property

from headword.core.text import normalize_text
from headword.grid.puzzle import Entry, Puzzle

DOUBTFUL_BELOW = 0.9
_CONFLICT_ABOVE = 0.5  # the probability of the solver's own letter

ScoredLetters = Mapping[int, tuple[str, float]]  # each cell's text, and its probability


@dataclass(frozen=True)
class Check:
    """Counts that can be summed over puzzles."""

    letters_right: int = 0
    letters: int = 0
    words_right: int = 0
    words: int = 0
    perfect: int = 0
    puzzles: int = 0

    def __add__(self, other: "Check") -> "Check":
        return Check(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Hint:
    entry: str
    clue: str
    answer: str
    probability: float
    letters: tuple[str, ...]  # for each cell, since a rebus has several
    differences: tuple[int, ...]  # the positions, from 1, where the user has other letters


@dataclass(frozen=True)
class Fill:
    puzzle: Puzzle
    letters: dict[int, str]  # for each open cell; the user's own are kept
    probabilities: dict[int, float]
    unlisted: tuple[str, ...] = ()  # the answers that the solver's word list lacks
    # For each entry that has the user's letters: the solver's answer when those are ignored.
    own_answers: Mapping[Entry, ScoredLetters] = field(default_factory=dict)

    @property
    def rows(self) -> list[str]:
        """One character for each cell, with # for a block or a void."""
        layout = self.puzzle.layout
        cells = "".join(self.letters.get(cell, "#")[0] for cell in range(layout.size))
        return [
            cells[start : start + layout.width] for start in range(0, layout.size, layout.width)
        ]

    @property
    def rebuses(self) -> list[tuple[int, int, str]]:
        """The row, column and text of each cell with several letters."""
        width = self.puzzle.layout.width
        return [
            (*divmod(cell, width), text) for cell, text in self.letters.items() if len(text) > 1
        ]

    @cached_property
    def own_letters(self) -> ScoredLetters:
        """The solver's letter for each of the user's cells, from its more confident entry."""
        found = [item for answer in self.own_answers.values() for item in answer.items()]
        by_probability = sorted(found, key=lambda item: item[1][1])
        return {cell: own for cell, own in by_probability if cell in self.puzzle.typed_letters}

    @property
    def conflicts(self) -> list[int]:
        """The user's cells where the solver expects another letter."""
        return sorted(
            cell
            for cell, (text, probability) in self.own_letters.items()
            if probability > _CONFLICT_ABOVE and not is_accepted(self.letters[cell], text)
        )

    @property
    def doubtful(self) -> list[int]:
        improbable = (cell for cell, p in self.probabilities.items() if p < DOUBTFUL_BELOW)
        return sorted({*improbable, *self.conflicts})

    @property
    def doubtful_places(self) -> list[tuple[int, int]]:
        """As (row, column)."""
        return self.puzzle.layout.locate_cells(self.doubtful)

    def hint(self, name: str | Entry) -> Hint:
        """Reveal the solver's own answer to one entry, given a name such as 17A."""
        entry = name if isinstance(name, Entry) else self.puzzle.get_entry(name)
        own, typed = self.own_answers.get(entry, {}), self.puzzle.typed_letters
        scored = [
            own.get(cell, (self.letters[cell], self.probabilities[cell])) for cell in entry.cells
        ]
        letters, probabilities = zip(*scored, strict=True)
        differences = tuple(
            position
            for position, (cell, text) in enumerate(zip(entry.cells, letters, strict=True), 1)
            if cell in typed and not is_accepted(typed[cell], text)
        )
        probability = math.prod(probabilities)
        return Hint(entry.name, entry.clue, "".join(letters), probability, letters, differences)

    def check(self, solution: Mapping[int, str | tuple[str, ...]]) -> Check:
        """A rebus cell needs all of its letters. A tuple holds alternatives."""
        cells = self.letters.keys() & solution.keys()
        wrong = {cell for cell in cells if not is_accepted(self.letters[cell], solution[cell])}
        words = [wrong.isdisjoint(entry.cells) for entry in self.puzzle.entries]
        return Check(len(cells - wrong), len(cells), sum(words), len(words), int(not wrong), 1)


def is_accepted(letters: str, solution: str | tuple[str, ...]) -> bool:
    """Accents do not count."""
    options = (solution,) if isinstance(solution, str) else solution
    return normalize_text(letters) in map(normalize_text, options)
