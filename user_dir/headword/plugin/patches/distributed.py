"""Collectives that work between CPU ranks."""

from typing import Any

import torch.distributed as dist
from fairseq.distributed import utils as distributed_utils


def _all_gather_list(data: Any, group: Any = None, max_size: int = 0) -> list[Any]:
    """fairseq's needs CUDA, and caps the size."""
    from fairseq.utils import move_to_cpu

    gathered: list[Any] = [None] * dist.get_world_size(group)
    dist.all_gather_object(gathered, move_to_cpu(data), group)
    return gathered


def _broadcast_object(obj: Any, src_rank: int, group: Any, dist_device: Any) -> Any:
    """fairseq's passes its own placeholders through `torch.load`, which refuses them."""
    box = [obj]
    dist.broadcast_object_list(box, src_rank, group, dist_device)
    return box[0]


def patch_collectives() -> None:
    distributed_utils.all_gather_list = _all_gather_list
    distributed_utils._broadcast_object_slow = _broadcast_object
