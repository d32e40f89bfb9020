"""Beam search over letters, for many clues at once and with no Python work per hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from headword.core.alphabet import AFTER_BREAK, BYTE_OF_CODE, CODE_OF_BYTE, END, JOINED, LETTERS
from headword.core.arrays import ONE, Bits, Floats, Integers
from headword.core.automaton import advance_states, build_automaton
from headword.core.lexicon import ABSENT
from headword.core.limits import MAX_ANSWER_LETTERS
from headword.core.pattern import Pattern
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import UNKNOWN_LENGTH, EncodedClues
from headword.decoding.trie import OUTSIDE, TrieBatch

HYPOTHESIS_BATCH_SIZE = 512  # bounds memory, and keeps the decoder's state in the CPU cache
_PRUNED_SCORE = np.float32(-np.inf)
_EPSILON = np.float32(1e-30)  # keeps every letter's probability above zero


def run_beam_search(
    encoded: EncodedClues,
    clues: Integers,
    patterns: Sequence[Pattern],
    tries: TrieBatch,
    beam: int,
    outside_penalties: NDArray[np.float64],
) -> list[Hypotheses]:
    """Return the best `beam` distinct hypotheses for each of `clues`, under its pattern and trie.

    A hypothesis that leaves the trie incurs its row's penalty once. An infinite penalty confines
    the search to the trie.
    """
    order = np.argsort([pattern.length or 0 for pattern in patterns], kind="stable")
    found: dict[int, Hypotheses] = {}
    step = max(1, HYPOTHESIS_BATCH_SIZE // beam)
    for start in range(0, len(order), step):
        rows = order[start : start + step]
        search = _Search([patterns[n] for n in rows.tolist()], tries, beam, outside_penalties[rows])
        answers = search.run(encoded, clues[rows], tries.roots[rows])
        found.update(zip(rows.tolist(), answers, strict=True))
    return [found[row] for row in range(len(order))]


@dataclass
class _Beam:
    """Arrays of [row, hypothesis, ...], padded with pruned hypotheses."""

    scores: Floats
    parents: Integers
    symbols: Integers
    nodes: Integers
    states: Bits
    codes: NDArray[np.uint8]  # [..., letter]
    break_probabilities: Floats  # [..., letter]
    letters_left: NDArray[np.int8]  # [..., code], with no codes unless a row is an anagram

    def select_rows(self, rows: NDArray[np.bool_]) -> "_Beam":
        return _Beam(*(getattr(self, array.name)[rows] for array in fields(self)))


class _Search:
    def __init__(
        self,
        patterns: Sequence[Pattern],
        tries: TrieBatch,
        beam: int,
        penalties: NDArray[np.float64],
    ) -> None:
        self.patterns, self.tries, self.width = patterns, tries, beam
        self.penalties = penalties.astype(np.float32)[:, None]
        automata = [build_automaton(pattern) for pattern in patterns]
        self.cell_takes = np.stack([automaton.cell_takes for automaton in automata])
        self.star_takes = np.stack([automaton.star_takes for automaton in automata])
        self.accepts = np.stack([automaton.accepts for automaton in automata])
        self.lengths = np.array([pattern.length or 0 for pattern in patterns])
        self.break_masks = np.array([pattern.break_mask for pattern in patterns], np.uint64)
        self.word_counts = np.array([pattern.words or 0 for pattern in patterns])
        self.finished: list[tuple[Integers, Hypotheses]] = []
        self.best_finished = np.full((len(patterns), 0), _PRUNED_SCORE)

    def run(self, encoded: EncodedClues, clues: Integers, roots: Integers) -> list[Hypotheses]:
        rows = np.arange(len(clues))
        beam = _Beam(
            scores=np.zeros((len(rows), 1), np.float32),
            parents=clues[:, None],
            symbols=np.full((len(rows), 1), END),
            nodes=roots[:, None],
            states=np.ones((len(rows), 1), np.uint64),
            codes=np.zeros((len(rows), 1, 0), np.uint8),
            break_probabilities=np.zeros((len(rows), 1, 0), np.float32),
            letters_left=self._mask_anagram_letters()[:, None],
        )
        state = None
        for position in range(MAX_ANSWER_LETTERS + 1):
            lengths = self.lengths[rows]
            remaining = np.where(lengths, 1 + lengths - position, UNKNOWN_LENGTH)
            probabilities, state = encoded.step(
                state, clues[rows], beam.parents, beam.symbols, remaining
            )
            floor = self._end_open_lengths(rows, beam, probabilities, position)
            beam = self._extend(rows, beam, probabilities, position, floor)
            # A known length needs no end symbol, and so no further step.
            complete = lengths == position + 1
            if complete.any():
                self._finish(rows, beam, np.where(complete[:, None], beam.scores, _PRUNED_SCORE))
            going = ~complete & (beam.scores > _PRUNED_SCORE).any(1)
            if not going.any():
                break
            if not going.all():
                rows, beam = rows[going], beam.select_rows(going)
        return self._collect_results()

    def _mask_anagram_letters(self) -> NDArray[np.int8]:
        codes = len(LETTERS) * any(pattern.anagram for pattern in self.patterns)
        left = np.full((len(self.patterns), codes), MAX_ANSWER_LETTERS, np.int8)
        for row, pattern in enumerate(self.patterns):
            if pattern.anagram:
                fodder = CODE_OF_BYTE[list(pattern.anagram.encode())]
                left[row] = np.bincount(fodder, minlength=codes)
        return left

    def _end_open_lengths(
        self, rows: Integers, beam: _Beam, probabilities: Floats, position: int
    ) -> Floats:
        """Finalize the hypotheses that may end here. Return each row's pruning threshold."""
        is_open = self.lengths[rows, None] == 0
        if not is_open.any():
            return np.full((len(rows), 1), _PRUNED_SCORE)
        scores = beam.scores + np.log(probabilities[..., END] + _EPSILON)
        leaves = (beam.nodes != OUTSIDE) & ~self.tries.ends_word[beam.nodes]
        scores -= np.where(leaves, self.penalties[rows], 0)
        scores[~is_open | (beam.states & self.accepts[rows, position, None] == 0)] = _PRUNED_SCORE
        self._finish(rows, beam, scores)
        ended = np.full((len(self.patterns), scores.shape[1]), _PRUNED_SCORE)
        ended[rows] = scores
        self.best_finished = np.sort(np.hstack([self.best_finished, ended]))[:, -self.width :]
        if self.best_finished.shape[1] < self.width:
            return np.full((len(rows), 1), _PRUNED_SCORE)
        return self.best_finished[rows, :1]

    def _extend(
        self, rows: Integers, beam: _Beam, probabilities: Floats, position: int, floor: Floats
    ) -> _Beam:
        joined, broken = probabilities[..., JOINED], probabilities[..., AFTER_BREAK]
        letter_probabilities = joined + broken
        if (masks := self.break_masks[rows, None, None]).any():
            dictated = np.where(masks >> np.uint64(position) & ONE, broken, joined)
            letter_probabilities = np.where(masks, dictated, letter_probabilities)
        scores = (
            np.log(letter_probabilities + _EPSILON) + beam.scores[..., None]
        )  # [row, hypothesis, code]

        cell_takes, star_takes = self.cell_takes[rows, position], self.star_takes[rows, position]
        unfit = (beam.states & star_takes[:, None] == 0)[..., None]
        if unfit.any():
            unfit = unfit & (beam.states[..., None] & cell_takes[:, None] == 0)
            np.copyto(scores, _PRUNED_SCORE, where=unfit)
        if beam.letters_left.size:
            np.copyto(scores, _PRUNED_SCORE, where=beam.letters_left <= 0)
        leaves = np.where(beam.nodes == OUTSIDE, 0, ~self.tries.child_letters[beam.nodes])
        scores -= np.where(_unpack_bits(leaves), self.penalties[rows, None], 0)

        scores = scores.reshape(len(rows), -1)
        width = max(1, min(self.width, int(np.count_nonzero(scores > floor, axis=1).max())))
        chosen = np.argpartition(scores, -width, axis=1)[:, -width:]
        scores = np.take_along_axis(scores, chosen, 1)
        slots, codes = np.divmod(chosen, len(LETTERS))
        row = np.arange(len(rows))[:, None]

        break_probabilities = broken[row, slots, codes] / (
            letter_probabilities[row, slots, codes] + _EPSILON
        )
        letters_left = beam.letters_left[row, slots]
        if letters_left.size:
            letters_left[row, np.arange(width), codes] -= 1
        return _Beam(
            scores=np.where(scores > floor, scores, _PRUNED_SCORE),
            parents=row * beam.scores.shape[1] + slots,
            symbols=codes + JOINED.start,
            nodes=self.tries.find_child(beam.nodes[row, slots], codes),
            states=advance_states(
                beam.states[row, slots], cell_takes[row, codes], star_takes[:, None]
            ),
            codes=np.dstack([beam.codes[row, slots], codes.astype(np.uint8)]),
            break_probabilities=np.dstack(
                [beam.break_probabilities[row, slots], break_probabilities]
            ),
            letters_left=letters_left,
        )

    def _finish(self, rows: Integers, beam: _Beam, scores: Floats) -> None:
        row, slot = np.nonzero(scores > _PRUNED_SCORE)
        if len(row):
            letters = BYTE_OF_CODE[beam.codes[row, slot]]
            breaks = _select_best_breaks(
                beam.break_probabilities[row, slot], self.word_counts[rows[row]]
            )
            words = letters.view(f"S{letters.shape[1]}")[:, 0]
            ids = np.full(len(row), ABSENT)
            self.finished.append((rows[row], Hypotheses(words, scores[row, slot], breaks, ids)))

    def _collect_results(self) -> list[Hypotheses]:
        owners = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in self.finished)])
        answers = Hypotheses.concatenate([answers for _, answers in self.finished])
        order = np.lexsort((-answers.scores, owners))
        bounds = np.searchsorted(owners[order], np.arange(len(self.patterns) + 1)).tolist()
        return [answers.take(order[start:stop][: self.width]) for start, stop in pairwise(bounds)]


def _unpack_bits(letter_sets: Bits) -> NDArray[np.bool_]:
    """[...] sets of letter codes to [..., code] flags."""
    octets = letter_sets.astype("<u8")[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=len(LETTERS), bitorder="little").view(bool)


def _select_best_breaks(probabilities: Floats, word_counts: Integers) -> Bits:
    """Break probabilities [answer, letter] to bit masks. A word count of 0 is unconstrained."""
    probabilities = probabilities[:, 1:]
    is_break = probabilities > 0.5
    if word_counts.any():
        ranks = np.argsort(np.argsort(-probabilities))
        is_break = np.where(word_counts[:, None], ranks < word_counts[:, None] - 1, is_break)
    masks: Bits = (
        is_break * (ONE << np.arange(1, probabilities.shape[1] + 1, dtype=np.uint64))
    ).sum(1)
    return masks
