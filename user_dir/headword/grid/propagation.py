"""Belief propagation between a grid's slots and its cells."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from headword.core.arrays import Integers
from headword.grid.lattice import Lattice, Probabilities
from headword.grid.puzzle import Cells
from headword.grid.segments import ALPHABET

FLOOR = 1e-6  # the minimum letter probability, since a theme or a rebus may break any entry
DAMPING = 0.3
_EVIDENCE_LOG_ODDS = 6.5  # a typed letter is wrong about one time in 28
_DECIMATION_THRESHOLD = 0.98
_CONVERGENCE_TOLERANCE = 0.01  # nats


class Beliefs:
    def __init__(self, size: int, cells: Sequence[Cells], lattices: list[Lattice]) -> None:
        self.cells, self.lattices = [np.array(slot_cells) for slot_cells in cells], lattices
        self.outgoing_messages = [
            np.zeros((len(slot_cells), ALPHABET)) for slot_cells in cells
        ]  # log messages from each slot
        self.incoming_messages = [
            np.full((len(slot_cells), ALPHABET), np.inf) for slot_cells in cells
        ]
        self._totals = np.zeros((size, ALPHABET))
        self.trust = 1.0  # an exponent on the incoming messages
        self._fixed = np.ones((size, ALPHABET))
        self._evidence = np.zeros((size, ALPHABET))  # log odds

    def add_evidence(self, letters: Mapping[int, int]) -> None:
        for cell, letter in letters.items():
            self._evidence[cell, letter] = _EVIDENCE_LOG_ODDS

    def fix_cell(self, letters: Mapping[int, int]) -> None:
        for cell, letter in letters.items():
            self._fixed[cell] = np.arange(ALPHABET) == letter

    @property
    def probabilities(self) -> Probabilities:
        """[cell, letter]"""
        return _normalize_rows(self._totals + self._evidence, self._fixed)

    def get_incoming_messages(self, slot: int, has_evidence: bool = True) -> Probabilities:
        """Return the product of the other slots' messages to this slot's cells."""
        cells = self.cells[slot]
        logs = self.trust * (self._totals[cells] - self.outgoing_messages[slot])
        logs += self._evidence[cells] * has_evidence
        return _normalize_rows(logs, self._fixed[cells]) + FLOOR**2

    def decode_without_evidence(self, slot: int) -> tuple[Integers, Probabilities]:
        """Return the slot's best letters, and their probabilities, if its own cells were empty."""
        lattice, crossing = self.lattices[slot], self.get_incoming_messages(slot, False)
        lattice.prune_arcs(crossing)
        marginals = current = _multiply_rows(lattice.compute_message(crossing), crossing)
        # Fixing one doubtful letter at a time keeps the letters of one answer together.
        for _ in range(len(crossing)):
            if (confidence := current.max(1)).min() >= _DECIMATION_THRESHOLD:
                break
            position = np.where(confidence < _DECIMATION_THRESHOLD, confidence, 0).argmax()
            crossing[position] = (np.arange(ALPHABET) == current[position].argmax()) + FLOOR**2
            current = _multiply_rows(lattice.compute_message(crossing), crossing)
        self.prune_arcs([slot])
        codes = current.argmax(1)
        return codes, marginals[np.arange(len(codes)), codes]

    def prune_arcs(self, slots: Iterable[int]) -> None:
        for slot in slots:
            self.lattices[slot].prune_arcs(self.get_incoming_messages(slot))
            self.incoming_messages[slot][:] = np.inf

    def propagate(self, rounds: int) -> None:
        for _ in range(rounds):
            for slot, lattice in enumerate(self.lattices):
                crossing = self.get_incoming_messages(slot)
                heard = np.log(crossing + 1e-4)
                if np.abs(heard - self.incoming_messages[slot]).max() < _CONVERGENCE_TOLERANCE:
                    continue
                sent = np.log(lattice.compute_message(crossing) + FLOOR)
                if self.outgoing_messages[slot].any():
                    sent += DAMPING * (self.outgoing_messages[slot] - sent)
                if np.abs(sent - self.outgoing_messages[slot]).max() < 10 * _CONVERGENCE_TOLERANCE:
                    self.incoming_messages[slot] = heard
                np.add.at(self._totals, self.cells[slot], sent - self.outgoing_messages[slot])
                self.outgoing_messages[slot] = sent

    def decimate(self) -> None:
        """Fix cells in order of confidence, so that each slot's letters form one answer."""
        while (is_free := self._fixed.sum(1) > 1).any():
            probabilities = self.probabilities
            confidence = np.where(is_free & self._totals.any(1), probabilities.max(1), 2 * is_free)
            doubtful = np.sort(confidence[is_free & (confidence < _DECIMATION_THRESHOLD)])
            bar = doubtful[-1 - len(doubtful) // 4] if len(doubtful) else _DECIMATION_THRESHOLD
            chosen = np.flatnonzero(confidence >= bar)
            self.fix_cell(dict(zip(chosen, probabilities[chosen].argmax(1), strict=True)))
            self.propagate(2)


def _normalize_rows(logs: Probabilities, allowed: Probabilities) -> Probabilities:
    weights = np.exp((logs - logs.max(1, keepdims=True)).clip(min=-200)) * allowed
    probabilities: Probabilities = weights / weights.sum(1, keepdims=True)
    return probabilities


def _multiply_rows(first: Probabilities, second: Probabilities) -> Probabilities:
    product: Probabilities = first * second / (first * second).sum(1, keepdims=True)
    return product
