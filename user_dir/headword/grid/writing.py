"""Write a filled grid."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from headword.core.errors import HeadwordError
from headword.grid.fill import Fill
from headword.grid.formats.ipuz_writer import write_ipuz
from headword.grid.formats.puz_writer import write_puz
from headword.grid.formats.svg import write_svg
from headword.grid.puzzle import PuzzleFile
from headword.io.atomic import check_output, write_output

# The last argument holds the cells to mark as the solver's, in a format that marks none unasked.
WRITERS: dict[str, Callable[[PuzzleFile, Fill, Collection[int]], bytes]] = {
    ".ipuz": lambda source, fill, guesses: write_ipuz(source, fill.letters, guesses),
    ".puz": lambda source, fill, guesses: write_puz(source, fill.letters, guesses),
    ".svg": lambda source, fill, guesses: write_svg(fill),
}


def check_destination(source: PuzzleFile, out: Path) -> None:
    """Raise, before any solving, the errors that `write_fill` would."""
    if out.suffix.lower() not in WRITERS:
        raise HeadwordError(f"{out} must end in {' or '.join(WRITERS)}")
    if source.path and source.path.exists() and out.exists() and out.samefile(source.path):
        raise HeadwordError(f"{out} is the puzzle itself: choose another name")
    check_output(out)
    WRITERS[out.suffix.lower()](source, Fill(source.puzzle, dict(source.puzzle.letters), {}), ())


def write_fill(source: PuzzleFile, fill: Fill, out: str | os.PathLike[str]) -> None:
    """The suffix selects the format. Only an earlier output is replaced."""
    check_destination(source, out := Path(out))
    with write_output(out) as partial:
        partial.write_bytes(WRITERS[out.suffix.lower()](source, fill, ()))
