"""The optimizer `answer_adam`: AdamW or Muon for the network, row-wise Adagrad for tables."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from omegaconf import II

from headword.plugin.models.base import define_option

_MOMENTUM = 0.95


@dataclass
class AnswerAdamConfig(FairseqDataclass):
    weight_decay: float = define_option(0.01, "weight decay of the network")
    head_lr_scale: float = define_option(
        5.0, "learning rate of parts with no pretrained start, as a multiple"
    )
    answer_lr: float = define_option(0.7, "length of an answer's or a prefix's first step")
    schedule_answer_lr: bool = define_option(
        False, "scale --answer-lr by the learning rate's schedule"
    )
    muon: bool = define_option(False, "orthogonalize the updates of the hidden layers' matrices")
    answer_damping: float = define_option(5e-4, "squared gradient that each answer starts with")
    lr: list[float] = field(default=II("optimization.lr"))


class _AdamWithRowAdagrad(torch.optim.AdamW):
    """An answer is the target in few batches, and gets a small gradient from all the others.

    Adam would scale those up to full steps. Adagrad keeps a vector near the mean of its clues.
    """

    def __init__(self, parameters: list[Any], cfg: AnswerAdamConfig) -> None:
        self.cfg = cfg
        self.blocks = [p for p in parameters if getattr(p, "holds_answers", False)]
        self.matrices = [p for p in parameters if cfg.muon and vars(p).get("is_hidden_matrix")]
        self.tables = [p for p in parameters if hasattr(p, "row_lr_scale")]
        self.gradient_scale = 1.0  # of one token's loss
        by_rows = {*self.blocks, *self.tables}
        network = [p for p in parameters if p not in by_rows]
        groups = [
            {"params": [p for p in network if not getattr(p, "starts_random", False)], "scale": 1},
            {
                "params": [p for p in network if getattr(p, "starts_random", False)],
                "scale": cfg.head_lr_scale,
            },
            {"params": self.blocks + self.tables, "scale": 0},
        ]
        super().__init__(groups, cfg.lr[0], (0.9, 0.98), weight_decay=cfg.weight_decay, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        schedule = self.param_groups[0]["lr"] / self.cfg.lr[0]
        answer_lr = self.cfg.answer_lr * (schedule if self.cfg.schedule_answer_lr else 1)
        self._step_answers(answer_lr)
        for table in self.tables:
            if table.grad is not None:
                self._step_rows(table, answer_lr * table.row_lr_scale, self.gradient_scale**2)
        self._step_matrices()
        return super().step(closure)

    def _step_matrices(self) -> None:
        """Muon, scaled to the size of Adam's update. Matrices of one shape share each product."""
        groups: defaultdict[tuple[Any, float], list[Any]] = defaultdict(list)
        for matrix in self.matrices:
            if matrix.grad is not None:
                lr = self.param_groups[getattr(matrix, "starts_random", False)]["lr"]
                groups[matrix.shape, lr].append(matrix)
                if "momentum" not in (state := self.state[matrix]):  # it may hold Adam's state
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(matrix))
        for (shape, lr), matrices in groups.items():
            gradients, momenta = (
                [m.grad for m in matrices],
                [self.state[m]["momentum"] for m in matrices],
            )
            torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
            updates = _orthogonalize(torch.stack(gradients).lerp_(torch.stack(momenta), _MOMENTUM))
            torch._foreach_mul_(matrices, 1 - lr * self.cfg.weight_decay)
            torch._foreach_add_(matrices, updates.unbind(), alpha=-lr * 0.2 * max(shape) ** 0.5)
            for matrix in matrices:
                matrix.grad = None

    def _step_answers(self, lr: float) -> None:
        """Each vector keeps its norm."""
        for block in self.blocks:
            if block.grad is not None:
                norms = block.norm(dim=1, keepdim=True)
                self._step_rows(block, lr * norms, self.cfg.answer_damping)
                block.mul_(norms / block.norm(dim=1, keepdim=True))

    def _step_rows(self, table: Any, lr: float | torch.Tensor, damping: float) -> None:
        state = self.state[table]
        state.setdefault("step", torch.zeros(()))  # AdamW expects one on loading
        squares = table.grad.norm(dim=1, keepdim=True).square()
        state["squares"] = state.get("squares", damping) + squares
        table.addcmul_(table.grad, lr * state["squares"].rsqrt(), value=-1)
        table.grad = None


def _orthogonalize(matrices: torch.Tensor) -> torch.Tensor:
    """Five Newton-Schulz steps bring the singular values near 1."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    result = (matrices.mT if is_tall else matrices).to(torch.bfloat16 if matrices.is_cuda else None)
    result = result / (result.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = result @ result.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        result = torch.baddbmm(result, polynomial, result, beta=3.4445)
    return (result.mT if is_tall else result).to(matrices.dtype).contiguous()


@register_optimizer("answer_adam", dataclass=AnswerAdamConfig)
class AnswerAdam(FairseqOptimizer):
    def __init__(self, cfg: AnswerAdamConfig, params: list[Any]) -> None:
        super().__init__(cfg)
        self._optimizer = _AdamWithRowAdagrad(params, cfg)

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {"weight_decay": self.cfg.weight_decay}

    def multiply_grads(self, c: Any) -> None:
        self._optimizer.gradient_scale = float(c)
        super().multiply_grads(c)

    def set_lr(self, lr: float) -> None:
        for group in self.param_groups:
            group["lr"] = lr * group["scale"]
