"""A fused step for fairseq's Adam on a CPU."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from fairseq.optim.adam import Adam
from torch.optim.adamw import adamw


def _wrap_fused_step(plain_step: Callable[..., Any]) -> Callable[..., Any]:
    """fairseq's Adam makes eight passes over the weights on a CPU, where torch's makes one."""

    @wraps(plain_step)
    @torch.no_grad()
    def step(self: Any, closure: Any = None) -> Any:
        work = [(g, p) for g in self.param_groups for p in g["params"] if p.grad is not None]
        if closure or not all(p.is_cpu and p.dtype == torch.float32 for _, p in work):
            return plain_step(self, closure)
        for group, weights in work:
            if not (state := self.state[weights]):
                zeros = {name: torch.zeros_like(weights) for name in ("exp_avg", "exp_avg_sq")}
                state.update(zeros, step=0)
            beta1, beta2 = group["betas"]
            adamw(
                *([weights], [weights.grad], [state["exp_avg"]], [state["exp_avg_sq"]], []),
                [torch.tensor(float(state["step"]))],
                fused=True,
                amsgrad=False,
                maximize=False,
                beta1=beta1,
                beta2=beta2,
                lr=group["lr"],
                weight_decay=group["weight_decay"],
                # fairseq adds it before correcting the bias, and torch after.
                eps=group["eps"] / (1 - beta2 ** (state["step"] + 1)) ** 0.5,
            )
            state["step"] += 1
        return None

    return step


def patch_adam() -> None:
    Adam.step = _wrap_fused_step(Adam.step)
