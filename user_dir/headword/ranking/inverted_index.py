"""An index from the terms of training clues to their answers. It stores hashes, not text.

A network needs many epochs to learn a rare fact, and a count needs one. There are postings for each
hashed word, and a Bloom filter of (phrase, answer). The hashing and stemming here are part of the
model directory's format.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import ONE, Bits, Floats, Integers
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds
from headword.core.text import BLANK, build_stemmer, extract_letters, split_clue_words
from headword.io.pairs import Pair

REPEAT_LEVELS = (2, 4)
_LEVEL_BITS = 4
_WEIGHTS = (0.2 * 1.5 ** np.arange(2**_LEVEL_BITS)).astype(np.float32)
_FILTER_BITS_PER_KEY, _PROBES = 10, 5
_MAX_PAIRED_WORDS = 5  # words; the pairs of longer definitions would fill the filter
stem_word = build_stemmer("ies|ied|ing|ed|es|(?<!s)s|e|y")  # part of the model directory's format
_PARTS = re.compile(r" -+ |;")
_STOP_WORDS = frozenset(
    "a an the of to in on for with or and as at by is it its be are was that which who from "  # noqa: SIM905
    "one ones some something someone any eg etc having being has such often "
    "especially usually".split()
)


def _hash_term(text: str) -> int:
    return crc32(text.encode())


def extract_stems(stems: Sequence[str]) -> int:
    return _hash_term("bag " + " ".join(sorted(stems)))


def extract_word_stems(words: list[str]) -> list[str]:
    return [stem_word(word) for word in words if word not in _STOP_WORDS] or words


class ClueTerms(NamedTuple):
    """The terms of a clue, as the index stores them."""

    key: str
    stems: list[str]  # in order, with blanks, without the commonest words
    parts: list[str]  # the keys of `a - b` or `a; b`, or else of the whole

    @classmethod
    def from_clues(cls, clue: str) -> "ClueTerms":
        words = split_clue_words(clue) or [clue]
        return cls(" ".join(words), extract_word_stems(words), _PARTS.split(clue))

    @property
    def terms(self) -> list[int]:
        return [_hash_term(term) for term in dict.fromkeys(self.stems) if term != BLANK]

    @property
    def bag(self) -> int:
        return extract_stems(self.stems)

    @property
    def pairs(self) -> list[int]:
        return [_hash_term(" ".join(sorted(pair))) for pair in pairwise(self.stems)]

    @property
    def part_bags(self) -> list[int]:
        return (
            [ClueTerms.from_clues(part).bag for part in self.parts] if len(self.parts) > 1 else []
        )

    def from_source(self, source: int) -> int:
        return _hash_term(f"source {source} {self.key}")

    def repeat_rows(self, times: int) -> int:
        return _hash_term(f"times {times} {self.key}")


class Postings(NamedTuple):
    entries: LexiconIds  # in order
    weights: Floats  # about one for each short clue that had the word
    total: float


@dataclass(frozen=True)
class InvertedIndex:
    terms: NDArray[np.uint32]  # sorted hashes
    starts: NDArray[np.uint32]  # [term + 1]
    postings: NDArray[np.uint8]  # [posting, byte]: entry and weight level, little-endian
    phrases: Bits
    # [entry]: its id in the filter's keys, if `extend` has renumbered the entries.
    ids: NDArray[np.uint32] | None = None

    @classmethod
    def load(cls, directory: Path) -> "InvertedIndex":
        *paths, ids_path = cls._get_paths(directory)
        paths += [ids_path] * ids_path.exists()
        return cls(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))

    def save(self, directory: Path) -> None:
        for path, field in zip(self._get_paths(directory), fields(self), strict=True):
            if (array := getattr(self, field.name)) is not None:
                np.save(path, array)

    @classmethod
    def _get_paths(cls, directory: Path) -> list[Path]:
        return [directory / f"memory-{field.name}.npy" for field in fields(cls)]

    def find_answers(self, term: int) -> Postings:
        index = int(self.terms.searchsorted(np.uint32(term)))
        if index == len(self.terms) or self.terms[index] != term:
            return Postings(np.zeros(0, np.int64), np.zeros(0, np.float32), 0.0)
        entries, weights = _unpack_postings(
            self.postings[self.starts[index] : self.starts[index + 1]]
        )
        return Postings(entries, weights, float(weights.sum()))

    def look_up_usage(self, stems: Sequence[str]) -> Integers:
        """Return the length of each term's postings, which measures its frequency."""
        terms = np.array([_hash_term(text) for text in stems], np.uint32)
        first, last = (self.terms.searchsorted(terms, side) for side in ("left", "right"))
        return (self.starts[last] - self.starts[first]).astype(np.int64)

    def has_terms(self, phrases: Integers, entries: LexiconIds) -> NDArray[np.bool_]:
        """The arguments are broadcast together. The false positive rate is about 2%."""
        ids = entries.astype(np.uint32) if self.ids is None else self.ids[entries]
        keys = phrases.astype(np.uint64) << np.uint64(32) | ids
        slots, bits = _compute_bloom_probes(keys, len(self.phrases))
        found: NDArray[np.bool_] = (self.phrases[slots] & bits == bits) & (entries != ABSENT)
        return found

    @classmethod
    def from_pairs(cls, pairs: Iterable[Pair], lexicon: Lexicon) -> "InvertedIndex":
        links, weights, keys = _count_pairs(pairs, lexicon)
        # A small filter is oversized, and so has almost no false positives.
        bloom = np.zeros(max(_count_slots(keys), 2**14), np.uint64)
        np.bitwise_or.at(bloom, *_compute_bloom_probes(keys, len(bloom)))
        return cls(*_build_postings(links, weights, len(lexicon)), bloom)

    def extend(
        self, pairs: Iterable[Pair], lexicon: Lexicon, entries: LexiconIds
    ) -> "InvertedIndex":
        """Add pairs. `entries` maps each of this index's entries into the larger `lexicon`."""
        links, weights, keys = _count_pairs(pairs, lexicon)
        old_entries, old_weights = _unpack_postings(self.postings)
        old_links = self.terms.astype(np.uint64).repeat(np.diff(self.starts)) << np.uint64(32)
        links = np.append(old_links | entries[old_entries].astype(np.uint64), links)
        ids = np.zeros(len(lexicon), np.uint32)
        ids[entries] = np.arange(len(entries)) if self.ids is None else self.ids
        ids[np.setdiff1d(np.arange(len(lexicon)), entries)] = np.arange(len(entries), len(lexicon))
        keys = keys >> np.uint64(32) << np.uint64(32) | ids[keys.astype(np.uint32)]
        # A key's slot scales with the filter's size, so repeating each slot keeps the old keys.
        bloom = self.phrases.repeat(1 + 4 * _count_slots(keys) // len(self.phrases))
        np.bitwise_or.at(bloom, *_compute_bloom_probes(keys, len(bloom)))
        postings = _build_postings(links, np.append(old_weights, weights), len(lexicon))
        return InvertedIndex(*postings, bloom, ids)


def _count_pairs(pairs: Iterable[Pair], lexicon: Lexicon) -> tuple[Bits, Floats, Bits]:
    """Each (term, entry) with its weight, and the distinct (phrase, entry) keys."""
    entry_of = {extract_letters(display): entry for entry, display in enumerate(lexicon.displays)}
    links, weights, keys = array("Q"), array("f"), array("Q")
    for pair in pairs:
        phrases, entry = ClueTerms.from_clues(pair.clue), entry_of[extract_letters(pair.answer)]
        terms = phrases.terms
        links.extend([term << 32 | entry for term in terms])
        weights.extend([(pair.times_in_training / len(phrases.stems)) ** 0.5] * len(terms))
        hashes = [phrases.from_source(pair.source), phrases.bag, *phrases.part_bags]
        hashes += [phrases.repeat_rows(n) for n in REPEAT_LEVELS if pair.times_in_training >= n]
        if len(phrases.stems) <= _MAX_PAIRED_WORDS:
            hashes += phrases.pairs
        keys.extend([phrase << 32 | entry for phrase in hashes])
    return np.asarray(links), np.asarray(weights), np.unique(np.asarray(keys))


def _count_slots(keys: Bits) -> int:
    return len(keys) * _FILTER_BITS_PER_KEY // 64


def _build_postings(
    links: Bits, weights: Floats, entry_count: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint8]]:
    distinct, inverse = np.unique(links, return_inverse=True)
    levels = np.searchsorted(np.sqrt(_WEIGHTS[1:] * _WEIGHTS[:-1]), np.bincount(inverse, weights))
    packed = (distinct.astype(np.uint32).astype(np.int64) << _LEVEL_BITS | levels).astype("<i8")
    byte_count = -(-(entry_count.bit_length() + _LEVEL_BITS) // 8)
    terms, starts = np.unique(distinct >> np.uint64(32), return_index=True)
    # Column-major order keeps the slowly changing high bytes together, which compresses better.
    postings = np.asfortranarray(packed[:, None].view(np.uint8)[:, :byte_count])
    return terms.astype(np.uint32), np.append(starts, len(distinct)).astype(np.uint32), postings


def _unpack_postings(postings: NDArray[np.uint8]) -> tuple[LexiconIds, Floats]:
    low, *higher = postings.T
    entries = (low >> _LEVEL_BITS).astype(np.int64)
    for index, octets in enumerate(higher, 1):
        entries |= np.left_shift(octets, 8 * index - _LEVEL_BITS, dtype=np.int64)
    return entries, _WEIGHTS.take(low & len(_WEIGHTS) - 1)


def _compute_bloom_probes(keys: Bits, size: int) -> tuple[NDArray[np.int64], Bits]:
    """All of a key's bits lie in one 64-bit slot, so a test is one memory access."""
    mixed = keys
    for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        mixed = mixed * np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(32)
    bits = np.zeros_like(mixed)
    for probe in range(_PROBES):
        bits |= ONE << (mixed >> np.uint64(6 * probe) & np.uint64(63))
    return (mixed >> np.uint64(32)).astype(np.int64) * size >> 32, bits
