"""Spelling at a known length: beside fairseq's generator, and, exported, beside CTranslate2."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import (
    Bench,
    Clue,
    compute_accuracy,
    format_ratio,
    measure_seconds,
    run_command,
)
from benchmarks.spellers import TASK, prepare_corpus, prepare_stock_corpus, train_checkpoint
from headword import Solver
from headword.data.prepared_directory import PreparedDirectory
from reporting import format_table

OURS = "gloss2char_lstm"
SPLITS = {"valid": "valid", "test": "test1"}  # test1 is the Guardian's
EXPORTED_CLUES = {10: 4000, 100: 1000}  # for each beam
NARROW_BEAMS = (1, 2, 3, 5, 7)


def measure_checkpoint(bench: Bench) -> str:
    header = ["Beam", "Search", "Clues a second", "Whole command", "Answers found", "acc@10"]
    rows = (row for beam in (10, 30) for row in _generate_both_ways(bench, beam))
    return format_table([*header, "Ratio"], rows)


def _generate_both_ways(bench: Bench, beam: int) -> Iterator[list[object]]:
    command = [
        "fairseq-generate",
        prepare_corpus(bench),
        *TASK,
        "--path",
        train_checkpoint(bench, OURS),
    ]
    command += ["--gen-subset", SPLITS[bench.split], "--known-length", "--num-workers", 0]
    command += ["--beam", beam, "--nbest", beam]
    rates = []
    for name, flags in (
        ("fairseq", ["--stock-generator", "--batch-size", 1500 // beam]),  # small ones are slower
        ("headword", ["--batch-size", 256]),
    ):
        generated = run_command(*command, *flags)
        rates += map(float, re.findall(r"([\d.]+) sentences/s", generated.output + generated.log))
        report = json.loads(
            run_command("headword", "score", "-", "--json", stdin=generated.output).output
        )
        yield [
            *[beam, name, f"{rates[-1]:,.0f}", f"{generated.seconds:.1f} s"],
            f"{report['count'] - report['misses']:,} of {report['count']:,}",
            *[
                f"{report['accuracy_at_10']:.3f}",
                format_ratio(rates[1] / rates[0]) if rates[1:] else "",
            ],
        ]


def measure_exported(bench: Bench) -> str:
    ours, theirs = (bench.work / f"{name}-{bench.updates}" for name in ("exported", "ctranslate"))
    run_command("headword", "export", train_checkpoint(bench, OURS), "--out", ours)
    if not theirs.exists():
        stock = train_checkpoint(bench, "transformer")
        bench.run_peer("ctranslate.py", "convert", theirs, stock, prepare_stock_corpus(bench))
    tokenizer, rows = PreparedDirectory(prepare_corpus(bench)).tokenizer, []
    for beam, count in EXPORTED_CLUES.items():
        clues = bench.clues[:count]
        tokenised = [(tokenizer.tokenize(text), len(letters)) for text, letters in clues]
        (file := bench.work / "pieces.json").write_text(json.dumps(tokenised))
        peer = json.loads(bench.run_peer("ctranslate.py", "spell", theirs, file, beam).output)
        peer_accuracy = compute_accuracy(clues, peer["answers"])
        results = {beam: _spell_clues(bench, ours, clues, beam)}
        for width in NARROW_BEAMS:  # until one is as accurate as the peer
            if (result := _spell_clues(bench, ours, clues, width))[1] >= peer_accuracy:
                results[width] = result
                break
        rows += [
            [
                *[width, f"{count / seconds:,.0f}", f"{accuracy:.3f}"],
                *[beam, f"{count / peer['seconds']:,.0f}", f"{peer_accuracy:.3f}"],
                format_ratio(peer["seconds"] / seconds),
            ]
            for width, (seconds, accuracy) in results.items()
        ]
    header = ["Beam", "headword, a second", "acc@10", "Beam", "CTranslate2", "acc@10", "Ratio"]
    return format_table(header, rows)


def _spell_clues(bench: Bench, model: Path, clues: list[Clue], beam: int) -> tuple[float, float]:
    """Return the seconds, and the accuracy at 10."""
    solver, found = Solver(model, beam=beam), []
    list(solver.solve_many(clue.with_length for clue in bench.clues[-100:]))  # warm
    results = solver.solve_many((clue.with_length for clue in clues), min(beam, 10))
    seconds = measure_seconds(found.extend, results)
    lists = [[a.answer for a in result] if isinstance(result, list) else [] for result in found]
    return seconds, compute_accuracy(clues, lists)
