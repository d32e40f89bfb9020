"""Fill whole crosswords."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headword.cli.common import add_vocabulary_arguments, escape_text, get_vocabulary_options
from headword.core.errors import HeadwordError

if TYPE_CHECKING:
    from headword.grid.fill import Check, Fill
    from headword.grid.puzzle import PuzzleFile
    from headword.grid.solver import GridSolver
    from headword.grid.verification import Verification

logger = logging.getLogger(__name__)

_SHADED = "\x1b[30;43m{}\x1b[0m"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Reads .puz, .ipuz, .jpz, .xd and XWord Info JSON. Filled-in letters are kept."
    parser.add_argument(
        "puzzles", type=Path, nargs="+", metavar="PUZZLE", help="a file, or a directory of them"
    )
    parser.add_argument("--hint", metavar="ENTRY", help="reveal only this entry, such as 17A")
    parser.add_argument(
        "--verify",
        metavar="SCOPE",
        help="say which of your letters are wrong, in: grid, 17A or 17A:3",
    )
    parser.add_argument(
        "--check", action="store_true", help="score the solver against the file's solution"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write .ipuz, .puz or .svg")
    parser.add_argument("--no-repair", action="store_true", help="stop after belief propagation")
    add_vocabulary_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each puzzle")


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from headword.grid.fill import Check
    from headword.grid.formats import read_puzzles
    from headword.grid.solver import GridSolver

    if sum(map(bool, (options.hint, options.verify, options.out or options.check))) > 1:
        raise HeadwordError("use only one of --hint, --verify, and --out or --check")
    puzzles = [found for path in options.puzzles for found in read_puzzles(path)]
    if options.out and len(puzzles) > 1:
        raise HeadwordError("--out takes one puzzle at a time")
    solver = GridSolver(options.model, **get_vocabulary_options(options))
    total, any_failed = Check(), False
    for name, source in tqdm(
        puzzles, unit=" puzzles", leave=False, disable=len(puzzles) < 2 or None
    ):
        try:
            if isinstance(source, HeadwordError):
                raise source
            line, text, check = _solve_puzzle(solver, source, options)
            total += check
            if options.check and not check.puzzles:
                tqdm.write(f"{escape_text(name)}: it has no open solution to check", sys.stderr)
        except HeadwordError as error:
            any_failed, line, text = True, {"error": str(error)}, ""
            message = f"{name}: {error}" if name not in str(error) else error
            tqdm.write(escape_text(f"headword: error: {message}"), sys.stderr)
        if options.json:
            tqdm.write(json.dumps({"file": name, **line}))
        elif text:
            tqdm.write(f"{escape_text(name)}\n{text}\n" if len(puzzles) > 1 else text)
        sys.stdout.flush()
    if total.puzzles > 1:
        (logger.info if options.json else print)(f"In all: {_format_summary(total)}")
    return int(any_failed)


def _solve_puzzle(
    solver: "GridSolver", source: "PuzzleFile", options: argparse.Namespace
) -> tuple[dict[str, Any], str, "Check"]:
    """Return the result as JSON and as text, and its `Check`."""
    from headword.grid.fill import Check
    from headword.grid.writing import check_destination, write_fill

    if options.verify:
        verification = solver.verify(source, options.verify)
        return {"verification": asdict(verification)}, _format_verification(verification), Check()
    if options.hint:
        source.puzzle.get_entry(options.hint)
    if options.out:
        check_destination(source, options.out)
    fill = solver.solve(source.puzzle, repair=not options.no_repair)
    if options.hint:
        hint = fill.hint(options.hint)
        text = escape_text(f"{hint.entry}  {hint.clue}: {hint.answer} ({hint.probability:.0%})")
        if hint.differences:
            text += f"\nYour letters differ at: {', '.join(map(str, hint.differences))}"
        return {"hint": asdict(hint)}, text, Check()
    if options.out:
        write_fill(source, fill, options.out)
    text = _draw_grid(fill)
    line: dict[str, Any] = {"grid": fill.rows, "doubtful": fill.doubtful_places}
    if fill.rebuses:
        line["rebuses"] = fill.rebuses
    if options.words:
        line["unlisted"] = fill.unlisted
    if not (options.check and source.solution):
        return line, text, Check()
    check = fill.check(source.solutions)
    return line | {"check": asdict(check)}, f"{text}\n{_format_summary(check)}", check


def _draw_grid(fill: "Fill") -> str:
    """A doubtful letter is in lower case and, on a terminal, shaded."""
    from headword.grid.puzzle import ACROSS, DOWN

    layout, doubtful = fill.puzzle.layout, set(fill.doubtful)
    shaded = _SHADED if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else "{}"
    lines = [escape_text(fill.puzzle.title)] if fill.puzzle.title else []
    for y, row in enumerate(fill.rows):
        cells = range(y * layout.width, (y + 1) * layout.width)
        shown = (
            shaded.format(c.lower()) if n in doubtful else c
            for n, c in zip(cells, row, strict=True)
        )
        gaps = (" |"[(cell, ACROSS) in layout.bars] for cell in cells)
        lines.append("  " + "".join(map(str.__add__, shown, gaps)).rstrip())
        if layout.bars:
            lines.append(
                "  " + " ".join(" -"[(cell, DOWN) in layout.bars] for cell in cells).rstrip()
            )
    if doubtful:
        lines.append(f"Doubtful letters, in lower case: {len(doubtful)}")
    lines += [
        escape_text(f"Rebus at {_format_cells([cell])}: {text}") for *cell, text in fill.rebuses
    ]
    if conflicts := layout.locate_cells(fill.conflicts):
        lines.append(f"The solver disagrees with your letter at {_format_cells(conflicts)}")
    if fill.unlisted:
        lines.append(escape_text(f"Not in the word list: {', '.join(fill.unlisted)}"))
    return "\n".join(lines)


def _format_cells(cells: Iterable[Sequence[int]]) -> str:
    return "; ".join(f"row {row + 1}, column {column + 1}" for row, column in cells)


def _format_verification(verification: "Verification") -> str:
    reference = "the file's solution" if verification.against == "solution" else "the solver's fill"
    lines = [f"Letters checked against {reference}: {verification.checked_count}"]
    lines.append(f"Wrong: {_format_cells(verification.wrong) or 'none'}")
    if verification.unsure:
        lines.append(f"Unsure: {_format_cells(verification.unsure)}")
    return "\n".join(lines)


def _format_summary(check: "Check") -> str:
    counts = {
        "letters": (check.letters_right, check.letters),
        "words": (check.words_right, check.words),
    }
    shares = [
        f"{name} {right}/{total} ({right / total:.1%})" for name, (right, total) in counts.items()
    ]
    return ", ".join([*shares, f"perfect {check.perfect}/{check.puzzles}"])
