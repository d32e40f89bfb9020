"""Carry a checkpoint over to a directory that `prepare --vocab-from` derived from its own."""

import logging
from dataclasses import fields
from typing import Any

import numpy as np
import torch
from fairseq import checkpoint_utils
from fairseq.models import MODEL_DATACLASS_REGISTRY
from omegaconf import open_dict
from torch import Tensor

from headword.core.errors import HeadwordError
from headword.core.lexicon import LexiconIds
from headword.plugin.models.answer_vectors import estimate_new_vectors

logger = logging.getLogger(__name__)

# Options of a run, which do not affect the weights' shapes.
_TRAINING_OPTIONS = ("dropout", "length_dropout", "frozen_layers", "freeze_answers", "_name")
_TABLE_PREFIX = "head.answers."


def adopt_checkpoint(path: str, cfg: Any, task: Any) -> None:
    """Take the task state, and each size that `cfg` leaves at its default, from the checkpoint."""
    state = checkpoint_utils.load_checkpoint_to_cpu(path)
    stored = state["cfg"].model
    if stored._name != cfg._name:
        raise HeadwordError(f"--finetune-from-model {path} needs --arch {stored._name}")
    task.load_state_dict(state["task_state"])
    with open_dict(cfg):
        for field in fields(MODEL_DATACLASS_REGISTRY[cfg._name]):
            is_default = str(cfg.get(field.name, field.default)) == str(field.default)
            if is_default and field.name in stored and field.name not in _TRAINING_OPTIONS:
                cfg[field.name] = stored[field.name]


@torch.no_grad()
def load_with_new_answers(
    model: Any, prepared: Any, state_dict: dict[str, Tensor], known: LexiconIds
) -> dict[str, Tensor]:
    """Return a state dict for the model's lexicon. The checkpoint has vectors for `known` only."""
    head, current = model.head, model.state_dict()
    lengths = sorted(
        int(name.removeprefix(_TABLE_PREFIX)) for name in state_dict if _TABLE_PREFIX in name
    )
    vectors = (
        torch.cat([state_dict[f"{_TABLE_PREFIX}{length}"] for length in lengths]).float().cpu()
    )
    shared = {k: v for k, v in state_dict.items() if _TABLE_PREFIX not in k and k != "head.prior"}
    model.check_shapes(current | shared)
    if vectors.shape != (len(known), head.project.out_features):
        raise HeadwordError("the checkpoint has another architecture or other sizes")
    torch.nn.Module.load_state_dict(model, current | shared | {"fingerprint": model.fingerprint})
    new = np.setdiff1d(np.arange(len(head.lexicon)), known)
    logger.info("%d answers keep their vectors, and %d are new", len(known), len(new))
    table = torch.zeros(len(head.lexicon), vectors.shape[1])
    table[known.tolist()] = vectors
    scale = vectors.norm(dim=1).median()
    table[new.tolist()] = scale * estimate_new_vectors(model, prepared, new)
    head.set_table(table)
    result: dict[str, Tensor] = model.state_dict()
    return result
