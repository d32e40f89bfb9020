import json
from dataclasses import replace

import ipuz
import puz
import pytest
from hypothesis import given, settings, strategies

from headword import HeadwordError
from headword.grid.formats import parse_puzzle
from headword.grid.formats.ipuz_writer import write_ipuz
from headword.grid.formats.puz_writer import write_puz
from headword.grid.slots import build_slots, resolve_references

from puzzles import FORMS, SAMPLE, build_british_puzzle, format_ipuz, format_jpz, zip_file

NON_PUZZLES = [
    *(
        b"\x89PNG\r\n\x1a\n\0\xff",
        b"%PDF-1.7\n%\xe2\xe3\n1 0 obj",
        b"<html><p>404</html>",
        b"[1, 2]",
    ),
    *(b"clue,answer\nPet,CAT\n", b"Shopping\n1. Eggs\n2. Milk\n", zip_file(b"notes")),
]
LINKS = {
    "see": ([1, "Frozen dessert (3,5)"], [[4, "See 1"]]),
    "numbers": (["1/4", "Frozen dessert (3,5)"], []),
    "continued": (
        {
            "number": 1,
            "clue": "Frozen dessert",
            "enumeration": "3,5",
            "continued": [{"direction": "Across", "number": 4}],
        },
        [[4, "See 1 across"]],
    ),
    "exolve": ([1, "(+4) Frozen dessert (3,5)"], [[4, "See 1"]]),
    "american": ([1, "With 4-Across, frozen dessert"], [[4, "See 1-Across"]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_gives_the_same_puzzle(form):
    source = parse_puzzle(FORMS[form])
    assert source.puzzle.layout == SAMPLE.puzzle.layout
    assert set(source.puzzle.entries) == set(SAMPLE.puzzle.entries)
    assert (source.solution, source.puzzle.letters) == (SAMPLE.solution, {})


@pytest.mark.parametrize("link", LINKS)
def test_linked_entries_form_one_slot_and_round_trip(link):
    source = parse_puzzle(build_british_puzzle(*LINKS[link]))
    slots = build_slots(source.puzzle)
    assert [slot.cells for slot in slots] == [
        (0, 1, 2, 18, 19, 20, 21, 22),
        (3, 4, 5),
        (2, 8, 14, 20),
    ]
    assert (slots[0].query.clue, slots[0].query.pattern.breaks) == ("frozen dessert", ((3, " "),))
    assert build_slots(parse_puzzle(write_ipuz(replace(source, originals={}), {})).puzzle) == slots
    with pytest.raises(HeadwordError, match="barred"):
        write_puz(source, {})


def test_reference_is_replaced_by_its_answer():
    puzzle = parse_puzzle(build_british_puzzle([1, "Cold 3-Across topper"], [])).puzzle
    slots = build_slots(puzzle)
    assert (
        resolve_references(slots[0], puzzle, lambda entry: entry.name).query.clue
        == "cold 3A topper"
    )
    assert slots[-1].query.clue == ""  # 4 Across has no clue, but must still be a word


@pytest.mark.parametrize("write", [write_ipuz, write_puz])
def test_written_files_keep_letters_rebuses_circles_and_any_text(write):
    puzzle = replace(SAMPLE.puzzle, circles=frozenset({7}), title="Café → a < b")
    source = replace(SAMPLE, puzzle=puzzle, solutions=SAMPLE.solutions | {2: ("AXE",)})
    again = parse_puzzle(data := write(source, {2: "Z", 3: "C"}))
    assert again.solution == source.solution
    assert (again.puzzle.letters, again.puzzle.circles) == ({2: "Z", 3: "C"}, {7})
    assert again.puzzle.title == puzzle.title
    assert write is write_puz or ipuz.read(data.decode())["saved"][0][2] == "Z"


def test_locked_puzzle_opens_without_its_solution():
    file = puz.load(FORMS["puz"])
    file.lock_solution(1234)
    assert parse_puzzle(file.tobytes()).solution is None


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"just some text", "not a puzzle"),
        (b'{"a": 1}', "not a puzzle"),
        (format_ipuz(kind=["http://ipuz.org/sudoku#1"]), "'sudoku', not a crossword"),
        (format_jpz().replace(b"crossword>", b"acrostic>"), "'acrostic', not a crossword"),
        (format_ipuz(clues={}), "no clues"),
        (format_ipuz(clues={"Clues": ["Unplaced"]}), "jigsaw"),
        (format_ipuz(clues={"Across": [[99, "Nowhere"]]}), "no cell numbered '99'"),
        (format_ipuz(dimensions={"width": 10**9, "height": 10**9}), "1 to 40 cells"),
        (FORMS["puz"][:100], "damaged"),
        (FORMS["puz"][:-8], "damaged"),
        (FORMS["xd"].replace(b"Young male", b"Young\nmale"), "'male horse' is not a clue"),
        (format_ipuz(fakeclues=True), "fakeclues"),
        (FORMS["xd"].replace(b"Young", b"Y\xf6ung"), "line \\d+: the text is not valid UTF-8"),
        *((data, "not a puzzle: the formats are") for data in NON_PUZZLES),
        (FORMS["xd"].replace(b"A7.", b"A8."), "no entry '8 Across'"),
        (zip_file(b" " * 30_000_000), "2,000,000 bytes"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><rectangular-puzzle/>', "entities"),
        (b'{"puzzle":' + b"[" * 100_000 + b"}", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsupported_puzzle_names_the_cause(data, cause):
    with pytest.raises(HeadwordError, match=cause):
        parse_puzzle(data)


def is_readable(data):
    """False if it is refused. Any other exception, or an unusable puzzle, fails the test."""
    try:
        source = parse_puzzle(data)
    except HeadwordError:
        return False
    assert all(slot.query.pattern.length == len(slot.cells) for slot in build_slots(source.puzzle))
    assert parse_puzzle(write_ipuz(source, {})).puzzle.layout == source.puzzle.layout
    return True


@pytest.mark.parametrize("form", FORMS)
def test_parse_puzzle_reads_a_whole_file_and_refuses_its_first_bytes(form):
    assert is_readable(FORMS[form])
    assert not is_readable(FORMS[form][:40])


@settings(max_examples=400)
@given(
    strategies.sampled_from(list(FORMS.values())),
    strategies.integers(0, 3000),
    strategies.integers(0, 9),
    strategies.binary(max_size=3),
)
def test_damaged_file_raises_only_headword_error(data, position, lost, added):
    position %= len(data)
    is_readable(data[:position] + added + data[position + lost :])


JSON = strategies.recursive(
    strategies.sampled_from([None, 0, 1, -1, 2.5, "", "#", "1", "A", "Across"]),
    lambda inner: (
        strategies.lists(inner, max_size=3)
        | strategies.dictionaries(
            strategies.sampled_from(
                ["Across", "cell", "cells", "number", "clue", "style", "value"]
            ),
            inner,
            max_size=3,
        )
    ),
)


@settings(max_examples=200)
@given(strategies.sampled_from([*json.loads(format_ipuz()), "block", "empty", "styles"]), JSON)
def test_invalid_ipuz_field_raises_only_headword_error(name, value):
    is_readable(format_ipuz(**{name: value}))
