"""Measure the shipped reader through `headword cloze`."""

import argparse
import json
import subprocess
from pathlib import Path

from headword.cloze.questions import read_questions
from headword.evaluation.evaluator import evaluate_candidates
from reporting import format_estimate

DEPTH = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="with marked entities, and answers")
    options = parser.parse_args()
    rows = list(read_questions(options.questions))
    command = ["headword", "cloze", "--input", options.questions, "--json", "-n", str(DEPTH)]
    lines = subprocess.check_output(command).splitlines()
    lists = (
        [(a["answer"], a["probability"]) for a in json.loads(line)["answers"]] for line in lines
    )
    metrics = evaluate_candidates((row.answer for row in rows), lists).compute_metrics()
    print(f"accuracy on {len(rows)}: {format_estimate(metrics.estimates['accuracy_at_1'])}")


if __name__ == "__main__":
    main()
