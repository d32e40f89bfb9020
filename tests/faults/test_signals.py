"""Ctrl-C and a closed pipe end a command with nothing more said."""

import os
import signal
import subprocess

import pytest

from commands import ENVIRONMENT, TASK, build_command_line, build_training_arguments


@pytest.fixture
def command(request, tmp_path):
    """Each prints a line on standard output, and then has much more to do."""
    if request.param == "solve":
        (table := tmp_path / "clues.tsv").write_text("clue\n" + "Garlic unit (5)\n" * 50_000)
        return ["headword", "solve", "--input", table], "clove"
    prepared = request.getfixturevalue("prepared")
    if request.param == "train":
        arguments = build_training_arguments(prepared, "gloss2char_lstm", tmp_path, 10**6)
        return ["fairseq-train", *arguments, "--num-workers", 1], "Start iterating"
    checkpoint = request.getfixturevalue("trained")("gloss2char_lstm")
    options = ["--path", checkpoint, "--beam", 500, "--nbest", 500, "--batch-size", 1]
    return ["fairseq-generate", prepared, *TASK, *options], "H-"


def start_command(arguments, awaited, **streams):
    process = subprocess.Popen(
        build_command_line(*arguments),
        stdout=subprocess.PIPE,
        text=True,
        env=ENVIRONMENT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
        **streams,
    )
    assert any(awaited in line for line in process.stdout)
    return process


@pytest.mark.parametrize("command", ["solve", "train", "generate"], indirect=True)
def test_sigint_exits_without_a_traceback(command):
    with start_command(*command, stderr=subprocess.STDOUT) as process:
        os.killpg(process.pid, signal.SIGINT)
        remainder = process.stdout.read()
    assert process.returncode == 130
    assert "Traceback" not in remainder
    assert "KeyboardInterrupt" not in remainder


@pytest.mark.parametrize("command", ["solve", "generate"], indirect=True)
def test_closed_pipe_exits_without_a_traceback(command):
    with start_command(*command, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        complaints = process.stderr.read()
    assert process.returncode == 141
    assert "BrokenPipe" not in complaints
