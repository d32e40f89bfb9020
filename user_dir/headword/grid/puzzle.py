"""A crossword without its solution, which is stored separately in `PuzzleFile`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from headword.core.errors import HeadwordError
from headword.core.limits import MAX_GRID_ENTRIES, MAX_GRID_SIDE

ACROSS, DOWN = "Across", "Down"
CREDITS = ("title", "author", "copyright")
DETAILS = (
    "intro",
    "notes",
    "explanation",
    "editor",
    "publisher",
    "url",
    "difficulty",
)  # ipuz's names
STEPS = {  # as (column, row)
    ACROSS: (1, 0),
    DOWN: (0, 1),
    "Diagonal": (1, 1),
    "Diagonal Up": (1, -1),
    "Diagonal Down Left": (-1, 1),
    "Diagonal Up Left": (-1, -1),
}
Cells = tuple[int, ...]  # each is row * width + column


@dataclass(frozen=True)
class Layout:
    width: int
    height: int
    blocks: frozenset[int] = frozenset()  # and voids
    bars: frozenset[tuple[int, str]] = frozenset()  # a cell, and the direction that it stops

    def __post_init__(self) -> None:
        if not (0 < self.width <= MAX_GRID_SIDE and 0 < self.height <= MAX_GRID_SIDE):
            raise HeadwordError(
                f"the grid is {self.width} by {self.height}; a side has 1 to {MAX_GRID_SIDE} cells"
            )

    @property
    def size(self) -> int:
        return self.width * self.height

    def is_open(self, cell: int) -> bool:
        return 0 <= cell < self.size and cell not in self.blocks

    def locate_cells(self, cells: Iterable[int]) -> list[tuple[int, int]]:
        """Return their rows and columns."""
        return [divmod(cell, self.width) for cell in cells]

    def trace_run(self, cell: int, direction: str) -> Cells:
        cells = [cell]
        while (following := self._get_next_cell(cells[-1], direction)) is not None:
            cells.append(following)
        return tuple(cells)

    @cached_property
    def runs(self) -> list[tuple[str, str, Cells]]:
        """The number, direction and cells of each run of two or more, in the usual order."""
        found: list[tuple[str, str, Cells]] = []
        number = 0
        for cell in filter(self.is_open, range(self.size)):
            starting = list(self._find_runs_at(cell))
            number += bool(starting)
            found += [(str(number), direction, cells) for direction, cells in starting]
        return found

    def _find_runs_at(self, cell: int) -> Iterator[tuple[str, Cells]]:
        for direction, before in ((ACROSS, cell - 1), (DOWN, cell - self.width)):
            is_continued = self.is_open(before) and self._get_next_cell(before, direction) == cell
            if not is_continued and len(cells := self.trace_run(cell, direction)) > 1:
                yield direction, cells

    def _get_next_cell(self, cell: int, direction: str) -> int | None:
        column_step, row_step = STEPS[direction]
        following = cell + column_step + row_step * self.width
        wraps = not 0 <= cell % self.width + column_step < self.width
        stops = wraps or (cell, direction) in self.bars or not self.is_open(following)
        return None if stops else following


@dataclass(frozen=True)
class Entry:
    number: str
    direction: str
    cells: Cells
    clue: str  # plain text, with its enumeration if it has one

    @property
    def name(self) -> str:
        """Such as 17A."""
        return self.number + self.direction[:1].upper()


@dataclass(frozen=True)
class Puzzle:
    layout: Layout
    entries: tuple[Entry, ...]
    letters: Mapping[int, str] = field(default_factory=dict)  # already filled in, by cell
    circles: frozenset[int] = frozenset()
    title: str = ""
    author: str = ""
    copyright: str = ""
    date: str = ""  # as 2015-01-31
    details: Mapping[str, str] = field(default_factory=dict)  # by the names in DETAILS
    given: frozenset[int] = frozenset()  # the cells whose letters the setter filled in
    rebus_cells: frozenset[int] = frozenset()  # which the file says hold several letters
    voids: frozenset[int] = frozenset()  # the blocks that are not drawn
    colors: Mapping[int, str] = field(default_factory=dict)  # backgrounds, as RRGGBB

    def __post_init__(self) -> None:
        if not any(entry.clue for entry in self.entries):
            raise HeadwordError("the puzzle has no clues")
        if len(self.entries) > MAX_GRID_ENTRIES:
            raise HeadwordError(f"the puzzle has more than {MAX_GRID_ENTRIES:,} entries")
        if sum(len(entry.cells) for entry in self.entries) > 4 * self.layout.size:
            raise HeadwordError("the entries cover the grid more than four times over")
        for entry in self.entries:
            if not entry.cells or not all(map(self.layout.is_open, entry.cells)):
                raise HeadwordError(f"entry {entry.name[:20]!r} is not on the grid's open cells")

    @cached_property
    def typed_letters(self) -> dict[int, str]:
        """The user's, which may be wrong."""
        return {cell: text for cell, text in self.letters.items() if cell not in self.given}

    @cached_property
    def numbers(self) -> dict[int, str]:
        """What is printed in each cell that starts an entry."""
        return {entry.cells[0]: entry.number for entry in reversed(self.entries)}

    def get_entry(self, name: str) -> Entry:
        """Accepts names such as `17A`, `17-Across`, `a17` and, for a lettered entry, `F down`."""
        text = re.sub(r"[\s-]", "", name).lower()

        def is_named(entry: Entry) -> bool:
            label, direction = (
                re.sub(r"[\s-]", "", part).lower() for part in (entry.number, entry.direction)
            )
            remainders = {text.removeprefix(label), text.removesuffix(label)} - {text}
            return any(map(direction.startswith, remainders))

        found = list(filter(is_named, self.entries))
        found = [entry for entry in found if entry.number.lower() == text] or found
        found = [entry for entry in found if entry.direction in (ACROSS, DOWN)] or found
        if len(found) != 1:
            raise HeadwordError(
                f"no one entry is {name[:20]!r}: name one as {self.entries[0].name}"
            )
        return found[0]


Solutions = Mapping[int, tuple[str, ...]]  # each cell's solution, and then its alternatives


@dataclass(frozen=True)
class PuzzleFile:
    puzzle: Puzzle
    solutions: Solutions  # those that the file states openly, which may be few or none
    is_locked: bool = False
    # The content of a .puz or .ipuz file, so that saving in its format can keep all of it.
    originals: Mapping[str, bytes] = field(default_factory=dict, compare=False)
    path: Path | None = field(default=None, compare=False)

    @property
    def solution(self) -> dict[int, str] | None:
        """By cell. It is None if the file has too little of it to check a fill."""
        layout = self.puzzle.layout
        if 2 * len(self.solutions) < layout.size - len(layout.blocks):
            return None
        return {cell: options[0] for cell, options in self.solutions.items()}
