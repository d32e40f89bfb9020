"""Load only valid headword checkpoints, and write checkpoints atomically."""

import argparse
import ast
import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils
from fairseq.file_io import PathManager
from fairseq.models import MODEL_REGISTRY
from fairseq.tasks import TASK_REGISTRY

from headword.core.errors import HeadwordError
from headword.io.atomic import replace_file
from headword.io.migrations import migrate_parameter_names
from headword.plugin.patches.errors import report_user_errors

CHECKPOINT_FORMAT = 2
_EVALUATED_FIELDS = ("adam_betas", "adamax_betas", "adafactor_eps", "lamb_betas")


def is_headword_class(registry: dict[str, type], section: Any) -> bool:
    return getattr(registry.get(getattr(section, "_name", "")), "is_headword", False)


def _check_checkpoint(path: str, state: dict[str, Any]) -> None:
    """Stock architectures and optimizers `eval` strings that a checkpoint supplies."""
    config = state["cfg"]
    if state.get("args") is not None or not (
        is_headword_class(TASK_REGISTRY, config.task)
        and is_headword_class(MODEL_REGISTRY, config.model)
    ):
        raise HeadwordError(f"{path} is another project's checkpoint, or needs its own --user-dir")
    if state["task_state"]["format"] > CHECKPOINT_FORMAT:
        raise HeadwordError(f"{path} has a newer format than this headword reads: upgrade headword")
    for name in _EVALUATED_FIELDS:
        if isinstance(value := getattr(config.optimizer, name, None), str):
            ast.literal_eval(value)


def _translate_load_errors(load: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    @wraps(load)
    @report_user_errors()
    def load_checkpoint_to_cpu(path: str, *args: Any, **options: Any) -> dict[str, Any]:
        try:
            state = load(path, *args, **options)
            _check_checkpoint(path, state)
            state["model"] = migrate_parameter_names(state["model"])
        except (HeadwordError, MemoryError):
            raise
        # a foreign or truncated file can fail anywhere in torch or fairseq
        except Exception as error:
            raise HeadwordError(
                f"{path} is damaged, or is not a headword checkpoint ({type(error).__name__})"
            ) from None
        return state

    return load_checkpoint_to_cpu


def _resolve_stored_paths(load: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(load)
    @report_user_errors()
    def load_model_ensemble_and_task(filenames: list[str], *args: Any, **options: Any) -> Any:
        for name in filenames:
            if not options.get("suffix") and not Path(name).is_file():
                raise HeadwordError(f"there is no checkpoint at {name}")
        return load(filenames, *args, **options)

    return load_model_ensemble_and_task


@report_user_errors()
def save_atomically(state: Any, filename: str | Path, async_write: bool = False) -> None:
    """fairseq appends a retry to the failed write, and then treats the file as complete."""
    with replace_file(Path(filename)) as partial:
        write_checkpoint_file(state, partial)


def write_checkpoint_file(state: Any, path: Path) -> None:
    with path.open("wb") as file:
        try:
            torch.save(state, file)
        # torch raises a second exception while it handles the OSError
        except RuntimeError as error:
            raise error.__context__ or error from None


@report_user_errors()
def _copy_atomically(source: str, destination: str, overwrite: bool = False) -> str:
    """fairseq overwrites checkpoint_last.pt in place, so a kill would leave it truncated."""
    with replace_file(Path(destination)) as partial:
        shutil.copyfile(source, partial)
    return destination


def patch_checkpoints() -> None:
    torch.serialization.add_safe_globals([argparse.Namespace])
    checkpoint_utils.load_checkpoint_to_cpu = _translate_load_errors(
        checkpoint_utils.load_checkpoint_to_cpu
    )
    checkpoint_utils.load_model_ensemble_and_task = _resolve_stored_paths(
        checkpoint_utils.load_model_ensemble_and_task
    )
    checkpoint_utils.torch_persistent_save = save_atomically
    PathManager.copy = staticmethod(_copy_atomically)
