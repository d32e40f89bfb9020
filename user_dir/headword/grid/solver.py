"""`GridSolver`: fill a whole crossword."""

import os
import string
from collections.abc import Collection, Mapping, Sequence
from itertools import compress

import numpy as np

from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT, encode_words
from headword.core.text import extract_letters, normalize_text
from headword.decoding.network import EncodedClues
from headword.grid.fill import Fill, is_accepted
from headword.grid.lattice_builder import LatticeBuilder
from headword.grid.propagation import Beliefs
from headword.grid.puzzle import Entry, Puzzle, PuzzleFile
from headword.grid.readout import find_own_answers, read_cells
from headword.grid.rebuses import MAX_REBUS_LETTERS, CellMap, propose_rebuses
from headword.grid.repair import Repairer
from headword.grid.segments import ALPHABET, SegmentModel
from headword.grid.slots import Slot, build_slots, resolve_references
from headword.grid.verification import (
    WHOLE_GRID,
    Verification,
    needs_solver,
    select_cells,
    verify_letters,
)
from headword.io.glossaries import GlossarySource
from headword.io.word_lists import WordSource
from headword.ranking.pipeline import RankingPipeline
from headword.runtime.model import Model

# Each stage's rounds between prunings, and its exponent on incoming messages.
SCHEDULE = ((2, 0.3), (2, 0.5), (3, 0.7), (3, 0.85), (4, 1.0))
ROUNDS_AFTER_CHANGE = 4
REPAIRS, MOST_REPAIRED = 2, 24
CONFIDENCE_THRESHOLD = 0.95


