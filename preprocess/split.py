"""Deal a table's rows at random into NAME.train.tsv, NAME.valid.tsv and NAME.test.tsv.

Rows with the same clue stay together, so that no test clue is also a training clue. Where the
table allows, a held-out answer keeps another row in training, so that a model can know the word.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from headword.cli.common import parse_positive_integer
from headword.core.errors import HeadwordError
from headword.core.text import compute_clue_key, normalize_clue
from headword.io.atomic import check_output
from headword.io.tables import ANSWER, CLUE, read_valid_rows
from headword.io.text_files import add_encoding_argument, use_encoding

from conversion import save_file

HELD_OUT_SHARE, MAX_HELD_OUT_ROWS = 0.1, 1000  # in valid, and again in test


def split_rows(table: Path, held_out: int | None) -> dict[str, list[tuple[str, ...]]]:
    by_clue = defaultdict(list)
    for row in read_valid_rows(table, (CLUE, ANSWER)):
        by_clue[compute_clue_key(normalize_clue(row.values[0]))].append(tuple(row.values))
    groups = list(by_clue.values())
    row_count = sum(map(len, groups))
    held_out = held_out or max(1, min(round(HELD_OUT_SHARE * row_count), MAX_HELD_OUT_ROWS))
    random.Random(0).shuffle(groups)
    rows_left = Counter(answer for group in groups for _, answer in group)
    remaining, needed = [], []
    for group in groups:
        answers = Counter(answer for _, answer in group)
        if len(remaining) < 2 * held_out and all(rows_left[a] > n for a, n in answers.items()):
            rows_left.subtract(answers)
            remaining.append(group)
        else:
            needed.append(group)
    groups = needed + remaining
    parts: dict[str, list[tuple[str, ...]]] = {"valid": [], "test": []}
    for rows in parts.values():
        while groups and len(rows) < held_out:
            rows += groups.pop()
    if not groups:
        raise HeadwordError(f"{table} is too small to hold out {held_out} rows twice")
    return {"train": [row for group in groups for row in group], **parts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument(
        "--held-out",
        type=parse_positive_integer,
        help="rows in each (default: a tenth, up to 1,000)",
    )
    add_encoding_argument(parser)
    options = parser.parse_args()
    try:
        with use_encoding(options.encoding):
            parts = split_rows(options.table, options.held_out)
        outputs = {options.table.with_suffix(f".{name}.tsv"): rows for name, rows in parts.items()}
        for out in outputs:
            check_output(out)
        for out, rows in outputs.items():
            print(f"Wrote {save_file(out, ('clue', 'answer'), rows):,} rows to {out}")
    except (HeadwordError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
