"""Convert a puzzle's entries to queries for the clue model, resolving cross-references."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import MAX_ANSWER_LETTERS, MAX_CLUE_CHARACTERS
from headword.core.pattern import Pattern
from headword.core.query import Query, parse_query, split_enumeration
from headword.core.text import normalize_clue
from headword.grid.links import REFERENCE, LinkedEntry, find_entries, link_entries
from headword.grid.puzzle import Cells, Entry, Puzzle

_MAX_RESOLVED_CHARACTERS = 400  # a longer clue might pass the token limit, and is left as it is


@dataclass(frozen=True)
class Slot:
    """Cells that one answer fills."""

    cells: Cells
    query: Query
    is_enumerated: bool = False


def build_slots(puzzle: Puzzle, expand: Callable[[Cells], Cells] = tuple) -> list[Slot]:
    """Linked entries make one slot, and a run that no clue covers makes one with no clue.

    `expand` gives each letter of a rebus a cell.
    """
    entries = [replace(entry, cells=expand(entry.cells)) for entry in puzzle.entries]
    slots = list(map(_build_slot, link_entries(entries)))
    slots = [slot for slot in slots if slot.query.pattern.length == len(slot.cells)]
    runs = map(expand, _find_unclued_runs(puzzle, slots))
    unclued = (cells for cells in runs if len(cells) <= MAX_ANSWER_LETTERS)
    return slots + [Slot(cells, Query("", Pattern(length=len(cells)))) for cells in unclued]


def _find_unclued_runs(puzzle: Puzzle, slots: Sequence[Slot]) -> Iterator[Cells]:
    """Where entries are irregular, or all in one direction, other runs need not be words."""
    runs, listed = puzzle.layout.runs, {entry.cells for entry in puzzle.entries}
    paths = (filter(puzzle.layout.is_open, slot.cells) for slot in slots)
    steps = {frozenset(step) for path in paths for step in pairwise(path)}
    covered = {cell for slot in slots for cell in slot.cells}
    openings = {cells[:2] for _, _, cells in runs}
    is_regular = all(entry.cells[:2] in openings for entry in puzzle.entries)
    clued_directions = {entry.direction for entry in puzzle.entries if entry.clue}
    for _, direction, cells in runs:
        is_word = direction in clued_directions and (is_regular or cells in listed)
        if frozenset(cells[:2]) not in steps and (is_word or not covered.issuperset(cells)):
            yield cells


def resolve_references(slot: Slot, puzzle: Puzzle, answer: Callable[[Entry], str | None]) -> Slot:
    """`Nephew of 8-Down` becomes `nephew of donald`, if `answer` returns a word for 8-Down."""

    def resolve_clue(match: re.Match[str]) -> str:
        entry = next(find_entries(puzzle.entries, match[1], match[2] or match[3]), None)
        return (entry and answer(entry)) or match[0]

    clue = REFERENCE.sub(resolve_clue, slot.query.clue)
    return (
        replace(slot, query=replace(slot.query, clue=clue))
        if len(clue) <= _MAX_RESOLVED_CHARACTERS
        else slot
    )


def _build_slot(entry: LinkedEntry) -> Slot:
    cells, enumeration, clue = entry.cells, entry.enumeration, normalize_clue(entry.clue)
    if len(entry.clue) > MAX_CLUE_CHARACTERS:
        name = quote_text(entry.parts[0].name)
        raise HeadwordError(f"the clue of {name} is past {MAX_CLUE_CHARACTERS:,} characters")
    if len(cells) > MAX_ANSWER_LETTERS:
        return Slot(cells, Query(""))
    if enumeration and enumeration.length == len(cells):
        return Slot(cells, parse_query(entry.clue), is_enumerated=True)
    if len(entry.parts) > 1:
        joins = accumulate(len(part.cells) for part in entry.parts[:-1])
        return Slot(
            cells, Query(clue, Pattern(length=len(cells), breaks=tuple((n, " ") for n in joins)))
        )
    # An enumeration that disagrees with the grid may be counting the letters of a rebus.
    text = split_enumeration(clue)[0] if enumeration else clue
    query = Query(text, Pattern(length=len(cells)))
    with suppress(HeadwordError):
        query = parse_query(text, str(len(cells)))
    return Slot(cells, query)
