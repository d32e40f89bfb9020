"""The shipped model, beside sentence-transformers with a flat FAISS index of the same lexicon."""

import json
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.bench import (
    Bench,
    Clue,
    Run,
    compute_accuracy,
    format_ratio,
    measure_median_run,
    measure_seconds,
    run_command,
)
from headword import Solver
from headword.io.vocabulary_files import LEXICON_FILE
from headword.runtime.model import SHIPPED_MODEL
from reporting import format_table

MANY, MANY_WITH_NO_LENGTH, ONE_BY_ONE = 10_000, 2000, 300


def measure_clues(bench: Bench) -> str:
    if not (bench.work / "embeddings/words.txt").exists():
        bench.run_peer(
            "embeddings.py", "build", bench.work / "embeddings", SHIPPED_MODEL / LEXICON_FILE
        )
    rows = [
        *_compare_tools(bench, "a length", bench.clues[:MANY]),
        *_compare_tools(bench, "no length", bench.clues[:MANY_WITH_NO_LENGTH]),
    ]
    return format_table(["Work", "headword", "Peer", "Ratio"], rows)


def _compare_tools(bench: Bench, kind: str, clues: Sequence[Clue]) -> Iterator[list[str]]:
    requests = [clue.with_length if kind == "a length" else (clue.text, None) for clue in clues]
    text, length = requests[0]
    command = ["headword", "solve", "--json"]
    ours = measure_median_run(
        lambda: run_command(*command, f"{text} ({length})" if length else text)
    )
    theirs = measure_median_run(lambda: _run_peer(bench, "all", requests[:1]), 3)
    yield [
        f"Cold start, {kind}",
        str(ours),
        str(theirs),
        format_ratio(theirs.seconds / ours.seconds),
    ]

    solver = Solver()
    warm = statistics.median(measure_seconds(solver.solve, *row) for row in requests[:ONE_BY_ONE])
    their_warm = _parse_result(_run_peer(bench, "each", requests[:ONE_BY_ONE]))["seconds"]
    cells = (f"{1e3 * took:.1f} ms" for took in (warm, their_warm))
    yield [f"One warm clue, {kind}", *cells, format_ratio(their_warm / warm)]

    many = measure_seconds(list, Solver().solve_many(requests))
    file = bench.write_clues(requests)
    ours, theirs = run_command(*command, "--input", file), _run_peer(bench, "all", requests)
    their_many = _parse_result(theirs)["seconds"]
    rates = (f"{len(requests) / took:,.0f} a second" for took in (many, their_many))
    yield [f"{len(requests):,} clues in Python, {kind}", *rates, format_ratio(their_many / many)]
    yield [
        "The same as a command",
        str(ours),
        str(theirs),
        format_ratio(theirs.seconds / ours.seconds),
    ]
    lists = (ours.parse_answers(), _parse_result(theirs)["answers"])
    yield [
        "Their accuracy at 10",
        *(f"{compute_accuracy(clues, found):.3f}" for found in lists),
        "",
    ]


def _run_peer(bench: Bench, action: str, requests: Sequence[tuple[str, int | None]]) -> Run:
    (file := bench.work / "clues.json").write_text(json.dumps(requests))
    return bench.run_peer("embeddings.py", action, bench.work / "embeddings", file)


def _parse_result(peer: Run) -> dict[str, Any]:
    return json.loads(peer.output)
