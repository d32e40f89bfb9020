"""Patches to fairseq that the end-to-end tests do not already pass through."""

import inspect
import json
import os
import re
import socket
import subprocess

import pytest
import torch
from fairseq import checkpoint_utils
from fairseq.logging import meters
from fairseq.optim.adam import Adam

from headword.plugin.patches import precision
from headword.plugin.patches.meters import MedianMeter

from commands import (
    ENVIRONMENT,
    ROOT,
    TASK,
    build_command_line,
    build_training_arguments,
    run_command,
    run_refused,
)


def test_inference_without_the_task_fails(prepared, trained):
    options = ["--user-dir", ROOT / "user_dir", "--path", trained("gloss2char_lstm")]
    assert "--task definition_modeling" in run_refused("fairseq-generate", prepared, *options)


def test_another_projects_checkpoint_is_refused(prepared, tmp_path):
    sizes = ["--encoder-embed-dim", 8, "--decoder-embed-dim", 8, "--decoder-out-embed-dim", 8]
    options = ["--optimizer", "sgd", "--batch-size", 8, "--max-update", 1, "--disable-validation"]
    run_command(
        "fairseq-train", prepared, "--arch", "lstm", *sizes, *options, "--save-dir", tmp_path
    )
    message = run_refused(
        "fairseq-generate", prepared, *TASK, "--path", tmp_path / "checkpoint_last.pt"
    )
    assert "another project's checkpoint" in message


class DirectoryCreatingPayload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("fault", ["pickle", "architecture", "betas", "newer", "cut", "absent"])
def test_bad_checkpoint_prints_one_error_and_executes_no_code(trained, tmp_path, fault):
    state, path = torch.load(trained("gloss2char_lstm"), weights_only=True), tmp_path / "bad.pt"
    proof = tmp_path / "ran"
    code = f"__import__('os').mkdir({str(proof)!r})"
    if fault == "pickle":
        state["extra_state"]["more"] = DirectoryCreatingPayload(str(proof))
    elif fault == "architecture":
        state["cfg"]["model"] |= {"_name": "fconv", "encoder_layers": code}
    elif fault == "betas":
        state["cfg"]["optimizer"]["adam_betas"] = code
    elif fault == "newer":
        state["task_state"]["format"] += 1
    if fault != "absent":
        torch.save(state, path)
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(SystemExit, match=r"^headword: error: [^\n]*bad\.pt[^\n]*$"):
        checkpoint_utils.load_model_ensemble_and_task([str(path)])
    assert not proof.exists()


def test_median_meter_is_exact_after_a_checkpoint_round_trip():
    saved, restored = meters.MetersDict(), meters.MetersDict()
    saved.add_meter("median_rank", MedianMeter(), 10)
    for ranks in ([1, 1, 1], [50], [7, 90, 90]):
        saved["median_rank"].update(ranks)
    restored.load_state_dict(saved.state_dict())
    assert restored.get_smoothed_value("median_rank") == 7


@pytest.mark.parametrize("has_bfloat16", [True, False])
@pytest.mark.parametrize("arch", ["gloss2char_lstm", "gloss2char_transformer", "gloss2head"])
def test_training_uses_bfloat16_only_where_the_processor_has_it(
    trained, monkeypatch, arch, has_bfloat16
):
    from fairseq.optim import build_optimizer

    monkeypatch.setattr(precision, "_has_cpu_bfloat16", lambda: has_bfloat16)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # it checks the real processor
    [model], config, task = checkpoint_utils.load_model_ensemble_and_task([str(trained(arch))])
    task.load_dataset("train")
    seen = []
    model.decoder.out.register_forward_hook(lambda _, __, output: seen.append(output.dtype))
    criterion = task.build_criterion(config.criterion)
    optimizer = build_optimizer(config.optimizer, model.parameters())
    loss, *_ = task.train_step(
        task.dataset("train").collater([0, 1]), model, criterion, optimizer, 0
    )
    assert seen == [torch.bfloat16 if has_bfloat16 else torch.float32]
    assert loss.isfinite()


def test_two_cpu_ranks_resume_and_agree_with_one_on_the_median(prepared, tmp_path):
    for updates in (2, 4):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        shared = [
            *build_training_arguments(prepared, "gloss2char_lstm", tmp_path, updates),
            *["--cpu", "--distributed-world-size", 2, "--distributed-backend", "gloo"],
            *["--distributed-init-method", f"tcp://127.0.0.1:{port}", "--distributed-no-spawn"],
            *["--ddp-backend", "legacy_ddp"],
        ]
        ranks = [
            subprocess.Popen(
                build_command_line("fairseq-train", *shared, "--distributed-rank", rank),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                env={**ENVIRONMENT, "GLOO_SOCKET_IFNAME": "lo"},
            )
            for rank in (0, 1)
        ]
        try:
            logs = [process.communicate(timeout=180)[0] for process in ranks]
        finally:
            for process in ranks:
                process.kill()
        assert [process.returncode for process in ranks] == [0, 0], (
            logs[0][-3000:] + logs[1][-3000:]
        )
    assert "Loaded checkpoint" in logs[0]

    options = [
        "--path",
        tmp_path / "checkpoint_last.pt",
        "--batch-size",
        16,
        "--log-format",
        "json",
    ]
    alone = run_command(
        "fairseq-validate", prepared, *TASK, *options, "--distributed-world-size", 1
    )
    two, one = (
        json.loads(re.findall(r"\{.*valid_median_rank.*\}", log)[-1])
        for log in (logs[0], alone.stdout + alone.stderr)
    )
    for figure in ("valid_median_rank", "valid_accuracy_at_1", "valid_accuracy_at_10"):
        assert two[figure] == one[figure]


def test_fused_adam_matches_fairseq_adam():
    def train_with(step):
        torch.manual_seed(0)
        weights = torch.nn.Parameter(torch.randn(7, 33))
        optimizer = Adam([weights], 0.1, (0.9, 0.98), 0.01, weight_decay=0.1)
        for _ in range(5):
            weights.grad = torch.randn(7, 33)
            step(optimizer)
        return weights, optimizer.state[weights]

    torch.testing.assert_close(train_with(Adam.step), train_with(inspect.unwrap(Adam.step)))
