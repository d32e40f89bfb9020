"""Word lists: one word or phrase a line, with or without a score, or a table with a header."""

import csv
import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats
from headword.core.errors import HeadwordError, quote_text
from headword.core.lexicon import Lexicon, encode_words
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.text import extract_letters, format_display
from headword.io.dictionary import Sense
from headword.io.glossaries import DEFINITION, PART_OF_SPEECH, WORD, build_glossary_sense
from headword.io.tables import CODE_FENCE, HEADER_WITHIN_LINES, Column, read_table_text
from headword.io.text_files import get_format_suffix, read_blocks

logger = logging.getLogger(__name__)

WordSource = str | PathLike[str] | Iterable[str] | Mapping[str, float]

_COLUMNS = (
    WORD,
    Column(("score", "rating", "weight", "frequency", "count"), required=False),
    replace(DEFINITION, required=False),
    PART_OF_SPEECH,
)
_NUMBER = r"[+-]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?"
_WORD_WITH_SCORE = re.compile(
    rf'(.*?[^\s"])[" ]*[;,\t|][ "]*({_NUMBER}|NaN)?[ "]*(?(2)(?:[;,\t|].*)?|[;,\t]*)'
)
# A space also separates the words of `Catch 22`, so these apply only to a whole file.
_SPACED_FORMS = [
    re.compile(rf"(?P<word>.*\S) +(?P<score>{_NUMBER})"),
    re.compile(r"\d+[.)] +(?P<word>.+)(?P<score>)"),
    re.compile(rf"(?P<score>{_NUMBER})(?: +| *[;,\t] *)(?P<word>\D.*)"),
]
_SEPARATOR = re.compile(r"[;\t|]|,[^ \d]")
_TAG = re.compile(
    r"(?:n|v|adj|adv|noun|verb|adjective|adverb|proper noun|propn|prep|pron|conj|interj)\.?", re.I
)
_TITLE = re.compile(r"\b(?:(?:word)?lists?|scores?|words|export\w*|report)\b|:|\d{4}", re.I)
_SKIPPED_PREFIXES = ("#", CODE_FENCE, "sep=")  # the last is Excel's
_MAX_LINEAR_SCORE = 1000
_MAX_PHRASE_WORDS = 3  # of an unscored line above scored ones; a longer one is a title
_HEADER_ADVICE = "add a header that names the columns, such as word, score and definition"


class _Entry(NamedTuple):
    word: str
    score: float = math.nan


@dataclass(frozen=True)
class WordList:
    lexicon: Lexicon
    scores: NDArray[np.float64] | None  # [entry]; an unscored word has the median
    senses: Sequence[Sense]  # from a column of definitions

    @cached_property
    def normalized_scores(self) -> Floats:
        """The scores mapped onto [-1, 0], in logarithms if they are frequencies."""
        if self.scores is None:
            return np.zeros(len(self.lexicon), np.float32)
        values = self.scores - self.scores.min()
        values = np.log1p(values) if values.max() > _MAX_LINEAR_SCORE else values
        normalized: Floats = (values / max(values.max(), 1e-9) - 1).astype(np.float32)
        return normalized


def read_word_list(source: WordSource, min_score: float | None = None) -> WordList:
    name, entries, senses = _read_entries(source)
    scores = np.array([entry.score for entry in entries.values()])
    displays, has_scores = list(entries), not np.isnan(scores).all()
    if has_scores:
        scores[np.isnan(scores)] = np.nanmedian(scores)
    if min_score is not None:
        if not has_scores:
            raise HeadwordError(f"--min-score needs scores, and {name} has none")
        [kept] = (scores >= min_score).nonzero()
        if not len(kept):
            raise HeadwordError(f"no word of {name} scores {min_score:g} or more")
        displays, scores = [displays[index] for index in kept], scores[kept]
        allowed = set(displays)
        senses = [sense for sense in senses if format_display(sense.word) in allowed]
    lexicon = Lexicon.from_words(displays)
    if not has_scores:
        return WordList(lexicon, None, senses)
    best = np.full(len(lexicon), -np.inf)
    np.maximum.at(best, lexicon.find(encode_words(map(extract_letters, displays))), scores)
    return WordList(lexicon, best, senses)


