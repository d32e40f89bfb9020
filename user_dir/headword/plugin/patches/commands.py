"""Patches to the running fairseq command: flag checks, sharding, input and output."""

import argparse
import gc
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.tasks import TASK_REGISTRY

from headword.io.signals import install_exit_handlers
from headword.plugin.patches.checkpoints import is_headword_class
from headword.plugin.patches.errors import report_user_errors
from headword.plugin.patches.flags import check_flags
from headword.plugin.patches.generate_writer import GenerateWriter
from headword.plugin.patches.task import PatchedTask


def _find_command_module(name: str) -> ModuleType | None:
    main = sys.modules["__main__"]
    is_main = getattr(main.__spec__, "name", None) == f"fairseq_cli.{name}"  # python -m
    return main if is_main else sys.modules.get(f"fairseq_cli.{name}")


def _wrap_with_flag_check(command: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def check_and_call(cfg: Any, *args: Any, **options: Any) -> Any:
        if isinstance(cfg, argparse.Namespace):
            cfg = convert_namespace_to_omegaconf(cfg)
        # fairseq-validate takes its task from the checkpoint, and only ours load.
        if command == "validate" or is_headword_class(TASK_REGISTRY, cfg.task):
            with report_user_errors():
                check_flags(command, cfg)
        return function(cfg, *args, **options)

    return check_and_call


def _wrap_generate(main: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(main)
    def generate(cfg: Any, output: TextIO) -> Any:
        if cfg.dataset.num_shards > 1:  # fairseq-generate shards by rank, and ignores these flags
            cfg.distributed_training.distributed_world_size = cfg.dataset.num_shards
            cfg.distributed_training.distributed_rank = cfg.dataset.shard_id
        writer = GenerateWriter(output)
        PatchedTask.generate_output = None if cfg.common_eval.quiet else writer
        # It reads a dozen OmegaConf fields for each hypothesis, which is slower than the search.
        plain = {name: argparse.Namespace(**cfg[name]) for name in ("common_eval", "generation")}
        return main(argparse.Namespace(**{**cfg, **plain}), writer)

    return generate


def _read_input_lines(source: str, buffer_size: int) -> Iterator[list[str]]:
    """fairseq's reader fails on a byte that is not UTF-8, and strips the tab before a pattern."""
    file = sys.stdin.fileno() if source == "-" else source
    with open(file, encoding="utf-8-sig", errors="replace", closefd=source != "-") as lines:
        buffer = []
        for line in lines:
            buffer.append(line.rstrip())
            if len(buffer) >= buffer_size:
                yield buffer
                sys.stdout.flush()
                buffer = []
        if buffer:
            yield buffer


def patch_commands() -> None:
    # fairseq-hydra-train imports the user dir inside `main`, just before it calls `add_defaults`.
    entry_points = dict.fromkeys(("generate", "interactive", "validate"), "main")
    for command, name in (entry_points | {"train": "add_defaults"}).items():
        if module := _find_command_module(command):
            setattr(module, name, _wrap_with_flag_check(command, getattr(module, name)))
    if generate := _find_command_module("generate"):
        vars(generate)["_main"] = _wrap_generate(generate._main)
    if interactive := _find_command_module("interactive"):
        vars(interactive)["buffered_read"] = _read_input_lines
    program = Path(sys.argv[0]).name
    if program.startswith("fairseq-") or _find_command_module("preprocess"):  # not a user's program
        install_exit_handlers()
        # These concern fairseq's own use of hydra and torch, and a user cannot act on them.
        warnings.filterwarnings("ignore", module=r"hydra\.|fairseq\.tasks\.fairseq_task|sys$")
        warnings.filterwarnings("ignore", "'pin_memory' argument is set as true")
        if sys.platform == "linux":
            # Under Python 3.14's default, each worker would import torch and copy the dataset.
            multiprocessing.set_start_method("fork", force=True)
            # A worker must not finalize the parent's unreachable data loaders.
            os.register_at_fork(after_in_child=gc.freeze)
