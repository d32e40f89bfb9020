"""The reverse dictionary's features that the peer lacks: meanings, and a glossary."""

import os
import statistics
from collections.abc import Iterator
from functools import partial
from itertools import islice
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.bench import Bench, measure_median_run, measure_seconds, run_command
from headword import Solver
from headword.io.tables import ANSWER, CLUE, read_table
from reporting import format_table

DESCRIPTION_COUNT, GLOSSARY_SIZES = 100, (1000, 10_000)
SOLVE = ["headword", "solve", "--json"]


def measure_dictionary(bench: Bench) -> str:
    table = read_table(bench.data / f"descriptions/people.{bench.split}.tsv", (CLUE, ANSWER))
    descriptions = [row.values[0] for row in islice(table, DESCRIPTION_COUNT)]
    rows = [
        [
            name,
            "",
            measure_median_run(lambda flag=flag: run_command(*SOLVE, descriptions[0], flag)),
            _measure_warm(Solver(), descriptions, meanings=flag == "--meanings"),
        ]
        for name, flag in (("A description", "--no-meanings"), ("With meanings", "--meanings"))
    ]
    rows += _measure_glossaries(bench, descriptions)
    return format_table(["Work", "First command", "Command", "Warm, in Python"], rows)


def _measure_glossaries(bench: Bench, descriptions: list[str]) -> Iterator[list[object]]:
    for size in GLOSSARY_SIZES:
        table = read_table(bench.data / "dictionaries/plain-summaries.tsv.xz", (CLUE, ANSWER))
        words = (row.values[::-1] for row in table if row.values[1].isalpha())
        entries = islice(words, 0, 10 * size, 10)
        glossary = bench.write_table("glossary.tsv", "word\tdefinition", entries)
        with TemporaryDirectory() as cache, patch.dict(os.environ, XDG_CACHE_HOME=cache):
            command = [*SOLVE, descriptions[0], "--glossary", glossary]
            first = run_command(*command)
            later = measure_median_run(lambda command=command: run_command(*command), 3)
            warm = _measure_warm(Solver(glossary=glossary), descriptions, meanings=False)
        yield [f"With a glossary of {size:,}", first, later, warm]


def _measure_warm(solver: Solver, descriptions: list[str], meanings: bool) -> str:
    solve = partial(solver.solve, meanings=meanings)
    return f"{1e3 * statistics.median(measure_seconds(solve, d) for d in descriptions):.0f} ms"
