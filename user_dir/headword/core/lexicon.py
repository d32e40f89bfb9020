"""The known answers, in an order that makes each length one contiguous block."""

from collections.abc import Iterable
from copy import copy
from functools import cache, cached_property, lru_cache
from hashlib import shake_128
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from headword.core.alphabet import CODE_OF_BYTE
from headword.core.arrays import ONE, Bits
from headword.core.automaton import build_automaton
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.pattern import Pattern
from headword.core.text import extract_letters

LexiconIds = NDArray[np.int64]
Words = NDArray[np.bytes_]
ABSENT = -1
# Two words collide with probability 2 ** -57. The last key is for a word past the limit.
_HASH_KEYS = np.frombuffer(shake_128().digest(8 * (MAX_ANSWER_LETTERS + 1)), np.uint64)


class Lexicon:
    """An entry is an answer's index, in order of length and then of letters."""

    def __init__(self, lines: bytes) -> None:
        """`lines` holds display forms with distinct letters, in order, each ended by a newline."""
        self.cased_lines, self.lines = lines, lines.lower()
        self.common_words = self  # the parts that an enumeration may split an entry into
        self.variants: Lexicon | None = None  # other word breaks: `e-mail` for the entry `email`
        text = np.frombuffer(self.lines.translate(None, b" -'"), np.uint8)
        is_newline = text == ord("\n")
        self.lengths = np.diff(np.flatnonzero(is_newline), prepend=-1) - 1
        self._starts = np.searchsorted(self.lengths, np.arange(MAX_ANSWER_LETTERS + 2)).tolist()
        sizes = np.diff(self._starts) * np.arange(MAX_ANSWER_LETTERS + 1)
        self._letters = np.pad(text[~is_newline], (0, MAX_ANSWER_LETTERS))
        self._blocks = np.split(self._letters, stops := np.cumsum(sizes))[:-1]
        # [length]: where entry 0 would start in `_letters`, if every entry had that length.
        self._offsets = stops - np.arange(MAX_ANSWER_LETTERS + 1) * self._starts[1:]
        self._get_hash_index = cache(self._build_hash_index)  # copies share it

    @classmethod
    def from_words(cls, displays: Iterable[str]) -> "Lexicon":
        """Of several display forms with the same letters, the last is kept."""
        forms = {extract_letters(display): display for display in displays}
        order = sorted(sorted(forms), key=len)
        return cls("".join(forms[letters] + "\n" for letters in order).encode())

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        """A model and the dictionary load the same file, and share its arrays."""
        return copy(_parse_lexicon(path.read_bytes().replace(b"\r", b"")))

    def select_subset(self, entries: LexiconIds) -> "Lexicon":
        """`entries` must be sorted."""
        lines = "".join(self.cased_displays[entry] + "\n" for entry in entries.tolist())
        subset = Lexicon(lines.encode())
        subset.adopt_break_evidence(self)
        return subset

    def adopt_break_evidence(self, source: "Lexicon") -> None:
        self.common_words, self.variants = source.common_words, source.variants

    def select_variants(self, displays: Iterable[str]) -> "Lexicon":
        """Keep the display forms that break an entry at other positions than its own form does.

        The result may have several forms with the same letters.
        """
        phrases = {form for form in displays if not form.isalnum()}
        lines = sorted((len(extract_letters(form)), f"{form}\n") for form in phrases)
        forms = Lexicon("".join(line for _, line in lines).encode())
        entries = self.find_ids(forms)
        [rows] = np.nonzero((entries != ABSENT) & (forms.breaks != 0))
        return forms.select_subset(rows[forms.breaks[rows] != self.breaks[entries[rows]]])

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def displays(self) -> list[str]:
        return self.lines.decode().splitlines()

    @cached_property
    def cased_displays(self) -> list[str]:
        """Display forms with the capitals of names, for output only."""
        return self.cased_lines.decode().splitlines()

    def get_cased_display(self, entry: int) -> str:
        """For a few entries, this is faster than splitting every line."""
        start, stop = self._line_starts[entry : entry + 2].tolist()
        return self.cased_lines[start : stop - 1].decode()

    @cached_property
    def _line_starts(self) -> LexiconIds:
        return np.flatnonzero(np.frombuffer(b"\n" + self.lines, np.uint8) == ord("\n"))

    def build_indices(self) -> None:
        """Build now what the first query would."""
        _ = self._get_hash_index(), self.breaks, self._line_starts

    @cached_property
    def breaks(self) -> Bits:
        """For each entry, bit n is set where a word starts after n letters."""
        text = np.frombuffer(self.lines.translate(None, b"'"), np.uint8)
        gaps = np.flatnonzero((text == ord(" ")) | (text == ord("-")))
        owners = np.searchsorted(np.flatnonzero(text == ord("\n")), gaps)
        letters_before = gaps - np.arange(len(gaps)) - owners
        positions = letters_before - (np.cumsum(self.lengths) - self.lengths)[owners]
        masks = np.zeros(len(self), np.uint64)
        np.add.at(masks, owners, ONE << positions.astype(np.uint64))
        return masks

    def get_length_range(self, length: int | None) -> slice:
        """Return the slice of the entries of one length, or of all entries."""
        if length is None:
            return slice(0, len(self))
        if length > MAX_ANSWER_LETTERS:
            return slice(len(self), len(self))
        return slice(self._starts[length], self._starts[length + 1])

    def get_letters(self, entries: LexiconIds) -> Words:
        lengths = self.lengths[entries]
        width = int(lengths.max(initial=1))
        # Overlapping strings, one at each byte. The bytes past an entry's end are then cleared.
        strings = np.ndarray(len(self._letters) - width + 1, f"S{width}", self._letters, strides=1)
        words: Words = strings[self._offsets[lengths] + entries * lengths]
        words.view(np.uint8).reshape(-1, width)[np.arange(width) >= lengths[:, None]] = 0
        return words

    def find(self, words: Words) -> LexiconIds:
        """Return the entry of each string of letters, or ABSENT."""
        (hashes, entries), requested = self._get_hash_index(), _hash_words(words)
        indices = hashes.searchsorted(requested)
        return np.where(hashes[indices] == requested, entries[indices], ABSENT)

    def _build_hash_index(self) -> tuple[Bits, LexiconIds]:
        """Return the sorted hashes and their entries. A last hash bounds every search."""
        blocks = map(self._get_words, range(1, MAX_ANSWER_LETTERS + 1))
        hashes = np.concatenate([*map(_hash_words, blocks), [~np.uint64(0)]])
        order = hashes.argsort()
        return hashes[order], np.where(order < len(self), order, ABSENT)

    def find_ids(self, other: "Lexicon") -> LexiconIds:
        """Return this lexicon's entry for each word of the other lexicon, or ABSENT."""
        return self.find(other.get_letters(np.arange(len(other))))

    def find_matching(self, pattern: Pattern) -> LexiconIds:
        """Return the sorted entries that match the pattern."""
        lengths = [length for length in pattern.length_range if len(self._blocks[length])]
        parts = [self._match_length(pattern, length) for length in lengths]
        entries = np.concatenate([np.zeros(0, np.int64), *parts])
        for word_filter in pattern.filters:
            entries = entries[word_filter.accepts(self, entries)]
        return entries

    def has_variant(self, letters: Words, pattern: Pattern) -> NDArray[np.bool_]:
        """Test each answer for a variant with the pattern's word breaks, or its word count."""
        if self.variants is None:
            return np.zeros(letters.shape, bool)
        span = self.variants.get_length_range(pattern.length)
        [rows] = pattern.accepts_breaks(self.variants.breaks[span]).nonzero()
        return np.isin(letters, self.variants.get_letters(rows + span.start))

    def _get_words(self, length: int) -> Words:
        return self._blocks[length].view(f"S{length}")

    def _match_length(self, pattern: Pattern, length: int) -> LexiconIds:
        block = self._blocks[length].reshape(-1, length)
        rows = np.arange(len(block))
        if pattern.names_letters:
            rows = rows[build_automaton(pattern).match_words(CODE_OF_BYTE[block])]
        if pattern.anagram:
            fodder = np.frombuffer(pattern.anagram.encode(), np.uint8)
            rows = rows[block[rows].sum(1) == fodder.sum()]  # a cheap prefilter before the sort
            is_anagram = (np.sort(block[rows]) == np.sort(fodder)).all(1)
            rows = rows[is_anagram & (block[rows] != fodder).any(1)]
        entries: LexiconIds = rows + self._starts[length]
        if pattern.breaks:
            is_match = self._is_splittable(entries, block[rows], pattern)
        elif pattern.words:
            is_match = pattern.accepts_breaks(self.breaks[entries])
        else:
            return entries
        return entries[is_match | self.has_variant(self._get_words(length)[rows], pattern)]

    def _is_splittable(
        self, entries: LexiconIds, letters: NDArray[np.uint8], pattern: Pattern
    ) -> NDArray[np.bool_]:
        """Each part must be an attested or common word, since many sources drop word breaks."""
        length, stored = letters.shape[1], self.breaks[entries]
        can_split = np.ones(len(entries), bool)
        for start, stop in pairwise([0, *(index for index, _ in pattern.breaks), length]):
            part = np.ascontiguousarray(letters[:, start:stop]).view(f"S{stop - start}")[:, 0]
            is_word = self.common_words.find(part) != ABSENT
            edges = sum(1 << position for position in (start, stop) if 0 < position < length)
            is_attested = stored & np.uint64(edges | (1 << stop) - (1 << start)) == edges
            can_split &= is_word | is_attested
        return can_split


_parse_lexicon = lru_cache(maxsize=4)(Lexicon)


def _hash_words(words: Words) -> Bits:
    """A multilinear hash, to which the zero padding of a string adds nothing."""
    octets = np.ascontiguousarray(words).view(np.uint8).reshape(len(words), words.itemsize)
    octets = octets[:, : len(_HASH_KEYS)]
    hashes: Bits = np.einsum("ij,j", octets, _HASH_KEYS[: octets.shape[1]])
    return hashes


def encode_words(letters: Iterable[str]) -> Words:
    return np.array(list(letters), np.bytes_)
