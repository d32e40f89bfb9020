"""The base of every architecture, and helpers for its flags."""

from dataclasses import field
from typing import Any, Self

import torch
from fairseq.models import BaseFairseqModel
from torch import Tensor, nn

from headword.core.errors import HeadwordError
from headword.io.migrations import generate_stored_fingerprints
from headword.plugin.patches.errors import report_user_errors

_OUTPUT_MODULES = frozenset({"head", "out", "weigh"})  # attribute names, at any depth


def define_option(default: Any, description: str) -> Any:
    return field(default=default, metadata={"help": description})


def check_divides(width: int, parts: int, flag: str) -> None:
    if parts < 1 or width < parts or width % parts:
        raise HeadwordError(f"{flag} must be a multiple of {parts}, not {width}")


class HeadwordModel(BaseFairseqModel):
    """Declares its task and criteria, and refuses weights that were trained on other data."""

    is_headword = True  # checkpoints of any other class are refused
    task_name: str
    fingerprint: Tensor

    @classmethod
    def build_model(cls, cfg: Any, task: Any) -> Self:
        with report_user_errors():
            # Under fairseq's default task, inference would run without any of our hooks.
            if getattr(task, "name", None) != cls.task_name:
                raise HeadwordError(f"this model needs --task {cls.task_name}")
            model = cls.build_modules(cfg, task)
        model.register_buffer("fingerprint", model.compute_fingerprint(task.prepared))
        _mark_hidden_matrices(model)
        model.config = cfg
        model.get_prepared = lambda: task.prepared  # --store-ema copies a model, but not a function
        return model

    @classmethod
    def build_modules(cls, cfg: Any, task: Any) -> Self:
        raise NotImplementedError

    @classmethod
    def get_criteria(cls) -> tuple[str, ...]:
        raise NotImplementedError

    def compute_fingerprint(self, prepared: Any) -> Tensor:
        """Hash every part of the prepared directory that the weights depend on."""
        return encode_fingerprint(prepared.vocabulary_hash)

    def migrate_state(self, state_dict: dict[str, Tensor], prepared: Any) -> dict[str, Tensor]:
        """Convert or refuse a state dict with another fingerprint."""
        raise HeadwordError(
            "the checkpoint was trained on a prepared directory with another tokenizer or lexicon: "
            "prepare this one with --vocab-from"
        )

    def check_shapes(self, state_dict: dict[str, Tensor]) -> None:
        current = self.state_dict()
        if current.keys() != state_dict.keys() or any(
            current[k].shape != state_dict[k].shape for k in current
        ):
            raise HeadwordError("the checkpoint has another architecture or other sizes")

    @report_user_errors()
    def load_state_dict(
        self, state_dict: dict[str, Tensor], strict: bool = True, **options: Any
    ) -> Any:
        """Only the moving average of --store-ema loads with `strict` off."""
        if strict and not is_same_fingerprint(state_dict["fingerprint"], self.fingerprint):
            state_dict = self.migrate_state(state_dict, self.get_prepared())
        self.check_shapes(state_dict)
        weights = {**state_dict, "fingerprint": self.fingerprint}
        return super().load_state_dict(weights, strict, **options)


def _mark_hidden_matrices(model: nn.Module) -> None:
    """Flag the weights that --muon applies to: neither embeddings nor output layers."""
    for name, module in model.named_modules():
        is_hidden = _OUTPUT_MODULES.isdisjoint(name.split("."))
        if is_hidden and isinstance(module, nn.Linear | nn.RNNBase):
            for parameter in module.parameters():
                vars(parameter)["is_hidden_matrix"] = parameter.dim() == 2


def encode_fingerprint(digest: bytes) -> Tensor:
    """One float for each byte, so that an average of checkpoints has the same fingerprint."""
    return torch.tensor(list(digest)).float()


def is_same_fingerprint(stored: Tensor, expected: Tensor) -> bool:
    variants = generate_stored_fingerprints(expected.cpu().float().numpy())
    return any(abs(variant - stored.cpu().float().numpy()).max() < 1 for variant in variants)
