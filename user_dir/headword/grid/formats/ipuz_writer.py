"""Write the ipuz format."""

import html
import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import date
from typing import Any

from headword.core.errors import HeadwordError
from headword.grid.formats.common import SOLVER_COLOR
from headword.grid.formats.ipuz import IPUZ, parse_cells
from headword.grid.puzzle import ACROSS, CREDITS, DOWN, STEPS, Layout, Puzzle, PuzzleFile

_KIND = "http://ipuz.org/crossword#1"
_BLOCK, _EMPTY = "#", 0


def write_ipuz(
    source: PuzzleFile, letters: Mapping[int, str], guesses: Collection[int] = ()
) -> bytes:
    """The letters go in `saved`. An ipuz source changes in nothing else."""
    document = (
        json.loads(source.originals[IPUZ]) if IPUZ in source.originals else _convert_puzzle(source)
    )
    puzzle, block, empty = (
        source.puzzle,
        document.get("block", _BLOCK),
        document.get("empty", _EMPTY),
    )
    earlier = dict(parse_cells(document.get("saved") or [], puzzle.layout))

    def format_saved(cell: int) -> Any:
        content = earlier.get(cell, empty if puzzle.layout.is_open(cell) else block)
        if cell in guesses:
            content = content if isinstance(content, dict) else {}
            return content | {"value": letters[cell], "style": {"colortext": SOLVER_COLOR}}
        if cell in letters:
            value = letters[cell]
        elif puzzle.layout.is_open(cell) and isinstance(content, str | dict):
            value = empty
        else:
            return content  # a block, or a list of pencil marks
        if isinstance(content, dict):
            return content | {"value": value} if cell in letters or "value" in content else content
        return _escape_value(value, empty) if cell in letters else value

    if letters or earlier:
        document["saved"] = _build_rows(puzzle.layout, format_saved)
    return json.dumps(document).encode() + b"\n"


def _escape_value(value: str, empty: object) -> Any:
    return {"value": value} if value == str(empty) else value


def _build_rows(layout: Layout, format_cell: Callable[[int], Any]) -> list[list[Any]]:
    starts = range(0, layout.size, layout.width)
    return [list(map(format_cell, range(start, start + layout.width))) for start in starts]


def _convert_puzzle(source: PuzzleFile) -> dict[str, Any]:
    if source.is_locked:
        raise HeadwordError("ipuz cannot hold a locked solution: write .puz instead")
    puzzle, layout = source.puzzle, source.puzzle.layout
    # A solution may be the usual mark of a block.
    block = "@@" if any(_BLOCK in options for options in source.solutions.values()) else _BLOCK

    def format_solution(cell: int) -> Any:
        if not layout.is_open(cell):
            return None if cell in puzzle.voids else block
        options = source.solutions.get(cell, ())
        return (
            list(options)
            if len(options) > 1
            else _escape_value(options[0], _EMPTY)
            if options
            else _EMPTY
        )

    texts = {name: getattr(puzzle, name) for name in CREDITS} | dict(puzzle.details)
    document = {
        "version": "http://ipuz.org/v2",
        "kind": [_KIND],
        **{name: html.escape(text, quote=False) for name, text in texts.items()},
        "date": puzzle.date and date.fromisoformat(puzzle.date).strftime("%m/%d/%Y"),
        "dimensions": {"width": layout.width, "height": layout.height},
        "block": block != _BLOCK and block,
        "puzzle": _build_rows(layout, lambda cell: _format_label(puzzle, cell, block)),
        "solution": source.solutions and _build_rows(layout, format_solution),
        "clues": _format_clues(puzzle),
    }
    return {name: value for name, value in document.items() if value}


def _format_label(puzzle: Puzzle, cell: int, block: str) -> Any:
    if not puzzle.layout.is_open(cell):
        return None if cell in puzzle.voids else block
    label, bars = puzzle.numbers.get(cell) or str(_EMPTY), puzzle.layout.bars
    style = {
        "barred": "R" * ((cell, ACROSS) in bars) + "B" * ((cell, DOWN) in bars),
        "shapebg": "circle" * (cell in puzzle.circles),
        "color": puzzle.colors.get(cell),
    }
    fields = {
        "style": {name: value for name, value in style.items() if value},
        "value": cell in puzzle.given and puzzle.letters.get(cell),
    }
    number = int(label) if label.isdecimal() and label == str(int(label)) else label
    return (
        {"cell": number, **extras} if (extras := {k: v for k, v in fields.items() if v}) else number
    )


def _format_clues(puzzle: Puzzle) -> dict[str, list[Any]]:
    layout, label_counts = puzzle.layout, Counter(puzzle.numbers.values())
    clues: dict[str, list[Any]] = {}
    for entry in puzzle.entries:
        clue: dict[str, Any] = {
            "number": entry.number,
            "clue": html.escape(entry.clue, quote=False),
        }
        is_run = entry.direction in STEPS and entry.cells == layout.trace_run(
            entry.cells[0], entry.direction
        )
        is_labelled = (
            puzzle.numbers[entry.cells[0]] == entry.number and label_counts[entry.number] == 1
        )
        if not (is_run and is_labelled and entry.number.strip("0")):
            clue["cells"] = [[n % layout.width + 1, n // layout.width + 1] for n in entry.cells]
        clues.setdefault(entry.direction, []).append(clue)
    return clues
