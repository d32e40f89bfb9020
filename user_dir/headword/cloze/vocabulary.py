"""A reader's vocabulary, and the mapping from words to token ids."""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from headword.cloze.tokens import BLANK, MARKER, SENTENCE_ENDS, is_marker
from headword.core.alphabet import SPECIAL_SYMBOLS
from headword.core.arrays import Floats, Integers
from headword.core.text import build_stemmer

VOCABULARY_FILE = "dict.question.txt"
SEPARATOR, RARE = "|||", "@rare"
RARE_SYMBOLS = 8192  # a word outside the vocabulary is hashed to one, so that it still matches
ENTITY_SYMBOLS = 5000
_MAX_RANK = 30_000
stem_word = build_stemmer("ies|ied|ing|ed|es|(?<!s)s|e|y")  # part of the reader directory's format


def compute_rarity(ranks: Floats) -> Floats:
    """Map frequency ranks to the range 0 to 1."""
    rarity: Floats = (np.log1p(ranks / 20) / np.float32(np.log1p(_MAX_RANK / 20))).clip(max=1)
    return rarity


class Vocabulary:
    """Token ids in order: special symbols, words by frequency, rare-word buckets, entities."""

    def __init__(self, words: Iterable[str]) -> None:
        self.known = [*SPECIAL_SYMBOLS, SEPARATOR, BLANK, *words]
        self.ranks = {word: number for number, word in enumerate(self.known)}
        self.separator, self.blank = self.ranks[SEPARATOR], self.ranks[BLANK]
        self.first_rare, self.first_entity = len(self.known), len(self.known) + RARE_SYMBOLS
        self.symbol = lru_cache(maxsize=2**18)(self._get_symbol)

    @classmethod
    def load(cls, directory: Path) -> "Vocabulary":
        lines = (directory / VOCABULARY_FILE).read_text(encoding="utf-8").splitlines()
        return cls(line.rpartition(" ")[0] for line in lines[2 : -RARE_SYMBOLS - ENTITY_SYMBOLS])

    @cached_property
    def symbols(self) -> list[str]:
        rare = (f"{RARE}{number}" for number in range(RARE_SYMBOLS))
        return [*self.known, *rare, *(f"{MARKER}{number}" for number in range(ENTITY_SYMBOLS))]

    @cached_property
    def hash(self) -> bytes:
        return hashlib.sha256("\n".join(self.known).encode()).digest()

    @cached_property
    def stems(self) -> Integers:
        """For each token id below the entities, the lowest id with the same stem."""
        firsts: dict[str, int] = {}
        known = [
            firsts.setdefault(stem_word(word), position) for position, word in enumerate(self.known)
        ]
        return np.array([*known, *range(self.first_rare, self.first_entity)])

    @cached_property
    def rarity(self) -> Floats:
        """From 0 to 1, for each token id up to that of the first entity."""
        ranks = np.arange(self.first_entity + 1, dtype=np.float32)
        ranks[self.first_rare :] = _MAX_RANK
        ranks[-1] = 1000
        return compute_rarity(ranks)

    @cached_property
    def sentence_ends(self) -> Integers:
        return self.encode(sorted(SENTENCE_ENDS), {})

    def encode(self, words: Sequence[str], entities: dict[str, int]) -> Integers:
        """Entities are numbered by first occurrence, and `entities` records the numbering."""
        numbers = []
        for word in words:
            if (number := self.ranks.get(word)) is not None:
                numbers.append(number)
            elif is_marker(word):
                numbers.append(self.first_entity + entities.setdefault(word, len(entities)))
            else:
                numbers.append(self.first_rare + int(self.symbol(word).removeprefix(RARE)))
        return np.array(numbers)

    def _get_symbol(self, word: str) -> str:
        if word in self.ranks or is_marker(word):
            return word
        return f"{RARE}{zlib.crc32(stem_word(word).encode()) % RARE_SYMBOLS}"
