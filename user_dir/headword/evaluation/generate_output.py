"""Parse the output of fairseq-generate, under our tasks or a stock one."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from headword.cloze.tokens import is_marker
from headword.core.alphabet import BREAK_MARK
from headword.core.errors import HeadwordError, quote_text
from headword.core.text import extract_letters, format_display, normalize_text
from headword.io.text_files import read_text

_LINE = re.compile(r"^([STH])-(\d{1,12})(?:\t([^\r\n]*))?\r?$", re.MULTILINE)
_HEADER = re.compile(r"^headword: rows=(\d{1,9}) known_length=(True|False)\r?$", re.MULTILINE)
_LOG_START = re.compile(r"\| fairseq_cli\.generate \| loading model")
_LOG_END = re.compile(r"^Generate \S+ with beam=", re.MULTILINE)
_UNKNOWN = re.compile("<+unk>+")
_SPELLED = re.compile(rf"(?:{BREAK_MARK}?\S )+{BREAK_MARK}?\S")


@dataclass
class Generated:
    clue: str = ""
    answer: str | None = None  # display form
    is_entity: bool = False  # the answer is a marker of the task `cloze`
    candidates: list[tuple[str, float]] = field(default_factory=list)  # letters and score


@dataclass(frozen=True)
class GenerateOutput:
    rows: dict[int, Generated]  # by row number
    row_count: (
        int | None
    )  # of the whole split, or None if rows are missing and nothing says how many
    known_length: bool  # the search was constrained to each answer's length


def format_header(row_count: int, known_length: bool) -> str:
    """Our tasks print it before the first row, in each shard."""
    return f"headword: rows={row_count} known_length={known_length}"


def read_generate_output(path: Path) -> GenerateOutput:
    text = read_text(path)
    rows, headers = _parse_rows(text, path), set(_HEADER.findall(text))
    if len(headers) > 1:
        raise HeadwordError(f"{path} joins runs on other splits or with other --known-length")
    if headers and rows[last := next(reversed(rows))].answer is None:
        del rows[last]  # the file ends between its S- and T- lines
    if unanswered := [number for number, row in rows.items() if row.answer is None]:
        raise HeadwordError(f"{path} has no reference answer (T-{unanswered[0]}) to score against")
    rows = dict(sorted(rows.items()))
    for row_count, known_length in headers:
        if max(rows, default=0) >= int(row_count):
            raise HeadwordError(f"{path} has row {max(rows)}, but its header says {row_count} rows")
        return GenerateOutput(rows, int(row_count), known_length == "True")
    is_truncated = len(_LOG_START.findall(text)) > len(_LOG_END.findall(text))
    is_complete = max(rows) + 1 == len(rows) and not is_truncated
    lengths_agree = all(
        len(letters) == len(extract_letters(row.answer or ""))
        for row in rows.values()
        for letters, _ in row.candidates
    )
    return GenerateOutput(rows, len(rows) if is_complete else None, lengths_agree)


def _parse_rows(output: str, path: Path) -> dict[int, Generated]:
    """In the file's order. Log lines and fairseq's other lines are skipped."""
    rows: defaultdict[int, Generated] = defaultdict(Generated)
    for match in _LINE.finditer(output):
        kind, number, text = match.groups("")
        row = rows[int(number)]
        if kind == "H":
            score, _, spelling = text.partition("\t")
            try:
                value = float(score)
            except ValueError:
                raise HeadwordError(
                    f"{path}: H-{number} has {quote_text(score)} for a score"
                ) from None
            if letters := _parse_letters(spelling):
                row.candidates.append((letters, -math.inf if math.isnan(value) else value))
        elif kind == "S":
            row.clue = _parse_clue(text)
        elif row.answer is None:
            row.answer, row.is_entity = _parse_answer(text), is_marker(text)
        else:
            raise HeadwordError(f"{path} has T-{number} twice: score one run at a time")
    if not rows:
        raise HeadwordError(f"{path} has no S-, T- or H- lines: is it fairseq-generate's output?")
    return rows


def _parse_clue(text: str) -> str:
    if BREAK_MARK in text:
        text = text.replace(" ", "").replace(BREAK_MARK, " ")
    return normalize_text(text.replace("@@ ", "").replace(" ##", ""))


def _parse_answer(text: str) -> str:
    """Accepts `ice cream`, `i c e ▁c r e a m`, or the break as a separate symbol."""
    text = _UNKNOWN.sub("?", text.strip())
    if "?" in text:
        return ""  # an unknown symbol never matches, even another unknown symbol
    if BREAK_MARK in text or _SPELLED.fullmatch(text):
        text = text.replace(" ", "").replace(BREAK_MARK, " ")
    return format_display(text)


@lru_cache(maxsize=2**18)
def _parse_letters(text: str) -> str:
    return extract_letters(_parse_answer(text))
