"""`--prefix-slots`, on both character decoders."""

import math

import pytest
import torch
from fairseq import checkpoint_utils

import headword.plugin  # noqa: F401
from headword.core.alphabet import AFTER_BREAK, END, JOINED, LETTERS
from headword.core.query import parse_query
from headword.decoding.constrained_decoder import ConstrainedDecoder
from headword.plugin.models.torch_network import TorchNetwork

from commands import (
    ROOT,
    TASK,
    assert_agreement,
    build_training_arguments,
    parse_hypotheses,
    parse_json_lines,
    run_command,
    run_interactive,
    run_refused,
)

TABLE = ["model.prefix_slots=4096", "+model.prefix_dim=32"]


def train_from_config(prepared, arch, directory, *overrides):
    run_command(
        "fairseq-hydra-train",
        *["--config-dir", ROOT / "configs/prefix_table", "--config-name", arch],
        *[f"task.data={prepared}", f"checkpoint.save_dir={directory}", "task.source_shares=''"],
        *["model.encoder_embed_dim=16", "model.decoder_embed_dim=16", "dataset.batch_size=16"],
        *["optimization.max_update=40", "lr_scheduler.warmup_updates=1", *overrides],
    )
    return directory / "checkpoint_last.pt"


def measure_accuracy(prepared, checkpoint):
    options = ["--path", checkpoint, "--gen-subset", "test1", "--known-length"]
    output = run_command("fairseq-generate", prepared, *TASK, *options).stdout
    [report] = parse_json_lines(run_command("headword", "score", "-", "--json", stdin=output))
    return report["accuracy_at_1"]


@pytest.fixture(scope="module", params=["gloss2char_lstm", "gloss2char_transformer"])
def checkpoint(prepared, tmp_path_factory, request):
    return train_from_config(prepared, request.param, tmp_path_factory.mktemp("table"), *TABLE)


def test_table_learns_in_fewer_updates_than_the_decoder_alone(prepared, checkpoint, tmp_path):
    arch = torch.load(checkpoint)["cfg"]["model"]["_name"]
    plain = train_from_config(prepared, arch, tmp_path, "model.prefix_slots=0")
    assert measure_accuracy(prepared, plain) < 0.5
    assert measure_accuracy(prepared, checkpoint) > 0.9


@pytest.mark.parametrize("answer", ["cat", "icecream", "elephantsfoot"])
@pytest.mark.parametrize("has_length", [True, False])
def test_stepping_equals_teacher_forcing(checkpoint, answer, has_length):
    [model], _, task = checkpoint_utils.load_model_ensemble_and_task([str(checkpoint)])
    clue, length = task.prepared.tokenizer.encode("a cold dessert"), len(answer) * has_length
    decoder = ConstrainedDecoder(TorchNetwork(model.eval()), task.prepared.lexicon)
    stepped = decoder.score_answer(parse_query("x", str(length or "")), clue, answer)

    codes = torch.tensor([LETTERS.index(letter) for letter in answer])
    previous = torch.cat([torch.tensor([END]), codes + JOINED.start])[None]
    logits = model(torch.tensor([clue]), None, previous, torch.tensor([length]))[0][0].detach()
    *letters, last = logits.softmax(1)
    expected = sum(
        math.log(step[JOINED][code] + step[AFTER_BREAK][code])
        for step, code in zip(letters, codes, strict=True)
    )
    assert stepped == pytest.approx(expected + (0 if length else math.log(last[END])), abs=1e-3)


def test_export_and_the_stock_generator_agree_with_the_search(prepared, checkpoint, tmp_path):
    run_command("headword", "export", checkpoint, "--out", tmp_path / "model")
    assert_agreement(prepared, checkpoint, tmp_path / "model")
    stock = run_interactive(prepared, checkpoint, ["Garlic unit (5)"], "--stock-generator")
    assert parse_hypotheses(stock.stdout)[0][0][0] == "clove"


@pytest.mark.parametrize("flags", [["--prefix-dim", 8], ["--prefix-slots", -1]])
def test_invalid_sizes_are_refused(prepared, tmp_path, flags):
    arguments = build_training_arguments(prepared, "gloss2char_lstm", tmp_path, 1)
    assert "--prefix-slots" in run_refused("fairseq-train", *arguments, *flags)