def read_written_words(path: Path) -> list[str]:
    """Return the words with the file's capitalization."""
    return [entry.word for entry in _read_entries(path)[1].values()]


def _read_entries(source: WordSource) -> tuple[str, dict[str, _Entry], list[Sense]]:
    """Return the source's name, the best-scored entry of each display form, and any senses."""
    name, senses = "the word list", list[Sense]()
    if isinstance(source, str | PathLike):
        name, (written, senses) = str(source), _parse_file(Path(source))
    elif isinstance(source, Mapping):
        written = [_Entry(str(w), _parse_score(str(score), name)) for w, score in source.items()]
    else:
        written = [_parse_line(line.strip()) for line in source if isinstance(line, str)]
    if len(written) > 2 and written[-1].word.lower() == "total":  # a spreadsheet's last row
        written = written[: -1 if written[-1].score == sum(e.score for e in written[:-1]) else None]
    entries: dict[str, _Entry] = {}
    for entry in written:
        display = format_display(entry.word)
        if len(display) > MAX_ANSWER_LETTERS < len(extract_letters(display)):
            logger.info(f"{name}: {quote_text(display)} is past {MAX_ANSWER_LETTERS} letters")
        elif display and not (display in entries and entries[display].score > entry.score):
            entries[display] = entry
    if not entries:
        raise HeadwordError(f"{name} has no words of 1 to {MAX_ANSWER_LETTERS} letters")
    return name, entries, senses


def _parse_file(path: Path) -> tuple[list[_Entry], list[Sense]]:
    text = "".join(read_blocks(path))
    numbered = enumerate(map(str.strip, text.split("\n")), 1)
    lines = {
        n: line
        for n, line in numbered
        if line.strip(' \t;,"') and not line.startswith(_SKIPPED_PREFIXES)
    }
    opening = list(lines.values())[:HEADER_WITHIN_LINES]
    if not lines:
        return [], []
    if _has_header(opening):
        return _parse_table(path, text)
    is_counted = opening[0].isdecimal() and any("/" in line for line in opening)
    if is_counted or get_format_suffix(path) == ".dic":  # Hunspell: a count, then word/flags
        stems = list(lines.values())[opening[0].isdecimal() :]
        return [_Entry(re.split(r"(?<!\\)/|\t| \w\w:", stem)[0]) for stem in stems], []
    if len(lines) == 1:
        return _parse_only_line(opening[0], path), []
    return list(_parse_lines(lines, path)), []


def _has_header(opening: Sequence[str]) -> bool:
    """A header names the words' column and another. On its own, `word` is a word."""
    known = {name for column in _COLUMNS for name in column.names}
    for line in opening:
        cells = [part.strip('" ') for part in re.split("[;,\t|]", line.lower()) if part.strip('" ')]
        if line.startswith("{"):
            return True
        if any(re.fullmatch(_NUMBER, cell) or _TAG.fullmatch(cell) for cell in cells[1:]):
            return False
        if len(cells) > 1 and not set(cells).isdisjoint(WORD.names):
            return len(opening) > 1 or known.issuperset(cells)
    return False


def _parse_table(path: Path, text: str) -> tuple[list[_Entry], list[Sense]]:
    entries, senses = [], []
    for line, (word, score, definition, part_of_speech), problem in read_table_text(
        path, text, _COLUMNS
    ):
        location = f"{path}, line {line}"
        if problem:
            raise HeadwordError(f"{location}: {problem}")
        if score.lower() in _COLUMNS[1].names:
            continue  # the header of a file that was appended
        # A line with another separator comes from such a file too.
        entries.append(_Entry(word, _parse_score(score, location)) if score else _parse_line(word))
        if definition:
            senses.append(build_glossary_sense((word, definition, part_of_speech), location))
    return entries, senses


