"""A directory of .puz, .ipuz, .jpz, .xd and XWord Info puzzles to a table of their clues."""

from pathlib import Path

from headword.core.errors import HeadwordError
from headword.grid.formats import read_puzzles
from headword.grid.links import extract_pairs

from conversion import Rows, report_skipped, run_converter


def extract_clues(source: Path) -> Rows:
    for name, file in read_puzzles(source):
        if isinstance(file, HeadwordError):
            report_skipped(name, file)
        elif not (solution := file.solution):
            report_skipped(name, "its solution is missing or locked")
        else:
            for clue, answer in extract_pairs(file.puzzle.entries, solution):
                yield clue, answer, file.puzzle.date


if __name__ == "__main__":
    run_converter(__doc__, ("clue", "answer", "date"), extract_clues)
