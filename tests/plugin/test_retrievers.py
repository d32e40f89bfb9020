"""The architectures `retrieval_*`, their criteria and their word vectors."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from fairseq.criterions import CRITERION_REGISTRY
from fairseq.models import MODEL_DATACLASS_REGISTRY, MODEL_REGISTRY
from omegaconf import OmegaConf

from headword import Solver
from headword.core.lexicon import Lexicon
from headword.core.query import parse_query
from headword.core.text import format_display
from headword.decoding.network import pad_tokens
from headword.plugin.export.clue_model import export_model
from headword.plugin.modules.retrieval_head import StandaloneRetrievalHead
from headword.plugin.tasks.definition_modeling import DefinitionConfig, DefinitionTask

from commands import (
    CLUES,
    ENVIRONMENT,
    ROOT,
    TASK,
    parse_hypotheses,
    parse_json_lines,
    run_command,
    run_refused,
)

ARCHITECTURES = [
    f"retrieval_{name}" for name in ("bow", "lstm", "lstm_mean", "bilstm", "transformer")
]
QUICKLY = [
    *["--optimizer", "adam", "--lr", 0.02, "--batch-size", 64, "--max-update", 70, "--dropout", 0],
    *["--num-workers", 0, "--save-interval", 1000, "--validate-interval", 1000],
    *["--encoder-embed-dim", 32, "--answer-dim", 32, "--no-epoch-checkpoints"],
]


def build_untrained_model(prepared, arch):
    torch.manual_seed(0)
    task = DefinitionTask.setup_task(DefinitionConfig(data=str(prepared), finetune_from_model=None))
    config = MODEL_DATACLASS_REGISTRY[arch](encoder_embed_dim=16, answer_dim=16)
    config.encoder_hidden_dim = 12
    return MODEL_REGISTRY[arch].build_model(OmegaConf.structured(config), task).eval(), task


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_encoder_is_invariant_to_padding_and_depends_on_every_word(prepared, arch):
    model, task = build_untrained_model(prepared, arch)
    short, long = map(task.prepared.tokenizer.encode, ("garlic unit", "a big cat " * 50))
    assert len(long) > 150
    rows = [[short], [long, short], [[*long[:-2], short[0], long[-1]]]]
    alone, together, changed = (
        model.encoder(torch.from_numpy(pad_tokens(r))).summary for r in rows
    )
    torch.testing.assert_close(together[1], alone[0])
    assert not torch.allclose(together[0], changed[0])


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_exported_model_agrees_with_its_checkpoint(prepared, tmp_path, arch):
    model, task = build_untrained_model(prepared, arch)
    export_model(model, task, tmp_path / "model")
    clues = ["Garlic unit (5)", "a big cat with a long and shaggy mane"]
    queries = list(map(parse_query, clues))
    tokens = [task.prepared.tokenizer.encode(query.clue) for query in queries]
    expected = model.build_predictor(task).predict(queries, tokens, 5)
    for ours, theirs in zip(Solver(tmp_path / "model").solve_many(clues, 5), expected, strict=True):
        np.testing.assert_allclose([a.probability for a in ours], np.exp(theirs.scores), atol=0.04)
    listed = Solver(tmp_path / "model", words=["clove", "qwert", "cat"]).solve(clues[0])
    assert {found.answer for found in listed} == {"clove", "qwert"}


@pytest.mark.parametrize("name", ["cosine", "rank", "answer_softmax"])
def test_gradient_step_raises_the_gold_similarity(name):
    torch.manual_seed(0)
    head = StandaloneRetrievalHead(
        8, 8, Lexicon.from_words(["cat", "dog"]), np.zeros(2, np.float32)
    )
    right, wrong = head.vectors_of(np.arange(2)).detach()
    clue = torch.nn.Parameter(wrong[None].clone())
    criterion = CRITERION_REGISTRY[name](None, *[0.1] * (name == "rank"))
    criterion.loss(head, clue, np.array([0])).backward()
    assert clue.grad[0] @ right < 0
    assert (head.answers["3"].grad is None) == (name == "cosine")


@torch.no_grad()
def test_rank_loss_is_zero_beyond_the_margin():
    head = StandaloneRetrievalHead(
        2, 2, Lexicon.from_words(["cat", "lion"]), np.zeros(2, np.float32)
    )
    head.set_table(torch.eye(2))
    criterion = CRITERION_REGISTRY["rank"](None, 0.1)
    losses = [criterion.loss(head, torch.tensor([[x, 0.5]]), np.array([0])) for x in (0.7, 0.55, 0)]
    assert losses == pytest.approx([0, 0.05, 0.6], abs=1e-6)


def run_generate(data, directory, *options):
    arguments = [data, *TASK, "--path", directory / "checkpoint_last.pt", "--gen-subset", "valid"]
    output = run_command("fairseq-generate", *arguments, "--nbest", 20, *options).stdout
    [report] = parse_json_lines(
        run_command("headword", "score", "-", "--json", "--no-length-filter", stdin=output)
    )
    return output, report


@pytest.mark.parametrize(
    ("arch", "criterion"),
    [
        ("retrieval_bow", "rank"),
        ("retrieval_bilstm", "cosine"),
        ("retrieval_bow", "answer_softmax"),
    ],
)
def test_each_criterion_learns_with_no_vectors_given(prepared, tmp_path, arch, criterion):
    sizes = ["--encoder-hidden-dim", 32] * (arch == "retrieval_bilstm")
    options = ["--arch", arch, "--criterion", criterion, "--save-dir", tmp_path, *sizes]
    result = run_command(
        "fairseq-train", prepared, *TASK, *QUICKLY, *options, "--log-format", "json"
    )
    accuracy = re.findall(r'"valid_accuracy_at_1": "([\d.]+)"', result.stdout + result.stderr)
    assert float(accuracy[-1]) > 0.8


def test_pretrained_vectors_rank_untrained_words_and_miss_those_they_lack(tmp_path):
    """Garlic has no training row, but the vector of clove. Of five phrases, one has a vector."""
    answers = [format_display(line.split("\t")[1]) for line in CLUES.read_text().splitlines()[1:]]
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(size=24) for word in [*answers, "unit"] if word.isalpha()}
    vectors["garlic"] = vectors["clove"] + 0.01
    (file := tmp_path / "glove.txt").write_text(
        "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in vectors.items())
    )
    (listed := tmp_path / "list.txt").write_text("garlic\ncat\nhot dog\n")
    data = tmp_path / "data"
    splits = ["--train", CLUES, "--valid", CLUES, "--tokenizer", "word", "--candidates", listed]
    run_command("headword", "prepare", *splits, "--out", data)
    options = ["--arch", "retrieval_bow", "--criterion", "cosine", "--save-dir", tmp_path]
    options += ["--head-vectors", file, "--gloss-vectors", file, "--tune-gloss-vectors"]
    result = run_command("fairseq-train", data, *TASK, *QUICKLY, *options)
    assert " 4 of 53 answers have no vector" in result.stdout + result.stderr

    file.unlink()  # a checkpoint stands without it
    output, report = run_generate(data, tmp_path)
    assert {answer for answer, _ in parse_hypotheses(output)[0][:2]} == {"clove", "garlic"}
    assert report["misses"] == 4
    limited, _ = run_generate(data, tmp_path, "--candidates", listed)
    assert [answer for answer, _ in parse_hypotheses(limited)[0]] == ["garlic", "cat"]
    kinds = [line[0] for line in limited.splitlines() if line[1:4] == "-0\t"]
    assert kinds == list("STHDPHDP")


def test_incompatible_criterion_is_refused(prepared, tmp_path):
    options = ["--arch", "retrieval_bow", "--criterion", "joint", "--save-dir", tmp_path]
    message = run_refused("fairseq-train", prepared, *TASK, *QUICKLY, *options)
    assert message.endswith("use one of: answer_softmax, cosine, rank")


def test_extending_page_example_trains(prepared, tmp_path):
    code, commands = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)
    (tmp_path / "my_parts").mkdir()
    (tmp_path / "my_parts/__init__.py").write_text(code)
    (tmp_path / "data").symlink_to(prepared)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    options = {"cwd": tmp_path, "env": ENVIRONMENT | {"PATH": path}, "text": True}
    output = subprocess.check_output(["bash", "-ec", commands], **options)
    assert output.splitlines()[-10].split()[0] == "clove"
