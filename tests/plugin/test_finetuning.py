"""`headword checkpoint`, `prepare --vocab-from` and `--finetune-from-model`."""

import pytest
import torch

import headword.plugin  # noqa: F401
from headword import Solver
from headword.core.text import extract_letters
from headword.data.prepared_directory import PreparedDirectory

from commands import CLUES, TASK, parse_hypotheses, run_command, run_interactive, run_refused

NEW_ROWS = (
    "clue\tanswer\nStriped animal that grazes\tzorse\nA tool to cut pizza\tpizza wheel\n"
    "Scheduler of containers\tKubernetes\nIt chases mice\tcat\n"
)
CLUE_LINES = ["Garlic unit (5)", "Big cat", "Cold dessert (3,5)", "Slang for a cigarette (3)"]


@pytest.fixture(scope="module")
def restored(exported, once):
    def get_directory(arch):
        arguments = ["checkpoint", "--model", exported(arch), "--test", CLUES, "--out"]
        return once(f"{arch}-restored", lambda out: run_command("headword", *arguments, out))

    return get_directory


def derive_directory(base, rows, directory):
    (table := directory.with_suffix(".tsv")).write_text(rows)
    options = ["--train", table, "--test", table, "--out", directory]
    run_command("headword", "prepare", "--vocab-from", base, *options)
    return directory


@pytest.mark.parametrize("arch", ["gloss2char_lstm", "gloss2head"])
def test_checkpoint_of_a_model_directory_answers_as_solve_does(exported, restored, arch):
    data, solver = restored(arch), Solver(exported(arch), beam=30)
    options = ["--beam", 30, "--nbest", 3]
    found = parse_hypotheses(
        run_interactive(data, data / "checkpoint.pt", CLUE_LINES, *options).stdout
    )
    for row, line in enumerate(CLUE_LINES):
        expected = {
            candidate.answer: candidate.probability for candidate in solver.solve(line, n=3)
        }
        assert {answer: 2**score for answer, score in found[row]} == pytest.approx(
            expected, abs=0.01
        )
    generated = run_command(
        "fairseq-generate", data, *TASK, "--path", data / "checkpoint.pt"
    ).stdout
    assert parse_hypotheses(generated)[2][0][0] == "ice cream"


def test_finetuning_adds_answers_and_keeps_the_known_vectors(restored, tmp_path):
    base = restored("gloss2head")
    data = derive_directory(base, NEW_ROWS, tmp_path / "data")
    config = ["--config-dir", "configs", "--config-name", "finetune", f"task.data={data}"]
    config += [f"checkpoint.finetune_from_model={base}/checkpoint.pt"]
    run_command("fairseq-hydra-train", *config, f"checkpoint.save_dir={tmp_path}")
    run_command("headword", "export", tmp_path / "checkpoint_last.pt", "--out", tmp_path / "model")

    solver = Solver(tmp_path / "model")
    for clue, answer in (line.split("\t") for line in NEW_ROWS.splitlines()[1:]):
        assert solver.solve(clue)[0].answer == answer
    assert solver.solve("Garlic unit (5)")[0].answer == "clove"
    before, after = (
        torch.load(path)["model"]["head.answers.4"]  # no new answer has 4 letters
        for path in (base / "checkpoint.pt", tmp_path / "checkpoint_last.pt")
    )
    assert torch.cosine_similarity(before, after).min() > 0.95


def test_own_checkpoint_opens_on_a_second_generation_directory(prepared, trained, tmp_path):
    first = derive_directory(prepared, NEW_ROWS, tmp_path / "first")
    second = derive_directory(first, "clue\tanswer\nRed panda\tailurus\n", tmp_path / "second")
    assert len(PreparedDirectory(second).lexicon) == len(PreparedDirectory(prepared).lexicon) + 4
    lines = ["Garlic unit", "A tool to cut pizza", "Red panda"]
    found = parse_hypotheses(run_interactive(second, trained("gloss2head"), lines).stdout)
    assert [extract_letters(found[row][0][0]) for row in range(3)] == [
        "clove",
        "pizzawheel",
        "ailurus",
    ]


def test_finetuning_on_unrelated_data_names_vocab_from(trained, tmp_path):
    (table := tmp_path / "new.tsv").write_text(NEW_ROWS)
    run_command("headword", "prepare", "--train", table, "--out", data := tmp_path / "data")
    message = run_refused("fairseq-interactive", data, *TASK, "--path", trained("gloss2head"))
    assert "--vocab-from" in message


def test_prepare_refuses_to_replace_its_base(restored):
    base = restored("gloss2head")
    options = ["--vocab-from", base, "--train", CLUES, "--out", base]
    assert "would replace" in run_refused("headword", "prepare", *options)
