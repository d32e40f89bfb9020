"""The words and fragments that an answer outside the lexicon may be made of.

Most such answers are phrases of known words, and some are names. Their weights are counted from
the phrases of the model's own lexicon.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats, log_sum_exp, select_top_indices
from headword.core.lexicon import ABSENT, Lexicon, Words, encode_words
from headword.ranking.pipeline import RankingPipeline

ALPHABET = 26
Codes = NDArray[np.uint8]  # [word, letter], from 0 for A

_CLUE_BATCH_SIZE = 40
_MIN_LETTER_PROBABILITY = 6e-5  # so that no spelling of 64 letters underflows
MAX_SEGMENT_LENGTH = 12
MAX_SEGMENT_WORDS = 20_000  # for each clue
# These gave the highest likelihood to the unknown answers of the valid grids.
USAGE_WEIGHT, ANSWER_WEIGHT, ANYWHERE_WEIGHT, FLATTENING = 0.007, 0.2, 0.3, 0.88
RELATEDNESS = 0.7  # how much of the head's logit for a word carries over to a phrase with it
FRAGMENT_SHARES = {1: 0.004, 2: 0.008, 3: 0.024}
ENDINGS = {"s": 0.03, "es": 0.002, "ed": 0.002, "d": 0.001, "ing": 0.002, "er": 0.002, "ers": 0.001}


def encode_letters(words: Words, length: int) -> Codes:
    """A digit, which no grid has, gets a code past the alphabet."""
    return np.ascontiguousarray(words, f"S{length}").view(np.uint8).reshape(-1, length) - ord("a")


@dataclass(frozen=True)
class Segments:
    """Segments of one length."""

    codes: Codes
    weights: Floats  # [position, segment]: log weights at the start, in the middle and at the end
    are_words: bool = True


class SegmentModel:
    def __init__(self, pipeline: RankingPipeline) -> None:
        self.network, self.lexicon = pipeline.network, pipeline.lexicon
        lexicon = self.lexicon
        self._span = slice(0, lexicon.get_length_range(MAX_SEGMENT_LENGTH).stop)
        self._codes = {
            length: encode_letters(
                lexicon.get_letters(np.r_[lexicon.get_length_range(length)]), length
            )
            for length in range(1, MAX_SEGMENT_LENGTH + 1)
        }
        in_phrases = _count_phrase_words(lexicon)[:, self._span]
        is_word = lexicon.breaks[self._span] == 0
        usage = np.zeros(len(is_word))
        common = np.flatnonzero(is_word & (pipeline.prior[self._span] > 0))
        usage[common] = pipeline.inverted_index.look_up_usage(
            lexicon.get_letters(common).astype(str).tolist()
        )
        root_counts = np.exp(pipeline.prior[self._span])  # the square root of an answer's count
        anywhere = in_phrases.sum(0) + ANSWER_WEIGHT * root_counts
        anywhere += USAGE_WEIGHT * usage * (lexicon.lengths[self._span] > 2)
        self._is_alphabetic = np.concatenate([(c < ALPHABET).all(1) for c in self._codes.values()])
        by_place = (in_phrases + ANYWHERE_WEIGHT * anywhere) ** FLATTENING
        self._weights = np.log(by_place / by_place.sum(1, keepdims=True)).astype(np.float32)
        self._anywhere = np.log(anywhere).astype(np.float32)
        self._total = log_sum_exp(self._anywhere)

    def build_segments(self, vectors: Floats) -> Iterator[list[Segments]]:
        """For each clue's scaled vector, select the fragments and the best-scoring words."""
        for start in range(0, len(vectors), _CLUE_BATCH_SIZE):
            clues = RELATEDNESS * vectors[start : start + _CLUE_BATCH_SIZE]
            blocks = [self.network.score_answers(clues, length) for length in self._codes]
            for logits in np.hstack(blocks):
                yield [*self._fragments, *self._select_words(logits)]

    def _select_words(self, logits: Floats) -> Iterator[Segments]:
        favour = self._anywhere + logits
        shift = log_sum_exp(favour) - self._total
        kept = np.sort(
            np.argpartition(-favour, min(MAX_SEGMENT_WORDS, len(favour) - 1))[:MAX_SEGMENT_WORDS]
        )
        for length, codes in self._codes.items():
            span = self.lexicon.get_length_range(length)
            rows = kept[slice(*kept.searchsorted([span.start, span.stop]))]
            if len(rows := rows[self._is_alphabetic[rows]]):
                yield Segments(
                    codes[rows - span.start], self._weights[:, rows] + (logits[rows] - shift)
                )

    def score_familiarity(self, text: str) -> float:
        """Score a phrase by the share of its word bigrams that occur in known phrases."""
        words = text.encode().split()
        return sum(math.log1p(self._pairs[pair]) for pair in pairwise(words))

    @cached_property
    def _pairs(self) -> Counter[tuple[bytes, bytes]]:
        return Counter(re.findall(rb"\b(\w+) (?=(\w+))", _insert_spaces(self.lexicon)))

    @cached_property
    def _fragments(self) -> list[Segments]:
        """Single letters come first. They give every spelling a nonzero weight."""
        words = [codes[(codes < ALPHABET).all(1)] for codes in self._codes.values()][3:8]
        fragments = []
        for length, share in FRAGMENT_SHARES.items():
            shape = (ALPHABET,) * length
            counts = np.zeros((3, ALPHABET**length))
            for codes in words:
                runs = np.lib.stride_tricks.sliding_window_view(codes, length, axis=1)
                numbers = np.ravel_multi_index(tuple(np.moveaxis(runs, 2, 0)), shape)
                for index, part in enumerate((numbers[:, 0], numbers[:, 1:-1], numbers[:, -1])):
                    counts[index] += np.bincount(part.ravel(), minlength=ALPHABET**length)
            counts += 0.1 * counts.mean(0) + 0.1
            weights = share * counts / counts.sum(1, keepdims=True)
            for ending, weight in ENDINGS.items():
                if len(ending) == length:
                    number = np.ravel_multi_index(
                        tuple(encode_letters(encode_words([ending]), length)[0]), shape
                    )
                    weights[1:, number] += weight * np.array([0.5, 1])
            if length == 1:
                weights = weights.clip(min=_MIN_LETTER_PROBABILITY)
            kept = np.sort(select_top_indices(weights.sum(0).astype(np.float32), 2500))
            codes = np.column_stack(np.unravel_index(kept, shape)).astype(np.uint8)
            fragments.append(Segments(codes, np.log(weights[:, kept]).astype(np.float32), False))
        return fragments


def _insert_spaces(lexicon: Lexicon) -> bytes:
    return lexicon.lines.replace(b"'", b"").replace(b"-", b" ")


def _count_phrase_words(lexicon: Lexicon) -> NDArray[np.float64]:
    """[position, entry]: the number of phrases with the entry at the start, inside or at the
    end."""
    lines = _insert_spaces(lexicon)
    counts = np.zeros((3, len(lexicon)))
    for index, word in enumerate((rb"\n(\w+) ", rb" (\w+)(?= )", rb" (\w+)\n")):
        uses = Counter(re.findall(word, lines))
        entries = lexicon.find(np.array([b"", *uses]))
        counts[index, entries[entries != ABSENT]] = np.array([0, *uses.values()])[entries != ABSENT]
    return counts
