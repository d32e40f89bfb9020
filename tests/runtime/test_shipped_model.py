"""The accuracy and the display forms of the shipped model, on clues written for these tests."""

import pytest

from headword import Solver
from headword.core.text import extract_letters, normalize_text
from headword.io.tables import ANSWER, CLUE, read_table

from commands import ROOT, TASK, parse_hypotheses, run_command, run_interactive


@pytest.fixture(scope="module")
def solver():
    return Solver()


def read_fixture(name):
    rows = read_table(ROOT / f"tests/fixtures/{name}.tsv", (CLUE, ANSWER))
    return [(row.values[0], extract_letters(normalize_text(row.values[1]))) for row in rows]


def list_answers(solver, *query):
    return [found.answer for found in solver.solve(*query)]


@pytest.mark.parametrize(
    ("name", "with_length", "min_accuracy"),
    [("blanks", True, 0.85), ("blanks", False, 0.85), ("everyday_clues", True, 0.8)],
)
def test_first_answer_meets_the_accuracy_floor(solver, name, with_length, min_accuracy):
    rows = read_fixture(name)
    results = solver.solve_many((clue, len(gold) if with_length else None) for clue, gold in rows)
    firsts = [extract_letters(normalize_text(answers[0].answer)) for answers in results]
    misses = [(*row, first) for row, first in zip(rows, firsts, strict=True) if first != row[1]]
    assert len(misses) <= (1 - min_accuracy) * len(rows), misses


@pytest.mark.parametrize(
    "display",
    [
        "oro",
        "nein",
        "pagers",
        "Paris",
        "NASA",
        "O'Hare",
        "I see",
        "ice cream",
        "apple",
        "petrichor",
    ],
)
def test_display_form_has_its_breaks_and_capitals(solver, display):
    assert list_answers(solver, "", extract_letters(normalize_text(display))) == [display]


@pytest.mark.parametrize(
    ("clue", "pattern", "junk"),
    [
        ("Soft rabbit wool", "3,3", "ang ora"),
        ("Cake topping", "??? ?????", "fro sting"),
        ("Parent's order", "4,2,1,4,4", "clea nu p your room"),
    ],
)
def test_enumeration_does_not_split_a_known_answer_into_junk(solver, clue, pattern, junk):
    assert junk not in list_answers(solver, clue, pattern, 1000)


def test_enumeration_splits_an_answer_into_common_words(solver):
    assert list_answers(solver, "Holiday place by the ocean", "se? s?d?")[0] == "sea side"


@pytest.mark.parametrize(
    ("clue", "expected"),
    [
        ("Trinket (5-5)", "knick-knack"),
        ("Electronic message (1-4)", "e-mail"),
        ("Spacecraft's return to the atmosphere (2-5)", "re-entry"),
        ("Served with ice cream (1,2,4)", "a la mode"),
    ],
)
def test_enumeration_admits_another_attested_spelling(solver, clue, expected):
    assert solver.solve(clue)[0].answer == expected


def test_enumeration_admits_the_word_breaks_of_a_word_list():
    words = ["ang-ora", "mohair"]
    assert list_answers(Solver(words=words), "Soft rabbit wool", "3-3") == ["ang-ora"]


def test_guesses_do_not_pad_a_list_with_a_good_answer(solver):
    assert not any(found.guess for found in solver.solve("Garlic unit", "cl?v?", 50))


def test_fairseq_commands_run_the_shipped_model(solver, tmp_path):
    clues = ROOT / "tests/fixtures/everyday_clues.tsv"
    run_command("headword", "checkpoint", "--out", data := tmp_path / "model", "--test", clues)
    lines = ["Frozen dessert served in a cone (3,5)", "Capital on the Seine", "Bite the ___ (6)"]
    found = parse_hypotheses(run_interactive(data, data / "checkpoint.pt", lines).stdout)
    assert [found[row][0][0] for row in range(3)] == ["ice cream", "Paris", "bullet"]

    options = ["--path", data / "checkpoint.pt", "--known-length"]
    found = parse_hypotheses(run_command("fairseq-generate", data, *TASK, *options).stdout)
    for row, (clue, gold) in enumerate(read_fixture("everyday_clues")):
        [best], (answer, score) = solver.solve(clue, len(gold), 1), found[row][0]
        assert (answer, 2**score) == (best.answer, pytest.approx(best.probability, abs=0.05))
