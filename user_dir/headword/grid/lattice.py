"""The candidates for one slot, as weighted arcs between its letter positions.

A known answer is an arc over the whole slot. A path of shorter arcs is an answer outside the
lexicon. One forward-backward pass sums over both kinds exactly.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headword.core.arrays import Floats, Integers, select_top_indices
from headword.grid.segments import ALPHABET, Codes, Segments

Probabilities = NDArray[np.float64]  # [position, letter]

ACTIVE_ARCS = 1500
_NEGLIGIBLE = -24.0  # nats
_STRAY_BREAK = -4.0  # for a break between words that the enumeration does not have


@dataclass(frozen=True)
class _Arcs:
    """Words of one length, each at several starts."""

    codes: Codes
    starts: Integers
    weights: Floats  # [word, start], as logarithms
    are_words: bool = True

    def compute_scores(self, logs: Floats) -> Floats:
        """Add the letters' log probabilities, [letter, position], to the weights."""
        scores = self.weights.copy()
        for position, letters in enumerate(self.codes.T):
            scores += logs[:, self.starts + position].take(letters, 0)
        return scores


class Lattice:
    def __init__(
        self,
        length: int,
        answers: Codes,
        log_probabilities: Floats,
        pieces: Sequence[Segments],
        unknown_probability: float,
        breaks: Sequence[int] | None,
    ) -> None:
        """`breaks` are the required word boundaries, or None if they are unknown."""
        self.length, self.unknown_probability = length, unknown_probability
        self._pieces = [arcs for part in pieces if (arcs := self._align_arcs(part, breaks))]
        # Normalize the paths of segments to the probability that the answer is unknown.
        spans = self._list_spans(self._pieces, [arcs.weights for arcs in self._pieces])
        self.scale_phrases(np.log(unknown_probability / _sum_path_weights(spans)[0, -1]))
        self._whole: list[_Arcs] = []
        self.add(answers, log_probabilities)

    def scale_phrases(self, nats: float) -> None:
        """Like `add`, it takes effect at the next `prune_arcs`."""
        for arcs in self._pieces:
            arcs.weights[:, arcs.starts == 0] += nats

    def add(self, answers: Codes, log_probabilities: Floats) -> None:
        self._whole.append(_Arcs(answers, np.zeros(1, np.int64), log_probabilities[:, None]))

    def prune_arcs(self, crossing: Probabilities) -> None:
        """Keep for `compute_message` only the arcs that are probable under these letters."""
        groups = self._pieces + self._whole
        logs = np.ascontiguousarray(np.log(crossing.T + 3e-4), np.float32)
        scores = [arcs.compute_scores(logs) for arcs in groups]
        paths = np.log(_sum_path_weights(self._list_spans(groups, scores)) + 1e-300)
        for arcs, arc_scores in zip(groups, scores, strict=True):
            arc_scores += (
                paths[0, arcs.starts] + paths[arcs.starts + arcs.codes.shape[1], -1] - paths[0, -1]
            )
        scores[0][:] = 0  # single letters are never pruned
        notable = np.concatenate([arc_scores[arc_scores > _NEGLIGIBLE] for arc_scores in scores])
        floor = (
            np.partition(notable, -ACTIVE_ARCS)[-ACTIVE_ARCS]
            if len(notable) > ACTIVE_ARCS
            else _NEGLIGIBLE
        )
        letters, sizes, spans, weights, are_words = [], [], [], [], []
        for arcs, arc_scores in zip(groups, scores, strict=True):
            words, indices = np.divmod(np.flatnonzero(arc_scores >= floor), arc_scores.shape[1])
            starts, size = arcs.starts[indices], arcs.codes.shape[1]
            letters.append(
                (arcs.codes[words] + ALPHABET * (starts[:, None] + np.arange(size))).ravel()
            )
            sizes.append(np.full(len(words), size))
            spans.append(starts * (self.length + 2) + size)
            weights.append(arcs.weights[words, indices])
            are_words.append(np.full(len(words), arcs.are_words))
        self._letters: Integers = np.concatenate(letters)  # each arc's, as position * 26 + letter
        self._sizes: Integers = np.concatenate(sizes)
        self._span_of: Integers = np.concatenate(spans)  # start * positions + stop
        self._weights, self._are_words = np.concatenate(weights), np.concatenate(are_words)
        self._firsts = np.cumsum(self._sizes) - self._sizes

    def compute_message(self, crossing: Probabilities) -> Probabilities:
        """Compute each letter's probability, given the crossings at all other positions."""
        weights, nodes = np.exp(self._compute_scores(crossing)), self.length + 1
        paths = _sum_path_weights(
            np.bincount(self._span_of, weights, nodes**2).reshape(nodes, nodes)
        )
        around = np.outer(paths[0] / paths[0, -1], paths[:, -1]).ravel()
        self._shares = weights * around[self._span_of]
        beliefs = np.bincount(self._letters, self._shares.repeat(self._sizes), crossing.size)
        message = beliefs.reshape(crossing.shape) / crossing
        result: Probabilities = message / message.sum(1, keepdims=True)
        return result

    @property
    def best_answer_share(self) -> float:
        """The probability of the best whole answer, as of the last `compute_message`."""
        return float(self._shares[self._sizes == self.length].max(initial=0))

    def find_best_phrases(self, crossing: Probabilities, count: int) -> list[str]:
        """Return the best paths of segments, as text. A fragment is joined to its neighbours."""
        scores, (starts, stops) = (
            self._compute_scores(crossing),
            np.divmod(self._span_of, self.length + 1),
        )
        totals = np.full((self.length + 1, count), -np.inf)  # of the best paths to each position
        totals[0, 0] = 0
        links = [([0], [0])]  # for each such path: its last arc, and the rank of the path before
        for stop in range(1, self.length + 1):
            arcs = np.flatnonzero((stops == stop) & (self._sizes < self.length))
            options = (scores[arcs, None] + totals[starts[arcs]]).ravel()
            best = select_top_indices(options, count)
            best = best[options[best] > -np.inf]
            totals[stop, : len(best)] = options[best]
            links.append((arcs[best // count].tolist(), (best % count).tolist()))
        letters = (self._letters % ALPHABET + ord("a")).astype(np.uint8).tobytes().decode()
        phrases = []
        for rank in range(len(links[-1][0])):
            text, stop, before_word = "", self.length, False
            while stop:
                arc, rank = links[stop][0][rank], links[stop][1][rank]
                first, size, is_word = self._firsts[arc], self._sizes[arc], self._are_words[arc]
                text = letters[first : first + size] + " " * int(is_word and before_word) + text
                stop, before_word = stop - size, is_word
            phrases.append(text)
        return phrases

    def compute_log_weights(self, answers: Codes) -> Probabilities:
        """Compute the log weights of whole answers, over the unpruned arcs."""
        differs = answers[:, self._letters // ALPHABET] != self._letters % ALPHABET
        rows, arcs = np.nonzero(~np.logical_or.reduceat(differs, self._firsts, 1))
        spans = np.zeros((len(answers), self.length + 1, self.length + 1))
        np.add.at(
            spans.reshape(len(answers), -1),
            (rows, self._span_of[arcs]),
            np.exp(self._weights[arcs], dtype=float),
        )
        weights: Probabilities = np.log(_sum_path_weights(spans)[:, 0, -1])
        return weights

    def _compute_scores(self, crossing: Probabilities) -> Probabilities:
        logs: Probabilities = np.add.reduceat(np.log(crossing).ravel()[self._letters], self._firsts)
        return self._weights + logs

    def _align_arcs(self, pieces: Segments, breaks: Sequence[int] | None) -> _Arcs | None:
        size = pieces.codes.shape[1]
        starts = np.arange(self.length - size + 1 if size < self.length or size == 1 else 0)
        for position in breaks or ():
            starts = starts[(position <= starts) | (starts + size <= position)]
        if not len(starts):
            return None
        edges = [0, *(breaks or ()), self.length]
        indices = np.where(starts == 0, 0, np.where(starts + size == self.length, 2, 1))
        weights = np.ascontiguousarray(pieces.weights[indices].T)
        if breaks is not None:
            weights[:, ~np.isin(starts, edges)] += _STRAY_BREAK
        return _Arcs(pieces.codes, starts, weights, pieces.are_words)

    def _list_spans(self, groups: Sequence[_Arcs], scores: Sequence[Floats]) -> NDArray[np.float64]:
        """[start, stop]: the total weight of the arcs between two positions."""
        spans = np.zeros((self.length + 1, self.length + 1))
        for arcs, arc_scores in zip(groups, scores, strict=True):
            top = float(arc_scores.max(initial=-500))
            totals = np.ones(len(arc_scores), np.float32) @ np.exp((arc_scores - top).clip(min=-80))
            spans[arcs.starts, arcs.starts + arcs.codes.shape[1]] += totals.astype(
                float
            ) * math.exp(top)
        return spans


def _sum_path_weights(spans: NDArray[Any]) -> NDArray[np.float64]:
    """The total weight of all paths between two positions: 1 + spans + spans squared, and so on."""
    paths: NDArray[np.float64] = np.linalg.inv(np.eye(spans.shape[-1]) - spans)
    return paths
