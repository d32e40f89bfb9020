"""The criterion `joint`: a softmax over the answer table, spelling, and distillation."""

from dataclasses import dataclass
from typing import Any

import torch
from fairseq.criterions import register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor
from torch.nn import functional

from headword.core.alphabet import PAD
from headword.core.errors import HeadwordError
from headword.core.lexicon import ABSENT
from headword.decoding.network import ANSWER_TEXT, UNKNOWN_LENGTH
from headword.plugin.criterions.base import RowCriterion
from headword.plugin.encoders import Encoding, encode_in_buckets
from headword.plugin.models.base import define_option


@dataclass
class JointConfig(FairseqDataclass):
    spelling_weight: float = define_option(0.3, "weight of the decoder's loss beside the head's")
    spelling_share: float = define_option(
        1.0, "share of training rows that the decoder learns from"
    )
    full_softmax: bool = define_option(
        False, "mix lengths in a batch, and rank a row of hidden length among all answers"
    )
    answer_text_rows: int = define_option(
        0, "answers a batch whose encoded text is pulled to their vector"
    )
    gold_weight: float = define_option(
        0.25, "with --teacher: the gold answer's share of the target"
    )
    teacher_temperature: float = define_option(1.2, "with --teacher: divides the teacher's logits")
    cosine_weight: float = define_option(
        2.0, "with --teacher: weight of the distance to its clue vector"
    )
    swap_share: float = define_option(
        0.0, "with --teacher: share of rows asked at another row's length, with no gold answer"
    )


def draw_known_lengths(model: Any, sample: dict[str, Any]) -> Tensor:
    """Return each answer's length, or UNKNOWN_LENGTH on the training rows that hide it."""
    lengths: Tensor = sample["net_input"]["answer_lengths"]
    if not model.training:
        return lengths
    shares = sample.get("length_shares", 1 - model.length_dropout)
    return lengths.where(torch.rand(len(lengths), device=lengths.device) < shares, UNKNOWN_LENGTH)


@register_criterion("joint", dataclass=JointConfig)
class JointCriterion(RowCriterion):
    def __init__(self, cfg: JointConfig, task: Any) -> None:
        super().__init__(task)
        if cfg.swap_share and not (cfg.full_softmax and task.cfg.teacher):
            raise HeadwordError("--swap-share needs --teacher and --full-softmax")
        self.cfg, self.mixes_lengths = cfg, cfg.full_softmax

    def compute_loss(self, model: Any, sample: dict[str, Any]) -> dict[str, Tensor]:
        cfg, inputs = self.cfg, sample["net_input"]
        tokens, true_lengths = inputs["src_tokens"], inputs["answer_lengths"]
        teacher = self.task.teacher if model.training else None
        lengths = draw_known_lengths(model, sample)
        if teacher and cfg.swap_share:
            draws = torch.rand(len(lengths), device=lengths.device)
            is_swapped = (draws < cfg.swap_share) & (lengths != UNKNOWN_LENGTH)
            lengths = true_lengths[draws.argsort()].where(is_swapped, lengths)
        has_gold = (lengths == true_lengths) | (lengths == UNKNOWN_LENGTH)
        summaries, buckets = encode_in_buckets(model.encoder, tokens, lengths)
        vectors, teacher_vectors = model.head(summaries).float(), None
        if teacher:
            with torch.no_grad():
                teacher_summaries, _ = encode_in_buckets(
                    teacher.encoder, tokens, lengths * has_gold
                )
                teacher_vectors = teacher.head(teacher_summaries).float()

        golds = sample["answer_ids"].where(has_gold, ABSENT)
        block_lengths = lengths if cfg.full_softmax else true_lengths
        loss = retrieval = self._compute_retrieval_loss(
            model.head, vectors, teacher_vectors, golds, block_lengths
        )
        losses = {"retrieval_loss": retrieval}
        if teacher_vectors is not None:
            loss = loss + cfg.cosine_weight * (1 - (vectors * teacher_vectors).sum(1)).sum()
        if cfg.answer_text_rows and model.training:
            loss = loss + len(tokens) * self._compute_text_distance(model)
        if cfg.spelling_weight:
            spelling = (
                self._compute_spelling_loss(model, sample, has_gold, *bucket) for bucket in buckets
            )
            losses["spelling_loss"] = torch.stack(list(spelling)).sum()
            loss = loss + cfg.spelling_weight * losses["spelling_loss"]
        return {"loss": loss, **losses}

    def _compute_retrieval_loss(
        self,
        head: Any,
        vectors: Tensor,
        teacher_vectors: Tensor | None,
        golds: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        """Each row is ranked among the answers of its length. An ABSENT gold adds no loss."""
        distinct, counts = lengths.unique(return_counts=True)
        loss = 0 * vectors.sum()
        for length, rows in zip(
            distinct.tolist(), lengths.argsort().split(counts.tolist()), strict=True
        ):
            span = head.lexicon.get_length_range(length or None)
            if span.stop == span.start or not (length or self.cfg.full_softmax):
                continue
            lprobs = head.logits(vectors[rows], length).float().log_softmax(1)
            has_gold = golds[rows] != ABSENT
            indices = (golds[rows] - span.start) * has_gold
            gold_losses = -lprobs.gather(1, indices[:, None])[:, 0] * has_gold
            if teacher_vectors is None:
                loss = loss + gold_losses.sum()
                continue
            with torch.no_grad():
                logits = self.task.teacher.head.logits(teacher_vectors[rows], length)
                targets = (logits / self.cfg.teacher_temperature).float().softmax(1)
            gold_weights = self.cfg.gold_weight * has_gold
            teacher_losses = -(targets * lprobs).sum(1)
            loss = loss + (gold_weights * gold_losses + (1 - gold_weights) * teacher_losses).sum()
        return loss

    def _compute_text_distance(self, model: Any) -> Tensor:
        """This loss trains the encoder to embed words that are outside the lexicon."""
        entries = torch.randint(len(model.head.lexicon), (self.cfg.answer_text_rows,))
        tokens = self.task.answer_tokens[entries].to(model.fingerprint.device)
        encoding = model.encoder(tokens, None, torch.full_like(tokens[:, 0], ANSWER_TEXT))
        with torch.no_grad():
            targets = model.head.vectors_of(entries.numpy())
        distance: Tensor = 1 - (model.head(encoding.summary).float() * targets).sum(1).mean()
        return distance

    def _compute_spelling_loss(
        self, model: Any, sample: dict[str, Any], has_gold: Tensor, rows: Tensor, encoding: Encoding
    ) -> Tensor:
        share = self.cfg.spelling_share if model.training else 1
        [chosen] = (has_gold[rows] & (torch.rand(len(rows)).to(rows.device) < share)).nonzero().T
        if not len(chosen):
            return 0 * encoding.summary.sum()
        rows, encoding = rows[chosen], model.encoder.reorder_encoder_out(encoding, chosen)
        size = int((sample["target"][rows] != PAD).sum(1).max())
        logits, _ = model.decoder(sample["net_input"]["prev_output_tokens"][rows, :size], encoding)
        targets = sample["target"][rows, :size].flatten()
        logits = logits.flatten(0, 1).float()
        return functional.cross_entropy(logits, targets, ignore_index=PAD, reduction="sum") / share
