"""Training, beside fairseq's `translation` task with a model of the same size."""

import json
import re

from benchmarks.bench import Bench, format_ratio, run_command
from benchmarks.spellers import build_training_command
from reporting import format_table

UPDATES, WARM_UP = 100, 20


def measure_training(bench: Bench) -> str:
    rows = []
    for stock in ("lstm", "transformer"):
        (ours, our_size), (theirs, size) = (
            _time_training(bench, a) for a in (f"gloss2char_{stock}", stock)
        )
        rows.append(
            [stock, f"{ours:,.0f}", our_size, f"{theirs:,.0f}", size, format_ratio(ours / theirs)]
        )
    return format_table(
        ["Kind", "headword, a second", "Weights", "fairseq", "Weights", "Ratio"], rows
    )


def _time_training(bench: Bench, architecture: str) -> tuple[float, str]:
    """Examples a second, and the model's size."""
    command = build_training_command(bench, architecture, UPDATES)
    trained = run_command(
        *command, "--log-interval", WARM_UP, "--no-save", "--save-dir", bench.work / "none"
    )
    log = trained.output + trained.log
    reports = [json.loads(line) for line in re.findall(r"train_inner \| (\{.*\})", log)][1:]
    rate = sum(float(r["bsz"]) for r in reports) / sum(1 / float(r["ups"]) for r in reports)
    [size] = re.findall(r"num. shared model params: ([\d,]+)", log)
    return rate, f"{int(size.replace(',', '')) / 1e6:.1f}M"
