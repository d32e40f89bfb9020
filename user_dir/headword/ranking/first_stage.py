"""The first stage: a cheap score for every matching entry, to select a shortlist."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headword.core.arrays import Floats, Integers, pad_and_stack, select_top_indices
from headword.core.lexicon import ABSENT, Lexicon, LexiconIds, Words
from headword.decoding.hypotheses import Hypotheses
from headword.ranking.completion import Completions
from headword.ranking.inverted_index import Postings

SHORTLIST = 150
NEGLIGIBLE = -40.0  # a log probability
HEAD_WEIGHT = 0.75
WORD_WEIGHT = 0.7  # in a clue of three words; the words of a longer one are more redundant
WORD_SCALE = 2e4  # a word that gives an answer 1 / WORD_SCALE of its weight is weak evidence
# Past this count, the improbable entries are summed from a sample. With no length, the exact sum
# takes a fifth of the time, and differs by less than the rounding of the logits does.
_MAX_SUMMED_ENTRIES, _SAMPLE_STRIDE = 100_000, 4


@dataclass(frozen=True)
class Candidates:
    """[candidate], best first by `first`; or [query, candidate], padded with empty letters."""

    entries: LexiconIds  # ABSENT for a listed word that the model has not seen
    letters: Words
    head: Floats  # the head's log probability, among all entries of the length
    first: Floats  # the first stage's, likewise

    @classmethod
    def stack(cls, rows: Sequence["Candidates"]) -> "Candidates":
        entries, *others = zip(*(vars(row).values() for row in rows), strict=True)
        return cls(pad_and_stack(entries, ABSENT), *map(pad_and_stack, others))


@dataclass(frozen=True)
class Shortlist:
    candidates: Candidates
    tail: Hypotheses  # the next best entries, scored by their share of `rest`
    rest: float  # the total log probability of the entries past the shortlist
    summary: dict[str, float]  # features of the whole distribution


@dataclass(frozen=True)
class Unseen:
    """Listed words outside the lexicon."""

    letters: Words
    logits: Floats


class FirstStageRetriever:
    """Scores for the entries of one span."""

    def __init__(
        self,
        lexicon: Lexicon,
        span: slice,
        logits: Floats,
        words: Sequence[Postings],
        completions: Completions,
    ) -> None:
        self._lexicon, self._span, self._logits = lexicon, span, logits
        self._scores = HEAD_WEIGHT * logits
        if len(completions.entries):
            self._scores[completions.entries - span.start] += completions.strength
        word_weight = WORD_WEIGHT * (3 / max(len(words), 1)) ** 0.3
        for entries, weights, total in words:
            inside = slice(*entries.searchsorted([span.start, span.stop]).tolist())
            if inside.stop > inside.start:
                evidence = np.log1p(weights[inside] * (WORD_SCALE / (total + 10)))
                self._scores[entries[inside] - span.start] += word_weight * evidence

    def build_shortlist(
        self, entries: LexiconIds, unseen: Unseen | None, count: int | None
    ) -> Shortlist:
        """Select among the matching entries. The tail has `count` of them, or all that remain."""
        logits, scores = self._logits, self._scores
        is_filtered = len(entries) < len(scores)
        if is_filtered:
            indices = entries - self._span.start
            logits, scores = logits[indices], scores[indices]
        if unseen:
            logits = np.append(logits, unseen.logits)
            scores = np.append(scores, HEAD_WEIGHT * unseen.logits)

        best = select_top_indices(scores, SHORTLIST + (count or 0))
        if count is None:
            best = np.append(best, np.delete(np.arange(len(scores)), best))
        if unseen:
            chosen = np.append(entries, np.full(len(unseen.letters), ABSENT))[best]
            listed = unseen.letters.take(best - len(entries), mode="clip")
            letters = np.where(
                chosen == ABSENT, listed, self._lexicon.get_letters(chosen.clip(min=0))
            )
        else:
            letters = self._lexicon.get_letters(chosen := entries[best])
        short, past = best[:SHORTLIST], best[SHORTLIST:]
        top_logit, top = (float(a.max()) if len(a) else -20.0 for a in (self._logits, self._scores))
        remainder = _estimate_remainder(scores, short, top)
        if is_filtered or unseen:
            leaders = select_top_indices(self._scores, SHORTLIST)
            others = _estimate_remainder(self._scores, leaders, top)
        else:
            leaders, others = short, remainder
        total = _add_scores(others, self._scores[leaders], top)
        head_total = _add_scores(
            _estimate_remainder(self._logits, leaders, top_logit), self._logits[leaders], top_logit
        )
        summary = {
            "top_first": (top - total) / 2,
            "top_logit": top_logit / 8,
            "top_evidence": total / 8,
        }
        return Shortlist(
            Candidates(
                chosen[:SHORTLIST],
                letters[:SHORTLIST],
                logits[short] - head_total,
                scores[short] - total,
            ),
            Hypotheses(
                letters[SHORTLIST:],
                scores[past] - remainder,
                np.zeros(len(past), np.uint64),
                chosen[SHORTLIST:],
            ),
            max(remainder - total, NEGLIGIBLE),
            summary,
        )


def _add_scores(remainder: float, scores: Floats, top: float) -> float:
    """Return log_sum_exp of `remainder` and `scores`, or 0 if there are no scores."""
    if not len(scores):
        return 0.0
    return top + math.log(math.exp(remainder - top) + np.exp(scores - top).sum())


def _estimate_remainder(scores: Floats, excluded: Integers, top: float) -> float:
    """Estimate log_sum_exp of the scores whose indices are not `excluded`."""
    stride = 1 if len(scores) <= _MAX_SUMMED_ENTRIES else _SAMPLE_STRIDE
    shares = np.exp(scores[::stride] - top)
    shares[excluded[excluded % stride == 0] // stride] = 0
    return top + math.log(max(stride * float(shares.sum()), 1e-30))
