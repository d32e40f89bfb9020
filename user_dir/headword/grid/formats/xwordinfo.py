"""XWord Info's JSON."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from headword.core.errors import HeadwordError, quote_text
from headword.grid.formats.common import (
    SHADING,
    build_numbered_entries,
    format_iso_date,
    parse_solutions,
    select_details,
)
from headword.grid.formats.markup import strip_html
from headword.grid.puzzle import ACROSS, DOWN, Entry, Layout, Puzzle, PuzzleFile

_DETAIL_KEYS = {"notes": "notepad", "editor": "editor", "publisher": "publisher"}


def parse_numbered_clue(line: str) -> tuple[str, str]:
    """Parse `17. Garlic unit`."""
    number, dot, clue = line.partition(".")
    return (
        (number.strip(), strip_html(clue))
        if dot and number.strip().isdigit()
        else ("", strip_html(line))
    )


def read_xwordinfo(document: Mapping[str, Any]) -> PuzzleFile:
    cells = document["grid"]
    blocks = frozenset(cell for cell, text in enumerate(cells) if text == ".")
    layout = Layout(int(document["size"]["cols"]), int(document["size"]["rows"]), blocks)
    if len(cells) != layout.size:
        raise HeadwordError("the grid is not the size that the file says")
    if any(document.get("gridnums") or ()):
        entries = tuple(_locate_entries(document, layout))
    else:
        clues = {
            (number, direction): clue
            for direction in (ACROSS, DOWN)
            for number, clue in map(parse_numbered_clue, document["clues"][direction.lower()])
        }
        entries = build_numbered_entries(layout, clues)
    marked = frozenset(cell for cell, flag in enumerate(document.get("circles") or ()) if flag)
    is_shaded = str(document.get("shadecircles")).lower() == "true"
    puzzle = Puzzle(
        layout,
        entries,
        {},
        frozenset() if is_shaded else marked,
        title=strip_html(document.get("title")),
        author=strip_html(document.get("author")),
        copyright=strip_html(document.get("copyright")),
        date=format_iso_date(document.get("date")),
        details=select_details(
            {name: strip_html(document.get(key)) for name, key in _DETAIL_KEYS.items()}
        ),
        colors=dict.fromkeys(marked if is_shaded else (), SHADING),
    )
    return PuzzleFile(
        puzzle, parse_solutions(((n, [text]) for n, text in enumerate(cells)), layout)
    )


def _locate_entries(document: Mapping[str, Any], layout: Layout) -> Iterator[Entry]:
    """`gridnums` may be irregular, and an answer may stop before the next block."""
    starts = {str(number): cell for cell, number in enumerate(document["gridnums"]) if number}
    for direction in (ACROSS, DOWN):
        lines = document["clues"][direction.lower()]
        answers: Sequence[str] = (document.get("answers") or {}).get(direction.lower()) or ()
        for index, (number, clue) in enumerate(map(parse_numbered_clue, lines)):
            if number not in starts:
                raise HeadwordError(f"the grid has no cell numbered {quote_text(number)}")
            cells = layout.trace_run(starts[number], direction)
            prefixes = list(accumulate(str(document["grid"][cell]) for cell in cells))
            if len(answers) == len(lines) and answers[index] in prefixes:
                cells = cells[: prefixes.index(answers[index]) + 1]
            yield Entry(number, direction, cells, clue)
