"""What users stored with a release opens in this one.

0.2.0 wrote fixtures/format-1, and 0.3.0 wrote fixtures/cloze-format-1.
"""

import json
import tarfile

import pytest

from headword import Solver

from commands import (
    ROOT,
    build_training_arguments,
    parse_hypotheses,
    parse_json_lines,
    run_command,
    run_interactive,
)


def extract_fixture(name, directory):
    with tarfile.open(ROOT / f"tests/fixtures/{name}.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return extract_fixture("format-1", tmp_path_factory.mktemp("stored"))


def test_reader_directory_gives_the_stored_answers(tmp_path):
    extract_fixture("cloze-format-1", tmp_path)
    arguments = ["--input", "questions.jsonl", "--json", "--model", "reader"]
    rows = parse_json_lines(run_command("headword", "cloze", *arguments, cwd=tmp_path))
    expected_rows = map(json.loads, (tmp_path / "answers.jsonl").read_text().splitlines())
    for row, expected in zip(rows, expected_rows, strict=True):
        stored = expected["answers"][0] | {"in_passage": True}
        assert row["answers"][0] == pytest.approx(stored, abs=1e-3)


def test_cloze_checkpoint_answers_on_its_prepared_directory(tmp_path):
    extract_fixture("cloze-format-1", tmp_path)
    arguments = ["--user-dir", ROOT / "user_dir", "--task", "cloze", "--path", "checkpoint_last.pt"]
    for options in ([], ["--score-reference"]):
        output = run_command("fairseq-generate", "data", *arguments, *options, cwd=tmp_path).stdout
        score = run_command(
            "headword", "score", "-", "--json", "--data", tmp_path / "data", stdin=output
        )
        [report] = parse_json_lines(score)
        assert (report["count"], report["accuracy_at_1"]) == (10, 1)


def test_model_directory_gives_the_stored_answers(stored):
    solver = Solver(stored / "model")
    for line in map(json.loads, (stored / "answers.jsonl").read_text().splitlines()):
        # Improbable guesses are no longer listed.
        expected = {a["answer"]: a["probability"] for a in line["answers"] if not a["guess"]}
        answers = [a for a in solver.solve(line["clue"], n=3) if not a.guess]
        found = {a.answer: a.probability for a in answers[: len(expected)]}
        assert expected
        assert found == pytest.approx(expected, abs=0.02)


def test_checkpoint_answers_and_resumes_on_its_prepared_directory(stored):
    data, checkpoint = stored / "data", stored / "checkpoint_last.pt"
    assert (
        parse_hypotheses(run_interactive(data, checkpoint, ["Garlic unit (5)"]).stdout)[0][0][0]
        == "clove"
    )
    resumed = run_command(
        "fairseq-train", *build_training_arguments(data, "gloss2head", stored, 241)
    )
    assert "@ 240 updates)" in resumed.stdout + resumed.stderr


def test_exported_directory_contains_no_local_path(prepared, exported):
    for path in exported("gloss2head").iterdir():
        assert not any(bytes(root) in path.read_bytes() for root in (prepared.parent, ROOT))
