from unittest.mock import patch

import pytest

from headword import HeadwordError, Solver
from headword.runtime.model import Model

TABLE = """Our terms

Term;Meaning;POS
Zephyr;the internal program that deploys our services to production;
C++;a compiled programming language with classes and templates;noun
C#;Microsoft's managed programming language for the .NET runtime;noun
año;the Spanish word for a year of twelve months;
&&;the operator that is true only if both of its operands are true;
snorfle;to sneeze while laughing;
snorfle;a noise made by a sleeping hedgehog;
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    (path := tmp_path_factory.mktemp("glossary") / "terms.csv").write_text(TABLE, "utf-8")
    return path


@pytest.fixture(scope="module")
def solver(table):
    return Solver(glossary=table)


@pytest.mark.parametrize("keyword", ["glossary", "words"])
def test_paraphrase_finds_the_word_as_it_was_written(table, keyword):
    solver = Solver(**{keyword: table})
    expected = {
        "our tool for deploying services": "Zephyr",
        "compiled language that has templates and classes": "C++",
        "managed language from Microsoft for .NET": "C#",
        "twelve months, in Spanish": "año",
        "operator that is true when both operands are": "&&",
        "when you laugh and sneeze at once": "snorfle",
    }
    results = list(solver.solve_many(expected))
    assert [answers[0].answer for answers in results] == list(expected.values())
    for answers in results:
        assert len({found.answer.lower() for found in answers}) == len(answers)
        assert sum(found.probability for found in answers) < 1.001


def test_ordinary_words_still_win_their_clues(solver):
    clues = {"Garlic unit (5)": "clove", "a device for opening wine bottles": "corkscrew"}
    assert [answers[0].answer for answers in solver.solve_many(clues)] == list(clues.values())
    assert solver.solve("a gentle west wind", "z*")[0].answer == "zephyr"


def test_pattern_pos_and_meanings_apply_to_the_glossary(solver):
    [best, *_] = solver.solve("sound of a hedgehog asleep", "sn*", meanings=True)
    assert (best.answer, best.guess, best.meaning.source) == ("snorfle", False, "glossary")
    assert "hedgehog" in best.meaning.definition
    assert solver.solve("sneeze and laugh", pos="verb")[0].answer == "snorfle"
    assert "snorfle" not in [a.answer for a in solver.solve("sneeze and laugh", pos="adverb")]
    assert "snorfle" in [found.answer for found in solver.solve("", "snor???")]
    assert [meaning.part_of_speech for meaning in solver.define("Snorfle")] == ["verb", "noun"]


def test_only_changed_definitions_are_encoded_again(tmp_path):
    def count_encoded_texts():
        with patch.object(
            Model, "encode_texts", autospec=True, side_effect=Model.encode_texts
        ) as spy:
            solver = Solver(glossary=path)
            count = sum(len(call.args[1]) for call in spy.call_args_list) - 1  # less the probe
        return count, solver.solve("thing number 7", "zq*")

    rows = [f"zq{number}\tthe thing that has number {number}\n" for number in range(60)]
    (path := tmp_path / "terms.tsv").write_text("".join(["word\tdefinition\n", *rows]))
    count, answers = count_encoded_texts()
    assert (count, answers[0].answer) == (60, "zq7")
    assert count_encoded_texts() == (0, answers)
    path.write_text(path.read_text().replace("number 59", "no number"))
    assert count_encoded_texts()[0] == 1


@pytest.mark.parametrize(
    ("glossary", "cause"),
    [
        ({}, "no words"),
        ({"": "a thing"}, "row 1: .* has no word"),
        (["emu"], "two strings"),
        ({"x" * 65: "a"}, "past 64"),
    ],
)
def test_bad_glossary_names_the_cause(glossary, cause):
    with pytest.raises(HeadwordError, match=cause):
        Solver(glossary=glossary)
