"""The criteria of the `retrieval_*` architectures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor
from torch.nn import functional

from headword.core.lexicon import LexiconIds
from headword.plugin.criteria import RetrievalCriterion
from headword.plugin.models.base import define_option


@register_criterion("answer_softmax", dataclass=FairseqDataclass)
class SoftmaxCriterion(RetrievalCriterion):
    """Cross-entropy over all the answers of the gold's length."""

    in_bits, mixes_lengths = True, False

    def loss(self, head: Any, clues: Tensor, golds: LexiconIds) -> Tensor:
        length = int(head.lexicon.lengths[golds[0]])
        indices = torch.from_numpy(golds - head.lexicon.get_length_range(length).start).to(
            clues.device
        )
        return functional.cross_entropy(
            head.logits(clues, length).float(), indices, reduction="sum"
        )


@register_criterion("cosine", dataclass=FairseqDataclass)
class CosineCriterion(RetrievalCriterion):
    """Cosine distance. The answer vectors are detached, or they would collapse to a point."""

    def loss(self, head: Any, clues: Tensor, golds: LexiconIds) -> Tensor:
        distances: Tensor = 1 - (clues * head.vectors_of(golds).detach()).sum(1)
        return distances.sum()


@dataclass
class RankConfig(FairseqDataclass):
    margin: float = define_option(0.1, "cosine by which the answer must beat a random other one")


@register_criterion("rank", dataclass=RankConfig)
class RankCriterion(RetrievalCriterion):
    """Parry's equation 1, whose `cos` is a distance: with similarities the signs are reversed."""

    def __init__(self, task: Any, margin: float) -> None:
        super().__init__(task)
        self.margin = margin

    def loss(self, head: Any, clues: Tensor, golds: LexiconIds) -> Tensor:
        size = len(head.lexicon)
        negatives = (golds + torch.randint(1, max(size, 2), golds.shape).numpy()) % size
        right, wrong = head.vectors_of(np.concatenate([golds, negatives])).chunk(2)
        return functional.relu(self.margin + (clues * (wrong - right)).sum(1)).sum()
