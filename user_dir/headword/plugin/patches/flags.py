"""Refuse each fairseq flag that the running command would silently ignore.

The tables list what works, so a flag that is not in them is refused unless it has its default.
"""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from fairseq.dataclass.configs import CheckpointConfig, EMAConfig, FairseqConfig

from headword.core.alphabet import SYMBOLS
from headword.core.errors import HeadwordError
from headword.core.tokenizers import SENTENCEPIECE_FILE
from headword.data.prepared_directory import PreparedDirectory

_GROUPS = ("dataset", "checkpoint", "ema", "generation", "common_eval", "interactive")
_BATCHING = {"max_tokens", "batch_size", "skip_invalid_size_inputs_valid_test"}
_LOADING = {"num_workers", "data_buffer_size"}
_INFERENCE = {"path", "model_overrides", "checkpoint_suffix", *_BATCHING}
_SEARCH = {"beam", "nbest", "no_seed_provided", "unnormalized", "no_beamable_mm"}
_LENGTH_BOUNDS = {"min_len", "max_len_a", "max_len_b"}
_STOCK_SEARCH = {
    *("lenpen", "temperature", "no_repeat_ngram_size", "diversity_rate"),
    *("sampling", "sampling_topk", "sampling_topp", "diverse_beam_groups", "diverse_beam_strength"),
}
_TRAINING = {
    *("train_subset", "valid_subset", "combine_valid_subsets", "ignore_unused_valid_subsets"),
    *("validate_interval", "validate_interval_updates", "validate_after_updates"),
    *("fixed_validation_seed", "disable_validation", "max_valid_steps"),
    *("max_tokens_valid", "batch_size_valid", "curriculum", "grouped_shuffling"),
    *("update_epoch_batch_itr", "update_ordered_indices_seed"),
    *(field.name for group in (CheckpointConfig, EMAConfig) for field in fields(group)),
} - {"write_checkpoints_asynchronously", "checkpoint_shard_count"}
_GENERATION = _INFERENCE | _SEARCH | _LENGTH_BOUNDS | _STOCK_SEARCH
_SUPPORTED = {
    "train": _BATCHING | _LOADING | _TRAINING,
    "validate": {*_INFERENCE, *_LOADING, "valid_subset"},
    "interactive": {*_GENERATION, "buffer_size", "input"},
    "generate": {
        *(_GENERATION | _LOADING),
        *("gen_subset", "num_shards", "shard_id", "quiet", "results_path"),
        *("prefix_size", "score_reference"),
    },
}
# Values that describe what headword does anyway.
_IMPLIED_VALUES: dict[str, tuple[object, ...]] = {
    "required_batch_size_multiple": (1,),
    "dataset_impl": ("mmap",),
    "num_workers": (0,),
    "post_process": ("none", "sentencepiece", "subword_nmt", "@@ "),
    "no_seed_provided": (True,),
}
_PREREQUISITES = {
    **dict.fromkeys(("sampling_topk", "sampling_topp"), "sampling"),
    "diverse_beam_strength": "diverse_beam_groups",
    "shard_id": "num_shards",
    "keep_interval_updates": "save_interval_updates",
    "keep_interval_updates_pattern": "keep_interval_updates",
    **{field.name: "store_ema" for field in fields(EMAConfig) if field.name.startswith("ema_")},
}
_EXCLUSIVE_STRATEGIES = ("sampling", "diverse_beam_groups", "diversity_rate")
_HINTS = {
    "constraints": "put a pattern after a tab",
    "match_source_len": "use --known-length",
    "sacrebleu": "use --scoring sacrebleu",
    "required_batch_size_multiple": "a batch holds any number of rows",
}


def format_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_flags(command: str, cfg: Any) -> None:
    """`command` is a key of _SUPPORTED, and `cfg` its whole config."""
    if cfg.common.bf16 or cfg.common.tpu:
        raise HeadwordError("--bf16 and --tpu need a TPU; training selects bfloat16 by itself")
    changed = dict(_find_changed_flags(cfg))
    for name in changed:
        if name not in _SUPPORTED[command]:
            hint = f": {_HINTS[name]}" if name in _HINTS else ""
            raise HeadwordError(f"fairseq-{command} does not support {format_flag(name)}{hint}")
        if name in _PREREQUISITES and _PREREQUISITES[name] not in changed:
            raise HeadwordError(f"{format_flag(name)} needs {format_flag(_PREREQUISITES[name])}")
    _check_text_flags(cfg)
    if command == "train":
        _check_checkpoint_paths(cfg.checkpoint)
        if cfg.dataset.disable_validation and cfg.criterion._name == "dual_encoder":
            raise HeadwordError("--disable-validation: dual_encoder writes its table at validation")
    elif not cfg.common_eval.path:
        raise HeadwordError(f"fairseq-{command} needs --path")
    if command in ("generate", "interactive"):
        _check_search(cfg, changed)


