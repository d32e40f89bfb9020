"""Tables as people save them: TSV, CSV or JSON Lines, with columns found by name."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from headword.core.errors import HeadwordError, quote_text
from headword.io.text_files import (
    UNDECODABLE,
    check_decoded,
    describe_decoding_error,
    get_format_suffix,
    read_blocks,
    read_lines,
)

_DELIMITERS = "\t,;|"
HEADER_WITHIN_LINES = 30
CODE_FENCE = "```"  # around a table that was copied from a Markdown page
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LINE = re.compile(r"(?!\Z)[^\n]*+\n?")
_QUOTED_TSV_FIELD = re.compile(r'(?<![^\t\n])"(?:[^"\t]|"")*+"(?![^\t\n])')


@dataclass(frozen=True)
class Column:
    names: tuple[str, ...]  # in order of preference
    required: bool = True
    allows_list: bool = False  # a JSON list of texts or numbers, which is read as its repr


CLUE = Column(("clue", "gloss", "definition"))
ANSWER = Column(("answer", "head", "word"))


class JsonInteger(str):
    """A cell that was a JSON integer, so that output can keep its type."""


class Row(NamedTuple):
    line: int
    values: list[str]  # one for each requested column
    problem: str | None = None


def read_table(
    path: Path, columns: Sequence[Column], allow_undecodable: bool = False
) -> Iterator[Row]:
    """Yield every non-empty row in order. An unreadable row has `problem` set.

    A row with undecodable bytes refuses the whole file, unless `allow_undecodable` is set.
    """
    if get_format_suffix(path) in _JSON_SUFFIXES:  # streamed, as questions can run to gigabytes
        return _read_json_rows(path, read_lines(path, allow_undecodable), columns)
    return read_table_text(path, "".join(read_blocks(path, allow_undecodable)), columns)


def read_table_text(path: Path, text: str, columns: Sequence[Column]) -> Iterator[Row]:
    if not text.strip():
        raise HeadwordError(f"{path} is empty")
    if re.match(r"\s*\{", text):
        return _read_json_rows(path, _iterate_lines(text), columns)
    return _read_delimited_rows(path, text, columns)


def read_valid_rows(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    """Like `read_table`, but the first unreadable row refuses the file."""
    for row in read_table(path, columns):
        if row.problem:
            raise HeadwordError(f"{path}, line {row.line}: {row.problem}")
        yield row


def _iterate_lines(text: str) -> Iterator[str]:
    """Lines keep their endings. io.StringIO would copy the text, at four bytes a character."""
    return (line[0] for line in _LINE.finditer(text))


def _find_column_indices(names: Sequence[str], columns: Sequence[Column]) -> list[int | None]:
    names = [name.strip().lower() for name in names]
    return [
        next((names.index(name) for name in column.names if name in names), None)
        for column in columns
    ]


def _find_missing_columns(names: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    positions = _find_column_indices(names, columns)
    return [
        c for c, position in zip(columns, positions, strict=True) if position is None and c.required
    ]


def _build_column_error(names: Sequence[str], columns: Sequence[Column]) -> str:
    *others, last = _find_missing_columns(names, columns)[0].names
    requested = f"{', '.join(others)} or {last}" if others else last
    return f"no column named {requested} among {quote_text(', '.join(names), 80)}"


def _format_cell(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else str(value)


def _discard_constant(name: str) -> None:
    """Python writes a missing number as NaN."""


def _read_json_rows(path: Path, lines: Iterable[str], columns: Sequence[Column]) -> Iterator[Row]:
    nothing = [""] * len(columns)
    unread: list[Row] | None = []  # buffered until a valid line confirms the format
    for number, line in enumerate(lines, 1):
        if line.strip() in ("", CODE_FENCE) or (
            unread == [] and "{" not in line and "[" not in line
        ):
            continue  # empty, or a title
        try:
            record = json.loads(
                line, parse_int=JsonInteger, parse_float=str, parse_constant=_discard_constant
            )
            names, values = list(record.keys()), list(record.values())
        except (ValueError, AttributeError, RecursionError):
            is_decoded = UNDECODABLE not in line
            problem = "the line is not a JSON object" if is_decoded else describe_decoding_error()
            row = Row(number, nothing, problem)
        else:
            picked = [
                None if position is None else values[position]
                for position in _find_column_indices(names, columns)
            ]
            for index, (column, value) in enumerate(zip(columns, picked, strict=True)):
                if column.allows_list and isinstance(value, list):
                    picked[index] = repr(list(map(_format_cell, value))) if value else ""
            if _find_missing_columns(names, columns):
                row = Row(number, nothing, _build_column_error(names, columns))
            elif any(isinstance(value, list | dict) for value in picked):
                row = Row(number, nothing, "a value is a list or an object, not text")
            else:
                row = Row(number, list(map(_format_cell, picked)))
        if unread is not None and row.problem:
            unread.append(row)
            continue
        yield from unread or ()
        unread = None
        if row.problem or any(row.values):
            yield row
    if unread:
        raise HeadwordError(f"{path}, line {unread[0].line}: {unread[0].problem}")
    if unread is not None:
        raise HeadwordError(f"{path} has no JSON objects")


def _read_delimited_rows(path: Path, text: str, columns: Sequence[Column]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    lines = _iterate_lines(text)
    header_line, delimiter, header, is_quoted = _find_header(path, lines, columns)
    positions = _find_column_indices(header, columns)
    names = [name.strip().lower() for name in header]
    for name in (names[position] for position in positions if position is not None):
        if names.count(name) > 1:
            raise HeadwordError(f"{path} has two columns named {name}")
    is_quoted = is_quoted or delimiter != "\t" or _has_quoted_fields(text, path)
    width = max(position for position, name in enumerate(names) if name) + 1
    problem = f"the row has more cells than the header; is a {delimiter!r} unquoted?"
    for line, cells in _parse_records(lines, header_line + 1, delimiter, is_quoted):
        if (content := "".join(cells).strip()) and content != CODE_FENCE:
            values = [
                "" if position is None or position >= len(cells) else cells[position]
                for position in positions
            ]
            too_wide = len(cells) > len(header) and "".join(cells[width:]).strip()
            if UNDECODABLE in content:
                values = [value.replace(UNDECODABLE, "\ufffd") for value in values]
                yield Row(line, values, describe_decoding_error())
            else:
                yield Row(line, values, problem if too_wide else None)


def _parse_records(
    lines: Iterator[str], number: int, delimiter: str, is_quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record's first line number, and its cells.

    Quotation marks that do not enclose a cell, as in `"Ouch!" and the like,3`, are literal text.
    """
    taken: list[str] = []
    again: list[str] = []

    def take_line() -> str:
        taken.append(again.pop() if again else next(lines, ""))
        return taken[-1]

    def parse_line(line: str) -> list[str]:
        try:
            return next(read([line], quoting=quoting))
        except csv.Error:
            return next(read([line], quoting=csv.QUOTE_NONE))

    read = partial(csv.reader, delimiter=delimiter, skipinitialspace=True, strict=True)
    quoting: Any = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    while True:
        try:
            for cells in read(iter(take_line, ""), quoting=quoting):
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # A quoted cell that opens on any of these lines would fail on the last one too, so
            # they are parsed singly. That keeps the time linear.
            if len(taken) > 1:
                again.append(taken.pop())
            yield from enumerate(map(parse_line, taken), number)
            number += len(taken)
            taken.clear()


def _find_header(
    path: Path, lines: Iterator[str], columns: Sequence[Column]
) -> tuple[int, str, list[str], bool]:
    """Skip any title. Return the header's line number, delimiter, cells and use of quotes."""
    nearest: list[list[str]] = []
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line.rstrip()], delimiter=delimiter, skipinitialspace=True))
            if not _find_missing_columns(cells, columns):
                return number, delimiter, cells, '"' in line
            nearest.append(cells)
        check_decoded(line, path, number)
    names = min(
        nearest, key=lambda cells: (len(_find_missing_columns(cells, columns)), len(cells) < 2)
    )
    raise HeadwordError(f"{path} has {_build_column_error(names, columns)}")


def _has_quoted_fields(tsv: str, path: Path) -> bool:
    """Spreadsheets quote cells in TSV. Elsewhere, a quotation mark is part of the clue."""
    fields = _QUOTED_TSV_FIELD.findall(tsv)
    reasons = '"\n,;' if get_format_suffix(path) == ".csv" else '"\n'  # a CSV file of one column
    return sum(field.count('"') for field in fields) == tsv.count('"') and any(
        reason in field[1:-1] for field in fields for reason in reasons
    )
