"""Complete a clue's blank from known phrases, sayings and titles."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats, Integers
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds
from headword.core.text import BLANK, split_clue_words
from headword.ranking.inverted_index import stem_word

Hashes = NDArray[np.uint32]

MAX_GAP_WORDS = 3
_MAX_CONTEXT_WORDS = 12  # on each side
_MIN_PARTIAL_CONTEXT = 3  # words, to match a part of a longer phrase
_MAX_WORD_LENGTH = 64
_BYTE_MASKS = np.array([256**count - 1 for count in range(9)], np.uint64)
_BOUNDARY = np.uint32(0)  # the hash of the empty word between two phrases
_QUOTATION = re.compile(r'"([^"]*_[^"]*)"')
_ASIDE = re.compile(r"\([^)_]*\)|\[[^\]_]*\]")
_CLAUSE_BREAK = re.compile(r"[:;]| - |--")
_ENDINGS = ("", "e", "s", "es", "ed", "ing", "y", "ies", "ied")
_PRONOUNS = [
    ("ones", "someones", "somebodys", "my", "your", "his", "her", "our", "their"),
    ("one", "someone", "somebody", "me", "you", "him", "her", "us", "them"),
    ("oneself", "myself", "yourself", "himself", "herself", "themselves"),
]


class Completions(NamedTuple):
    entries: LexiconIds  # in order
    context_words: Floats  # how many of the clue's words the phrase has
    covers_clue: NDArray[np.bool_]
    covers_phrase: NDArray[np.bool_]
    phrase_prior: Floats  # how often the whole phrase has been an answer

    @property
    def strength(self) -> Floats:
        """In nats. It is highest where one answer alone makes the whole clue a whole phrase."""
        coverage = 0.4 + 0.3 * self.covers_clue + 0.3 * self.covers_phrase
        evidence = 2 + 2 * self.context_words.clip(max=4) + self.phrase_prior
        strength: Floats = (coverage * evidence).astype(np.float32)
        return strength


NO_COMPLETIONS = Completions._make(
    np.zeros(0, dtype) for dtype in (np.int64, np.float32, bool, bool, np.float32)
)


class _Words(NamedTuple):
    """All the phrases' words in order, with an empty word at each end of a phrase."""

    letters: NDArray[np.uint8]
    starts: Integers  # [word + 1], into `letters`
    hashes: Hashes  # [word]
    order: Integers  # sorts `hashes`
    sorted_hashes: Hashes
    priors: Floats  # [word], that of its phrase


class PhraseIndex:
    """Searches the lexicon's own phrases, and `phrases`. It is built for the first blank."""

    def __init__(self, lexicon: Lexicon, prior: Floats, phrases: bytes) -> None:
        self.lexicon, self.prior, self.phrases = lexicon, prior, phrases
        self._build_lock = Lock()

    @cached_property
    def _words(self) -> _Words:
        lines = b"\n" + self.lexicon.lines + self.phrases
        text = np.frombuffer(lines.translate(bytes.maketrans(b"-", b" "), b"'"), np.uint8)
        line_starts = np.flatnonzero(text == ord("\n"))
        is_phrase = np.logical_or.reduceat(text == ord(" "), line_starts)
        kept = text[is_phrase.repeat(np.diff(line_starts, append=len(text)))].tobytes()
        letters, starts, hashes = _hash_words(kept.replace(b"\n", b"  ")[1:] + b"  ")
        order = hashes.argsort()
        priors = np.pad(self.prior, (0, len(is_phrase) - len(self.prior)))[is_phrase]
        phrase_indices = np.cumsum(hashes == _BOUNDARY) - 1
        word_priors = np.append(priors, np.float32(0)).take(phrase_indices, mode="clip")
        return _Words(letters, starts, hashes, order, hashes[order], word_priors)

    def complete(self, clue: str, length: int | None) -> Completions:
        """Return the lexicon's entries that fill the one blank of a normalized clue."""
        if BLANK not in clue or not any(context := _split_context(clue)):
            return NO_COMPLETIONS
        with self._build_lock:
            words = self._words
        left, right = ([_hash_variants(word) for word in side] for side in context)
        starts, stops = _find_gaps(words, left, right)
        sizes = words.starts[stops] - words.starts[starts]
        fits = sizes == length if length else sizes <= _MAX_WORD_LENGTH
        starts, stops = starts[fits], stops[fits]

        left_count, starts_phrase = _match_context(words.hashes, starts - 1, -1, left)
        right_count, ends_phrase = _match_context(words.hashes, stops, 1, right)
        context_words, covers_phrase = left_count + right_count, starts_phrase & ends_phrase
        covers_clue = context_words == len(left) + len(right)
        is_partial = covers_clue & (context_words >= _MIN_PARTIAL_CONTEXT)
        # With a length, several words may fill a blank. Without one, that needs a whole-phrase
        # match.
        is_plausible = (stops - starts == 1) | (covers_clue & covers_phrase) | bool(length)
        [rows] = ((covers_phrase | is_partial) & is_plausible).nonzero()
        entries = self.lexicon.find(_gather_letters(words, starts[rows], stops[rows]))
        rows, entries = rows[entries != ABSENT], entries[entries != ABSENT]
        columns = context_words.astype(np.float32), covers_clue, covers_phrase, words.priors[starts]
        found = Completions._make([entries, *(column[rows] for column in columns)])
        order = np.argsort(-found.strength, kind="stable")
        _, best = np.unique(entries[order], return_index=True)
        return Completions._make(column[order[best]] for column in found)


