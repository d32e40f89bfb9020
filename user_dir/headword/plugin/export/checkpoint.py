"""`headword checkpoint`: a model directory to a checkpoint in its prepared directory."""

from pathlib import Path
from typing import Any

import torch
from fairseq.dataclass.configs import FairseqConfig
from fairseq.models import MODEL_REGISTRY
from omegaconf import OmegaConf

from headword.core.errors import HeadwordError
from headword.data.prepared_directory import PreparedDirectory
from headword.io.model_directory import ModelDirectory
from headword.plugin.export.stored_network import read_network
from headword.plugin.export.stored_table import CODEBOOKS_STATE, read_answer_vectors
from headword.plugin.tasks.definition_modeling import (
    MATCHES_SOLVE_STATE,
    DefinitionConfig,
    DefinitionTask,
)

CHECKPOINT_FILE = "checkpoint.pt"


def write_checkpoint(source: ModelDirectory, prepared: PreparedDirectory, data_path: Path) -> None:
    """`prepared` is still being staged, and `data_path` is where it will be."""
    model_config, task_state, parameters = read_network(source)
    if model_config["_name"] not in MODEL_REGISTRY:
        raise HeadwordError(f"the architecture {model_config['_name']} needs its --user-dir")
    task_state |= {MATCHES_SOLVE_STATE: True}
    if "widths" in task_state:
        task_state["has_vector"] = torch.ones(len(prepared.lexicon), dtype=torch.bool)
    task_state["mixers"] = source.load_rerankers()
    task = DefinitionTask(DefinitionConfig(data=str(data_path)), prepared)
    task.load_state_dict(task_state)
    model = task.build_model(OmegaConf.create(model_config), from_checkpoint=True)
    if source.has_head:
        table, task.state.state_dict[CODEBOOKS_STATE] = read_answer_vectors(source)
        model.head.set_table(table)
    model.load_state_dict(model.state_dict() | parameters)
    torch.save(build_checkpoint(model, task), prepared.path / CHECKPOINT_FILE)


def build_checkpoint(model: Any, task: DefinitionTask) -> dict[str, Any]:
    """Build the state that fairseq's trainer would save before its first update."""
    criterion = model.get_criteria()[0]
    config = OmegaConf.structured(FairseqConfig)
    config.task, config.model = OmegaConf.structured(task.cfg), model.config
    config.task._name, config.criterion = task.name, {"_name": criterion}
    history = {"criterion_name": criterion, "optimizer_name": "", "lr_scheduler_state": {}}
    return {
        "args": None,
        "cfg": OmegaConf.to_container(config, resolve=True, enum_to_str=True),
        "model": model.state_dict(),
        "task_state": task.state_dict(),
        "optimizer_history": [history | {"num_updates": 0}],
        "extra_state": {"train_iterator": {"version": 2, "epoch": 1, "iterations_in_epoch": 0}},
    }
