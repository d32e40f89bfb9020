"""The shipped reader, through `Reader` and `headword cloze`."""

import contextlib
import json
import re

import pytest
from hypothesis import given, settings, strategies

from headword import HeadwordError, Reader
from headword.runtime.reader import SHIPPED_READER

from commands import ARTICLE, parse_json_lines, run_command, run_refused

TEXT = ARTICLE.read_text()


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.mark.parametrize(
    ("query", "answer", "support"),
    [
        ("___ trusted ponies and motor sledges", "Robert Scott", "Scott put his trust"),
        ("amundsen sailed from ___", "Norway", "Amundsen had sailed"),
        ("___ reached the South Pole", "Roald Amundsen", "Roald Amundsen reached"),
        ("___ owned the ship", "Fridtjof Nansen", '"It was a triumph," said'),
    ],
)
def test_reader_returns_the_answer_and_its_supporting_sentence(reader, query, answer, support):
    fillings = reader.fill(TEXT, query, n=100)
    assert fillings[0].answer == answer
    assert fillings[0].sentence.startswith(support)
    total = fillings.absent_probability + sum(found.probability for found in fillings)
    assert total == pytest.approx(1, abs=1e-4)
    assert all(TEXT[m.start : m.end] in answer for m in fillings[0].mentions)


def test_texts_first_name_can_be_the_answer(reader):
    text = "Spain won the final on Sunday. They beat Italy, and Italy had knocked out Germany."
    assert reader.fill(text, "___ won the final")[0].answer == "Spain"


def test_long_article_is_read_to_its_end(reader):
    filler = (
        "The weather was mild and the crowd in Leeds was calm. Officials from Kent came. " * 1400
    )
    [best] = reader.fill(f"{filler}\n\n{TEXT}", "___ put his trust in ponies", n=1)
    assert best.answer == "Robert Scott"


def test_reader_is_invariant_to_entity_numbers(reader):
    text, query = (
        "@entity1 beat @entity2 . @entity3 then lost to @entity1 .",
        "___ lost to @entity1",
    )

    def renumber_entity(text):
        return re.sub(r"(?<=@entity)\d", lambda number: str(90_000 - 7 * int(number[0])), text)

    before, after = (
        reader.fill(text, query),
        reader.fill(renumber_entity(text), renumber_entity(query)),
    )
    assert [(renumber_entity(f.answer), f.probability) for f in before] == [
        (f.answer, f.probability) for f in after
    ]


def test_cloze_with_choices_ranks_only_those():
    for choices in (["dogs", "ponies"], ["dogs, ponies"]):
        output = run_command(
            "headword", "cloze", ARTICLE, "he relied on ___", "--choices", *choices
        ).stdout
        assert re.findall(r"^  (\w+) ", output, re.MULTILINE) == ["dogs", "ponies"]
        assert "> He relied on dogs and skis." in output


DEPOT = """Senator Margaret Whitfield opened the depot on 14 March 2026. Her rival Thomas Okafor
stayed at home. The depot holds seven buses and cost $40,000. Whitfield thanked the mechanics."""


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("The depot holds ___ buses", "seven"),
        ("The depot cost ___", "$40,000"),
        ("The depot was opened on ___", "14 March 2026"),
        ("The senator thanked the ___", "mechanics"),
    ],
)
def test_numbers_dates_and_nouns_are_candidates(reader, query, answer):
    assert reader.fill(DEPOT, query)[0].answer == answer


def test_pieces_of_a_headline_are_not_candidates(reader):
    fillings = reader.fill(f"Senator Opens New Depot\n\n{DEPOT}", "___ opened a depot", n=100)
    assert not any("Opens" in found.answer for found in fillings)


def test_absent_answer_is_listed_first(tmp_path):
    (path := tmp_path / "depot.txt").write_text(DEPOT)
    output = run_command("headword", "cloze", path, "Pandas eat mostly ___ in winter").stdout
    assert output.startswith("  (not in the passage)")


@pytest.mark.parametrize(
    ("query", "choices", "expected"),
    [
        ("___ opened the depot", "Thomas Okafor, Senator Whitfield", "Senator Whitfield"),
        ("The depot holds seven ___", "mechanic, bus, tram", "bus"),
        ("The depot cost $___", "2026, 40,000", "40,000"),
        ("The depot holds ___ buses", "14 | 7 | 9", "7"),
    ],
)
def test_every_choice_is_matched_or_marked(reader, query, choices, expected):
    fillings = reader.fill(DEPOT, query, choices)
    assert fillings[0].answer == expected
    assert len(fillings) == len(re.split(r", |\|", choices))
    assert all(found.in_passage == (found.answer not in ("tram", "9")) for found in fillings)
    assert sum(found.probability for found in fillings) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("choices", [["tram", "bus"], "tram, bus", "['tram', 'bus']", "tram;bus"])
def test_input_has_a_choices_column(tmp_path, choices):
    row = {"document": DEPOT, "query": "It holds seven ___", "Choices": choices}
    (tmp_path / "q.jsonl").write_text(json.dumps(row))
    result = run_command("headword", "cloze", "--input", tmp_path / "q.jsonl", "--json")
    answers = [(a["answer"], a["in_passage"]) for a in parse_json_lines(result)[0]["answers"]]
    assert answers == [("bus", True), ("tram", False)]


WORDS = "Al al - of The Bank Curie U.S. n't 's . ___ won É 🙂 May 3 $ % , seven @ [ ]"
TEXTS = strategies.lists(strategies.sampled_from([*WORDS.split(), "\n\n", *" " * 12]), max_size=30)


@settings(deadline=None)
@given(TEXTS.map("".join), TEXTS.map("".join), strategies.lists(TEXTS.map("".join), max_size=3))
def test_any_text_gives_probabilities_or_is_refused(reader, text, query, choices):
    with contextlib.suppress(HeadwordError):
        fillings = reader.fill(text, f"{query} ___", choices, n=100)
        total = sum(found.probability for found in fillings if found.in_passage)
        assert total + fillings.absent_probability == pytest.approx(1, abs=1e-4)


def test_cloze_with_a_refused_question_keeps_the_order(tmp_path):
    rows = [{"id": 7, "query": "news was sent from ___"}, {"id": "b", "query": "no blank"}]
    lines = [json.dumps(row | {"document": TEXT}) for row in rows]
    (tmp_path / "q.jsonl").write_text("\n".join([*lines, "{broken", lines[0]]))
    found = parse_json_lines(
        run_command("headword", "cloze", "--input", tmp_path / "q.jsonl", "--json", status=1)
    )
    assert [(line["id"], "error" in line) for line in found] == [(7, 0), ("b", 1), ("3", 1), (7, 0)]
    assert found[0]["answers"][0]["answer"] == "Hobart"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([ARTICLE], "give an article and a query"),
        ([ARTICLE, "___ or ___"], "2 blanks"),
        (["missing.txt", "___ won"], "cannot read"),
    ],
)
def test_command_with_bad_input_prints_one_error(arguments, cause):
    assert cause in run_refused("headword", "cloze", *arguments)


def test_shipped_reader_is_small_and_imports_no_torch():
    assert sum(file.stat().st_size for file in SHIPPED_READER.iterdir()) < 10e6
    code = (
        "import sys, headword; headword.Reader().fill('Curie won.', '___ won'); print(*sys.modules)"
    )
    assert "torch" not in run_command("python", "-c", code).stdout.split()
