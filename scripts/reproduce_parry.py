"""Test Parry's claims on converged models, and reproduce the tables of Hill et al. and Parry.

Run it again to resume.
"""

import argparse
import json
from functools import partial
from pathlib import Path

from parry.claims import COMPARED_ROWS, write_claims
from parry.data import CANDIDATES, write_data
from parry.grid import (
    BASELINES,
    REDUCED_WORDS,
    ROWS,
    compute_converged_budget,
    compute_paper_budget,
    compute_reduced_budget,
)
from parry.report import write_report
from parry.runs import Study
from parry.subset import HEADWORDS_FILE, write_subset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="directory with clues/, dictionaries/, descriptions/"
    )
    parser.add_argument("vectors", type=Path, help="a GloVe or word2vec file")
    parser.add_argument("--work", type=Path, default=Path("work/parry"), help="directory to write")
    parser.add_argument("--only", choices=("claims", "tables"), help="run one of the two parts")
    parser.add_argument(
        "--updates",
        type=int,
        default=4000,
        help="for each row of the tables; 0 for the paper's sizes and epochs",
    )
    parser.add_argument(
        "--protocol",
        choices=("paper", "own"),
        default="paper",
        help="of the tables. paper: single-word answers and no repeated pair; own: every row",
    )
    parser.add_argument("--jobs", type=int, default=2, help="rows to run at once")
    options = parser.parse_args()

    work, data, vectors = options.work.resolve(), options.data.resolve(), options.vectors.resolve()
    if not (data.is_dir() and vectors.is_file()):
        parser.error("give the directory of data, and then the file of vectors")
    runs_claims, runs_tables = options.only != "tables", options.only != "claims"
    claims = work / "claims"
    if runs_claims:
        _require_same_settings(claims, [vectors.name])
    if runs_tables:
        _require_same_settings(work, [vectors.name, options.updates, options.protocol])

    if runs_claims:
        study = Study(
            vectors,
            claims,
            candidates=claims / "tables" / HEADWORDS_FILE,
            write_tables=partial(write_subset, data, vectors),
            compute_budget=compute_converged_budget,
            tested_checkpoint="best",
            vocabulary_size=None,
            jobs=options.jobs,
        )
        write_claims(study.run_rows(COMPARED_ROWS), claims)
        print(f"Wrote {claims / 'claims.md'} and {claims / 'curves.png'}")
    if runs_tables:
        reduced_budget = partial(compute_reduced_budget, updates=options.updates)
        study = Study(
            vectors,
            work,
            candidates=data / CANDIDATES,
            write_tables=partial(write_data, data, paper_protocol=options.protocol == "paper"),
            compute_budget=reduced_budget if options.updates else compute_paper_budget,
            tested_checkpoint="last",
            vocabulary_size=REDUCED_WORDS if options.updates else None,
            jobs=options.jobs,
        )
        write_report(study.run_rows([*ROWS, *BASELINES]), work)
        print(f"Wrote {work / 'tables.md'} and {work / 'curves.png'}")


def _require_same_settings(directory: Path, settings: list[object]) -> None:
    """A resumed run would otherwise mix rows of different settings."""
    directory.mkdir(parents=True, exist_ok=True)
    stamp, text = directory / "settings.json", json.dumps(settings)
    if stamp.exists() and stamp.read_text() != text:
        raise SystemExit(f"{directory} was started with {stamp.read_text()}: choose another --work")
    stamp.write_text(text)


if __name__ == "__main__":
    main()
