"""The shipped dictionary: senses for the shipped lexicon's entries, read a block at a time."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag, auto
from functools import cache, lru_cache
from itertools import batched
from pathlib import Path
from threading import Lock
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds, Words, encode_words
from headword.core.parts_of_speech import OTHER, PARTS_OF_SPEECH
from headword.core.text import extract_letters, normalize_text
from headword.io.vocabulary_files import LEXICON_FILE

DICTIONARY_PATH = Path(__file__).parents[1] / "runtime/dictionary.zip"
DICTIONARY_LEXICON_PATH = DICTIONARY_PATH.with_name("clue_model") / LEXICON_FILE
WORDNET, PLAIN = "Open English WordNet", "Open English Dictionary (model-written)"
INFLECTION = "inflection"  # the source of a stored sense whose `definition` is a base form

_SOURCES = (WORDNET, PLAIN, INFLECTION)
_PARTS_OF_SPEECH = (*PARTS_OF_SPEECH, OTHER)
_BLOCK_WORD_COUNT = 1024
_FLAGS_MEMBER, _BASES_MEMBER = "flags.npy", "bases.npy"


class WordFlag(IntFlag):
    NOUN = auto()
    VERB = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    OTHER = auto()
    CROSSWORD_ONLY = auto()  # in no dictionary, encyclopedia or word list


@dataclass(frozen=True)
class Sense:
    word: str  # the headword that it defines, which for an inflection is the base form
    part_of_speech: str
    definition: str
    source: str
    synonyms: tuple[str, ...] = ()
    antonyms: tuple[str, ...] = ()


class Dictionary:
    def __init__(self, path: Path, lexicon_path: Path) -> None:
        self._archive, self.words = zipfile.ZipFile(path), Lexicon.load(lexicon_path)
        if self._archive.comment != _compute_checksum(self.words):
            raise HeadwordError(
                f"{path} was built for another lexicon: run scripts/build_dictionary.py"
            )
        self._flags, self._bases = (
            np.load(io.BytesIO(self._archive.read(name))) for name in (_FLAGS_MEMBER, _BASES_MEMBER)
        )
        self._read_block = lru_cache(maxsize=128)(self._decompress_block)

    def get_flags(self, letters: Words) -> NDArray[np.uint8]:
        """Return the `WordFlag` bits of each word, or 0 if the dictionary lacks it."""
        entries = self.words.find(letters)
        flags: NDArray[np.uint8] = self._flags[entries] * (entries != ABSENT)
        return flags

    def find_lemmas(self, letters: Words) -> LexiconIds:
        """Return an id that a word shares with its inflections, or ABSENT."""
        entries = self.words.find(letters)
        bases = self._bases[entries] - 1
        return np.where((entries == ABSENT) | (bases == ABSENT), entries, bases)

    def find_senses(self, word: str) -> list[Sense]:
        """Return the word's own senses, and those of each base form that it inflects."""
        senses = []
        for sense in self._read_senses(word):
            if sense.source != INFLECTION:
                senses.append(sense)
                continue
            senses += [
                inherited
                for inherited in self._read_senses(sense.definition)
                if inherited.source != INFLECTION
                and inherited.part_of_speech == sense.part_of_speech
                and inherited.word.lower() == sense.definition.lower()
            ]
        return senses

    def _read_senses(self, word: str) -> list[Sense]:
        [entry] = self.words.find(encode_words([extract_letters(normalize_text(word))])).tolist()
        if entry == ABSENT:
            return []
        block, line = divmod(entry, _BLOCK_WORD_COUNT)
        return [
            Sense(
                headword or self.words.get_cased_display(entry),
                _PARTS_OF_SPEECH[part_of_speech],
                definition,
                _SOURCES[source],
                *map(tuple, relations),
            )
            for headword, part_of_speech, source, definition, *relations in json.loads(
                b"[%b]" % self._read_block(block)[line]
            )
        ]

    def _decompress_block(self, block: int) -> list[bytes]:
        return self._archive.read(f"senses/{block}").split(b"\n")


_load_dictionary, _loading = cache(Dictionary), Lock()


def get_dictionary() -> Dictionary:
    """The file is opened by the first query that needs it."""
    with _loading:
        return _load_dictionary(DICTIONARY_PATH, DICTIONARY_LEXICON_PATH)


def write_dictionary(
    path: Path,
    words: Lexicon,
    senses: Mapping[str, Sequence[Sense]],
    flags: NDArray[np.uint8],
    bases: LexiconIds,
) -> None:
    """`senses` is keyed by letters. `bases` holds each entry's base form, or ABSENT."""
    lines = (
        ",".join(
            _format_sense(replace(sense, word="") if sense.word == display else sense)
            for sense in senses.get(extract_letters(display), ())
        )
        for display in words.cased_displays
    )
    members = {}
    for name, array in ((_FLAGS_MEMBER, flags), (_BASES_MEMBER, (bases + 1).astype(np.int32))):
        np.save(buffer := io.BytesIO(), array)
        members[name] = buffer.getvalue()
    for index, block in enumerate(batched(lines, _BLOCK_WORD_COUNT)):
        members[f"senses/{index}"] = "\n".join(block).encode()
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = _compute_checksum(words)
        for name, content in members.items():  # a bare ZipInfo has a fixed date, so builds repeat
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_ZSTANDARD, 19)


def _compute_checksum(words: Lexicon) -> bytes:
    return b"%08x" % crc32(words.cased_lines)


def _format_sense(sense: Sense) -> str:
    codes = _PARTS_OF_SPEECH.index(sense.part_of_speech), _SOURCES.index(sense.source)
    fields = [sense.word, *codes, sense.definition, sense.synonyms, sense.antonyms]
    while not fields[-1]:
        fields.pop()
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
