"""The features that have no peer, on small and large inputs."""

import json
import statistics
from collections.abc import Iterator

from benchmarks.bench import Bench, measure_median_run, measure_seconds, run_command
from benchmarks.spellers import TASK, prepare_corpus, train_checkpoint
from headword import GridSolver, Reader, read_puzzle
from reporting import format_table

QUERY = "___ said that he would return"


def measure_others(bench: Bench) -> str:
    return format_table(
        ["Work", "Command", "Warm, in Python"],
        [*_measure_grids(bench), *_measure_cloze(bench), *_measure_fairseq(bench)],
    )


def _measure_grids(bench: Bench) -> Iterator[list[object]]:
    solver = GridSolver()
    for side in (15, 21):
        files = bench.list_grids(side)[:3]
        cold = statistics.median_low(run_command("headword", "grid", file) for file in files)
        warm = statistics.median(
            measure_seconds(solver.solve, read_puzzle(file).puzzle) for file in files
        )
        yield [f"A {side}x{side} grid, median of three", cold, f"{warm:.1f} s"]


def _measure_cloze(bench: Bench) -> Iterator[list[object]]:
    reader = Reader()
    for words in (800, 20_000, 80_000):
        article = bench.read_prose(words)
        (file := bench.work / "article.txt").write_text(article, encoding="utf-8")
        cold = measure_median_run(
            lambda file=file: run_command("headword", "cloze", file, QUERY), 3
        )
        warm = min(measure_seconds(reader.fill, article, QUERY) for _ in range(2))
        yield [f"A blank in {words:,} words of prose", cold, f"{1e3 * warm:,.0f} ms"]
    many = run_command(
        "headword", "cloze", "--json", "--input", bench.data / f"cloze/cnn.{bench.split}.jsonl.xz"
    )
    yield [f"{len(many.parse_answers()):,} questions", many, ""]


def _measure_fairseq(bench: Bench) -> Iterator[list[object]]:
    model = [prepare_corpus(bench), *TASK, "--path", train_checkpoint(bench, "gloss2char_lstm")]
    options = ["--beam", 10, "--nbest", 10, "--batch-size", 256]
    for count in (1, 2000):
        lines = "".join(f"{text}\t{len(letters)}\n" for text, letters in bench.clues[:count])
        typed = run_command(
            "fairseq-interactive", *model, *options, "--buffer-size", 2000, stdin=lines
        )
        yield [f"`fairseq-interactive` at beam 10, lines: {count:,}", typed, ""]
    output = run_command(
        "fairseq-generate", *model, *options, "--known-length", "--gen-subset", bench.split
    )
    scored = run_command(
        "headword", "score", "-", "--json", "--data", model[0], stdin=output.output
    )
    yield [
        f"`fairseq-generate` at beam 10, {json.loads(scored.output)['count']:,} rows",
        output,
        "",
    ]
    yield ["`headword score` on those", scored, ""]
