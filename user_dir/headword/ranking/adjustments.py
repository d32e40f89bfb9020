"""Reweight a predictor's answers by a word list's scores, topics, and the dictionary."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from headword.core.arrays import Floats, log_sum_exp
from headword.core.query import Query
from headword.decoding.hypotheses import Hypotheses, Predictor
from headword.io.word_lists import WordList
from headword.ranking.descriptions import (
    build_antonym_filter,
    compute_description_weights,
    merge_inflections,
    parse_opposite,
)
from headword.ranking.filters import WordSetFilter
from headword.ranking.retrieval import HeadScorer

_ADJUSTED_COUNT = 150  # a fixed count, so that a short list is a prefix of a long one
_SCORE_WEIGHT = 1.5  # nats between a list's lowest score and its highest, beside a clue
_TOPIC_WEIGHT = 0.6
_ANTONYM_SHARE = 0.7


def reweight_answers(answers: Hypotheses, log_weights: Floats) -> Hypotheses:
    """The answers keep their total probability."""
    scores = answers.scores + log_weights
    return replace(answers, scores=scores + (log_sum_exp(answers.scores) - log_sum_exp(scores)))


def compute_list_weights(words: WordList, answers: Hypotheses) -> Floats:
    return _SCORE_WEIGHT * words.normalized_scores[words.lexicon.find(answers.letters)]


@dataclass(frozen=True)
class AdjustedPredictor:
    predictor: Predictor
    tokenize: Callable[[str], Sequence[int]]
    words: WordList | None
    adjusts_descriptions: bool

    def predict(
        self, queries: Sequence[Query], tokens: Sequence[Sequence[int]], count: int
    ) -> list[Hypotheses]:
        """A list may be longer than `count`, and is shorter only if no other answer fits."""
        is_adjusted = list(map(self._needs_adjustment, queries))
        # A decoder's search would slow down with the depth.
        is_deep = any(is_adjusted) and isinstance(self.predictor, HeadScorer)
        depth = 2 * count + _ADJUSTED_COUNT if is_deep else count
        found = self.predictor.predict(queries, tokens, depth)
        return [
            self._adjust_answers(queries[row], tokens[row], answers)
            if is_adjusted[row] and len(answers)
            else answers
            for row, answers in enumerate(found)
        ]

    def _needs_adjustment(self, query: Query) -> bool:
        has_scores = self.words is not None and self.words.scores is not None
        is_description = self.adjusts_descriptions and query.is_description
        return has_scores or is_description or bool(query.topics)

    def _adjust_answers(
        self, query: Query, tokens: Sequence[int], answers: Hypotheses
    ) -> Hypotheses:
        head, tail = (
            answers.take(slice(_ADJUSTED_COUNT)),
            answers.take(slice(_ADJUSTED_COUNT, None)),
        )
        is_description = self.adjusts_descriptions and query.is_description
        weights = np.zeros(len(head), np.float32)
        if self.words:
            weights += compute_list_weights(self.words, head)
        if query.topics:
            weights += _TOPIC_WEIGHT * self._score_topics(query, head)
        if is_description:
            weights += compute_description_weights(query.clue, head, self.words is not None)
        answers = Hypotheses.concatenate([reweight_answers(head, weights), tail]).select_best(None)
        if not is_description:
            return answers
        if opposite := parse_opposite(query.clue):
            answers = self._mix_antonyms(query, tokens, opposite, answers)
        return merge_inflections(answers, _ADJUSTED_COUNT).select_best(None)

    def _score_topics(self, query: Query, answers: Hypotheses) -> Floats:
        """Return each answer's log probability as the answer to the topics."""
        among = WordSetFilter(frozenset(answers.letters.astype(str).tolist()))
        topic_query = Query(query.topics, query.pattern.with_filter(among))
        [found] = self.predictor.predict([topic_query], [self.tokenize(query.topics)], len(answers))
        scores, floor = dict(found.items()), float(found.scores.min(initial=0))
        return np.array([scores.get(letters, floor) for letters, _ in answers.items()], np.float32)

    def _mix_antonyms(
        self, query: Query, tokens: Sequence[int], word: str, answers: Hypotheses
    ) -> Hypotheses:
        restricted = Query(query.clue, query.pattern.with_filter(build_antonym_filter(word)))
        [antonyms] = self.predictor.predict([restricted], [tokens], _ADJUSTED_COUNT)
        if not len(antonyms):
            return answers
        shares = (antonyms, _ANTONYM_SHARE), (answers, 1 - _ANTONYM_SHARE)
        parts = [replace(part, scores=part.scores + math.log(share)) for part, share in shares]
        return Hypotheses.concatenate(parts).sum_duplicates().select_best(None)
