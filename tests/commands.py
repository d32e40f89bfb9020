"""Run the real commands, as users do."""

import json
import os
import re
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import pytest

from warm_commands import run_warm

ROOT = Path(__file__).parents[1]
CLUES = ROOT / "tests/fixtures/clues.tsv"
VALID_CLUES = ROOT / "tests/fixtures/valid_clues.tsv"  # paraphrases of training clues
ARTICLE = ROOT / "tests/fixtures/article.txt"
SAMPLE_PUZZLE = ROOT / "user_dir/headword/web/static/sample.xd"
SAMPLE_FILL = ["##ACE", "#SLOE", "SHELL", "PORT#", "APT##"]
TASK = ["--user-dir", ROOT / "user_dir", "--task", "definition_modeling"]
os.environ |= {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
os.environ["XDG_CACHE_HOME"] = str(ROOT / ".headword_cache")
ENVIRONMENT = dict(os.environ)
TORCH_SUBCOMMANDS = [("headword", name) for name in ("export", "calibrate", "checkpoint")]

SMALL_TRANSFORMER = [
    "--encoder-embed-dim",
    32,
    "--encoder-layers",
    1,
    "--encoder-ffn-embed-dim",
    64,
]
SIZES = {
    "gloss2char_lstm": ["--encoder-embed-dim", 32, "--decoder-embed-dim", 128],
    "gloss2char_transformer": [
        *SMALL_TRANSFORMER,
        *["--decoder-embed-dim", 48, "--decoder-layers", 2, "--decoder-ffn-embed-dim", 64],
    ],
    "gloss2head": [*SMALL_TRANSFORMER, "--decoder-embed-dim", 64],
}


def build_command_line(program, *arguments):
    return [str(Path(sys.executable).with_name(program)), *map(str, arguments)]


def run_command(program, *arguments, stdin="", status=0, cwd=ROOT):
    command = build_command_line(program, *arguments)
    if program.startswith("fairseq-") or (program, *arguments[:1]) in TORCH_SUBCOMMANDS:
        result = run_warm(command, stdin, cwd, timeout=600)
    else:
        options = {"capture_output": True, "encoding": "utf-8", "errors": "surrogateescape"}
        result = subprocess.run(command, input=stdin, cwd=cwd, timeout=600, **options)
    assert result.returncode == status, result.stdout[-2000:] + result.stderr[-4000:]
    assert "Traceback" not in result.stderr
    return result


@contextmanager
def run_server(*options):
    """Yield the process and its address."""
    command = build_command_line("headword", "serve", "--port", 0, *options)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
        assert not (log := server.stderr.read()), (
            log
        )  # nothing failed, and a signal ends it quietly


def run_refused(program, *arguments, **options):
    """The one line with which a command fails."""
    lines = run_command(program, *arguments, status=1, **options).stderr.splitlines()
    assert "error: " in lines[-1]
    return lines[-1]


def parse_json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def build_training_arguments(data, arch, directory, updates):
    criterion = "joint" if arch == "gloss2head" else "label_smoothed_cross_entropy"
    return [
        *[data, *TASK, "--arch", arch, *SIZES[arch], "--criterion", criterion, "--dropout", 0],
        *["--optimizer", "adam", "--lr", 0.008, "--batch-size", 16, "--update-freq", 3],
        *["--lr-scheduler", "polynomial_decay", "--total-num-update", 240],
        *["--max-update", updates, "--save-dir", directory, "--num-workers", 0],
        *["--save-interval", 1000, "--validate-interval", 1000, "--no-epoch-checkpoints"],
        *["--best-checkpoint-metric", "median_rank", "--log-format", "json"],
    ]


def parse_hypotheses(output):
    """Row number to its (answer, score) list."""
    found = defaultdict(list)
    for line in output.splitlines():
        if line.startswith("H-"):
            number, score, answer = line[2:].split("\t")
            found[int(number)].append((answer, float(score)))
    return dict(found)


def run_interactive(data, checkpoint, lines, *options):
    arguments = [data, *TASK, "--path", checkpoint, *options]
    return run_command(
        "fairseq-interactive", *arguments, stdin="".join(f"{line}\n" for line in lines)
    )


def assert_agreement(prepared, checkpoint, directory):
    lines = ["Garlic unit (5)", "Big cat", "Cold dessert (3,5)", "Fruit\t*n*", "Silent (anag) (6)"]
    expected = parse_hypotheses(
        run_interactive(prepared, checkpoint, lines, "--beam", 30, "--nbest", 2).stdout
    )
    typed = "".join(f"{line}\n" for line in lines)
    rows = parse_json_lines(
        run_command("headword", "solve", "--model", directory, "--json", "-n", 2, stdin=typed)
    )
    assert len(rows) == len(lines)
    for number, row in enumerate(rows):
        (answer, log2_probability), best = expected[number][0], row["answers"][0]
        assert best["answer"] == answer
        assert best["probability"] == pytest.approx(2**log2_probability, abs=0.03)


def run_many(command, argument_lists):
    """Each call's standard output and error message, which is None on success."""
    stdin = json.dumps([list(map(str, arguments)) for arguments in argument_lists])
    result = run_command("python", ROOT / "tests/run_many.py", command, stdin=stdin)
    return json.loads(result.stdout.splitlines()[-1])


def get_words(answers):
    return [found.answer for found in answers]
