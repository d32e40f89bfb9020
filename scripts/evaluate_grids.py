"""Fill the grids of 13x13 and larger in some files, and tabulate accuracy, time and errors."""

import argparse
import resource
import statistics
import time
from collections import Counter, defaultdict
from dataclasses import astuple
from datetime import date
from pathlib import Path

import numpy as np
from tqdm import tqdm

from headword import GridSolver, HeadwordError
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.evaluation.significance import estimate_interval, resample_counts
from headword.grid.fill import Check, Fill, is_accepted
from headword.grid.formats import read_puzzles
from headword.grid.puzzle import PuzzleFile
from headword.io.vocabulary_files import LEXICON_FILE
from headword.runtime.model import SHIPPED_MODEL
from reporting import format_table

_MIN_GRID_SIDE = 13
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def compute_metrics(checks: list[Check]) -> list[str]:
    """Letters, words and perfect puzzles, with half of a 95% interval from resampling puzzles."""
    totals = resample_counts(np.ones(len(checks), np.int64)) @ np.array([*map(astuple, checks)])
    estimates = (estimate_interval(totals[:, i] / totals[:, i + 1]) for i in (0, 2, 4))
    return [f"{value:.1%} ±{50 * (high - low):.1f}" for value, low, high in estimates]


def classify_errors(source: PuzzleFile, fill: Fill, lexicon: Lexicon) -> Counter[str]:
    """Each wrong letter, by whether the lexicon has the answers that pass through it."""
    solution, unknown = source.solution or {}, defaultdict[int, list[bool]](list)
    for entry in source.puzzle.entries:
        answer = "".join(solution.get(cell, "?") for cell in entry.cells).lower()
        for cell in entry.cells:
            unknown[cell].append(lexicon.find(encode_words([answer]))[0] == ABSENT)
    wrong = [cell for cell in solution if not is_accepted(fill.letters[cell], solution[cell])]
    kinds = ("every answer is in the lexicon", "one answer is outside it", "both are outside it")
    return Counter(kinds[min(sum(unknown[cell]), 2)] for cell in wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("puzzles", type=Path, nargs="+", help="files or directories, each a set")
    parser.add_argument("--no-repair", action="store_true")
    options = parser.parse_args()
    solver, lexicon = GridSolver(), Lexicon.load(SHIPPED_MODEL / LEXICON_FILE)
    for path in options.puzzles:
        groups: dict[str, list[Check]] = {name: [] for name in ("All", *_DAYS)}
        seconds, errors = defaultdict[int, list[float]](list), Counter[str]()
        for name, source in tqdm(list(read_puzzles(path)), path.name, leave=False, disable=None):
            if isinstance(source, HeadwordError) or not source.solution:
                raise SystemExit(f"{name} is not a puzzle with a solution")
            if min(source.puzzle.layout.width, source.puzzle.layout.height) < _MIN_GRID_SIDE:
                continue
            start = time.perf_counter()
            fill = solver.solve(source.puzzle, repair=not options.no_repair)
            seconds[source.puzzle.layout.width].append(time.perf_counter() - start)
            groups["All"].append(check := fill.check(source.solution))
            if source.puzzle.date:
                groups[_DAYS[date.fromisoformat(source.puzzle.date).weekday()]].append(check)
            errors += classify_errors(source, fill, lexicon)
        rows = (
            [name, len(checks), *compute_metrics(checks)]
            for name, checks in groups.items()
            if checks
        )
        print(format_table([path.name, "Grids", "Letters", "Words", "Perfect"], rows))
        for width, times in sorted(seconds.items()):
            median, most = statistics.median(times), max(times)
            print(f"{len(times)} of width {width}: median {median:.2f} s, at most {most:.2f} s")
        print("Wrong letters:", dict(errors.most_common()), end="\n\n", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    main()
