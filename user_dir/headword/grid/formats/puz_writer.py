"""Write Across Lite's .puz."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NoReturn

import puz

from headword.core.errors import HeadwordError, quote_text
from headword.core.text import extract_letters, normalize_text
from headword.grid.formats.common import format_cell
from headword.grid.formats.puz import FILL_BLANKS, PUZ, load_file, read_user_rebuses
from headword.grid.links import REFERENCE, SEE
from headword.grid.puzzle import Entry, Puzzle, PuzzleFile

_PLACEHOLDER = "X"


def write_puz(
    source: PuzzleFile, letters: Mapping[int, str], guesses: Collection[int] = ()
) -> bytes:
    """The letters are the solver's fill. A .puz source changes in nothing else."""
    file = load_file(source.originals[PUZ]) if PUZ in source.originals else _convert_puzzle(source)
    fill, rebuses = list(file.fill), read_user_rebuses(file)
    for cell in filter(source.puzzle.layout.is_open, range(len(fill))):
        earlier = format_cell(rebuses[cell] or fill[cell] * (fill[cell] not in FILL_BLANKS))
        if (text := letters.get(cell, "")) != earlier:
            fill[cell] = _get_grid_character(file, text) if text else puz.BLANKSQUARE
            rebuses[cell] = text * (text != fill[cell] or text in FILL_BLANKS)
    file.fill = "".join(fill)
    if guesses:
        file.markup().set_markup_squares(sorted(guesses), puz.GridMarkup.Revealed)
    try:
        if rebuses != read_user_rebuses(file):
            file.extensions[puz.Extensions.RebusFill] = b"".join(map(file.encode_zstring, rebuses))
        return bytes(file.tobytes())
    except UnicodeEncodeError as error:
        _refuse_content(
            f"the letter {quote_text(error.object[error.start])} in this file's version"
        )


def _refuse_content(content: str) -> NoReturn:
    raise HeadwordError(f".puz cannot hold {content}: write .ipuz instead")


def _get_grid_character(file: Any, text: str) -> str:
    """A grid has one byte for each cell. Anything else is a rebus, over a plain letter."""
    limit = "\xff" if file.encoding == puz.ENCODING else "\x7f"
    if len(text) == 1 and text <= limit and text not in FILL_BLANKS:
        return text
    return extract_letters(normalize_text(text))[:1].upper() or _PLACEHOLDER


def _convert_puzzle(source: PuzzleFile) -> Any:
    puzzle, layout = source.puzzle, source.puzzle.layout
    if layout.runs != replace(layout, bars=frozenset()).runs:
        _refuse_content("a barred grid")
    file = puz.Puzzle()
    file.width, file.height, file.clues = layout.width, layout.height, _list_clues(puzzle)
    file.title, file.author, file.copyright = puzzle.title, puzzle.author, puzzle.copyright
    file.notes = " ".join(filter(None, map(puzzle.details.get, ("intro", "notes"))))
    cells = [*puzzle.letters.values(), *(options[0] for options in source.solutions.values())]
    if (
        max("".join([file.title, file.author, file.copyright, file.notes, *file.clues, *cells]))
        > "\xff"
    ):
        file.set_version("2.0")  # UTF-8, which older programs do not read
    file.fill = "".join(
        puz.BLANKSQUARE if layout.is_open(cell) else puz.BLACKSQUARE for cell in range(layout.size)
    )
    _set_solution(file, source)
    if marked := sorted(puzzle.circles or puzzle.colors):  # the format has circles, and no shading
        file.markup().set_markup_squares(marked, puz.GridMarkup.Circled)
    return load_file(file.tobytes())


def _set_solution(file: Any, source: PuzzleFile) -> None:
    grid = list(file.fill.replace(puz.BLANKSQUARE, _PLACEHOLDER))
    if not source.solutions:
        file.solution_state = puz.SolutionState.NotProvided
    elif len(source.solutions) < grid.count(_PLACEHOLDER):
        _refuse_content("a partial solution")
    for cell, (text, *alternatives) in source.solutions.items():
        if alternatives:
            _refuse_content("a cell with alternative solutions")
        if ":" in text or ";" in text:  # the separators of the rebus table
            _refuse_content(f"the solution {quote_text(text)}")
        grid[cell] = _get_grid_character(file, text)
        if grid[cell] != text:
            file.rebus().add_rebus_squares(cell, text)
    file.solution = "".join(grid)


def _list_clues(puzzle: Puzzle) -> list[str]:
    """The format has one clue for each run. A linked entry names its parts, as Exolve does."""
    runs = [Entry(*run, "") for run in puzzle.layout.runs]
    texts = [normalize_text(entry.clue) for entry in puzzle.entries]
    has_references = any(REFERENCE.search(text) or SEE.fullmatch(text) for text in texts)
    clues: dict[Entry, str] = {}
    pointers: dict[Entry, str] = {}
    for entry in (entry for entry in puzzle.entries if entry.clue):
        first, *others = _split_into_runs(entry, runs)
        if first in clues:
            _refuse_content(f"a second clue for {quote_text(first.name)}")
        if first.name != entry.name and has_references:
            _refuse_content("the irregular numbers that its clues refer to")
        prefix = f"(+{', '.join(other.name.lower() for other in others)}) " if others else ""
        clues[first] = prefix + entry.clue
        pointers |= dict.fromkeys(others, f"See {first.number} {first.direction}")
    return [clues.get(run, pointers.get(run, "")) for run in runs]


def _split_into_runs(entry: Entry, runs: list[Entry]) -> list[Entry]:
    parts, cells = [], entry.cells
    while cells:
        if not (part := next((run for run in runs if cells[: len(run.cells)] == run.cells), None)):
            _refuse_content(f"the irregular entry {quote_text(entry.name)}")
        parts.append(part)
        cells = cells[len(part.cells) :]
    return parts