def _split_context(clue: str) -> tuple[list[str], list[str]]:
    """The words before and after the blank, nearest first, within its quotation or clause."""
    text = quoted[1] if (quoted := _QUOTATION.search(clue)) else _ASIDE.sub("", clue)
    words = split_clue_words(next(part for part in _CLAUSE_BREAK.split(text) if BLANK in part))
    if words.count(BLANK) != 1:
        return [], []
    index = words.index(BLANK)
    return words[:index][::-1][:_MAX_CONTEXT_WORDS], words[index + 1 :][:_MAX_CONTEXT_WORDS]


def _hash_words(text: bytes) -> tuple[NDArray[np.uint8], Integers, Hashes]:
    """Each word of `text` ends with a space. Returns their letters, starts and hashes."""
    stops = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" "))
    starts = np.append(0, stops - np.arange(len(stops)))
    letters = text.replace(b" ", b"") + bytes(16)
    # A word is hashed by its length and its first 16 letters, read as two overlapping integers.
    chunks, lengths = np.ndarray(len(letters) - 7, "<u8", letters, strides=1), np.diff(starts)
    hashes = lengths.astype(np.uint64)
    for offset in (0, 8):
        hashes += chunks[starts[:-1] + offset] & _BYTE_MASKS.take(lengths - offset, mode="clip")
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return np.frombuffer(letters, np.uint8), starts, hashes.astype(np.uint32)


@lru_cache(maxsize=2**14)
def _hash_variants(word: str) -> Hashes:
    """A dictionary lists `rain cats and dogs` and `hold one's horses`."""
    variants = {word, *(other for group in _PRONOUNS if word in group for other in group)}
    if len(word) > 3:
        variants.update(stem_word(word) + ending for ending in _ENDINGS)
    return _hash_words(f"{' '.join(variants)} ".encode())[2]


def _find_gaps(
    words: _Words, left: Sequence[Hashes], right: Sequence[Hashes]
) -> tuple[Integers, Integers]:
    """The runs of words, within a phrase, that follow `left[0]` or precede `right[0]`."""

    def find_positions(context: Sequence[Hashes]) -> Integers:
        variants = context[0] if context else np.zeros(0, np.uint32)
        bounds = (words.sorted_hashes.searchsorted(variants, side) for side in ("left", "right"))
        runs = (words.order[first:last] for first, last in zip(*bounds, strict=True))
        return np.concatenate([np.zeros(0, np.int64), *runs])

    after, before, gaps = find_positions(left) + 1, find_positions(right), []
    for size in range(1, MAX_GAP_WORDS + 1):
        after = after[words.hashes[after + size - 1] != _BOUNDARY]
        before = before[words.hashes[before - size] != _BOUNDARY]
        gaps += [(after, after + size), (before - size, before)]
    starts, stops = map(np.concatenate, zip(*gaps, strict=True))
    return starts, stops


def _match_context(
    hashes: Hashes, positions: Integers, step: int, context: Sequence[Hashes]
) -> tuple[Integers, NDArray[np.bool_]]:
    """How many context words match from each position, and whether the phrase ends there."""
    counts, rows = np.zeros(len(positions), np.int64), np.arange(len(positions))
    for distance, variants in enumerate(context):
        rows = rows[(hashes[positions[rows] + step * distance, None] == variants).any(1)]
        counts[rows] += 1
    return counts, hashes[positions + step * counts] == _BOUNDARY


def _gather_letters(words: _Words, starts: Integers, stops: Integers) -> NDArray[np.bytes_]:
    first, last = words.starts[starts, None], words.starts[stops, None]
    offsets = first + np.arange((last - first).max(initial=1))
    table = words.letters.take(offsets, mode="clip") * (offsets < last)
    return table.view(f"S{table.shape[1]}")[:, 0]
