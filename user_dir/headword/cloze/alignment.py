"""The inputs of the span scorer: how the query aligns with the words around each candidate.

Words match in two ways: exactly, by stem, and softly, by the cosine of their encoder states.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from headword.cloze.article import Article, get_stem
from headword.cloze.spans import CandidateSpan, SpanKind, is_content_word
from headword.cloze.tokens import BLANK
from headword.core.arrays import Floats, Integers

_DECAYS = (0.5, 0.15, 0.02)  # nats for each word between a match and the span
_SENTENCE_GAP = 1000  # in words, so that no match reaches across sentences
_PRONOUNS = {"he", "she", "it", "they", "his", "her", "its", "their"}


class EncodedText(NamedTuple):
    states: Floats  # [word, dimension], of unit length
    vector: Floats  # of the whole text


class ScorerInputs(NamedTuple):
    features: Floats  # [span, feature]
    span_states: Floats  # [span, dimension]
    blank_states: Floats  # [3 * dimension]: before the blank, at it, and after it


def build_scorer_inputs(
    article: Article,
    sentences: dict[int, EncodedText],
    spans: Sequence[CandidateSpan],
    query: Sequence[str],
    encoded_query: EncodedText,
    answer_scores: Floats,
) -> ScorerInputs:
    """`sentences` are the ones that are read, in order. Every span starts in one of them.

    `answer_scores` has the clue model's cosine of each span's last word with the query.
    """
    tokens = np.concatenate([np.arange(*article.sentences[index]) for index in sentences])
    rows = np.searchsorted(list(sentences), article.sentence_indices[tokens])
    firsts = np.searchsorted(tokens, [span.start for span in spans])
    lasts = np.searchsorted(tokens, [span.stop for span in spans]) - 1
    states, blank = np.vstack([text.states for text in sentences.values()]), query.index(BLANK)
    stems = np.array([article.stems[token] for token in tokens.tolist()], object)
    exact = (stems[:, None] == np.array(list(map(get_stem, query)), object)).astype(np.float32)
    cosines = states @ encoded_query.states.T
    # A query word's best matches count, even where their cosine is low.
    relative = cosines.clip(min=0) * np.exp(6 * (cosines - cosines.max(0)))
    weights = article.compute_rarity(query) * (np.arange(len(query)) != blank)
    similarity = np.array([text.vector @ encoded_query.vector for text in sentences.values()])
    sums = np.vstack([np.zeros_like(states[:1]), states.cumsum(0)])
    span_states = (sums[lasts + 1] - sums[firsts]) / (lasts + 1 - firsts)[:, None]
    blank_states = np.pad(encoded_query.states, ((1, 1), (0, 0)))[blank : blank + 3]
    columns = [
        *_describe_spans(article, spans),
        *_compute_match_features(exact, rows, firsts, lasts, weights, blank),
        *_compute_match_features(relative, rows, firsts, lasts, weights, blank),
        *(span_states @ blank_states.T).T,
        similarity[rows[firsts]],
        (similarity - similarity.max())[rows[firsts]],
        3 * answer_scores,
        3 * (answer_scores - answer_scores.max()),
        answer_scores == 0,
        np.log(len(sentences)) / 3,
        np.log1p(weights.sum()) / 2,
        blank == 0,
        not any(map(is_content_word, query[blank + 1 :])),
    ]
    features = np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)
    return ScorerInputs(features, span_states.astype(np.float32), blank_states.ravel())


def _describe_spans(article: Article, spans: Sequence[CandidateSpan]) -> Floats:
    """[feature, span]: what does not depend on the query."""
    words, counts = [*article.prose.words, "."], Counter(map(article.get_identity, spans))
    described = []
    for span in spans:
        start, stop = article.sentences[article.sentence_indices[span.start]]
        text = " ".join(words[span.start : span.stop])
        described.append(
            [
                *(span.kind == kind for kind in SpanKind),
                min(span.stop - span.start, 4) / 2,
                np.log(min(counts[article.get_identity(span)], 8)),
                is_content_word(words[span.start - 1]),
                is_content_word(words[span.stop]),
                not words[span.stop][0].isalnum(),
                words[span.start - 1] in ("the", "a", "an"),
                span.start - start < 3,
                start == 0,
                words[stop] in _PRONOUNS,
                words[start] in _PRONOUNS,
                not text[0].isalnum(),  # an amount of money
                text.endswith(("%", "percent")),
                len(text) == 4 and text.isdigit(),
                text.endswith("s"),
                text.endswith(("ed", "ing", "ly")),
            ]
        )
    rarity = article.compute_rarity(words[span.stop - 1] for span in spans)
    return np.vstack([np.array(described, np.float32).T, rarity])


def _compute_match_features(
    matches: Floats, rows: Integers, firsts: Integers, lasts: Integers, weights: Floats, blank: int
) -> Iterator[Floats]:
    """`matches` is [word, query word]. `rows` has each word's sentence."""
    in_sentence = np.maximum.reduceat(matches, np.flatnonzero(np.diff(rows, prepend=-1)))
    shares = weights / in_sentence.sum(0).clip(min=1) ** 0.4
    shares /= shares.sum() + 0.1
    offsets = np.arange(len(shares)) - blank
    adjacent = shares / np.abs(offsets).clip(min=1)
    adjacent /= adjacent.sum() + 0.02
    coverage, own = np.pad(in_sentence @ shares, 1), rows[firsts] + 1
    yield from (coverage[own - 1], coverage[own], coverage[own + 1], coverage[own] - coverage.max())
    yield from (in_sentence[own - 1] @ adjacent, in_sentence.max(0) @ shares)
    yield in_sentence.max(0) @ adjacent
    repeated = matches.max(1)  # a span that the query has already is seldom its answer
    yield from (repeated[firsts], repeated[lasts])
    padded = np.pad(matches, 3)
    for step in (1, 2, 3):
        yield padded[firsts + 3 - step, blank + 3 - step]
        yield padded[lasts + 3 + step, blank + 3 + step]
    yield from (padded[firsts + 2].max(1), padded[lasts + 4].max(1))
    positions, logs = np.arange(len(rows)) + _SENTENCE_GAP * rows, np.log(matches + 1e-6)
    groups = np.array([w * side for w in (shares, adjacent) for side in (offsets < 0, offsets > 0)])
    for decay in _DECAYS:
        ramp = decay * positions[:, None]
        left = np.vstack([logs[:1] - np.inf, np.maximum.accumulate(logs + ramp)])
        right = np.vstack([np.maximum.accumulate((logs - ramp)[::-1])[::-1], logs[:1] - np.inf])
        before = np.exp(left[firsts] - ramp[firsts] + decay)
        after = np.exp(right[lasts + 1] + ramp[lasts] + decay)
        yield from (*groups @ before.T, *groups @ after.T)
        nearness = np.maximum(before, after) @ shares
        yield from (nearness, nearness - nearness.max())
