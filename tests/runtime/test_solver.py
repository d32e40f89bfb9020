"""The shipped model, and any other model directory, through the Python interface."""

import json
import random
import re
import shutil
import zlib
from unittest.mock import Mock

import pytest

from headword import HeadwordError, Solver
from headword.ranking import pipeline
from headword.runtime.model import SHIPPED_MODEL, Model
from headword.runtime.search import Search

from commands import ROOT, get_words, run_command


@pytest.mark.parametrize(
    ("clue", "pattern", "answer"),
    [
        ("Garlic unit", "c???e", "clove"),
        ("Garlic unit (5)", None, "clove"),
        ("Frozen dessert served in a cone (3,5)", None, "ice cream"),
        ("“___ there yet?”", 5, "are we"),
        ("a device for opening wine bottles", None, "corkscrew"),
        ("", "xyloph*e", "xylophone"),
    ],
)
def test_shipped_model_ranks_the_answer_first(solver, clue, pattern, answer):
    assert get_words(solver.solve(clue, pattern))[0] == answer


def test_probabilities_are_sorted_and_sum_to_less_than_one(solver):
    answers = solver.solve("Flightless bird", 3, n=500)
    probabilities = [found.probability for found in answers]
    assert len(set(get_words(answers))) == 500
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.9 < sum(probabilities) < 1
    assert solver.solve("Flightless bird", 3, n=3) == answers[:3]


def test_anagram_returns_only_other_permutations(solver):
    answers = get_words(solver.solve("Silent (anag) (6)", n=4))
    assert {"listen", "enlist"} <= set(answers)
    assert all(sorted(word.replace(" ", "")) == sorted("silent") for word in answers)
    assert "silent" not in answers


@pytest.mark.parametrize("pattern", ["zq??xj?", "q" + "?" * 63])
def test_decoder_guesses_when_no_known_answer_fits(solver, pattern):
    answers = solver.solve("Something new", pattern)
    assert len(answers) == 10
    for found in answers:
        assert found.guess
        assert re.fullmatch(pattern.replace("?", "."), found.answer.replace(" ", ""))


@pytest.mark.parametrize(
    ("clue", "pattern", "is_decoded"),
    [
        ("Garlic unit", None, False),
        ("Zxq vvk jjp", None, True),
        ("Zxq vvk jjp", 7, False),
        ("Garlic unit", "c?o?e", True),
    ],
)
def test_decoder_runs_for_few_matches_or_an_uncertain_description(
    solver, monkeypatch, clue, pattern, is_decoded
):
    monkeypatch.setattr(pipeline, "run_beam_search", spy := Mock(wraps=pipeline.run_beam_search))
    solver.solve(clue, pattern)
    assert spy.called == is_decoded


def test_mixed_batch_of_several_windows_gives_each_clue_its_own_answers(solver, monkeypatch):
    monkeypatch.setattr("headword.runtime.solver._WINDOW", 1000)
    clues = [
        *[("___ and cheese", 3), ("Pet; hound - cur", "d*"), ("", "c???e"), ("?!", "xq??z")],
        *[("Silent (anag)", None), ("Frozen dessert (3,5)", None), ("The end", 40), ("", None)],
    ]
    order = random.Random(0).choices(range(len(clues)), [9, 1, 9, 1, 1, 1, 0.2, 90], k=2500)
    alone = [solver.solve_batch([Search(*clue, 4)])[0] for clue in clues]
    for row, result in zip(order, solver.solve_many((clues[n] for n in order), 4), strict=True):
        if isinstance(result, HeadwordError):
            assert str(result) == str(alone[row])
        else:
            expected = {found.answer: found.probability for found in alone[row]}
            assert {a.answer: a.probability for a in result} == pytest.approx(expected, abs=1e-4)


def test_clue_vectors_are_bitwise_independent_of_the_batch():
    rng, model = random.Random(0), Model()
    words = (ROOT / "tests/fixtures/article.txt").read_text().lower().split()
    clues = [" ".join(rng.sample(words, rng.randint(1, 14))) for _ in range(60)]
    for clue, vector in zip(clues, model.encode_texts(clues), strict=True):
        assert model.encode_texts([clue])[0].tolist() == vector.tolist()


