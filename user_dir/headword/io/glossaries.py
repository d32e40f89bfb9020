"""Glossaries: tables of a user's words and their definitions."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from headword.core.errors import HeadwordError, quote_text
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.parts_of_speech import OTHER, infer_part_of_speech, parse_part_of_speech
from headword.core.text import extract_letters, normalize_text
from headword.io.dictionary import Sense
from headword.io.tables import Column, read_valid_rows

GLOSSARY = "glossary"  # the source of its senses
WORD = Column(("word", "term", "headword", "answer", "entry", "head"))
DEFINITION = Column(("definition", "meaning", "description", "gloss", "clue"))
PART_OF_SPEECH = Column(("pos", "part of speech", "part_of_speech"), required=False)

GlossarySource = str | PathLike[str] | Mapping[str, str] | Iterable[tuple[str, str]]


def read_glossary(source: GlossarySource) -> list[Sense]:
    """Return a sense for each row. A word may have several rows."""
    rows: Iterable[tuple[str, Sequence[str]]]
    if isinstance(source, str | PathLike):
        name, table = str(source), read_valid_rows(Path(source), (WORD, DEFINITION, PART_OF_SPEECH))
        rows = ((f"{name}, line {row.line}", row.values) for row in table)
    else:
        name, pairs = "the glossary", source.items() if isinstance(source, Mapping) else source
        rows = ((f"{name}, row {index}", pair) for index, pair in enumerate(pairs, 1))
    if not (senses := [build_glossary_sense(values, location) for location, values in rows]):
        raise HeadwordError(f"{name} has no words")
    return list(dict.fromkeys(senses))


def build_glossary_sense(values: Sequence[str], location: str) -> Sense:
    """`values` are a word, its definition and, optionally, its part of speech."""
    if isinstance(values, str) or len(values) < 2 or not all(isinstance(v, str) for v in values):
        raise HeadwordError(f"{location}: a word and its definition must be two strings")
    word, definition, stated = [*(" ".join(value.split()) for value in values), ""][:3]
    if not word:
        raise HeadwordError(f"{location}: the definition {quote_text(definition)} has no word")
    if len(extract_letters(normalize_text(word))) > MAX_ANSWER_LETTERS:
        raise HeadwordError(f"{location}: {quote_text(word)} is past {MAX_ANSWER_LETTERS} letters")
    part_of_speech = infer_part_of_speech(word, definition)
    if stated:
        try:
            part_of_speech = parse_part_of_speech(stated.lower().replace("proper ", ""))
        except HeadwordError:
            part_of_speech = OTHER
    return Sense(word, part_of_speech, definition, GLOSSARY)
