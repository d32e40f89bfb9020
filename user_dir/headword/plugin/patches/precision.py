"""Mixed precision that is selected by the device."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch


def autocast(model: torch.nn.Module) -> AbstractContextManager[Any]:
    """bfloat16 where the device has it, as fairseq's own --bf16 means a TPU."""
    parameter = next(model.parameters())
    device = parameter.device.type
    if parameter.dtype != torch.float32 or torch.is_autocast_enabled(device):  # --fp16 or --amp
        return nullcontext()
    has_bfloat16 = _has_cpu_bfloat16() if device == "cpu" else torch.cuda.is_bf16_supported(False)
    return torch.autocast(device, torch.bfloat16, enabled=has_bfloat16)


@cache
def _has_cpu_bfloat16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()