def _parse_only_line(line: str, path: Path) -> list[_Entry]:
    if (entry := _parse_line(line)).word != line and not re.search("[;,\t|]", entry.word):
        return [entry]
    if len(cells := _split_cells(line)) == 1 and len(line.split()) > 2:
        raise HeadwordError(f"{path} has one line: separate its words with commas or line breaks")
    is_tagged = len(cells) == 2 and _TAG.fullmatch(cells[1])
    return [_Entry(cell) for cell in (cells[:1] if is_tagged else cells)]


def _parse_lines(lines: dict[int, str], path: Path) -> Iterator[_Entry]:
    entries = {number: _parse_line(line) for number, line in lines.items()}
    if 2 * sum(not math.isnan(entry.score) for entry in entries.values()) < len(entries):
        entries |= _parse_spaced_lines(lines)
    titles = _find_title_lines(entries, lines, path)
    rows = {n: cells for n, e in entries.items() if len(cells := _split_cells(e.word)) > 1}
    for number, entry in entries.items():
        if number in titles:
            continue
        if number in rows and _TAG.fullmatch(rows[number][1]):
            entry = entry._replace(word=rows[number][0])
        # `Hello, Dolly!` is one phrase, among lines that have no comma.
        elif number in rows and (2 * len(rows) > len(entries) or _SEPARATOR.search(entry.word)):
            raise HeadwordError(
                f"{path}, line {number}: {quote_text(entry.word)} has several cells: "
                f"put one word on a line, or {_HEADER_ADVICE}"
            )
        yield entry


def _parse_spaced_lines(lines: dict[int, str]) -> dict[int, _Entry]:
    for form in _SPACED_FORMS:
        matches = {n: match for n, line in lines.items() if (match := form.fullmatch(line))}
        is_series = 2 * len({match["word"] for match in matches.values()}) <= len(matches)
        if 2 * len(matches) > len(lines) and not is_series:  # Apollo 11, Apollo 13
            return {n: _Entry(m["word"], _parse_score(m["score"], "")) for n, m in matches.items()}
    return {}


def _find_title_lines(entries: dict[int, _Entry], lines: dict[int, str], path: Path) -> set[int]:
    """Titles precede the scores or, in a list with no scores, an empty line."""
    numbers = list(entries)
    scored = [index for index, n in enumerate(numbers) if not math.isnan(entries[n].score)]
    if not scored or 2 * len(scored) < len(numbers) or scored[0] > HEADER_WITHIN_LINES:
        first = lines[numbers[0]]
        is_apart = numbers[1] > numbers[0] + 1 or first.endswith(":")
        return {numbers[0]} if is_apart and " " in first and _TITLE.search(first) else set()
    titles, sample = set(), entries[numbers[scored[0]]].word
    for number in numbers[: scored[0]]:
        word = entries[number].word
        word_count = len(re.split(r"[\s;,|]+", word))
        is_alike = (word.isupper(), word.islower()) == (sample.isupper(), sample.islower())
        if word_count > _MAX_PHRASE_WORDS or (word_count > 1 and _TITLE.search(word)):
            titles.add(number)
        elif word_count > 1 and not is_alike:
            raise HeadwordError(
                f"{path}, line {number}: {quote_text(word)} may be a title or an entry: "
                "start it with #, or give it a score"
            )
    return titles


def _parse_line(line: str) -> _Entry:
    if (match := _WORD_WITH_SCORE.fullmatch(line)) and not re.fullmatch(r"[\d,]+,\d{3}", line):
        return _Entry(match[1], _parse_score(match[2] or "", ""))
    return _Entry(line)


def _split_cells(line: str) -> list[str]:
    if not (delimiter := next((mark for mark in "\t;|," if mark in line), None)):
        return [line]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]


def _parse_score(text: str, location: str) -> float:
    """A comma separates thousands in `1,200`, and otherwise decimals."""
    if not (text := text.strip()) or text.lower() in ("nan", "na", "none"):
        return math.nan
    try:
        score = float(re.sub(r",(?=\d{3}\b)", "", text).replace(",", "."))
    except ValueError:
        score = math.inf
    if math.isinf(score):
        raise HeadwordError(
            f"{location or 'the word list'}: the score {quote_text(text)} is not a number"
        )
    return score
