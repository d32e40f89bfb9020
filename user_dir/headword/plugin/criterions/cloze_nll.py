"""The criterion `cloze_nll`."""

from typing import Any

from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from headword.plugin.criterions.base import RowCriterion


@register_criterion("cloze_nll", dataclass=FairseqDataclass)
class ClozeCriterion(RowCriterion):
    """In nats. A question whose answer is not in its document adds no loss, and is wrong."""

    in_bits = False

    def compute_loss(self, model: Any, sample: dict[str, Any]) -> dict[str, Tensor]:
        scores, golds = model(sample["reading"]).scores, sample["golds"]
        right = scores.gather(1, golds.clamp(min=0)[:, None])
        is_first = (scores >= right).sum(1) == 1
        return {
            "loss": -(right[:, 0] * (golds >= 0)).sum(),
            "accuracy": (is_first & (golds >= 0)).sum(),
        }
