"""A directory of XWord Info JSON puzzles, searched at every depth, to a table of clues."""

import json
from collections.abc import Iterator
from pathlib import Path

from headword.core.errors import HeadwordError
from headword.grid.formats.common import format_iso_date
from headword.grid.formats.markup import strip_html
from headword.grid.formats.xwordinfo import parse_numbered_clue
from headword.grid.links import extract_pairs
from headword.grid.puzzle import ACROSS, DOWN, Entry
from headword.io.text_files import read_text

from conversion import report_skipped, run_converter


def read_puzzles(directory: Path) -> Iterator[tuple[str, str, str]]:
    if not directory.exists():
        raise HeadwordError(f"there is no {directory}")
    found = (path for path in directory.rglob("*") if path.suffix.lower() == ".json")
    for path in sorted(found) if directory.is_dir() else [directory]:
        try:
            yield from _extract_rows(path)
        except HeadwordError as error:
            report_skipped(path, error)
        except (ValueError, KeyError, TypeError, AttributeError):
            report_skipped(path, "not a puzzle with an answer for each clue")


def _extract_rows(path: Path) -> list[tuple[str, str, str]]:
    puzzle = json.loads(read_text(path))
    entries, letters = [], list[str]()
    for direction in (ACROSS, DOWN):
        lines, answers = (puzzle[key][direction.lower()] for key in ("clues", "answers"))
        for (number, clue), answer in zip(map(parse_numbered_clue, lines), answers, strict=True):
            # The answers need not follow the grid, so each gets cells of its own.
            start = len(letters)
            letters += strip_html(answer)
            entries.append(Entry(number, direction, tuple(range(start, len(letters))), clue))
    day = format_iso_date(puzzle.get("date"))
    return [(*pair, day) for pair in extract_pairs(entries, dict(enumerate(letters)))]


if __name__ == "__main__":
    run_converter(__doc__, ("clue", "answer", "date"), read_puzzles)
