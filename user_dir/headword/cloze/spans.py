"""The candidates in a sentence of prose: names, numbers, dates and short phrases."""

import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from headword.cloze.names import FUNCTION_WORDS, Prose, Run

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
ninety"""
NUMERALS = dict(zip(_CARDINALS.split(), map(str, [*range(20), *range(20, 100, 10)]), strict=True))
_NUMBER = re.compile(rf"\d.*|{'|'.join(NUMERALS)}|dozen|hundred|thousand|(m|b|tr)illion")
_MONTH = re.compile(
    r"january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber"
    r"|(jan|feb|aug|sept|oct|nov|dec)\."
)
_WEEKDAY = re.compile(r"(mon|tues|wednes|thurs|fri|satur|sun)day")
_DAY, _YEAR = re.compile(r"\d\d?(st|nd|rd|th)?"), re.compile(r"\d{4}")
_CURRENCIES, _NUMBER_SUFFIXES = set("$£€¥₹"), {"%", "percent", "a.m.", "p.m."}
_OTHER_STOP_WORDS = """i me him them us be been being am will would can could shall should may might
must into onto up down out off than very too more less such other any every through against without
within across around behind near upon per said says never always often once again"""
STOP_WORDS = FUNCTION_WORDS | set(_OTHER_STOP_WORDS.split())
_MAX_PHRASE_WORDS = 3


class SpanKind(IntEnum):
    NAME = 0
    NUMBER = 1
    QUANTITY = 2  # a number and its unit
    DATE = 3
    PHRASE = 4


class CandidateSpan(NamedTuple):
    start: int  # in tokens
    stop: int
    kind: SpanKind
    anchor: int  # spans with one anchor are longer and shorter forms of one answer


def is_content_word(word: str) -> bool:
    return word[0].isalpha() and word not in STOP_WORDS and word != "n't"


def find_spans(prose: Prose, names: Mapping[int, Run], sentence: Run) -> list[CandidateSpan]:
    """`names` are keyed by their first token."""
    runs = [names[position] for position in range(*sentence) if position in names]
    spans = [CandidateSpan(*run, SpanKind.NAME, run[0]) for run in runs if run[1] <= sentence[1]]
    words = dict(enumerate(prose.get_key(sentence), sentence[0]))
    for position in (position for run in runs for position in range(*run)):
        words.pop(position, None)
    spans += (dates := list(_find_dates(prose, words)))
    dated = {position for date in dates for position in range(date.start, date.stop)}
    spans += [  # a year is an answer by itself, and a day of the month is not
        span
        for span in _find_numbers(prose, words)
        if span.anchor not in dated or not _DAY.fullmatch(words[span.anchor])
    ]
    taken = {
        position
        for span in spans
        if span.kind != SpanKind.QUANTITY
        for position in range(span.start, span.stop)
    }
    if sentence[0] in prose.headline_tokens:
        return spans
    return [*spans, *_find_phrases(prose, {n: w for n, w in words.items() if n not in taken})]


def _is_joining_hyphen(prose: Prose, words: Mapping[int, str], position: int) -> bool:
    return (
        words.get(position) == "-"
        and {position - 1, position + 1} <= words.keys()
        and prose.spans[position - 1][1] + 1 == prose.spans[position + 1][0]
    )


def _is_currency(prose: Prose, position: int) -> bool:
    """Normalization spells some signs out, so the text itself is read."""
    return position >= 0 and prose.get_written((position, position + 1)) in _CURRENCIES


def _find_dates(prose: Prose, words: Mapping[int, str]) -> Iterator[CandidateSpan]:
    for position, word in words.items():
        if _WEEKDAY.fullmatch(word):
            yield CandidateSpan(position, position + 1, SpanKind.DATE, position)
        elif _MONTH.fullmatch(word) and not prose.get_written((position, position + 1)).islower():
            start = position - bool(_DAY.fullmatch(words.get(position - 1, "")))
            stop = position + 1 + bool(_DAY.fullmatch(words.get(position + 1, "")))
            runs = {(position, position + 1), (start, stop)}
            year = stop + (words.get(stop) == ",")
            if _YEAR.fullmatch(words.get(year, "")):
                runs.add((start, year + 1))
            yield from (CandidateSpan(*run, SpanKind.DATE, position) for run in sorted(runs))


def _find_numbers(prose: Prose, words: Mapping[int, str]) -> Iterator[CandidateSpan]:
    def is_number(position: int) -> bool:
        return bool(_NUMBER.fullmatch(words.get(position, "")))

    stop = -1
    for position in words:
        if position < stop or not is_number(position):
            continue
        start, stop = position - _is_currency(prose, position - 1), position + 1
        while True:
            if is_number(stop) and words[stop].isalpha():
                stop += 1
            elif _is_joining_hyphen(prose, words, stop) and is_number(stop + 1):
                stop += 2
            else:
                break
        if words.get(stop) != "%":
            yield CandidateSpan(start, stop, SpanKind.NUMBER, position)
        if words.get(stop) in _NUMBER_SUFFIXES:
            yield CandidateSpan(start, stop + 1, SpanKind.NUMBER, position)
        elif is_content_word(words.get(stop, ".")):
            yield CandidateSpan(start, stop + 1, SpanKind.QUANTITY, position)


def _find_phrases(prose: Prose, words: Mapping[int, str]) -> Iterator[CandidateSpan]:
    for last, word in words.items():
        if not is_content_word(word) or _is_joining_hyphen(prose, words, last + 1):
            continue
        start = last
        for _ in range(_MAX_PHRASE_WORDS):
            while _is_joining_hyphen(prose, words, start - 1):
                start -= 2
            yield CandidateSpan(start, last + 1, SpanKind.PHRASE, last)
            if not is_content_word(words.get(start := start - 1, ".")):
                break
