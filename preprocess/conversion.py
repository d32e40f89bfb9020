"""What the converters share: the command line, and writing the result."""

import argparse
import itertools
import json
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from headword.core.errors import HeadwordError
from headword.grid.formats.markup import clean_text
from headword.io.atomic import write_output
from headword.io.text_files import add_encoding_argument, use_encoding

_FORMULA = re.compile(r'[" ]*[=+@-]')

Rows = Iterable[tuple[str, ...]]
Writer = Callable[[TextIO, tuple[str, ...], Rows], None]


def write_table(file: TextIO, columns: tuple[str, ...], rows: Rows) -> None:
    file.write("\t".join(columns) + "\n")
    file.writelines("\t".join(map(_format_cell, row)) + "\n" for row in rows)


def _format_cell(text: str) -> str:
    """An apostrophe stops a spreadsheet from running the cell as a formula."""
    text = clean_text(text)
    return f"'{text}" if _FORMULA.match(text) else text


def write_json_lines(file: TextIO, columns: tuple[str, ...], rows: Rows) -> None:
    file.writelines(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)


def run_converter(
    description: str,
    columns: tuple[str, ...],
    read: Callable[[Path], Rows],
    write: Writer = write_table,
) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("source", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="the file to write")
    add_encoding_argument(parser)
    options = parser.parse_args()
    try:
        if options.out.resolve() == options.source.resolve():
            raise HeadwordError("--out would overwrite the source")
        with use_encoding(options.encoding):
            count = save_file(options.out, columns, read(options.source), write)
    except (HeadwordError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"Wrote {count:,} rows to {options.out}", file=sys.stderr)


def save_file(out: Path, columns: tuple[str, ...], rows: Rows, write: Writer = write_table) -> int:
    """An earlier file survives unless the new one is whole and has rows."""
    numbers = itertools.count()
    with write_output(out) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        progress = tqdm(rows, unit=" rows", leave=False, disable=None)
        write(file, columns, (row for row, _ in zip(progress, numbers, strict=False)))
        if not (count := next(numbers)):
            raise HeadwordError("the source has no entries")
    return count


def report_skipped(where: object, why: object) -> None:
    tqdm.write(f"skipped {where}: {why}", file=sys.stderr)
