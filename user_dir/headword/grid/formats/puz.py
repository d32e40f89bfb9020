"""Read Across Lite's .puz."""

from typing import Any

import puz
import webencodings

from headword.core.errors import HeadwordError
from headword.grid.formats.common import parse_cell_letters, parse_solutions, select_details
from headword.grid.formats.markup import clean_text
from headword.grid.puzzle import Entry, Layout, Puzzle, PuzzleFile

PUZ, PUZ_MARK = ".puz", b"ACROSS&DOWN\0"
FILL_BLANKS = ("-", ".", ":")


def load_file(data: bytes) -> Any:
    """Many programs write wrong checksums, so a file need only be whole."""
    file = puz.Puzzle()
    try:
        file.load(data)
    except puz.PuzzleFormatError as error:
        is_whole = "checksum" in error.message and len(file.fill) == file.width * file.height
        # Notes are optional at the end of a file.
        if not is_whole or len(file.tobytes()) > len(data) + data.endswith(b"\0"):
            raise HeadwordError("the .puz file is damaged or incomplete") from None
    return file


def read_user_rebuses(file: Any) -> list[str]:
    """The solver's entry for each cell, where it is more than one letter."""
    texts = file.extensions.get(puz.Extensions.RebusFill, b"").decode(file.encoding).split("\0")
    return [*texts, *[""] * len(file.fill)][: len(file.fill)]


def read_puz(data: bytes) -> PuzzleFile:
    file = load_file(data)

    def decode_text(text: str) -> str:
        """Version 1 is nominally Latin-1, and is written on Windows."""
        is_latin = file.encoding == puz.ENCODING
        return clean_text(
            webencodings.decode(file.encode(text), "windows-1252")[0] if is_latin else text
        )

    # The fill of a diagramless puzzle has the solver's own blocks.
    blocks = frozenset(cell for cell, mark in enumerate(file.solution) if puz.is_blacksquare(mark))
    layout = Layout(file.width, file.height, blocks)
    if len(file.clues) != len(layout.runs):
        kind = "diagramless grid" if file.puzzletype == puz.PuzzleType.Diagramless else "grid"
        raise HeadwordError(
            f"the {kind} has {len(layout.runs)} entries and {len(file.clues)} clues"
        )
    letters = parse_cell_letters(enumerate(file.fill), layout, FILL_BLANKS)
    solution: dict[int, str] = dict(enumerate(file.solution))
    for cell in file.rebus().get_rebus_squares():
        solution[cell] = file.rebus().get_rebus_solution(cell)
    puzzle = Puzzle(
        layout,
        tuple(
            Entry(*run, decode_text(clue))
            for run, clue in zip(layout.runs, file.clues, strict=True)
        ),
        letters | parse_cell_letters(enumerate(read_user_rebuses(file)), layout),
        frozenset(file.markup().get_markup_squares(puz.GridMarkup.Circled)),
        title=decode_text(file.title),
        author=decode_text(file.author),
        copyright=decode_text(file.copyright),
        details=select_details({"notes": decode_text(file.notes)}),
        rebus_cells=frozenset(
            n for n, text in solution.items() if len(text) > 1 and layout.is_open(n)
        ),
    )
    is_open = file.solution_state == puz.SolutionState.Unlocked
    return PuzzleFile(
        puzzle,
        parse_solutions(((cell, [text]) for cell, text in solution.items() if is_open), layout),
        is_locked=file.solution_state == puz.SolutionState.Locked,
        originals={PUZ: data},
    )
