"""Read the ipuz format: plain JSON, in many dialects."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from headword.core.errors import HeadwordError, quote_text
from headword.grid.formats.common import (
    SHADING,
    add_bars,
    append_enumeration,
    format_iso_date,
    parse_cell_letters,
    parse_color,
    parse_direction,
    parse_solutions,
    select_details,
)
from headword.grid.formats.markup import strip_html
from headword.grid.puzzle import (
    ACROSS,
    DETAILS,
    DOWN,
    STEPS,
    Cells,
    Entry,
    Layout,
    Puzzle,
    PuzzleFile,
)

IPUZ = ".ipuz"
_PART = re.compile(r"([A-Z]\b|\d+)(?:-\d+)? ?([AaDd])?")  # of 5, of 5/12 down, or of Wynne's F-7
_MAX_ZERO_SHARE = 0.25  # of a solution's cells; beyond it, "0" marks an empty cell

Clue = tuple[str, Mapping[str, Any]]  # its direction, and its fields


def read_ipuz(document: Mapping[str, Any]) -> PuzzleFile:
    _check_kind(document)
    layout = Layout(int(document["dimensions"]["width"]), int(document["dimensions"]["height"]))
    block, empty = document.get("block", "#"), str(document.get("empty", 0))
    contents = {
        cell: content if isinstance(content, dict) else {"cell": content}
        for cell, content in parse_cells(document["puzzle"], layout)
    }
    styles = {cell: _get_style(content, document) for cell, content in contents.items()}
    written = {cell: content.get("cell", empty) for cell, content in contents.items()}
    solved = dict(parse_cells(document.get("solution") or [], layout))
    voids = frozenset(cell for cell in range(layout.size) if written.get(cell) is None)
    blocks = voids | {cell for cell, label in written.items() if label == block}
    # A diagramless puzzle shows an empty grid, and has its blocks only in the solution.
    blocks |= {cell for cell, content in solved.items() if _list_values(content) == [block]}
    if "diagramless" in str(document.get("kind")) and not (blocks or solved):
        raise HeadwordError("it is diagramless, and does not store its blocks")
    sides = ((cell, style.get("barred", "")) for cell, style in styles.items())
    layout = add_bars(replace(layout, blocks=blocks), sides)

    labels = {
        str(label): cell
        for cell, label in written.items()
        if layout.is_open(cell) and str(label) != empty
    }
    marks = {
        str(mark): cell
        for cell, content in contents.items()
        for mark in [content.get("value"), *styles[cell].get("mark", {}).values()]
    }
    labels = marks | (labels or {number: cells[0] for number, _, cells in layout.runs})
    given = parse_cell_letters(_select_filled(contents, document.get("empty", 0)), layout, [block])
    saved = _select_filled(
        dict(parse_cells(document.get("saved") or [], layout)), document.get("empty", 0)
    )
    clues = list(_parse_clues(document))
    origin = _infer_origin(clues, layout, labels)
    puzzle = Puzzle(
        layout,
        tuple(_parse_entry(*clue, layout, labels, origin) for clue in clues),
        given | parse_cell_letters(saved, layout, [block]),
        frozenset(cell for cell, style in styles.items() if style.get("shapebg") == "circle"),
        title=strip_html(document.get("title")),
        author=strip_html(document.get("author")),
        copyright=strip_html(document.get("copyright")),
        date=format_iso_date(document.get("date")),
        details=select_details({name: strip_html(document.get(name)) for name in DETAILS}),
        given=frozenset(given),
        voids=voids,
        colors={cell: color for cell, style in styles.items() if (color := _get_color(style))},
    )
    solutions = parse_solutions(_select_solved(solved, empty), layout)
    return PuzzleFile(puzzle, solutions, originals={IPUZ: json.dumps(document).encode()})


def _check_kind(document: Mapping[str, Any]) -> None:
    if (kinds := document.get("kind")) and "/crossword" not in str(kinds):
        kind = re.sub(r".*/|#.*", "", str(kinds if isinstance(kinds, str) else kinds[0]))
        raise HeadwordError(f"it is an ipuz {quote_text(kind)}, not a crossword")
    if document.get("fakeclues"):
        raise HeadwordError("it has fakeclues: its clues do not say which entries they fill")


def parse_cells(rows: list[list[Any]], layout: Layout) -> Iterator[tuple[int, Any]]:
    if len(rows) > layout.height or any(len(row) > layout.width for row in rows):
        raise HeadwordError("the grid is larger than its dimensions say")
    return (
        (y * layout.width + x, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )


def _get_style(content: Mapping[str, Any], document: Mapping[str, Any]) -> Mapping[str, Any]:
    style = content.get("style") or {}
    result: Mapping[str, Any] = (
        document.get("styles", {}).get(style, {}) if isinstance(style, str) else style
    )
    return result


def _get_color(style: Mapping[str, Any]) -> str | None:
    return parse_color(style.get("color")) or (SHADING if style.get("highlight") else None)


def _list_values(content: Any) -> list[Any]:
    """A cell holds a value, a list of alternatives, or an object with one for each direction."""
    if isinstance(content, dict):
        keys = [key for key in ("value", *STEPS) if key in content]
        return [value for key in keys for value in _list_values(content[key])]
    return (
        [value for item in content for value in _list_values(item)]
        if isinstance(content, list)
        else [content]
    )


def _select_filled(contents: Mapping[int, Any], empty: object) -> Iterator[tuple[int, object]]:
    """In an object, the string "0" is the digit, although 0 marks an empty cell."""
    for cell, content in contents.items():
        value = content.get("value") if isinstance(content, dict) else content
        is_digit = isinstance(content, dict) and value == "0"
        if is_digit or not (str(value) == str(empty) or isinstance(value, list | dict)):
            yield cell, value


def _select_solved(contents: Mapping[int, Any], empty: str) -> Iterator[tuple[int, list[Any]]]:
    values = {cell: _list_values(content) for cell, content in contents.items()}
    has_digit = list(values.values()).count(["0"]) <= _MAX_ZERO_SHARE * len(values)
    for cell, options in values.items():
        is_explicit = has_digit or isinstance(contents[cell], dict)
        yield (
            cell,
            [value for value in options if str(value) != empty or (value == "0" and is_explicit)],
        )


def _parse_clues(document: Mapping[str, Any]) -> Iterator[Clue]:
    for heading, clues in document.get("clues", {}).items():
        for clue in clues:
            if isinstance(clue, str):
                raise HeadwordError(
                    "its clues are not numbered, as in a jigsaw, which cannot be solved"
                )
            fields = clue if isinstance(clue, dict) else {"number": clue[0], "clue": clue[1]}
            yield parse_direction(heading), fields


def _get_label(clue: Mapping[str, Any]) -> str:
    numbers = clue.get("numbers") or clue.get("number", clue.get("label", ""))
    return ",".join(map(str, numbers)) if isinstance(numbers, list) else str(numbers)


def _infer_origin(clues: Sequence[Clue], layout: Layout, labels: Mapping[str, int]) -> int:
    """The standard's [column, row] count from 1, but many programs count from 0."""
    located = [clue for _, clue in clues if clue.get("cells")]

    def score_origin(origin: int) -> tuple[int, int]:
        entries = [_resolve_coordinates(clue["cells"], layout, origin) for clue in located]
        starts = (
            labels.get(_get_label(clue)) == cells[0]
            for clue, cells in zip(located, entries, strict=True)
        )
        return sum(layout.is_open(cell) for cells in entries for cell in cells), sum(starts)

    return max((1, 0), key=score_origin)


