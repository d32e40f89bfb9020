"""The base of every architecture of the task `definition_modeling`."""

import hashlib
from typing import Any

import numpy as np
from torch import Tensor

from headword.core.lexicon import ABSENT, Lexicon
from headword.decoding.hypotheses import Predictor
from headword.plugin.encoders import ClueEncoder
from headword.plugin.models.base import (
    HeadwordModel,
    encode_fingerprint,
    is_same_fingerprint,
)
from headword.plugin.models.finetuning import load_with_new_answers
from headword.plugin.models.torch_network import TorchNetwork
from headword.ranking.assembly import PredictorBuilder


class DefinitionModel(HeadwordModel):
    task_name = "definition_modeling"
    encoder: ClueEncoder

    def build_predictor(self, task: Any, beam: int | None = None) -> Predictor:
        builder = PredictorBuilder(TorchNetwork(self), task.prepared, task.candidates, beam)
        return self.assemble_predictor(task, builder)

    def assemble_predictor(self, task: Any, builder: PredictorBuilder) -> Predictor:
        raise NotImplementedError

    def compute_fingerprint(self, prepared: Any, lexicon: Lexicon | None = None) -> Tensor:
        """A model that has a vector for each answer depends on the lexicon too."""
        digest = prepared.vocabulary_hash
        if hasattr(self, "head"):
            digest = hashlib.sha256(digest + (lexicon or prepared.lexicon).lines).digest()
        return encode_fingerprint(digest)

    def migrate_state(self, state_dict: dict[str, Tensor], prepared: Any) -> dict[str, Tensor]:
        """The checkpoint may come from a directory that this one extends with --vocab-from."""
        for generation in range(prepared.generations.max()):
            ancestor = prepared.lexicon.select_subset(
                np.flatnonzero(prepared.generations <= generation)
            )
            expected = self.compute_fingerprint(prepared, ancestor)
            if is_same_fingerprint(state_dict["fingerprint"], expected):
                entries = self.head.lexicon.find_ids(ancestor)
                return load_with_new_answers(self, prepared, state_dict, entries[entries != ABSENT])
        return super().migrate_state(state_dict, prepared)
