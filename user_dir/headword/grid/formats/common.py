"""Helpers for the parsers of all formats."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from headword.core.errors import HeadwordError, quote_text
from headword.grid.formats.markup import clean_text
from headword.grid.puzzle import ACROSS, DOWN, STEPS, Entry, Layout, Solutions

NOT_A_PUZZLE = "it is not a puzzle: the formats are .puz, .ipuz, .jpz, .xd and XWord Info JSON"
SHADING = "DCDCDC"  # for a format that shades a cell and names no color
SOLVER_COLOR = "1D4F9C"
_DIRECTIONS = {direction.lower(): direction for direction in STEPS}


def append_enumeration(clue: str, enumeration: object) -> str:
    ending = f"({str(enumeration).strip('()')})"
    return f"{clue} {ending}" if enumeration and not clue.endswith(ending) else clue


def parse_direction(heading: str) -> str:
    """Headings vary in case, and ipuz may add a label after a colon."""
    name = heading.partition(":")[0].strip()
    return _DIRECTIONS.get(name.lower(), name)


def parse_color(text: object) -> str | None:
    match = re.fullmatch("#?([0-9A-Fa-f]{6})", str(text))
    return match[1].upper() if match else None


def format_cell(value: object) -> str:
    """Symbols and accents are kept. `ß` has no capital of one letter."""
    text = clean_text(str(value) if value is not None else "")
    return text.upper() if len(text.upper()) == len(text) else text


def parse_cell_letters(
    values: Iterable[tuple[int, object]], layout: Layout, blanks: Container[str] = ()
) -> dict[int, str]:
    texts = ((cell, format_cell(value)) for cell, value in values if layout.is_open(cell))
    return {cell: text for cell, text in texts if text and text not in blanks}


def parse_solutions(values: Iterable[tuple[int, Iterable[object]]], layout: Layout) -> Solutions:
    """A file that withholds its solution has one character throughout."""
    solutions = {
        cell: options
        for cell, written in values
        if layout.is_open(cell)
        and (options := tuple(dict.fromkeys(filter(None, map(format_cell, written)))))
    }
    is_withheld = len(solutions) > 1 and len(set(solutions.values())) == 1
    return {} if is_withheld else solutions


def add_bars(layout: Layout, sides: Iterable[tuple[int, str]]) -> Layout:
    """Each cell comes with any of T, R, B and L. A bar on the outer edge separates nothing."""
    bars: set[tuple[int, str]] = set()
    for cell, names in sides:
        row, column = divmod(cell, layout.width)
        inner_bars = {
            "T": row > 0 and (cell - layout.width, DOWN),
            "R": column < layout.width - 1 and (cell, ACROSS),
            "B": row < layout.height - 1 and (cell, DOWN),
            "L": column > 0 and (cell - 1, ACROSS),
        }
        bars.update(bar for name in names.upper() if isinstance(bar := inner_bars.get(name), tuple))
    return replace(layout, bars=frozenset(bars))


def build_numbered_entries(
    layout: Layout, clues: Mapping[tuple[str, str], str]
) -> tuple[Entry, ...]:
    """For a format whose clues go by the usual numbering."""
    runs = {(number, direction): cells for number, direction, cells in layout.runs}
    if strays := [name for name in clues if name not in runs]:
        raise HeadwordError(f"the grid has no entry {quote_text(' '.join(strays[0]))} for its clue")
    return tuple(Entry(*name, cells, clues.get(name, "")) for name, cells in runs.items())


def select_details(details: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in details.items() if text}


def format_iso_date(text: object) -> str:
    for style in ("%m/%d/%Y", "%Y-%m-%d"):
        try:
            return datetime.strptime(str(text), style).date().isoformat()
        except ValueError:
            continue
    return ""
