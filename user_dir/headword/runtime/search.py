"""A user's request to a `Solver`, and its translation into a `Query`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from headword.core.errors import HeadwordError
from headword.core.limits import MAX_CLUE_CHARACTERS, MAX_TOPIC_COUNT, validate_count
from headword.core.parts_of_speech import parse_part_of_speech
from headword.core.query import Query, parse_query
from headword.core.text import normalize_clue
from headword.io.dictionary import WordFlag
from headword.ranking.filters import FlagFilter, WordSetFilter, find_antonyms, find_synonyms

_MISSING_VALUES = ("nan", "<NA>", "NaT")  # as pandas prints them


class SearchOptions(TypedDict, total=False):
    meanings: bool
    pos: str | None
    spelled_like: str | None
    synonym_of: str | None
    antonym_of: str | None
    topics: str | Sequence[str]


@dataclass(frozen=True)
class Search:
    clue: object = ""
    pattern: object = None
    count: int | None = 10  # None for every match of a pattern
    offset: int = 0
    meanings: bool = False
    pos: str | None = None
    spelled_like: str | None = None
    synonym_of: str | None = None
    antonym_of: str | None = None
    topics: str | Sequence[str] = ()

    @property
    def depth(self) -> int:
        return sys.maxsize if self.count is None else self.offset + self.count

    @property
    def part_of_speech(self) -> str | None:
        return parse_part_of_speech(self.pos) if self.pos else None

    def build_query(self) -> Query:
        clue, topics = _format_value(self.clue).strip(), self._parse_topics()
        if not clue:  # the related word, or else the topics, rank the answers
            opposite = self.antonym_of and f"opposite of {self.antonym_of}"
            clue = self.synonym_of or opposite or topics
        query = parse_query(clue, _format_value(self.pattern), self.spelled_like or "")
        if query.clue and self.count is None:
            raise HeadwordError("only a pattern with no clue can list all of its matches")
        if query.clue:
            validate_count(self.depth)
        pattern = query.pattern
        if self.part_of_speech:
            pattern = pattern.with_filter(FlagFilter(WordFlag[self.part_of_speech.upper()]))
        for word, find_related in (
            (self.synonym_of, find_synonyms),
            (self.antonym_of, find_antonyms),
        ):
            if word:
                pattern = pattern.with_filter(WordSetFilter.from_words(find_related(word)))
        return replace(query, pattern=pattern, topics="" if clue == topics else topics)

    def _parse_topics(self) -> str:
        text = self.topics if isinstance(self.topics, str) else ",".join(self.topics)
        words = normalize_clue(text[: MAX_CLUE_CHARACTERS + 1]).replace(",", " ").split()
        if len(words) > MAX_TOPIC_COUNT or len(text) > MAX_CLUE_CHARACTERS:
            raise HeadwordError(f"the topics may have at most {MAX_TOPIC_COUNT} words")
        return ", ".join(words)


def _format_value(value: object) -> str:
    """A data frame's empty cell is None or NaN."""
    if isinstance(value, str):
        return value
    return "" if value is None or str(value) in _MISSING_VALUES else str(value)
