"""Kills and failed writes: the earlier result survives, and a rerun completes."""

import itertools
import shutil
import signal

import pytest
import torch

from headword import Solver
from headword.data.prepared_directory import PreparedDirectory

from commands import CLUES, build_training_arguments
from fault_injection import run_with_fault

KILLED, KILLED_WHILE_WRITING = -signal.SIGKILL, -signal.SIGXFSZ


def read_contents(directory):
    files = {path.relative_to(directory): path for path in directory.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if str(name)[0] != "."}


def assert_one_line(status, log, cause):
    assert status == 1
    assert "Traceback" not in log
    assert cause in log.splitlines()[-1]


def test_export_killed_at_any_write_leaves_a_complete_directory(trained, exported, tmp_path):
    out = shutil.copytree(exported("gloss2char_transformer"), tmp_path / "model")
    command = ["headword", "export", trained("gloss2char_lstm"), "--out", out]
    old, new, seen = read_contents(out), read_contents(exported("gloss2char_lstm")), []
    for change in itertools.count():
        status, _ = run_with_fault(*command, at_change=change, under=tmp_path)
        assert status == KILLED
        if not (out / "manifest.json").exists():  # killed while it moved the new files in
            break
        seen.append(read_contents(out))
    assert seen
    assert all(left == old for left in seen)

    # The next run finishes the move, even if its own work then fails.
    assert_one_line(*run_with_fault(*command, max_bytes=20_000), "model: File too large")
    assert read_contents(out) == new
    assert Solver(out).solve("Garlic unit (5)")[0].answer == "clove"
    assert not list(tmp_path.rglob(".*"))


def test_prepare_killed_or_out_of_space_keeps_the_previous_directory(prepared, tmp_path):
    out = shutil.copytree(prepared, tmp_path / "data", ignore=shutil.ignore_patterns("cache"))
    old, command = read_contents(out), ["headword", "prepare", "--train", CLUES, "--out", out]
    for change in range(2, 14, 2):
        assert run_with_fault(*command, at_change=change, under=tmp_path)[0] == KILLED
    assert run_with_fault(*command, max_bytes=1500, dies=True)[0] == KILLED_WHILE_WRITING
    assert_one_line(*run_with_fault(*command, max_bytes=1500), "data: File too large")
    assert read_contents(out) == old
    assert run_with_fault(*command)[0] == 0
    assert PreparedDirectory(out).splits == {"train": 54}
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_training_killed_or_out_of_space_keeps_loadable_checkpoints(prepared, tmp_path):
    def run_training(updates, **fault):
        arguments = build_training_arguments(prepared, "gloss2char_lstm", tmp_path, updates)
        return run_with_fault("fairseq-train", *arguments, **fault)

    def read_saved_updates():
        files = tmp_path.glob("*.pt")  # each must load
        updates = {f.stem: torch.load(f)["optimizer_history"][-1]["num_updates"] for f in files}
        return updates["checkpoint_last"]

    assert run_training(1)[0] == 0
    half = (tmp_path / "checkpoint_last.pt").stat().st_size // 2
    assert run_training(2, max_bytes=half, dies=True)[0] == KILLED_WHILE_WRITING
    assert_one_line(*run_training(2, max_bytes=half), ".pt: File too large")
    assert read_saved_updates() == 1
    for change in itertools.count(1, 2):
        status, log = run_training(2, at_change=change, under=tmp_path)
        if read_saved_updates() == 2:
            break
        assert status == KILLED
    status, log = run_training(3)
    assert (status, read_saved_updates()) == (0, 3)
    assert "@ 2 updates)" in log
    assert not list(tmp_path.glob(".*"))


@pytest.fixture(autouse=True)
def _checkpoints_load():
    import headword.plugin  # noqa: F401
