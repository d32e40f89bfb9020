"""The base of both tasks."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from fairseq.models import MODEL_REGISTRY
from torch import Tensor

from headword.core.alphabet import END
from headword.core.errors import HeadwordError
from headword.evaluation.generate_output import format_header
from headword.plugin.datasets.clues import LineDataset
from headword.plugin.datasets.dictionaries import BinarizingDictionary, ReadableDictionary
from headword.plugin.patches.errors import report_user_errors
from headword.plugin.patches.flags import format_flag
from headword.plugin.patches.precision import autocast
from headword.plugin.patches.task import PatchedTask


class HeadwordTask(PatchedTask):
    """Refuses architectures and criteria that do not fit, and names those that do."""

    name: str
    clue_dictionary: ReadableDictionary
    answer_dictionary: ReadableDictionary

    def __init__(self, cfg: Any, prepared: Any) -> None:
        super().__init__(cfg)
        self.prepared, self.from_checkpoint = prepared, False
        self.models: list[Any] = []
        self.criterion: Any = None
        self.typed: list[Any] = []  # the result of `parse_interactive_line` for each line, or None
        self._lines_read = 0

    @classmethod
    def load_dictionary(cls, filename: str) -> Any:
        return BinarizingDictionary.load(filename)

    @property
    def source_dictionary(self) -> ReadableDictionary:
        return self.clue_dictionary

    @property
    def target_dictionary(self) -> ReadableDictionary:
        return self.answer_dictionary

    def configure_dataset(
        self, options: dict[str, Any], dataset: LineDataset, sources: Iterable[int]
    ) -> None:
        """Only the options that a command passes to `load_dataset` identify the split's purpose."""
        dataset.shuffled = "data_selector" in options
        dataset.is_generated = options.keys() == {"task_cfg"}
        if dataset.is_generated and (output := self.generate_output):
            print(
                format_header(len(dataset), getattr(self.cfg, "known_length", False)), file=output
            )
        if dataset.shuffled and self.cfg.source_shares:
            dataset.row_weights = self.parse_shares("source_shares")[np.fromiter(sources, np.int64)]

    def parse_shares(self, name: str) -> Any:
        """Return the option's value for each training file."""
        files = self.prepared.manifest["sources"]
        try:
            shares = np.array(getattr(self.cfg, name).split(","), np.float32)
        except ValueError:
            shares = np.zeros(0, np.float32)
        if (
            len(shares) != len(files)
            or not ((shares >= 0) & (shares <= 1)).all()
            or not any(shares)
        ):
            raise HeadwordError(
                f"{format_flag(name)} needs a number from 0 to 1 for each of {files}"
            )
        return shares

    def parse_interactive_line(self, line: str) -> tuple[Any, list[int]]:
        """Return the request in a line of fairseq-interactive, and the tokens to echo."""
        raise NotImplementedError

    def get_interactive_tokens_and_lengths(
        self, lines: list[str], encode_fn: Any
    ) -> tuple[list[Tensor], list[int]]:
        """A refused line keeps its number, and gets a message and no answers."""
        self.typed, tokens = [], []
        for line in lines:
            self._lines_read += 1
            try:
                request, numbers = self.parse_interactive_line(line)
            except HeadwordError as error:
                print(f"headword: line {self._lines_read}: {error}", file=sys.stderr, flush=True)
                request, numbers = None, [END]
            self.typed.append(request)
            tokens.append(torch.tensor(numbers))
        return tokens, [len(numbers) for numbers in tokens]

    def has_sharded_data(self, split: str) -> bool:
        return False  # fairseq would take a colon in the path for a list of directories

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        self.from_checkpoint = from_checkpoint
        tasks = {name: getattr(kind, "task_name", None) for name, kind in MODEL_REGISTRY.items()}
        ours = [name for name, task in tasks.items() if task == self.name]
        # As a decorator it would hide the signature, which fairseq reads.
        with report_user_errors():
            if (needed := tasks.get(cfg._name)) not in (self.name, None):
                raise HeadwordError(f"{cfg._name} needs --task {needed}")
            if not needed:
                raise HeadwordError(f"--arch {cfg._name} does not fit; use {' or '.join(ours)}")
        self.models.append(super().build_model(cfg, from_checkpoint))
        return self.models[-1]

    @report_user_errors()
    def build_criterion(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        if cfg._name not in (fitting := self.models[-1].get_criteria()):
            raise HeadwordError(
                f"--criterion {cfg._name} does not fit this architecture; "
                f"use one of: {', '.join(fitting)}"
            )
        self.criterion = super().build_criterion(cfg, from_checkpoint)
        return self.criterion

    def train_step(
        self,
        sample: dict[str, Any],
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> Any:
        def forward(model: Any, sample: dict[str, Any]) -> Any:
            with autocast(model):
                return criterion(model, sample)

        return super().train_step(sample, model, forward, optimizer, update_num, ignore_grad)
