"""The criterion `dual_encoder`: answers are encoded from their text, and negatives are sampled."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor, nn
from torch.nn import functional

from headword.core.alphabet import PAD
from headword.core.lexicon import ABSENT
from headword.decoding.network import ANSWER_TEXT, COSINE_SCALE, UNKNOWN_LENGTH
from headword.plugin.criterions.base import RowCriterion
from headword.plugin.criterions.joint import draw_known_lengths
from headword.plugin.encoders import encode_in_buckets
from headword.plugin.models.base import define_option
from headword.plugin.patches.precision import autocast

_SCALE_RATE = 10.0  # the scale needs a higher learning rate than the encoder
_REFRESH_BATCH_SIZE = 4096


@dataclass
class DualEncoderConfig(FairseqDataclass):
    negatives: int = define_option(1024, "answers drawn uniformly for each batch, beside its own")


@register_criterion("dual_encoder", dataclass=DualEncoderConfig)
class DualEncoderCriterion(RowCriterion):
    """It trains the encoder and the projection. Each validation writes the answer table."""

    mixes_lengths = True

    def __init__(self, task: Any, negatives: int) -> None:
        super().__init__(task)
        self.negative_count = negatives
        self.log_scale = nn.Parameter(torch.zeros(()))

    @cached_property
    def _answer_lengths(self) -> Tensor:
        return torch.from_numpy(self.task.prepared.lexicon.lengths).to(self.log_scale.device)

    @cached_property
    def _answer_tokens(self) -> Tensor:
        tokens: Tensor = self.task.answer_tokens.to(self.log_scale.device)
        return tokens

    @cached_property
    def _log_absence_from_row(self) -> Tensor:
        """[entry]: the log probability that a training row has another answer."""
        frequencies = torch.from_numpy(self.task.compute_answer_frequencies())
        return torch.log1p(-frequencies).float().to(self.log_scale.device)

    def _encode_answers(self, model: Any, entries: Tensor) -> Tensor:
        tokens = self._answer_tokens[entries]
        tokens = tokens[:, : int((tokens != PAD).sum(1).max())]
        encoding = model.encoder(tokens, None, torch.full_like(entries, ANSWER_TEXT))
        vectors: Tensor = (
            model.head(encoding.summary).float() * (_SCALE_RATE * self.log_scale).exp()
        )
        return vectors

    def compute_loss(self, model: Any, sample: dict[str, Any]) -> dict[str, Tensor]:
        golds, lengths = sample["answer_ids"], draw_known_lengths(model, sample)
        answer_count = len(model.head.lexicon)
        negatives = torch.randint(answer_count, (self.negative_count,), device=golds.device)
        entries, targets = torch.cat([golds.clamp(min=0), negatives]).unique(return_inverse=True)
        targets = targets[: len(golds), None]
        summaries, _ = encode_in_buckets(model.encoder, sample["net_input"]["src_tokens"], lengths)
        clues, answers = model.head(summaries).float(), self._encode_answers(model, entries)
        with torch.autocast(clues.device.type, enabled=False):
            logits = COSINE_SCALE * clues @ answers.T + model.head.prior[entries]
        if model.training:  # the log-Q correction: frequent answers are negatives too often
            log_absence = len(golds) * self._log_absence_from_row[entries]
            log_inclusion = torch.log(
                -torch.expm1(log_absence - self.negative_count / answer_count)
            )
            logits = logits - log_inclusion.repeat(len(golds), 1).scatter_(1, targets, 0.0)
        lengths = lengths[:, None]
        is_excluded = (lengths != UNKNOWN_LENGTH) & (lengths != self._answer_lengths[entries])
        logits = logits.masked_fill(is_excluded, -1e4)
        losses = functional.cross_entropy(logits, targets[:, 0], reduction="none")
        return {"loss": (losses * (golds != ABSENT)).sum()}

    @torch.no_grad()
    def begin_validation(self, model: Any) -> None:
        model.eval()
        entries = torch.arange(len(model.head.lexicon), device=self.log_scale.device)
        with autocast(model):
            parts = [
                self._encode_answers(model, batch) for batch in entries.split(_REFRESH_BATCH_SIZE)
            ]
        model.head.set_table(torch.cat(parts))
