"""Measure the shipped model through `Solver`, and print the metrics as a Markdown table."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from clue_model.sources import Sources, get_letters
from headword import Answer, HeadwordError, Solver
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.core.text import extract_letters, normalize_clue
from headword.data.cleaning import compute_pair_key
from headword.evaluation.evaluator import Evaluation, evaluate_candidates
from headword.io.tables import ANSWER, CLUE, read_table
from headword.io.vocabulary_files import LEXICON_FILE
from headword.runtime.model import SHIPPED_MODEL
from reporting import format_estimate, format_table

DEPTH, CUTOFFS = 1000, (1, 10, 100, 1000)
HEADER = [
    *["Set", "Rows", "acc@1", "acc@10", "acc@100", "recall@1000", "New pairs, acc@1"],
    "Calibration error",
]
TRAINING_CLUES = ("nyt", "guardian", "newer", "early", "undated")
BLANKS = Path(__file__).parents[1] / "tests/fixtures/blanks.tsv"


def read_pairs(path: Path) -> list[tuple[str, str]]:
    rows = read_table(path, (CLUE, ANSWER))
    return [(row.values[0], get_letters(row.values[1])) for row in rows]


def evaluate_results(
    golds: Iterable[str], results: Iterable[list[Answer] | HeadwordError]
) -> Evaluation:
    """A refused clue is a miss."""
    lists = ([] if isinstance(result, HeadwordError) else result for result in results)
    return evaluate_candidates(
        golds, ([(extract_letters(x.answer), x.probability) for x in answers] for answers in lists)
    )


def evaluate_solver(
    solver: Solver, pairs: Sequence[tuple[str, str]], with_length: bool, depth: int
) -> Evaluation:
    rows = [(clue, len(gold) if with_length else None) for clue, gold in pairs]
    return evaluate_results((gold for _, gold in pairs), solver.solve_many(rows, depth))


def measure_accuracy(
    solver: Solver, pairs: Sequence[tuple[str, str]], with_length: bool, seen: set[str]
) -> list[str]:
    evaluation = evaluate_solver(solver, pairs, with_length, DEPTH)
    is_new = np.array(
        [compute_pair_key(normalize_clue(clue), gold) not in seen for clue, gold in pairs]
    )
    estimates = evaluation.compute_metrics(cutoffs=CUTOFFS).estimates
    return [
        f"{len(pairs):,}",
        *(format_estimate(estimates[f"accuracy_at_{cutoff}"]) for cutoff in CUTOFFS),
        format_estimate(evaluation.compute_metrics(is_new).estimates["accuracy_at_1"]),
        f"{evaluation.compute_calibration_error():.3f}",
    ]


def measure_guesses(solver: Solver, pairs: Sequence[tuple[str, str]], lexicon: Lexicon) -> str:
    """Answers outside the lexicon, asked with every second letter known."""
    entries = lexicon.find(encode_words(gold for _, gold in pairs))
    outside = [pair for pair, entry in zip(pairs, entries, strict=True) if entry == ABSENT]
    requests = [
        (clue, "".join("?" if index % 2 else f"[{letter}]" for index, letter in enumerate(gold)))
        for clue, gold in outside
    ]
    ranks = evaluate_results((gold for _, gold in outside), solver.solve_many(requests, 10)).ranks
    return f"{np.count_nonzero(ranks <= 10)} of {len(outside)}"


def measure_meanings(solver: Solver, pairs: Sequence[tuple[str, str]]) -> str:
    results = solver.solve_many((clue for clue, _ in pairs), 10, meanings=True)
    answers = [found for result in results if isinstance(result, list) for found in result]
    return f"{np.mean([found.meaning is not None for found in answers]):.1%}"


def read_training_pairs(data: Path) -> set[str]:
    sources = Sources(data)
    pairs = (pair for name in TRAINING_CLUES for pair in sources.read_pairs(f"clues/{name}.train"))
    return {compute_pair_key(normalize_clue(clue), get_letters(answer)) for clue, answer in pairs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="directory with clues/, descriptions/, dictionaries/"
    )
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    parser.add_argument("--every", type=int, default=1, help="take every nth clue")
    options = parser.parse_args()
    clues, descriptions = options.data / "clues", options.data / "descriptions"
    lexicon = Lexicon.load(options.model / LEXICON_FILE)
    seen, solver = read_training_pairs(options.data), Solver(options.model)
    rows, all_clues = [], []
    for name in (f"{source}.{options.split}" for source in ("nyt", "recent", "guardian")):
        all_clues += (pairs := read_pairs(clues / f"{name}.tsv")[:: options.every])
        rows.append([name, *measure_accuracy(solver, pairs, True, seen)])
    for name in (f"people.{options.split}", "tip-of-tongue.valid"):
        pairs = read_pairs(descriptions / f"{name}.tsv")
        rows.append([name, *measure_accuracy(solver, pairs, False, seen)])

    candidates = (descriptions / "hill-candidates.txt").read_text().splitlines()
    name = "hill.test" if options.split == "test" else "mixed.valid"
    listed = set(map(get_letters, candidates))
    pairs = read_pairs(descriptions / f"{name}.tsv")
    pairs = [pair for pair in pairs if pair[1] in listed or options.split == "test"]
    rows.append(
        [name, *measure_accuracy(Solver(options.model, words=candidates), pairs, False, seen)]
    )
    if options.split == "test":
        for name, with_length in (("blanks", True), ("blanks, no length", False)):
            rows.append([name, *measure_accuracy(solver, read_pairs(BLANKS), with_length, seen)])
    print(format_table(HEADER, rows))
    print(f"\nOutside the lexicon, in the first 10: {measure_guesses(solver, all_clues, lexicon)}")
    people = read_pairs(descriptions / "people.valid.tsv")
    print(f"First 10 answers of people.valid with a meaning: {measure_meanings(solver, people)}")


if __name__ == "__main__":
    main()
