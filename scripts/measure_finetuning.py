"""Follow docs/finetuning.md on terms that the shipped model lacks, and measure the result.

Each term has one definition to train on, and another dictionary's to be asked with.
"""

import argparse
import random
import subprocess
import time
from pathlib import Path

from build_clue_tables import write_table
from clue_model.sources import Pairs, Sources, get_letters
from evaluate_model import evaluate_solver, read_pairs
from headword import Solver
from headword.io.model_directory import ModelDirectory
from headword.runtime.model import SHIPPED_MODEL
from reporting import format_table

TERM_COUNT = 300
CONFIGS = Path(__file__).parents[1] / "configs"


def select_terms(data: Path) -> tuple[Pairs, Pairs]:
    known = set(map(get_letters, ModelDirectory(SHIPPED_MODEL).lexicon.displays))
    training, queries = (
        {word: text for text, word in Sources(data).read_definitions(name, 24, True, 1)}
        for name in ("oewn", "plain-summaries")
    )
    terms = sorted(w for w in training.keys() & queries.keys() if get_letters(w) not in known)
    terms = random.Random(0).sample(terms, TERM_COUNT)
    return [(training[term], term) for term in terms], [(queries[term], term) for term in terms]


def run_commands(work: Path, overrides: list[str]) -> None:
    config = ["--config-dir", CONFIGS, "--config-name", "finetune", f"task.data={work}/terms"]
    config += [f"checkpoint.finetune_from_model={work}/model/checkpoint.pt", *overrides]
    prepare = ["--vocab-from", work / "model", "--train", work / "terms.tsv"]
    for command in (
        ["headword", "checkpoint", "--out", work / "model"],
        ["headword", "prepare", *prepare, "--out", work / "terms"],
        ["fairseq-hydra-train", *config, f"checkpoint.save_dir={work}/tuned"],
        ["headword", "export", work / "tuned/checkpoint_last.pt", "--out", work / "my-model"],
    ):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, cwd=CONFIGS.parent)
        print(f"{command[0]} {command[1]}: {time.perf_counter() - start:.0f} s", flush=True)


def format_accuracy(solver: Solver, pairs: Pairs, with_length: bool) -> str:
    rows = [(clue, get_letters(answer)) for clue, answer in pairs]
    ranks = evaluate_solver(solver, rows, with_length, 10).ranks
    return f"{(ranks == 1).mean():.3f} / {(ranks <= 10).mean():.3f}".replace("0.", ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a directory that does not exist yet")
    parser.add_argument("overrides", nargs="*", help="for fairseq-hydra-train")
    options = parser.parse_args()
    (work := options.work.resolve()).mkdir(parents=True)
    training, queries = select_terms(options.data)
    write_table(work / "terms.tsv", training)
    run_commands(work, options.overrides)
    sets = {"The definitions trained on": (training, False), "Other definitions": (queries, False)}
    for name in ("nyt", "recent", "guardian"):
        sets[f"{name}.valid"] = read_pairs(options.data / f"clues/{name}.valid.tsv"), True
    solvers = Solver(), Solver(work / "my-model")
    rows = (
        [name, *(format_accuracy(solver, *rows) for solver in solvers)]
        for name, rows in sets.items()
    )
    print(format_table(["Accuracy at 1 / 10", "Before", "After"], rows))


if __name__ == "__main__":
    main()
