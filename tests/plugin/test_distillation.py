"""The stages of configs/shipped, on a tiny encoder."""

import json
import re

import pytest
import torch

from headword import Solver
from headword.plugin.optim.answer_adam import _orthogonalize

from commands import CLUES, build_training_arguments, run_command, run_refused

SIZES = [
    "+model.encoder_embed_dim=32",
    "+model.encoder_layers=1",
    "+model.encoder_ffn_embed_dim=64",
]


def train_stage(name, data, directory, *overrides):
    """Return the final accuracy at 1 and loss on the training rows."""
    result = run_command(
        "fairseq-hydra-train",
        *["--config-dir", "configs/shipped", "--config-name", name, f"task.data={data}"],
        *[f"checkpoint.save_dir={directory / name}", "dataset.num_workers=0"],
        *["task.source_shares='1'", "task.length_shares='0.7'", "lr_scheduler.warmup_updates=2"],
        *["optimizer.answer_damping=0.1", "common.log_format=json", *overrides],
        "dataset.valid_subset=test1",  # the training rows
    )
    metrics = json.loads(re.findall(r"\{.*test1_median_rank.*\}", result.stdout)[-1])
    return float(metrics["test1_accuracy_at_1"]), float(metrics["test1_loss"])


def test_dual_encoder_then_table_then_student_each_learn(prepared, tmp_path):
    scratch = ["model.pretrained_encoder=''", *SIZES, "optimization.lr=[0.01]"]
    _, loss = train_stage(
        "dual_encoder", prepared, tmp_path, *scratch, "optimization.max_update=40"
    )
    assert loss < 0.5
    start = f"checkpoint.finetune_from_model={tmp_path}/dual_encoder/checkpoint_last.pt"
    _, loss = train_stage("teacher", prepared, tmp_path, start, "optimization.max_update=4")
    assert loss < 0.5  # so the dual encoder wrote the table

    student = [f"task.teacher={tmp_path}/teacher/checkpoint_last.pt", "+model.decoder_embed_dim=24"]
    student += ["model.decoder_ffn_embed_dim=32", "criterion.answer_text_rows=8"]
    student += ["criterion.spelling_share=0.9", "+criterion.gold_weight=0"]  # only the teacher
    for updates in (30, 50):  # the second run resumes
        overrides = [*scratch, *student, f"optimization.max_update={updates}"]
        accuracy, _ = train_stage("student", prepared, tmp_path, *overrides)
    assert accuracy > 0.9

    run_command(
        "headword", "export", tmp_path / "student/checkpoint_last.pt", "--out", tmp_path / "model"
    )
    network = Solver(tmp_path / "model")._model.predictor.network
    unknown, known = network.encode([[5, 2]] * 2, [0, 5]).vectors
    assert 0.5 < unknown @ known < 0.9999  # the exported encoder reads the length token
    assert Solver(tmp_path / "model").solve("Garlic unit (5)")[0].answer == "clove"


def test_teacher_needs_the_joint_criterion(prepared, tmp_path):
    arguments = build_training_arguments(prepared, "gloss2char_lstm", tmp_path, 1)
    assert "--teacher needs --criterion joint" in run_refused(
        "fairseq-train", *arguments, "--teacher", CLUES
    )


@pytest.mark.parametrize("shape", [(2, 16, 48), (2, 48, 16)])
def test_orthogonalize_brings_singular_values_near_one(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    singular_values = torch.linalg.svdvals(_orthogonalize(matrices))
    assert 0.6 < singular_values.min() <= singular_values.max() < 1.25


def test_cpu_stages_train_in_sequence_and_freeze_their_parts(prepared, tmp_path):
    common = ["--config-dir", "configs/shipped", f"task.data={prepared}"]
    common += ["optimization.max_update=3", "lr_scheduler.warmup_updates=1"]
    overrides, states = [*SIZES, "model.definition_files=''"], {}
    for name in ("network", "table", "encoder"):
        options = ["--config-name", name, *common, f"checkpoint.save_dir={tmp_path / name}"]
        run_command("fairseq-hydra-train", *options, "++task.source_shares='1'", *overrides)
        checkpoint = tmp_path / name / "checkpoint_last.pt"
        states[name] = torch.load(checkpoint, weights_only=True)["model"]
        overrides = [f"checkpoint.finetune_from_model={checkpoint}"]

    def is_unchanged(parameter, before, after):
        return states[before][parameter].equal(states[after][parameter])

    assert is_unchanged("encoder.layers.0.expand.weight", "network", "table")
    assert not is_unchanged("head.answers.5", "network", "table")
    assert is_unchanged("head.answers.5", "table", "encoder")
    assert not is_unchanged("head.project.weight", "table", "encoder")
