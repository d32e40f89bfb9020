"""Rank a user's words by their definitions, in competition with the model's own answers."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from headword.core.arrays import Floats, Integers, log_sum_exp
from headword.core.lexicon import ABSENT, Lexicon, encode_words
from headword.core.limits import MAX_CLUE_CHARACTERS
from headword.core.parts_of_speech import PARTS_OF_SPEECH
from headword.core.pattern import Pattern
from headword.core.query import Query
from headword.core.text import extract_letters, format_display, normalize_clue, split_clue_words
from headword.io.dictionary import Sense, WordFlag
from headword.ranking.filters import FlagFilter
from headword.ranking.inverted_index import InvertedIndex, extract_word_stems

# By maximum likelihood: scripts/measure_glossary.py --fit. The order is `compute_features`'s.
WEIGHTS = np.array([-10.07, 13.6, -2.13, 8.64, 4.28, -1.12, -1.03, -0.53], np.float32)
_WORD_LIST_BIAS = 4.0  # nats, since the best of a few listed words always looks certain
_MIN_DEFINITION_WORDS, _MAX_DEFINITION_WORDS, _MAX_DEFINITION_CHARACTERS = 5, 40, 400
_ASIDE = re.compile(r" \([^()]*\)")
_MAX_RARITY, _MIN_RIVAL_SCORE, _ROOT_LETTERS = 10.0, -8.0, 5
FITTED_WORD_COUNT = 1000  # each word of a smaller glossary is likelier to be the one meant


def get_definition_text(sense: Sense) -> str:
    """The text to encode. A word with no definition stands for itself.

    The asides of a long definition cost a quarter of the encoder's time, and add little.
    """
    text = normalize_clue(sense.definition[:MAX_CLUE_CHARACTERS] or sense.word)
    if len(words := _ASIDE.sub("", text).split()) < _MIN_DEFINITION_WORDS:
        words = text.split()
    return " ".join(words[:_MAX_DEFINITION_WORDS])[:_MAX_DEFINITION_CHARACTERS]


class GlossaryScores(NamedTuple):
    senses: Integers  # the best sense of each matching word, best first
    scores: Floats  # their log probabilities
    remainder: float  # the log probability that is left for the model's own answers


class Glossary:
    """`vectors` are the senses' encoded definitions. `encode_texts` encodes the clues alike."""

    def __init__(
        self,
        senses: Sequence[Sense],
        vectors: Floats,
        encode_texts: Callable[[Sequence[str]], Floats],
        inverted_index: InvertedIndex | None,
        has_word_list: bool,
    ) -> None:
        self._bias = _WORD_LIST_BIAS * has_word_list + math.log(FITTED_WORD_COUNT / len(senses)) / 2
        self.senses, self.encode_texts = senses, encode_texts
        self._vectors, self._inverted_index = vectors, inverted_index
        displays = [format_display(sense.word) for sense in senses]
        self.letters = encode_words(map(extract_letters, displays))
        self._lexicon = Lexicon.from_words(filter(None, displays))
        self._entries = self._lexicon.find(self.letters)
        _, self._word_ids = np.unique([sense.word for sense in senses], return_inverse=True)
        self._postings: dict[str, list[int]] = defaultdict(list)
        for row, sense in enumerate(senses):
            for stem in _extract_distinct_stems(normalize_clue(sense.definition or sense.word)):
                self._postings[stem].append(row)
        self.find_matching = lru_cache(maxsize=64)(self._find_matching)

    def score_words(self, query: Query, vector: Floats, rival_score: float) -> GlossaryScores:
        """`rival_score` is the log probability of the model's own best answer."""
        rows = self.find_matching(query.pattern)
        logits = WEIGHTS @ self.compute_features(query, vector, rival_score)[:, rows] + self._bias
        order = np.argsort(-logits, kind="stable")
        best = order[np.sort(np.unique(self._word_ids[rows[order]], return_index=True)[1])]
        has_rival = rival_score > -math.inf
        total = log_sum_exp(np.append(logits[best], [0.0] * has_rival).astype(np.float32))
        return GlossaryScores(rows[best], logits[best] - total, -total)

    def compute_features(self, query: Query, vector: Floats, rival_score: float) -> Floats:
        """[feature, sense]"""
        stems = _extract_distinct_stems(query.clue)
        shared = np.zeros(len(self.senses))
        for stem, rarity in zip(stems, self._compute_rarities(stems), strict=True):
            shared[self._postings.get(stem, [])] += rarity
        cosines, overlaps = self._vectors @ vector, np.log1p(shared) / 4
        roots = encode_words(
            stem[:_ROOT_LETTERS] for stem in stems if len(stem) > 3 and stem.isascii()
        )
        has_root = (np.strings.find(self.letters, roots[:, None]) >= 0).any(0)  # as in `unbribable`
        columns = np.broadcast_arrays(
            1.0,
            cosines,
            overlaps,
            cosines * overlaps,
            has_root,
            math.log(max(len(stems), 1)),
            max(rival_score, _MIN_RIVAL_SCORE),
            float(query.pattern.length is not None),
        )
        return np.array(columns, np.float32)

    def _compute_rarities(self, stems: Sequence[str]) -> list[float]:
        usage = (
            self._inverted_index.look_up_usage(stems) if self._inverted_index else [0] * len(stems)
        )
        rarities: list[float] = (_MAX_RARITY - np.log1p(usage)).clip(min=1).tolist()
        return rarities

    def _find_matching(self, pattern: Pattern) -> Integers:
        """The senses have their own parts of speech, which replace the dictionary's."""
        flags = {name: FlagFilter(WordFlag[name.upper()]) for name in PARTS_OF_SPEECH}
        pattern_filters = tuple(f for f in pattern.filters if f not in flags.values())
        spelling = replace(pattern, filters=pattern_filters)
        is_match = np.isin(self._entries, self._lexicon.find_matching(spelling))
        is_match |= (self._entries == ABSENT) & (spelling == Pattern())  # such as `&&`
        for name in (name for name, flag in flags.items() if flag in pattern.filters):
            is_match &= [sense.part_of_speech == name for sense in self.senses]
        return np.flatnonzero(is_match)


def _extract_distinct_stems(text: str) -> list[str]:
    return list(dict.fromkeys(extract_word_stems(split_clue_words(text) or [text])))
