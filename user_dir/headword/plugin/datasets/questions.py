"""Batches of questions, read from fairseq's memory-mapped files as they are needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from headword.cloze.batch import make_batch
from headword.cloze.features import Question
from headword.core.alphabet import END, SPECIAL_SYMBOLS
from headword.core.arrays import Integers
from headword.data.cloze_directory import Entry
from headword.plugin.datasets.clues import LineDataset

_SIZE_JITTER = 0.15


class QuestionDataset(LineDataset):
    """A split of a prepared directory. Each line is `document ||| query`."""

    def __init__(self, lines: Any, entries: Sequence[Entry], answers: list[int], task: Any) -> None:
        """`answers` are token ids in the target dictionary."""
        super().__init__(lines, lines.sizes.astype(np.int64))
        self.answers, self.task, self.epoch = answers, task, 0
        _, self.documents = np.unique([entry.document for entry in entries], return_inverse=True)
        self.document_sizes = np.array([entry.document_words for entry in entries])

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def ordered_indices(self) -> Integers:
        """Sort by size, with jitter when training, and keep a document's questions together."""
        rows, sizes = super().ordered_indices(), self.document_sizes.astype(np.float64)
        if self.shuffled:
            sizes *= 1 + _SIZE_JITTER * np.random.random(len(self))[self.documents]
        return rows[np.lexsort((self.documents[rows], sizes[rows]))]

    def collater(self, rows: Sequence[int]) -> dict[str, Any]:
        if not (batch := super().collater(rows)):
            return batch
        vocabulary, questions = self.task.vocabulary, []
        for row, line in zip(rows, batch["net_input"]["src_tokens"].numpy(), strict=True):
            position = self.document_sizes[row]
            questions.append(
                Question.from_text(
                    line[:position], line[position + 1 : self.sizes[row] - 1], vocabulary
                )
            )
        # Seeded by the rows, so that a resumed run shuffles entities as an uninterrupted one does.
        shuffles = self.shuffled and self.task.shuffles_entities
        rng = np.random.default_rng([self.epoch, *rows]) if shuffles else None
        reading = make_batch(questions, vocabulary, self.task.uses_features, rng)
        written = [(question.written - vocabulary.first_entity).tolist() for question in questions]
        numbers = [self.answers[row] - len(SPECIAL_SYMBOLS) for row in rows]
        golds = [
            entity_ids.index(n) if n in entity_ids else -1
            for entity_ids, n in zip(written, numbers, strict=True)
        ]
        return batch | {
            "ntokens": int(self.sizes[rows].sum()),
            "reading": {name: torch.from_numpy(array) for name, array in reading.items()},
            "written": written,
            "target": torch.tensor([[self.answers[row], END] for row in rows]),
            "golds": torch.tensor(golds),
        }
