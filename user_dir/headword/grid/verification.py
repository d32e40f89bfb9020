"""Say which of a user's letters are wrong, and reveal nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from headword.core.errors import HeadwordError, quote_text
from headword.grid.fill import DOUBTFUL_BELOW, Fill, is_accepted
from headword.grid.puzzle import Cells, Puzzle, PuzzleFile

WHOLE_GRID = "grid"


@dataclass(frozen=True)
class Verification:
    against: Literal["solution", "solver"]
    checked_count: int  # the cells in scope that have a letter
    wrong: list[tuple[int, int]]  # rows and columns, from 0
    unsure: list[tuple[int, int]]  # where the solver can neither confirm nor refute the letter


def select_cells(puzzle: Puzzle, scope: str) -> Cells:
    """`scope` is `grid`, an entry such as `17A`, or one of its letters, such as `17A:3`."""
    if scope.lower() == WHOLE_GRID:
        return tuple(range(puzzle.layout.size))
    name, colon, position = scope.partition(":")
    cells = puzzle.get_entry(name).cells
    if colon and position not in map(str, range(1, len(cells) + 1)):
        raise HeadwordError(f"{quote_text(name)} has letters 1 to {len(cells)}")
    return (cells[int(position) - 1],) if colon else cells


def needs_solver(source: PuzzleFile, cells: Iterable[int]) -> bool:
    return not source.puzzle.typed_letters.keys() & set(cells) <= source.solutions.keys()


def verify_letters(source: PuzzleFile, cells: Iterable[int], fill: Fill | None) -> Verification:
    """`fill` is the solver's, where `needs_solver` is true."""
    letters, locate = source.puzzle.typed_letters, source.puzzle.layout.locate_cells
    typed = sorted(letters.keys() & set(cells))
    wrong = {
        n
        for n in typed
        if n in source.solutions and not is_accepted(letters[n], source.solutions[n])
    }
    if fill is None:
        return Verification("solution", len(typed), locate(sorted(wrong)), [])
    unsolved = set(typed) - source.solutions.keys()
    wrong |= unsolved.intersection(fill.conflicts)
    confirmed = {
        cell
        for cell, (text, probability) in fill.own_letters.items()
        if probability >= DOUBTFUL_BELOW and is_accepted(letters[cell], text)
    }
    return Verification(
        "solver", len(typed), locate(sorted(wrong)), locate(sorted(unsolved - wrong - confirmed))
    )
