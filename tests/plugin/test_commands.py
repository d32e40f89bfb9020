"""The stock fairseq commands, end to end."""

import json
import re
import shutil

import pytest

from headword.data.prepared_directory import PreparedDirectory

from commands import (
    ROOT,
    SIZES,
    TASK,
    build_training_arguments,
    parse_hypotheses,
    parse_json_lines,
    run_command,
    run_interactive,
    run_refused,
)


def run_generate(prepared, checkpoint, *options):
    output = run_command("fairseq-generate", prepared, *TASK, "--path", checkpoint, *options).stdout
    [report] = parse_json_lines(
        run_command("headword", "score", "-", "--data", prepared, "--json", stdin=output)
    )
    return parse_hypotheses(output), report


@pytest.mark.parametrize("arch", SIZES)
def test_trained_model_generates_every_row_and_ranks_the_answers_first(prepared, trained, arch):
    """61 rows: fairseq alone returns 56, and caps the beam below 100."""
    found, report = run_generate(
        prepared, trained(arch), "--known-length", "--beam", 100, "--nbest", 100
    )
    assert sorted(found) == list(range(61))
    assert (report["count"], report["median_rank"]) == (61, 1)
    assert report["accuracy_at_1"] > 0.8
    assert found[2][0][0] == "ice cream"
    letters = [answer.replace(" ", "") for answer, _ in found[2]]
    assert {len(word) for word in letters} == {8}
    assert len(set(letters)) == len(letters)
    if arch == "gloss2head":  # it lists only those guesses that are probable
        entries = {word.replace(" ", "") for word in PreparedDirectory(prepared).lexicon.displays}
        assert {word for word in entries if len(word) == 8} <= set(letters)
    else:
        assert len(letters) == 100


@pytest.mark.parametrize("arch", ["gloss2char_lstm", "gloss2char_transformer"])
def test_stock_generator_finds_answers_of_the_known_length(prepared, trained, arch):
    options = ["--stock-generator", "--known-length", "--nbest", 5, "--gen-subset", "test1"]
    found, report = run_generate(prepared, trained(arch), *options)
    assert report["accuracy_at_1"] > 0.9
    assert {len(answer.replace(" ", "")) for answer, _ in found[0]} == {5}


def test_length_that_the_lexicon_lacks_is_a_miss(prepared, trained):
    options = ["--search-mode", "exact", "--known-length", "--nbest", 50, "--gen-subset", "test2"]
    found, report = run_generate(prepared, trained("gloss2char_lstm"), *options)
    assert len(found[0]) == 10  # every answer of three letters
    assert found[5] == [("", -float("inf"))]
    assert (report["count"], report["misses"]) == (7, 3)


@pytest.mark.parametrize("buffering", [[], ["--buffer-size", 20, "--batch-size", 4]])
def test_interactive_answers_raw_lines_and_reports_invalid_ones(prepared, trained, buffering):
    lines = [
        "Garlic unit (5)",
        "",
        "Garlic unit\t[z-a]",
        "Frozen dessert in a cone (3,5)",
        "x" * 3000,
        "GARLIC unit\tcr*",
        "Pet that purrs \udcff",
        "Where letters are sent from",
        "\tz?z",
        "! " * 600,
    ]
    # fairseq would run the tokenizer's decoder on the answers too.
    options = ["--nbest", 3, "--tokenizer", "moses", *buffering]
    result = run_interactive(prepared, trained("gloss2char_lstm"), lines, *options)
    best = {number: answers[0][0] for number, answers in parse_hypotheses(result.stdout).items()}
    assert sorted(best) == [0, 3, 5, 6, 7, 8]
    assert (best[0], best[3], best[7]) == ("clove", "ice cream", "post office")
    assert best[5].replace(" ", "").startswith("cr")
    assert re.fullmatch("z.z", best[8].replace(" ", ""))
    assert re.findall(r"^headword: line (\d+)", result.stderr, re.MULTILINE) == [
        "2",
        "3",
        "5",
        "10",
    ]


def test_validate_reports_ranks_through_the_installed_user_dir(prepared, trained, tmp_path):
    user_dir = run_command("headword", "user-dir").stdout.strip()
    options = ["--path", trained("gloss2char_lstm"), "--batch-size", 8, "--log-format", "json"]
    result = run_command(
        "fairseq-validate", prepared, "--user-dir", user_dir, *TASK[2:], *options, cwd=tmp_path
    )
    metrics = json.loads(re.findall(r"\{.*valid_median_rank.*\}", result.stdout + result.stderr)[0])
    assert float(metrics["valid_median_rank"]) == 1


def test_resumed_training_equals_uninterrupted_training(prepared, tmp_path):
    import torch

    def train_weights(directory, *stops):
        for updates in stops:
            arguments = build_training_arguments(
                prepared, "gloss2char_lstm", tmp_path / directory, updates
            )
            run_command("fairseq-train", *arguments)
        return torch.load(tmp_path / directory / "checkpoint_last.pt", weights_only=True)["model"]

    import headword.plugin  # noqa: F401

    torch.testing.assert_close(train_weights("resumed", 4, 9), train_weights("straight", 9))


@pytest.mark.parametrize(
    "config", sorted(path.stem for path in (ROOT / "configs").glob("gloss2char*"))
)
def test_hydra_configs_train_at_the_requested_sizes(prepared, tmp_path, config):
    result = run_command(
        "fairseq-hydra-train",
        *["--config-dir", "configs", "--config-name", config, f"task.data={prepared}"],
        *[f"checkpoint.save_dir={tmp_path}", "optimization.max_update=2"],
        *["+model.encoder_embed_dim=24", "+model.decoder_embed_dim=40"],
    )
    assert "in_features=24" in result.stdout
    assert "in_features=40" in result.stdout
    assert (tmp_path / "checkpoint_best.pt").exists()


def test_incompatible_criterion_is_refused(prepared, tmp_path):
    arguments = build_training_arguments(prepared, "gloss2char_lstm", tmp_path, 1)
    message = run_refused("fairseq-train", *arguments, "--criterion", "joint")
    assert "use one of: label_smoothed_cross_entropy" in message


def test_checkpoint_is_refused_with_another_vocabulary(prepared, trained, tmp_path):
    data = shutil.copytree(prepared, tmp_path / "data")
    lines = (data / "dict.gloss.txt").read_text().splitlines(keepends=True)
    (data / "dict.gloss.txt").write_text("".join(reversed(lines)))
    message = run_refused("fairseq-generate", data, *TASK, "--path", trained("gloss2char_lstm"))
    assert "another tokenizer" in message
