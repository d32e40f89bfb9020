"""Input past each stated limit is refused within a cap on memory and on processor time."""

import gzip
import io
import json
import resource
import subprocess
import zipfile

import pytest

from commands import ARTICLE, ENVIRONMENT, build_command_line

MEMORY, SECONDS = 2**30, 20


def generate_endless_input(start=b"", ending=b" "):
    """2 GB of text, packed small."""
    return gzip.compress(start) + gzip.compress((b"Ada ran." + ending) * 2**20) * 220


def write_zip_bomb():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("puzzle.xml", b"<a>" * 10**7)
    return packed.getvalue()


def build_wide_grid():
    sizes = {"dimensions": {"width": 10**5, "height": 10**5}, "puzzle": [[0]], "clues": {}}
    return json.dumps({"kind": ["http://ipuz.org/crossword#1"], **sizes}).encode()


CASES = {
    "clue": (["solve", "--input"], "a.tsv", lambda: b"clue\n" + b"(1" * 10**7, "limit is 2,000"),
    "line": (["solve", "--input"], "a.jsonl.gz", generate_endless_input, "line 1: past 25,000,000"),
    "tokens": (["solve", "!" * 1500], None, None, "limit is 500"),
    "letters": (["solve", "Pet", "-p", "?" * 65], None, None, "64"),
    "length": (["solve", "Pet", "-p", "9" * 900], None, None, "64"),
    "pattern": (["solve", "Pet", "-p", "*?" * 50_000], None, None, "1,000"),
    "answers": (["solve", "Pet", "-n", 10**12], None, None, "10,000"),
    "article": (["cloze", "FILE", "___ ran"], "a.txt", lambda: b"Ada ran. " * 10**5, "500,000"),
    "file": (["cloze", "FILE", "___ ran"], "a.txt.gz", generate_endless_input, "2,500,000 bytes"),
    "question": (["cloze", "--input"], "a.question", lambda: b"a " * 10**7, "2,500,000 bytes"),
    "query": (["cloze", ARTICLE, "___" + " ran" * 20_000], None, None, "150 words"),
    "choices": (
        ["cloze", ARTICLE, "___ won", "--choices", ",".join(map(str, range(999)))],
        None,
        None,
        "200",
    ),
    "puzzle": (["grid"], "a.ipuz.gz", generate_endless_input, "2,000,000 bytes"),
    "archive": (["grid"], "a.jpz", write_zip_bomb, "2,000,000 bytes"),
    "side": (["grid"], "a.ipuz", build_wide_grid, "40"),
}


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def run_limited(*arguments):
    """The one error message of a command that runs within MEMORY and SECONDS."""
    result = subprocess.run(
        build_command_line("headword", *arguments),
        capture_output=True,
        text=True,
        env={**ENVIRONMENT, "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=limit_memory,
    )
    [message] = [line for line in (result.stdout + result.stderr).splitlines() if "error:" in line]
    assert result.returncode == 1
    assert len(message) < 400
    return message


@pytest.mark.parametrize("case", CASES)
def test_refusal_names_the_limit(tmp_path, case):
    arguments, name, make, limit = CASES[case]
    if name:
        (file := tmp_path / name).write_bytes(make())
        arguments = arguments if "FILE" in arguments else [*arguments, "FILE"]
        arguments = [file if word == "FILE" else word for word in arguments]
    assert limit in run_limited(*arguments).replace(str(tmp_path), "")


def test_table_larger_than_memory_reports_one_error(tmp_path):
    """A table has no stated limit."""
    (path := tmp_path / "a.tsv.gz").write_bytes(generate_endless_input(b"clue\n", b"\n"))
    assert "out of memory" in run_limited("solve", "--input", path)


def test_stray_quotes_are_parsed_within_the_time_limit(tmp_path):
    """Each line opens a quoted cell that every later line would continue."""
    rows = 'x","y\n' * 100_000
    (path := tmp_path / "a.csv").write_text(f"word,definition\n{rows},no word\n")
    assert "line 100002" in run_limited("define", "x", "--glossary", path)
