"""Measure `Reader` on passages of ordinary prose, such as tests/fixtures/prose.test.jsonl."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from headword import Reader
from headword.evaluation.evaluator import Evaluation
from headword.evaluation.metrics import MISS
from reporting import format_table


def evaluate_reader(reader: Reader, path: Path) -> dict[str, list[tuple[float, bool]]]:
    """Map each subset to its top probabilities, and whether each was right."""
    outcomes = defaultdict(list)
    for passage in map(json.loads, path.read_text("utf-8").splitlines()):
        for question in passage["questions"]:
            fillings = reader.fill(passage["document"], question["query"], n=1)
            [best], answers = fillings, question["answers"]
            outcome = best.probability, best.answer in answers
            if fillings.absent_probability > best.probability:
                outcome = fillings.absent_probability, not answers
            wording = "paraphrased" if question["is_paraphrased"] else "in the passage's words"
            for name in ("all", *((question["kind"], wording) if answers else ("no answer",))):
                outcomes[name].append(outcome)
    return outcomes


def compute_calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    probabilities, is_right = np.array(outcomes).T
    ranks, counts = np.where(is_right, 1, MISS), np.ones(len(outcomes), np.int64)
    return Evaluation(ranks, counts, probabilities).compute_calibration_error()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path)
    outcomes = evaluate_reader(Reader(), parser.parse_args().passages)
    rows = [
        [name, str(len(found)), f"{np.mean(found, 0)[1]:.3f}"] for name, found in outcomes.items()
    ]
    print(format_table(["Questions", "Count", "Accuracy"], sorted(rows)))
    print(f"Calibration error: {compute_calibration_error(outcomes['all']):.3f}")


if __name__ == "__main__":
    main()
