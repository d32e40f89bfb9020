"""The base of our criteria."""

import math
from typing import Any

from fairseq.criterions import FairseqCriterion
from fairseq.logging import metrics
from torch import Tensor


class RowCriterion(FairseqCriterion):
    """Sums its metrics over a batch, and logs their means per row."""

    in_bits = True

    def compute_loss(self, model: Any, sample: dict[str, Any]) -> dict[str, Tensor]:
        """Return `loss`, which is minimized, and any other metrics to log."""
        raise NotImplementedError

    def begin_validation(self, model: Any) -> None:
        """Called before each validation."""

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        metrics, rows = self.compute_loss(model, sample), sample["nsentences"]
        log = {name: value.detach() for name, value in metrics.items()}
        sizes = {"ntokens": sample["ntokens"], "nsentences": rows, "sample_size": rows}
        return metrics["loss"], rows, log | sizes

    @classmethod
    def reduce_metrics(cls, logging_outputs: list[dict[str, Any]]) -> None:
        rows = sum(log.get("sample_size", 0) for log in logging_outputs)
        for name in logging_outputs[0] if rows else ():
            if name.endswith(("loss", "accuracy")):
                unit = math.log(2) if cls.in_bits and name.endswith("loss") else 1
                total = sum(log.get(name, 0) for log in logging_outputs)
                metrics.log_scalar(name, total / rows / unit, rows, round=3)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True
