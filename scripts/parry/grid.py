"""The rows of the grid, and what each may spend."""

from dataclasses import dataclass

DEFINITIONS, FULL, CROSSWORDS = "1,0,0", "1,1,1", "0,1,1"  # as --source-shares
BASELINES = ("add", "mult", "frequency", "bm25")


@dataclass(frozen=True)
class Row:
    arch: str  # and the name of its file in configs/parry
    criterion: str = "cosine"
    stages: tuple[str, ...] = (DEFINITIONS,)  # they share the budget equally
    tokenizer: str = "word"
    gloss_vectors: bool = False
    heads: str = "fixed"  # or tuned, from the file of vectors; or learned, from nothing

    @property
    def spells(self) -> bool:
        return self.arch.startswith("gloss2char")


_MEAN, _SOFTMAX, _SPELLING = "retrieval_lstm_mean", "answer_softmax", "label_smoothed_cross_entropy"
_DATA = {"definitions": (DEFINITIONS,), "full": (FULL,)}

HILL_ROWS = {  # Tables 1 and 2
    f"{name}{' GloVe' * glove} {criterion}": Row(arch, criterion, gloss_vectors=glove)
    for name, arch in (("LSTM", "retrieval_lstm"), ("BoW", "retrieval_bow"))
    for criterion in ("cosine", "rank")
    for glove in (False, True)
}
PARRY_ROWS = {  # Tables 5 and 6
    f"Mean{' BPE' * (tokenizer == 'bpe')} {criterion} ({data})": Row(
        _MEAN, criterion, stages, tokenizer
    )
    for data, stages in _DATA.items()
    for tokenizer in ("word", "bpe")
    for criterion in ("cosine", "rank")
}
ENCODER_ROWS = {  # Table 7
    "LSTM cosine": HILL_ROWS["LSTM cosine"],
    "Mean cosine (definitions)": PARRY_ROWS["Mean cosine (definitions)"],
    "BiLSTM cosine": Row("retrieval_bilstm"),
    "Transformer cosine": Row("retrieval_transformer"),
}
ADDED_ROWS = {
    "Mean cosine (full, then crosswords)": Row(_MEAN, stages=(FULL, CROSSWORDS)),
    "Mean softmax (definitions)": Row(_MEAN, _SOFTMAX),
    "Mean softmax (full)": Row(_MEAN, _SOFTMAX, (FULL,)),
    "Mean GloVe softmax, learned heads (full)": Row(
        _MEAN, _SOFTMAX, (FULL,), "word", True, "learned"
    ),
    "BoW softmax, learned heads (full)": Row("retrieval_bow", _SOFTMAX, (FULL,), heads="learned"),
    "BoW softmax, tuned heads (full)": Row("retrieval_bow", _SOFTMAX, (FULL,), heads="tuned"),
    "LSTM decoder (full)": Row("gloss2char_lstm", _SPELLING, (FULL,), "bpe"),
    "Transformer decoder (full)": Row("gloss2char_transformer", _SPELLING, (FULL,), "bpe"),
}
ROWS = PARRY_ROWS | ENCODER_ROWS | ADDED_ROWS | HILL_ROWS

REDUCED_WORDS = 30_000
CURVE_POINTS = 8


def compute_paper_budget(row: Row) -> dict[str, object]:
    return {"optimization.max_epoch": 10 // len(row.stages)}


def compute_reduced_budget(row: Row, updates: int) -> dict[str, object]:
    """Hydra overrides for one stage: the same number of updates for each row."""
    updates //= len(row.stages)
    return _build_narrow_overrides(row) | {
        "optimization.max_update": updates,
        "optimization.lr": [0.004 if row.arch.endswith("transformer") else 0.01],
        "lr_scheduler._name": "polynomial_decay",
        "lr_scheduler.warmup_updates": updates // 40,
        "lr_scheduler.total_num_update": updates,
        "checkpoint.save_interval_updates": max(1, updates * len(row.stages) // CURVE_POINTS),
    }


def compute_converged_budget(row: Row) -> dict[str, object]:
    """Early stopping at a constant learning rate, since a decaying one flattens any curve."""
    return _build_narrow_overrides(row) | {
        "optimization.max_update": 40_000,
        "optimization.lr": [0.005],
        "checkpoint.save_interval_updates": 400,
        "checkpoint.best_checkpoint_metric": "accuracy_at_10",
        "checkpoint.maximize_best_checkpoint_metric": True,
        "checkpoint.patience": 4,
    }


def _build_narrow_overrides(row: Row) -> dict[str, object]:
    overrides: dict[str, object] = {
        "dataset.batch_size": 256,
        "optimization.max_epoch": 0,
        "checkpoint.save_interval": 10**6,
        "dataset.validate_interval": 10**6,
    }
    if not row.spells:  # the decoders' sizes are small already
        overrides |= {"model.encoder_embed_dim": 100, "model.answer_dim": 100}
        if row.arch.endswith("transformer"):
            overrides |= {"model.encoder_layers": 1, "model.encoder_ffn_embed_dim": 200}
        elif row.arch != "retrieval_bow":
            overrides["model.encoder_hidden_dim"] = 128
    return overrides
