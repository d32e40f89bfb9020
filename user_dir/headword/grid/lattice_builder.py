"""Build each slot's lattice from the clue model's candidates and segments."""

from collections.abc import Sequence

import numpy as np

from headword.core.lexicon import ABSENT, encode_words
from headword.core.query import Query
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import EncodedClues, encode_queries
from headword.grid.anagrams import AnagramLattice
from headword.grid.candidates import CandidateScorer
from headword.grid.lattice import Lattice
from headword.grid.segments import ALPHABET, SegmentModel, Segments, encode_letters
from headword.grid.slots import Slot
from headword.ranking.pipeline import RankingPipeline, get_clue_vectors
from headword.runtime.model import Model

UNKNOWN_WEIGHT = 1.5  # valid grids have this many times the unknown answers that the model predicts
_MIN_UNKNOWN_PROBABILITY = 1e-3
_UNLISTED_PROBABILITY = 1e-9  # of an answer outside the user's word list
_PHRASE_WEIGHT = -2.0  # the lexicon's word breaks are partly guessed


class LatticeBuilder:
    def __init__(
        self,
        model: Model,
        pipeline: RankingPipeline,
        segment_model: SegmentModel,
        allow_slurs: bool,
    ) -> None:
        self._model, self._pipeline, self._segment_model = model, pipeline, segment_model
        self._candidates = CandidateScorer(model, pipeline, allow_slurs)

    def compute_distributions(
        self, queries: Sequence[Query]
    ) -> tuple[EncodedClues, list[Hypotheses]]:
        tokens = [self._model.tokenizer.encode(query.clue) for query in queries]
        encoded = encode_queries(self._pipeline.network, queries, tokens)
        return encoded, self._candidates.compute_distributions(queries, encoded)

    def build_lattices(self, slots: Sequence[Slot]) -> tuple[EncodedClues, list[Lattice]]:
        queries = [slot.query for slot in slots]
        encoded, found = self.compute_distributions(queries)
        pieces = self._segment_model.build_segments(get_clue_vectors(queries, encoded))
        return encoded, list(map(self._build_lattice, slots, found, pieces))

    def _build_lattice(self, slot: Slot, answers: Hypotheses, pieces: list[Segments]) -> Lattice:
        length, pattern, lexicon = len(slot.cells), slot.query.pattern, self._pipeline.lexicon
        unknown = np.clip(
            UNKNOWN_WEIGHT * (1 - np.exp(answers.scores).sum()), _MIN_UNKNOWN_PROBABILITY, 1
        )
        if self._model.words:
            unknown = _UNLISTED_PROBABILITY
        scores = answers.scores.copy()
        if slot.is_enumerated and not pattern.breaks and not pattern.words:
            entries = answers.lexicon_ids
            scores += _PHRASE_WEIGHT * ((entries != ABSENT) & (lexicon.breaks[entries] != 0))
        codes = encode_letters(answers.letters, length)
        is_alphabetic = codes.max(1, initial=0) < ALPHABET
        has_breaks = slot.is_enumerated and not pattern.words
        breaks = [position for position, _ in pattern.breaks] if has_breaks else None
        arguments = codes[is_alphabetic], scores[is_alphabetic], pieces, float(unknown), breaks
        if pattern.anagram and pattern.anagram.isalpha():
            [letters] = encode_letters(encode_words([pattern.anagram]), length)
            return AnagramLattice(letters.astype(np.int64), length, *arguments)
        return Lattice(length, *arguments)
