"""The task `cloze`, from prepare to export."""

import json
import random
import re

import numpy as np
import pytest
import torch
from fairseq.models import MODEL_DATACLASS_REGISTRY, MODEL_REGISTRY

from headword import Reader
from headword.cloze.batch import make_batch
from headword.cloze.passage import Document, Passage
from headword.data.word_vectors import read_word_vectors
from headword.plugin.export.reader import export_reader
from headword.plugin.models.cloze_aoa import compute_attention_over_attention
from headword.plugin.tasks.cloze import ClozeConfig, ClozeTask

from commands import ROOT, parse_hypotheses, parse_json_lines, run_command, run_refused

TASK = ["--user-dir", ROOT / "user_dir", "--task", "cloze"]
DEEDS = ["won the race", "sang a song", "built a boat", "lost a shoe", "baked bread", "fell asleep"]
VARIANTS = {
    "linear": ("cloze_linear", {"overlap_features": True}),
    "bilstm": ("cloze_bilstm", {}),
    "aoa": ("cloze_aoa", {"bilinear": True, "window": 8}),
    "sum": ("cloze_aoa", {"attention_sum": True, "first_mention_only": True}),
    "features": ("cloze_aoa", {"match_features": True, "cell": "lstm"}),
}


def generate_questions(count, seed):
    """Who did what: neither frequency nor position helps."""
    rng = random.Random(seed)
    for number in range(count):
        names = [f"@entity{n}" for n in rng.sample(range(120), 4)]
        facts = list(zip(names, rng.sample(DEEDS, 4), strict=True))
        answer, deed = rng.choice(facts)
        document = " ".join(f"{name} {done} ." for name, done in facts)
        yield {
            "id": number,
            "document": document,
            "query": f"@placeholder {deed}",
            "answer": answer,
        }


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cloze")
    unanswerable = {"document": "@entity1 sang a song .", "query": "___ sang", "answer": "@entity2"}
    for name, rows in (
        ("train", generate_questions(400, 0)),
        ("test", [*generate_questions(60, 1), unanswerable]),
    ):
        (directory / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (files := directory / "files").mkdir()
    (files / "a.question").write_text("url\n\n@entity0 slept .\n\n@placeholder slept\n\n@entity0\n")
    (files / "b.question").write_text("url\n\n@entity0 slept .\n\nno blank\n\n@entity0\n")
    splits = ["--train", directory / "train.jsonl", files]
    splits += ["--valid", directory / "test.jsonl", "--test", directory / "test.jsonl"]
    report = run_command(
        "headword", "prepare", "--task", "cloze", *splits, "--out", directory / "data"
    ).stderr
    assert "train: 401 questions\n  1 left out: the query has no blank" in report
    assert "1 kept, although the answer is not a name" in report
    return directory / "data"


def train_reader(data, directory, *options):
    common = ["--criterion", "cloze_nll", "--optimizer", "adam", "--lr", 0.01, "--batch-size", 32]
    common += [
        "--max-update",
        70,
        "--num-workers",
        0,
        "--save-dir",
        directory,
        "--log-format",
        "json",
    ]
    result = run_command("fairseq-train", data, *TASK, *common, "--save-interval", 99, *options)
    return json.loads(re.findall(r"\{.*valid_loss.*\}", result.stdout + result.stderr)[-1])


def test_aoa_learns_generates_every_row_and_exports_the_same_scores(data, tmp_path):
    train_reader(data, tmp_path, "--arch", "cloze_aoa", "--hidden-dim", 24)
    arguments = [data, *TASK, "--path", tmp_path / "checkpoint_last.pt", "--nbest", 4]
    output = run_command("fairseq-generate", *arguments).stdout
    [report] = parse_json_lines(
        run_command("headword", "score", "-", "--data", data, "--json", stdin=output)
    )
    assert (report["count"], report["misses"], report["rows_absent"]) == (61, 1, 0)
    assert report["accuracy_at_1"] > 0.9

    prose = "Marie Curie baked bread. Einstein built a boat."
    marked = "@entity77 lost a shoe . @entity3 baked bread ."
    lines = f"{marked}\t___ baked bread\nno tab\n{prose}\t___ built a boat\n"
    result = run_command("fairseq-interactive", *arguments, stdin=lines)
    found = parse_hypotheses(result.stdout)
    assert {row: answers[0][0] for row, answers in found.items()} == {0: "@entity3", 2: "Einstein"}
    assert "line 2: put a tab" in result.stderr

    run_command("headword", "export", tmp_path / "checkpoint_last.pt", "--out", tmp_path / "reader")
    reader = Reader(tmp_path / "reader")
    for row, question in ((0, (marked, "___ baked bread")), (2, (prose, "___ built a boat"))):
        answers, log2_scores = zip(*found[row], strict=True)
        fillings = reader.fill(*question)
        assert tuple(filling.answer for filling in fillings) == answers
        scores = np.log2([filling.probability for filling in fillings])
        np.testing.assert_allclose(scores, log2_scores, atol=0.01, rtol=0.02)


def test_word_vectors_script_writes_vectors_with_related_words_nearest(data, tmp_path):
    path = tmp_path / "vectors.txt"
    run_command("python", ROOT / "scripts/word_vectors.py", data, path, "--width", 8)
    vectors = read_word_vectors(path, {"sang", "song", "bread", "boat", "shoe", "@placeholder"})
    assert "@placeholder" not in vectors
    query = vectors.pop("sang")
    assert query.shape == (8,)
    assert max(vectors, key=lambda word: vectors[word] @ query) == "song"


def test_linear_reader_learns(data, tmp_path):
    assert float(train_reader(data, tmp_path, "--arch", "cloze_linear")["valid_accuracy"]) > 0.9


def test_model_of_the_other_task_is_refused(data, tmp_path):
    options = ["--arch", "retrieval_bow", "--batch-size", 8, "--save-dir", tmp_path]
    assert "needs --task definition_modeling" in run_refused("fairseq-train", data, *TASK, *options)


def build_untrained_model(data, arch, **options):
    torch.manual_seed(0)
    task = ClozeTask.setup_task(ClozeConfig(data=str(data)))
    model = MODEL_REGISTRY[arch].build_model(MODEL_DATACLASS_REGISTRY[arch](**options), task)
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return model.eval(), task


def compute_scores(model, task, *texts, rng=None):
    requests = [
        Passage.from_document(Document(text, {}), query).encode(task.vocabulary)[0]
        for text, query in texts
    ]
    batch = make_batch(requests, task.vocabulary, model.uses_features, rng)
    return model({name: torch.from_numpy(array) for name, array in batch.items()}).scores


SHORT = "@entity4 won the race . @entity2 fell asleep . @entity4 sang .", "___ won"
LONG = " ".join(f"@entity{n} built a boat ." for n in range(9)), "@entity1 and ___ built a boat"


@pytest.mark.parametrize("variant", VARIANTS)
def test_reader_is_invariant_to_padding_and_export(data, tmp_path, variant):
    arch, options = VARIANTS[variant]
    model, task = build_untrained_model(data, arch, **options)
    alone, together = compute_scores(model, task, SHORT), compute_scores(model, task, LONG, SHORT)
    torch.testing.assert_close(together[1, :2], alone[0], atol=1e-4, rtol=1e-4)
    export_reader(model, task, tmp_path / "reader")
    probabilities = {f.answer: f.probability for f in Reader(tmp_path / "reader").fill(*LONG, n=9)}
    expected = together[0].softmax(0).tolist()
    assert [probabilities[f"@entity{n}"] for n in range(9)] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("arch", "options", "is_shuffled"),
    [
        ("cloze_bilstm", {}, False),
        ("cloze_bilstm", {"shuffle_entities": True}, True),
        ("cloze_aoa", {}, True),
    ],
)
def test_training_batches_number_entities_as_the_model_asks(data, arch, options, is_shuffled):
    model, task = build_untrained_model(data, arch, **options)
    task.models.append(model)
    task.load_dataset("train", data_selector=None)
    numbers = task.dataset("train").collater([0, 1])["reading"]["entity_rows"].tolist()
    assert (numbers != [[0, 1, 2, 3]] * 2) == is_shuffled