def _find_changed_flags(cfg: Any) -> Iterator[tuple[str, Any]]:
    defaults = FairseqConfig()
    for group in _GROUPS:
        values = getattr(cfg, group, None) or {}
        for name, default in vars(getattr(defaults, group)).items():
            if isinstance(default, str) and default.startswith("${"):
                source_group, source_name = default[2:-1].split(".")
                default = cfg[source_group][source_name]
            value = values.get(name)
            if value is not None and value not in (default, *_IMPLIED_VALUES.get(name, ())):
                yield name, value


def _check_search(cfg: Any, changed: dict[str, Any]) -> None:
    generation, is_stock = cfg.generation, getattr(cfg.task, "stock_generator", False)
    is_cloze = getattr(cfg.task, "_name", None) == "cloze"
    for name in changed:
        if is_cloze and name in (*_LENGTH_BOUNDS, *_STOCK_SEARCH, "prefix_size"):
            raise HeadwordError(f"--task cloze does not support {format_flag(name)}")
        if name in _STOCK_SEARCH and not is_stock:
            raise HeadwordError(f"{format_flag(name)} needs --stock-generator")
        if generation.score_reference and name in (*_LENGTH_BOUNDS, *_STOCK_SEARCH, "prefix_size"):
            raise HeadwordError(f"--score-reference runs no search: remove {format_flag(name)}")
    for name in ("beam", "nbest", "temperature"):
        if generation[name] <= 0:
            raise HeadwordError(f"{format_flag(name)} must be above 0, not {generation[name]}")
    if not generation.max_len_a and generation.min_len > generation.max_len_b:
        raise HeadwordError(f"--min-len {generation.min_len} is above --max-len-b")
    if not 0 <= cfg.dataset.shard_id < cfg.dataset.num_shards:
        raise HeadwordError(f"--shard-id must be below --num-shards, {cfg.dataset.num_shards}")
    if is_stock:
        _check_stock_search(generation, changed)


def _check_stock_search(generation: Any, changed: dict[str, Any]) -> None:
    if len(strategies := [name for name in _EXCLUSIVE_STRATEGIES if name in changed]) > 1:
        raise HeadwordError(f"{' and '.join(map(format_flag, strategies))} exclude each other")
    if generation.beam >= len(SYMBOLS):
        raise HeadwordError(f"with --stock-generator, --beam is at most {len(SYMBOLS) - 1}")
    if generation.nbest > generation.beam:
        raise HeadwordError(f"with --stock-generator, --nbest is at most --beam, {generation.beam}")
    if generation.sampling and generation.nbest != generation.beam:
        raise HeadwordError("--sampling needs --nbest equal to --beam")
    if generation.beam % max(generation.diverse_beam_groups, 1):
        raise HeadwordError("--diverse-beam-groups must divide --beam")
    if "lenpen" in changed and generation.unnormalized:
        raise HeadwordError("--lenpen and --unnormalized exclude each other")


def _check_checkpoint_paths(checkpoint: Any) -> None:
    """fairseq trains from scratch if the checkpoint to start from is not a file."""
    last = Path(checkpoint.save_dir, "checkpoint_last.pt")
    for name in ("finetune_from_model", "continue_once", "restore_file"):
        value = checkpoint[name]
        is_resume = name == "restore_file" and (value == last.name or Path(value) == last)
        if name == "restore_file":
            value = value.replace(".pt", f"{checkpoint.checkpoint_suffix}.pt")
        if value is not None and not is_resume and not Path(value).is_file():
            raise HeadwordError(f"{format_flag(name)}: there is no checkpoint at {value!r}")
    if checkpoint.finetune_from_model is not None:
        resets = [name for name in checkpoint if name.startswith("reset_") and checkpoint[name]]
        resets += ["continue_once"] * bool(checkpoint.continue_once)
        if conflicts := resets + ["restore_file"] * (checkpoint.restore_file != last.name):
            raise HeadwordError(f"--finetune-from-model excludes {format_flag(conflicts[0])}")


def _check_text_flags(cfg: Any) -> None:
    """The task tokenizes as its prepared directory does, so these flags can only restate that."""
    requested = {name: getattr(cfg.get(name), "_name", None) for name in ("tokenizer", "bpe")}
    if not any(requested.values()):
        return
    actual: dict[str, str] = {}
    if cfg.task._name != "cloze":
        prepared = PreparedDirectory(Path(cfg.task.data))
        actual = prepared.tokenizer.fairseq_names
        model = getattr(cfg.bpe, "sentencepiece_model", None) if requested["bpe"] else None
        if model and requested["bpe"] == actual.get("bpe"):
            expected = (prepared.path / SENTENCEPIECE_FILE).read_bytes()
            if not Path(model).is_file() or Path(model).read_bytes() != expected:
                raise HeadwordError(f"--sentencepiece-model {model} is not that of {prepared.path}")
    for name, value in requested.items():
        if value and value != actual.get(name):
            raise HeadwordError(
                f"--{name} {value} disagrees with {cfg.task.data}, which was prepared with "
                f"{actual.get(name, 'none')}: remove the flag"
            )