def _resolve_coordinates(coordinates: list[list[int]], layout: Layout, origin: int) -> Cells:
    """A cell outside the grid is -1."""
    return tuple(
        (int(y) - origin) * layout.width + column
        if 0 <= (column := int(x) - origin) < layout.width
        else -1
        for x, y in coordinates
    )


def _parse_entry(
    direction: str, clue: Mapping[str, Any], layout: Layout, labels: Mapping[str, int], origin: int
) -> Entry:
    label = _get_label(clue)
    text = append_enumeration(strip_html(clue.get("clue")), clue.get("enumeration"))
    parts = [(label, "")] if label in labels else _PART.findall(label) or [(label, "")]
    if clue.get("cells"):
        return Entry(
            parts[0][0], direction, _resolve_coordinates(clue["cells"], layout, origin), text
        )
    if direction not in STEPS:
        raise HeadwordError(f"its {quote_text(direction)} clues do not say which cells they fill")
    parts += [(str(part["number"]), part["direction"][0]) for part in clue.get("continued", ())]
    cells: Cells = ()
    for number, initial in dict(parts).items():
        if number not in labels:
            raise HeadwordError(f"the grid has no cell numbered {quote_text(number)}")
        part_direction = {"A": ACROSS, "D": DOWN}.get(initial.upper(), direction)
        run = layout.trace_run(labels[number], part_direction)
        is_run = any(found[1:] == (part_direction, run) for found in layout.runs) if cells else True
        if not initial and not is_run:
            run = layout.trace_run(labels[number], DOWN if part_direction == ACROSS else ACROSS)
        cells += run
    return Entry(parts[0][0], direction, cells, text)
