"""The base criterion of the `retrieval_*` architectures, for extensions."""

from typing import Any

import numpy as np
from torch import Tensor

from headword.core.lexicon import ABSENT, LexiconIds
from headword.plugin.criterions.base import RowCriterion


class RetrievalCriterion(RowCriterion):
    """Any registered subclass fits the `retrieval_*` architectures."""

    in_bits = False
    mixes_lengths = True  # or else the answers of a batch have one length

    def loss(self, head: Any, clues: Tensor, golds: LexiconIds) -> Tensor:
        """Return the sum over a batch. `clues` are unit vectors, and `golds` their answers'
        entries."""
        raise NotImplementedError

    def compute_loss(self, model: Any, sample: dict[str, Any]) -> dict[str, Tensor]:
        """An answer that has no vector adds no loss."""
        clues = model.head(model.encoder(sample["net_input"]["src_tokens"]).summary).float()
        golds = model.head_ids[sample["answer_ids"].cpu().numpy()]
        if not len(known := np.flatnonzero(golds != ABSENT)):
            return {"loss": 0 * clues.sum()}
        return {"loss": self.loss(model.head, clues[known], golds[known])}