class GridSolver:
    """Fills crosswords. One solver can serve several threads.

    model: a `gloss2head` directory from `headword export`; by default, the shipped model.
    The keywords are those of `Solver`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        words: WordSource | None = None,
        min_score: float | None = None,
        glossary: GlossarySource | None = None,
        encoding: str | None = None,
        allow_slurs: bool = False,
    ) -> None:
        opened = Model(
            model, words=words, min_score=min_score, glossary=glossary, encoding=encoding
        )
        if not isinstance(opened.predictor, RankingPipeline):
            raise HeadwordError("filling a grid needs a gloss2head model")
        self._model, self._tokenizer, self._pipeline = opened, opened.tokenizer, opened.predictor
        self._segment_model = SegmentModel(self._pipeline)
        self._builder = LatticeBuilder(opened, self._pipeline, self._segment_model, allow_slurs)

    def solve(self, puzzle: Puzzle, *, repair: bool = True) -> Fill:
        """Letters that the puzzle has already are kept, but only the setter's are taken as true."""
        texts = {
            cell: extract_letters(normalize_text(text)) for cell, text in puzzle.letters.items()
        }
        if unknown := puzzle.rebus_cells - puzzle.given:
            proposed = self._propose_rebuses(puzzle, texts, unknown)
            texts |= {cell: text for cell, text in proposed.items() if text}
        cell_map = CellMap(
            puzzle.layout.size,
            {n: len(text) for n, text in texts.items() if 1 < len(text) <= MAX_REBUS_LETTERS},
        )
        if not (slots := build_slots(puzzle, cell_map.expand)):
            raise HeadwordError("the grid has no entry that can be filled")
        encoded, beliefs = self._run_propagation(slots, cell_map, texts, puzzle.given)
        if repair:
            self._follow_references(puzzle, slots, beliefs)
        if repair and not self._model.words:
            self._repair(slots, encoded, beliefs)
        own_answers = find_own_answers(puzzle, cell_map, slots, beliefs)
        probabilities = beliefs.probabilities
        beliefs.decimate()
        codes = beliefs.probabilities.argmax(1)
        scored = read_cells(
            filter(puzzle.layout.is_open, range(puzzle.layout.size)),
            cell_map,
            {cell: (code, probabilities[cell, code]) for cell, code in enumerate(codes.tolist())},
        )
        letters = {cell: text for cell, (text, _) in scored.items()} | dict(puzzle.letters)
        confidence = {
            cell: 1.0
            if cell in puzzle.given
            else probability
            if is_accepted(letters[cell], text)
            else 1 - probability
            for cell, (text, probability) in scored.items()
        }
        return Fill(puzzle, letters, confidence, self._find_unlisted(slots, letters), own_answers)

    def verify(self, source: PuzzleFile, scope: str = WHOLE_GRID) -> Verification:
        """Check the user's letters in `grid`, `17A` or `17A:3`, against the file's solution or,
        where it has none, the solver's."""
        cells = select_cells(source.puzzle, scope)
        fill = self.solve(source.puzzle) if needs_solver(source, cells) else None
        return verify_letters(source, cells, fill)

    def _run_propagation(
        self,
        slots: Sequence[Slot],
        cell_map: CellMap,
        texts: Mapping[int, str],
        given: Collection[int],
    ) -> tuple[EncodedClues, Beliefs]:
        encoded, lattices = self._builder.build_lattices(slots)
        beliefs = Beliefs(cell_map.size, [slot.cells for slot in slots], lattices)
        for cell, text in texts.items():
            codes = zip(
                cell_map.expand([cell]), map(string.ascii_lowercase.find, text), strict=False
            )
            known = {part: code for part, code in codes if code >= 0}
            (beliefs.fix_cell if cell in given else beliefs.add_evidence)(known)
        _run_schedule(beliefs, range(len(slots)))
        return encoded, beliefs

    def _propose_rebuses(
        self, puzzle: Puzzle, texts: Mapping[int, str], cells: frozenset[int]
    ) -> dict[int, str]:
        slots, size = build_slots(puzzle), puzzle.layout.size
        probabilities = np.full((size, ALPHABET), 1 / ALPHABET)
        if plain := [slot for slot in slots if cells.isdisjoint(slot.cells)]:
            _, beliefs = self._run_propagation(plain, CellMap(size, {}), texts, puzzle.given)
            probabilities = beliefs.probabilities
        return propose_rebuses(
            slots,
            cells,
            probabilities,
            lambda queries: self._builder.compute_distributions(queries)[1],
        )

    def _find_unlisted(self, slots: Sequence[Slot], letters: Mapping[int, str]) -> tuple[str, ...]:
        """A grid is filled even where no listed word fits its crossings."""
        if not self._model.words:
            return ()
        answers = ["".join(letters.get(cell, "") for cell in slot.cells) for slot in slots]
        words = encode_words(extract_letters(normalize_text(answer)) for answer in answers)
        is_unlisted = self._model.words.lexicon.find(words) == ABSENT
        if self._model.glossary:
            is_unlisted &= ~np.isin(words, self._model.glossary.letters)
        return tuple(compress(answers, is_unlisted))

    def _follow_references(self, puzzle: Puzzle, slots: list[Slot], beliefs: Beliefs) -> None:
        probabilities, lexicon = beliefs.probabilities, self._pipeline.lexicon

        def get_answer(entry: Entry) -> str | None:
            entry_probabilities = probabilities[list(entry.cells)]
            letters = "".join(
                string.ascii_lowercase[code] for code in entry_probabilities.argmax(1)
            )
            [known] = lexicon.find(encode_words([letters]))
            is_sure = entry_probabilities.max(1).prod() > 0.5
            return None if not is_sure else letters if known == ABSENT else lexicon.displays[known]

        resolved = {n: resolve_references(slot, puzzle, get_answer) for n, slot in enumerate(slots)}
        if changed := [n for n, slot in resolved.items() if slot != slots[n]]:
            for n, lattice in zip(
                changed,
                self._builder.build_lattices([resolved[n] for n in changed])[1],
                strict=True,
            ):
                beliefs.lattices[n] = lattice
            beliefs.prune_arcs(changed)
            beliefs.propagate(ROUNDS_AFTER_CHANGE)

    def _repair(self, slots: list[Slot], encoded: EncodedClues, beliefs: Beliefs) -> None:
        repairer = Repairer(self._tokenizer, self._segment_model, slots, encoded)
        for _ in range(REPAIRS):
            if doubtful := _find_doubtful(beliefs)[:MOST_REPAIRED]:
                repairer.repair(beliefs, doubtful)
                beliefs.prune_arcs(doubtful)
                beliefs.propagate(ROUNDS_AFTER_CHANGE)


def _run_schedule(beliefs: Beliefs, slots: Sequence[int]) -> None:
    for rounds, beliefs.trust in SCHEDULE:
        beliefs.prune_arcs(slots)
        beliefs.propagate(rounds)
        slots = _find_doubtful(beliefs, 0.9999)


def _find_doubtful(beliefs: Beliefs, below: float = CONFIDENCE_THRESHOLD) -> list[int]:
    """Return the slots with no confident answer, in ascending order of confidence."""
    shares = [lattice.best_answer_share for lattice in beliefs.lattices]
    return [slot for slot in np.argsort(shares, kind="stable").tolist() if shares[slot] < below]
