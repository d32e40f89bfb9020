"""Match features between the blank and each mention and entity."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from headword.cloze.vocabulary import Vocabulary
from headword.core.arrays import Floats, Integers

PAPER_FEATURES, CANDIDATE_FEATURES, MENTION_FEATURES = 8, 38, 24
_WINDOW_SIZES = np.array([2, 6, 20], np.float32)[:, None, None]  # in words
_MAX_DISTANCE = 10**7
_MAX_COUNT = 100  # sentences or names; keeps the features of long texts within the training range


@dataclass(frozen=True)
class Question:
    """Entities are renumbered by first occurrence, so results ignore the input's numbering."""

    document: Integers
    query: Integers
    written: Integers  # each entity's number in the input

    @classmethod
    def from_text(cls, document: Integers, query: Integers, vocabulary: Vocabulary) -> "Question":
        numbers = np.concatenate([document, query])
        indices = np.flatnonzero(numbers >= vocabulary.first_entity)
        written, firsts, entities = np.unique(numbers[indices], True, True)
        order = np.argsort(firsts)
        numbers[indices] = vocabulary.first_entity + np.argsort(order)[entities]
        count = np.count_nonzero(indices[firsts] < len(document))
        return cls(numbers[: len(document)], numbers[len(document) :], written[order[:count]])


@dataclass(frozen=True)
class Features:
    matches: NDArray[np.bool_]  # [document word, query word], by stem
    weights: Floats  # [query word]: high for a rare word that few sentences have
    places: Integers  # [mention], in the document
    mentions: Floats  # [mention, MENTION_FEATURES]
    candidates: Floats  # [entity, CANDIDATE_FEATURES], the first PAPER_FEATURES from the paper

    @classmethod
    def from_question(cls, question: Question, vocabulary: Vocabulary) -> "Features":
        first_entity, document, query = vocabulary.first_entity, question.document, question.query
        document_stems, query_stems = (
            np.where(part < first_entity, vocabulary.stems.take(part, mode="clip"), part)
            for part in (document, query)
        )
        matches = document_stems[:, None] == query_stems
        blank = int(np.argmax(query == vocabulary.blank))
        matches[:, blank] = False

        is_end = np.isin(document, vocabulary.sentence_ends)
        sentences: Integers = np.cumsum(is_end) - is_end
        starts = np.flatnonzero(np.diff(sentences, prepend=-1))
        in_sentence = np.logical_or.reduceat(matches, starts)  # [sentence, query word]
        weights = vocabulary.rarity.take(query, mode="clip") / in_sentence.sum(0).clip(min=1) ** 0.4
        weights = (weights * in_sentence.any(0)).astype(np.float32)
        shares = weights / (weights.sum() + 0.1)

        indices = np.flatnonzero(document >= first_entity)
        own_sentences, overlap = sentences[indices], in_sentence @ shares
        beside = np.pad(overlap, 1)
        is_entity = query >= first_entity
        mentions = np.column_stack(
            [
                *_match_ngrams(matches, indices, blank),
                *_compute_proximity(matches, indices, blank, shares),
                overlap[own_sentences],
                overlap[own_sentences] / (overlap.max() + 1e-6),
                overlap[own_sentences] == overlap.max(),
                beside[own_sentences],
                beside[own_sentences + 2],
                (in_sentence[own_sentences] & ~matches[indices])
                @ (is_entity / max(int(is_entity.sum()), 1)),
                np.log1p(own_sentences.clip(max=_MAX_COUNT)) / 3,
                (indices - starts[own_sentences]) < 2,
            ]
        ).astype(np.float32)
        entities = document[indices] - first_entity
        candidates = _compute_candidate_features(
            question, mentions, indices, entities, query - first_entity
        )
        return cls(matches, weights, indices, mentions, candidates)


def _match_ngrams(matches: NDArray[np.bool_], indices: Integers, blank: int) -> list[Floats]:
    """Flag each mention whose left or right unigram or bigram equals that of the blank."""
    wide = np.pad(matches, 2)
    near, far = (
        [wide[indices + 2 + side * step, blank + 2 + side * step] for side in (-1, 1)]
        for step in (1, 2)
    )
    return [near[0], near[1], near[0] & far[0], near[1] & far[1]]


def _compute_proximity(
    matches: NDArray[np.bool_], indices: Integers, blank: int, shares: Floats
) -> list[Floats]:
    """Score the query words near each mention, for each of _WINDOW_SIZES."""
    position = np.arange(len(matches))[:, None]
    last = np.maximum.accumulate(np.where(matches, position, -_MAX_DISTANCE))
    following = np.minimum.accumulate(np.where(matches, position, _MAX_DISTANCE)[::-1])[::-1]
    position = indices[:, None]
    left = np.where(position > 0, position - last[indices - 1], _MAX_DISTANCE)
    right = np.where(
        position + 1 < len(matches),
        following.take(indices + 1, 0, mode="clip") - position,
        _MAX_DISTANCE,
    )
    offsets = np.arange(matches.shape[1]) - blank
    same_side, either = np.where(offsets < 0, left, right), np.minimum(left, right)
    by_the_blank = shares / np.abs(offsets).clip(min=1)
    by_the_blank /= by_the_blank.sum() + 0.02
    anywhere, in_order, in_place = (
        1 / (1 + (gaps.astype(np.float32) / _WINDOW_SIZES) ** 2)
        for gaps in (either - 1, same_side - 1, same_side - np.abs(offsets))
    )
    return [
        *anywhere @ shares,
        *anywhere @ by_the_blank,
        *in_order @ by_the_blank,
        *in_place @ shares,
    ]


def _compute_candidate_features(
    question: Question,
    mentions: Floats,
    indices: Integers,
    entities: Integers,
    query_entities: Integers,
) -> Floats:
    order = np.argsort(entities, kind="stable")
    counts = np.bincount(entities)
    starts = np.cumsum(counts) - counts
    firsts, best = indices[order[starts]], np.maximum.reduceat(mentions[order], starts)
    in_query = np.isin(np.arange(len(counts)), query_entities)
    free_counts = counts * ~in_query
    totals = np.add.reduceat(mentions[order], starts)
    return np.column_stack(
        [
            np.log(counts.clip(max=_MAX_COUNT // 2)),
            counts / counts.max(),
            np.log1p(firsts.clip(max=20 * _MAX_COUNT)) / 3,
            firsts / len(question.document),
            best,
            in_query,
            free_counts / max(int(free_counts.max()), 1),
            free_counts == free_counts.max(),
            counts == 1,
            np.log1p(np.arange(len(counts)).clip(max=_MAX_COUNT)) / 2,
            firsts == 1,  # a news story's credit, as in (CNN)
            np.log1p(totals[:, [5, 8, 16]].clip(max=_MAX_COUNT // 10)),
            best[:, 8] / (best[~in_query, 8].max(initial=0) + 0.05) * ~in_query,
        ]
    ).astype(np.float32)