def test_beam_bounds_a_decoders_search(exported):
    arguments = ["Garlic unit (5)", "--model", exported("gloss2char_lstm"), "-n", 1]
    assert "clove" in run_command("headword", "solve", *arguments, "--beam", 2).stdout
    with pytest.raises(HeadwordError, match="the beam must be from 1"):
        Solver(beam=0)


def test_description_is_not_echoed(solver):
    description = "a room where food is cooked"
    assert not set(get_words(solver.solve(description, n=5))) & set(description.split())


@pytest.mark.parametrize("clue", ["?", "___", "🍕", "<pad> [SEP] </s>", "東京", "a " * 400])
def test_clue_without_known_words_gets_answers(solver, clue):
    assert len(solver.solve(clue, 5)) == 10


def test_batch_gives_the_single_answers_in_order(solver):
    clues = [("Garlic unit", 5), ("Bad", "[z-a]"), "very happy", ("Pet", "c*")] * 40
    results = list(solver.solve_many(clues, n=3))
    assert [isinstance(result, HeadwordError) for result in results] == [0, 1, 0, 0] * 40
    for row, alone in (
        (0, solver.solve("Garlic unit", 5, 3)),
        (158, solver.solve("very happy", n=3)),
    ):
        assert get_words(results[row]) == get_words(alone)
        assert results[row][0].probability == pytest.approx(alone[0].probability, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "zorp\ndoggolino\nTUBA\nrat",
        "My list\nWord,Score\nZORP,50\nDOGGOLINO;3\n\ntuba\t1\r\nRAT;9;x",
    ],
)
def test_word_list_limits_the_answers_and_may_hold_unseen_words(tmp_path, text):
    (tmp_path / "words.txt").write_text(text)
    listed = Solver(words=tmp_path / "words.txt")
    answers = listed.solve("a small dog")
    assert sorted(get_words(answers)) == ["doggolino", "rat", "tuba", "zorp"]
    assert get_words(answers).index("doggolino") < get_words(answers).index("zorp")
    assert sum(found.probability for found in answers) == pytest.approx(1, abs=1e-4)
    assert not any(found.guess for found in answers)
    assert listed.solve("a small dog", 5) == []


def test_long_list_of_unseen_words_fills_the_result():
    unseen = [f"zq{a}{b}x" for a in "abcdefghijklmnopqrstuvwxyz" for b in "abcdefghijklmnopqrst"]
    answers = get_words(Solver(words=[*unseen, "clove"]).solve("Garlic unit (5)"))
    assert answers[0] == "clove"
    assert len(set(answers[1:]) & set(unseen)) == 9


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "damaged"),
        ("garbled", "damaged"),
        ("newer", "upgrade"),
        ("foreign", "not a model directory"),
    ],
)
def test_bad_model_directory_is_refused(exported, tmp_path, fault, cause):
    directory = shutil.copytree(exported("gloss2head"), tmp_path / "model")
    graph, manifest = directory / "encoder.onnx", directory / "manifest.json"
    if fault in ("cut", "garbled"):
        graph.write_bytes(
            graph.read_bytes()[:-1] if fault == "cut" else b"x" * graph.stat().st_size
        )
    else:
        change = {"format": 99} if fault == "newer" else {"kind": "other"}
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(HeadwordError, match=cause):
        Solver(directory)


def test_shipped_model_is_small_and_imports_no_torch():
    sizes = [path.stat().st_size for path in SHIPPED_MODEL.iterdir()]
    assert sum(len(zlib.compress(path.read_bytes())) for path in SHIPPED_MODEL.iterdir()) <= 78e6
    assert max(sizes) <= 45e6
    program = "import sys, headword; headword.Solver().solve('pet'); print(*sys.modules)"
    assert not {"torch", "fairseq", "huggingface_hub"} & set(
        run_command("python", "-c", program).stdout.split()
    )