def test_bilstm_can_learn_a_question_and_sees_shuffled_numbers(data):
    model, task = build_untrained_model(data, "cloze_bilstm", hidden_dim=8)
    assert not compute_scores(model, task, SHORT, rng=np.random.default_rng(0)).equal(
        compute_scores(model, task, SHORT)
    )
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(20):
        optimizer.zero_grad()
        (loss := -compute_scores(model, task, SHORT)[0, 1]).backward()
        optimizer.step()
    assert loss < 0.05


def test_attention_over_attention_matches_a_hand_computation():
    matches = torch.tensor([[[1.0, 3, 9], [3, 1, 9], [2, 2, 9], [9, 9, 9]]]).log()
    is_word, is_query_word = torch.tensor([[1, 1, 1, 0]]).bool(), torch.tensor([[1, 1, 0]]).bool()
    matches[0, 0, 0] = np.log(3)  # alpha's columns are 3:3:2 and 3:1:2; beta's rows 1:1, 3:1, 1:1
    beta = np.array([0.5 + 0.75 + 0.5, 0.5 + 0.25 + 0.5]) / 3
    expected = np.array([[3 / 8, 3 / 6], [3 / 8, 1 / 6], [2 / 8, 2 / 6], [0, 0]]) @ beta
    np.testing.assert_allclose(
        compute_attention_over_attention(matches, is_word, is_query_word)[0], expected, 1e-5
    )


def test_second_softmax_bounds_the_loss_within_one_nat(data):
    model, task = build_untrained_model(
        data, "cloze_aoa", second_softmax=True, first_mention_only=True
    )
    losses, words = -compute_scores(model, task, LONG), len(LONG[0].split())
    assert np.log(words - 1 + np.e) - 1 < losses.min() < losses.max() < np.log(words - 1 + np.e)
