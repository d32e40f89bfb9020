"""Rescore the out-of-lexicon candidates of doubtful slots.

Candidates come from decoding under the crossing letters, and from the lattice's best phrases. Each
is scored by the decoder, by its similarity to the clue, and by its word bigrams.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from headword.core.alphabet import AFTER_BREAK, JOINED, LETTERS
from headword.core.arrays import Floats, Integers
from headword.core.lexicon import ABSENT, Words, encode_words
from headword.core.text import extract_letters
from headword.core.tokenizers import ClueTokenizer
from headword.decoding.beam_search import run_beam_search
from headword.decoding.hypotheses import Hypotheses
from headword.decoding.network import ANSWER_TEXT, COSINE_SCALE, EncodedClues
from headword.decoding.trie import TrieBatch
from headword.grid.lattice import Lattice, Probabilities
from headword.grid.propagation import Beliefs
from headword.grid.segments import ALPHABET, SegmentModel, encode_letters
from headword.grid.slots import Slot

BEAM, SPELLINGS, PHRASES = 12, 4, 16
# Fitted by maximum likelihood on the doubtful slots of valid grids. The features are in `repair`.
WEIGHTS = np.array([0.4, 0.5, 0.76, 0.85, -0.68, -0.57, -0.6])
UNWEIGHTED = -1.9  # nats: the penalty of unknown answers that were not rescored


class _CrossingScorer:
    """The decoder, with each letter's probability multiplied by that of its cell."""

    def __init__(self, encoded: EncodedClues, crossings: dict[int, Probabilities]) -> None:
        self._encoded, self._crossings = encoded, crossings

    @property
    def vectors(self) -> Floats:
        return self._encoded.vectors

    def step(
        self,
        state: object,
        clues: Integers,
        parents: Integers,
        symbols: Integers,
        remaining: Integers,
    ) -> tuple[Floats, object]:
        probabilities, state = self._encoded.step(state, clues, parents, symbols, remaining)
        weights = np.zeros((len(clues), 1, len(LETTERS)), np.float32)
        for row, (clue, left) in enumerate(zip(clues.tolist(), remaining.tolist(), strict=True)):
            weights[row, 0, -ALPHABET:] = self._crossings[clue][1 - left]
        probabilities[..., JOINED] *= weights
        probabilities[..., AFTER_BREAK] *= weights
        return probabilities, state


class Repairer:
    """Holds the state for one puzzle, so that no candidate is scored twice."""

    def __init__(
        self,
        tokenizer: ClueTokenizer,
        segment_model: SegmentModel,
        slots: Sequence[Slot],
        encoded: EncodedClues,
    ) -> None:
        self._tokenizer, self._segment_model, self._encoded = tokenizer, segment_model, encoded
        self._slots = slots
        self._repaired: set[int] = set()
        self._weighed: set[tuple[int, str]] = set()

    def repair(self, beliefs: Beliefs, doubtful: list[int]) -> None:
        crossings = {slot: beliefs.get_incoming_messages(slot) for slot in doubtful}
        spelled = self._search(_CrossingScorer(self._encoded, crossings), doubtful, None)
        proposals = {
            slot: self._propose_changes(slot, beliefs.lattices[slot], crossings[slot], answers)
            for slot, answers in zip(doubtful, spelled, strict=True)
        }
        if not (slots := [slot for slot in doubtful if proposals[slot]]):
            return
        rescored = self._search(self._encoded, slots, [encode_words(proposals[n]) for n in slots])
        texts = [self._tokenizer.encode(text) for n in slots for text in proposals[n].values()]
        vectors = iter(
            self._segment_model.network.encode(texts, [ANSWER_TEXT] * len(texts)).vectors
        )
        for slot, answers in zip(slots, rescored, strict=True):
            lattice, spelling, slot_proposals = (
                beliefs.lattices[slot],
                dict(answers.items()),
                proposals[slot],
            )
            clue = self._encoded.vectors[slot] * bool(self._slots[slot].query.clue)
            codes, unknown = (
                encode_letters(encode_words(slot_proposals), lattice.length),
                np.log(lattice.unknown_probability),
            )
            features = np.column_stack(
                [
                    lattice.compute_log_weights(codes)
                    - unknown
                    - UNWEIGHTED * (slot in self._repaired),
                    [spelling.get(letters, -100) for letters in slot_proposals],
                    [COSINE_SCALE * next(vectors) @ clue for _ in slot_proposals],
                    [
                        self._segment_model.score_familiarity(text)
                        for text in slot_proposals.values()
                    ],
                    [text.count(" ") for text in slot_proposals.values()],
                    np.full(len(slot_proposals), lattice.length),
                    np.ones(len(slot_proposals)),
                ]
            )
            if slot not in self._repaired:
                self._repaired.add(slot)
                lattice.scale_phrases(UNWEIGHTED)
            lattice.add(codes, (unknown + (features @ WEIGHTS).clip(max=0)).astype(np.float32))

    def _propose_changes(
        self, slot: int, lattice: Lattice, crossing: Probabilities, spelled: Hypotheses
    ) -> dict[str, str]:
        """Map the letters of each new candidate to its text."""
        lexicon, pattern = self._segment_model.lexicon, self._slots[slot].query.pattern
        phrases = lattice.find_best_phrases(crossing, 3 * PHRASES)
        matching = lexicon.find_matching(pattern) if pattern.breaks else ()
        proposed: dict[str, str] = {}
        for texts, most in (
            (phrases, PHRASES),
            (spelled.look_up(lexicon).format_displays(lexicon, pattern), SPELLINGS),
        ):
            firsts: dict[str, str] = {}
            for text in texts:
                firsts.setdefault(extract_letters(text), text.lower())
            entries = lexicon.find(encode_words(firsts))
            # An enumeration excludes a solid entry such as KNICKKNACK (5-5) from the lattice.
            is_unknown = ~np.isin(entries, matching) if pattern.breaks else entries == ABSENT
            for letters in list(compress(firsts, is_unknown))[:most]:
                if letters.isalpha() and (slot, letters) not in self._weighed:
                    self._weighed.add((slot, letters))
                    proposed[letters] = firsts[letters]
        return proposed

    def _search(
        self, encoded: EncodedClues, slots: list[int], among: list[Words] | None
    ) -> list[Hypotheses]:
        """Run an open search, or score the words given for each slot."""
        patterns = [self._slots[slot].query.pattern for slot in slots]
        tries = TrieBatch.from_words(among or [encode_words([])] * len(slots))
        beam, penalty = (PHRASES + SPELLINGS, np.inf) if among else (BEAM, 0)
        return run_beam_search(
            encoded, np.array(slots), patterns, tries, beam, np.full(len(slots), penalty)
        )
