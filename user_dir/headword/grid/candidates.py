"""Score each slot's candidates: the clue model's, under the user's word list and glossary."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from headword.core.arrays import Floats
from headword.core.lexicon import ABSENT, LexiconIds, encode_words
from headword.core.query import Query
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import EncodedClues
from headword.ranking.adjustments import compute_list_weights, reweight_answers
from headword.ranking.glossary import Glossary
from headword.ranking.pipeline import RankingPipeline
from headword.ranking.slurs import select_withheld_words
from headword.runtime.model import Model

_SLUR_PENALTY = 4.0  # nats, so that one fills a slot only where the crossings leave little choice


class CandidateScorer:
    def __init__(self, model: Model, pipeline: RankingPipeline, allow_slurs: bool) -> None:
        self._model, self._pipeline, self._allow_slurs = model, pipeline, allow_slurs
        self._find_entries = lru_cache(maxsize=16)(self._look_up_words)

    def compute_distributions(
        self, queries: Sequence[Query], encoded: EncodedClues
    ) -> list[Hypotheses]:
        found = self._pipeline.compute_distributions(queries, encoded)
        if words := self._model.words:
            found = [reweight_answers(a, compute_list_weights(words, a)) for a in found]
        if glossary := self._model.glossary:
            vectors = glossary.encode_texts([query.clue for query in queries])
            found = list(map(partial(_add_glossary_words, glossary), queries, vectors, found))
        return found if self._allow_slurs else list(map(self._penalize_slurs, queries, found))

    def _penalize_slurs(self, query: Query, answers: Hypotheses) -> Hypotheses:
        is_slur = np.isin(
            answers.lexicon_ids, self._find_entries(select_withheld_words(query.clue))
        )
        return replace(answers, scores=answers.scores - np.float32(_SLUR_PENALTY) * is_slur)

    def _look_up_words(self, words: frozenset[str]) -> LexiconIds:
        entries = self._pipeline.lexicon.find(encode_words(words))
        return entries[entries != ABSENT]


def _add_glossary_words(
    glossary: Glossary, query: Query, vector: Floats, answers: Hypotheses
) -> Hypotheses:
    scores = glossary.score_words(query, vector, float(answers.scores.max(initial=-math.inf)))
    letters = glossary.letters[scores.senses]
    own = Hypotheses(
        letters, scores.scores, np.zeros(len(letters), np.uint64), np.full(len(letters), ABSENT)
    )
    others = replace(answers, scores=answers.scores + scores.remainder)
    return Hypotheses.concatenate([others, own]).sum_duplicates()
