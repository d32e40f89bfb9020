"""Ask a checkpoint (through fairseq-interactive) and its exported directory the same clues."""

import argparse
import subprocess
from collections import defaultdict
from pathlib import Path

from evaluate_model import evaluate_results, read_pairs
from headword import Answer, Solver
from headword.core.package import USER_DIR
from headword.evaluation.metrics import CUTOFFS


def query_checkpoint(
    data: Path, checkpoint: Path, requests: list[tuple[str, int]]
) -> list[list[Answer]]:
    command = ["fairseq-interactive", data, "--user-dir", USER_DIR, "--path", checkpoint]
    command += ["--task", "definition_modeling", "--beam", "100", "--nbest", "100"]
    command += ["--buffer-size", "1024", "--batch-size", "64"]
    lines = "".join(f"{clue}\t{length}\n" for clue, length in requests)
    output = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout
    answers = defaultdict(list)
    for line in output.splitlines():
        if line.startswith("H-"):
            number, score, answer = line[2:].split("\t")
            answers[int(number)].append(Answer(answer, 2 ** float(score)))
    return [answers[number] for number in range(len(requests))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the checkpoint's prepared directory")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--model", type=Path, help="default: the shipped model")
    parser.add_argument("--every", type=int, default=1, help="take every nth clue")
    options = parser.parse_args()
    pairs = [pair for table in options.tables for pair in read_pairs(table)][:: options.every]
    requests, golds = [(clue, len(gold)) for clue, gold in pairs], [gold for _, gold in pairs]
    results = {
        "checkpoint": query_checkpoint(options.data, options.checkpoint, requests),
        "exported": Solver(options.model, allow_slurs=True).solve_many(requests, 100),
    }
    for name, answers in results.items():
        ranks = evaluate_results(golds, answers).ranks
        metrics = " / ".join(f"{(ranks <= cutoff).mean():.3f}" for cutoff in CUTOFFS)
        print(f"{name}: acc@1 / 10 / 100 = {metrics} on {len(ranks):,} clues")


if __name__ == "__main__":
    main()
