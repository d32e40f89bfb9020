"""The table of `solve --input`: a clue, and what is known of its answer."""

from collections.abc import Iterator
from pathlib import Path

from headword.core.errors import HeadwordError, quote_text
from headword.core.pattern import parse_enumeration
from headword.core.query import parse_any_pattern
from headword.core.text import normalize_text
from headword.io.tables import CLUE, Column, Row, read_table

_COLUMNS = (
    CLUE,
    *(Column((name,), required=False) for name in ("pattern", "enumeration", "length")),
)
_MISSING_VALUES = ("nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-")
_WILDCARDS = frozenset("?_*@#[")


def read_clue_rows(path: Path) -> Iterator[Row]:
    """Yield (clue, pattern), where the pattern combines the row's other columns."""
    for line, (clue, *cells), problem in read_table(path, _COLUMNS, allow_undecodable=True):
        pattern, *lengths = (
            "" if c.strip().lower() in _MISSING_VALUES else c.strip() for c in cells
        )
        try:
            for length in filter(None, lengths):
                pattern = _combine_cells(pattern, length)
        except HeadwordError as error:
            problem = problem or str(error)
        yield Row(line, [clue, pattern], problem)


def _combine_cells(pattern: str, length: str) -> str:
    if not pattern and not _WILDCARDS.isdisjoint(length):
        return length
    text = normalize_text(length).strip("()")
    if not (enumeration := parse_enumeration(text)):
        raise HeadwordError(f"the length {quote_text(length)} is not a number or an enumeration")
    if not pattern:
        return text
    shape = parse_any_pattern(pattern)
    if shape.with_enumeration(enumeration) == shape:
        return pattern
    letters = pattern.partition("(")[0] if shape.names_letters or shape.filters else ""
    return f"{letters}({text})"
