"""Clean the rows of users' tables, and record what was changed or skipped."""

import re
import sys
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from headword.core.errors import HeadwordError
from headword.core.limits import MAX_ANSWER_LETTERS, MAX_CLUE_CHARACTERS
from headword.core.query import split_enumeration
from headword.core.text import (
    BLANK,
    compute_clue_key,
    extract_letters,
    format_display,
    mask_answer,
    normalize_clue,
)
from headword.io.pairs import Pair
from headword.io.tables import ANSWER, CLUE, Row, read_table

_SEPARATORS = re.compile(r"[\s'\u2019.,_-]")


@dataclass
class CleaningStats:
    """The count and the first location of each kind of change."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)

    def add(self, what: str, path: Path, line: int | None = None) -> None:
        self.counts[what] += 1
        if what not in self.first:
            self.first[what] = path.name + (f", line {line}" if line else "")

    def format_lines(self) -> list[str]:
        return [
            f"  {count:,} {what} (first in {self.first[what]})"
            for what, count in self.counts.most_common()
        ]


class TrainingSet:
    """Distinct pairs, with counts. Clues count as one if they differ only in punctuation."""

    def __init__(self, paths: Sequence[Path], auxiliary_paths: Sequence[Path] = ()) -> None:
        self.stats = CleaningStats()
        self.rows_read = 0
        self.forms: list[Counter[str]] = []  # each file's display forms
        # Columns take half the memory of a tuple for each pair.
        self._rows: dict[str, int] = {}
        self.clues: list[str] = []
        self._answers: list[str] = []
        self._times, self._sources = array("I"), array("I")
        self.written_answers: list[dict[str, str]] = []  # each file's answers, to their letters
        for source, path in enumerate([*paths, *auxiliary_paths]):
            self.written_answers.append({})
            self.forms.append(Counter())
            for row, clue, answer in _clean_rows(path):
                self.rows_read += 1
                letters = extract_letters(answer)
                if reason := row.problem or _find_skip_reason(clue, letters):
                    self.stats.add(f"left out: {reason}", path, row.line)
                    continue
                self.written_answers[source][row.values[1]] = letters
                key = compute_pair_key(clue, letters)
                if (number := self._rows.get(key)) is not None:
                    self._times[number] += source < len(paths)
                    self.stats.add("repeats, merged and counted", path, row.line)
                else:
                    masked = mask_answer(clue, letters)
                    if masked != clue and compute_clue_key(masked) == BLANK:
                        self.stats.add("left out: the clue is only its answer", path, row.line)
                        continue
                    if masked != clue:
                        self.stats.add("had the answer masked in the clue", path, row.line)
                    self._rows[key] = len(self.clues)
                    self.clues.append(masked)
                    self._answers.append(sys.intern(answer))
                    self._times.append(1)
                    self._sources.append(source)
                self.forms[source][answer] += 1
        if paths and not self.clues:
            reasons = "; ".join(line.strip() for line in self.stats.format_lines())
            raise HeadwordError(f"no usable training rows in {paths[0]}. {reasons}".strip())

    def iterate_pairs(self) -> Iterator[Pair]:
        return map(Pair, self.clues, self._answers, self._times, self._sources)

    def find_merged_answers(self) -> list[list[str]]:
        """Groups that are one answer only because symbols and accents are dropped: C, C++, C#."""
        spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for written, letters in chain(
            *(file_answers.items() for file_answers in self.written_answers)
        ):
            spelling = _SEPARATORS.sub("", unicodedata.normalize("NFKC", written).casefold())
            spellings[letters].setdefault(spelling, written.strip())
        return [list(group.values()) for group in spellings.values() if len(group) > 1]

    def count_occurrences(self, clue: str, answer: str) -> int:
        number = self._rows.get(compute_pair_key(clue, answer))
        return 0 if number is None else self._times[number]


def read_held_out(paths: Sequence[Path], training: TrainingSet, stats: CleaningStats) -> list[Pair]:
    """Return every row in order. An invalid row is kept, so that it counts as a miss."""
    pairs: list[Pair] = []
    for source, path in enumerate(paths):
        before = len(pairs)
        for row, clue, answer in _clean_rows(path):
            if row.problem:
                raise HeadwordError(f"{path}, line {row.line}: {row.problem}")
            if flaw := _find_skip_reason(clue, extract_letters(answer)):
                stats.add(f"kept, although {flaw}", path, row.line)
            times = training.count_occurrences(clue, answer)
            pairs.append(Pair(clue[:MAX_CLUE_CHARACTERS], answer, times, source))
        if len(pairs) == before:
            raise HeadwordError(f"{path} has a header but no rows")
    return pairs


def _clean_rows(path: Path) -> Iterator[tuple[Row, str, str]]:
    rows = read_table(path, (CLUE, ANSWER))
    for row in tqdm(rows, desc=path.name, unit=" rows", leave=False, disable=None):
        clue, answer = normalize_clue(row.values[0]), format_display(row.values[1])
        if clue.endswith(")") and len(clue) <= MAX_CLUE_CHARACTERS:
            with suppress(HeadwordError):
                text, enumeration = split_enumeration(clue)
                letters = extract_letters(answer)
                if enumeration and enumeration.length == len(letters):
                    clue = text
                    if answer == letters:
                        answer = enumeration.insert_breaks(letters)
        yield row, clue, answer


def _find_skip_reason(clue: str, letters: str) -> str | None:
    if not clue:
        return "the clue is empty"
    if not letters:
        return "the answer has no letters"
    if len(clue) > MAX_CLUE_CHARACTERS:
        return f"the clue is past {MAX_CLUE_CHARACTERS:,} characters"
    if len(letters) > MAX_ANSWER_LETTERS:
        return f"the answer is past {MAX_ANSWER_LETTERS} letters"
    return None


def compute_pair_key(clue: str, answer: str) -> str:
    return f"{compute_clue_key(clue)}\t{extract_letters(answer)}"
