"""Word filters that use the dictionary."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from headword.core.lexicon import Lexicon, LexiconIds, encode_words
from headword.core.text import extract_letters, normalize_text
from headword.io.dictionary import WordFlag, get_dictionary


@dataclass(frozen=True)
class FlagFilter:
    flag: WordFlag

    def accepts(self, lexicon: Lexicon, entries: LexiconIds) -> NDArray[np.bool_]:
        flags = get_dictionary().get_flags(lexicon.get_letters(entries))
        accepted: NDArray[np.bool_] = flags & self.flag.value != 0
        return accepted


@dataclass(frozen=True)
class WordSetFilter:
    letters: frozenset[str]

    @classmethod
    def from_words(cls, words: Iterable[str]) -> "WordSetFilter":
        return cls(frozenset(extract_letters(normalize_text(word)) for word in words))

    def accepts(self, lexicon: Lexicon, entries: LexiconIds) -> NDArray[np.bool_]:
        return np.isin(entries, lexicon.find(encode_words(["", *self.letters])))


def find_synonyms(word: str) -> list[str]:
    return [other for sense in get_dictionary().find_senses(word) for other in sense.synonyms]


def find_antonyms(word: str) -> list[str]:
    return [other for sense in get_dictionary().find_senses(word) for other in sense.antonyms]
