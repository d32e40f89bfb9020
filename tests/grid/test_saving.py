"""Saving changes only the solver's letters, and converting loses no clue or solution."""

import json
from dataclasses import replace

import puz
import pytest
from hypothesis import given
from hypothesis import strategies as st

from headword import HeadwordError
from headword.grid.formats import parse_puzzle, read_puzzles
from headword.grid.formats.ipuz_writer import write_ipuz
from headword.grid.formats.puz_writer import write_puz
from headword.grid.links import link_entries
from headword.grid.puzzle import ACROSS, DOWN, Entry

from commands import ROOT
from puzzles import FORMS, SAMPLE, format_ipuz

CELLS = st.sampled_from(sorted(SAMPLE.solution))
TEXTS = st.sampled_from(["A", "Z", "0", "&", "-", "Ñ", "HEART", "1/2"])
LETTERS = st.dictionaries(CELLS, TEXTS)
WRITERS = {".ipuz": write_ipuz, ".puz": write_puz}
SHARED_FILES = ROOT.parent / "shared/data/puzzle-files"


def get_content(source):
    """What every format must keep."""
    clues = {(entry.cells, entry.clue) for entry in link_entries(source.puzzle.entries)}
    return clues, source.solutions, source.is_locked, source.puzzle.letters, source.puzzle.title


@pytest.mark.parametrize("suffix", WRITERS)
@given(LETTERS, LETTERS, LETTERS)
def test_any_cell_text_survives_converting_and_saving_again(suffix, solution, first, second):
    solutions = SAMPLE.solutions | {cell: (text,) for cell, text in solution.items()}
    source = replace(SAMPLE, solutions=solutions)
    for letters in (first, second):
        source = parse_puzzle(WRITERS[suffix](source, letters))
        assert (source.puzzle.letters, source.solutions) == (letters, solutions)


def test_ipuz_changes_only_in_saved():
    document = json.loads(
        format_ipuz(notes="<b>Theme</b>", checksum=["x"], **{"x:own": {"a": 1.5}})
    )
    document["solution"][2][1] = ["H", "P"]
    saved = json.loads(write_ipuz(parse_puzzle(json.dumps(document)), {2: "Z"}))
    assert saved.pop("saved")[0] == ["#", "#", "Z", 0, 0]
    assert saved == document


def test_puz_changes_only_in_its_fill():
    file = puz.load(FORMS["puz"])
    file.notes, file.extensions[b"LTIM"] = "Theme\r\n  notes", b"42,1"
    file.lock_solution(1234)
    source = parse_puzzle(file.tobytes())
    file.fill = "".join(SAMPLE.solution.get(cell, ".") for cell in range(25))
    assert write_puz(source, SAMPLE.solution) == file.tobytes()
    assert parse_puzzle(file.tobytes()).solution is None
    with pytest.raises(HeadwordError, match="locked"):
        write_ipuz(source, {})


@pytest.mark.parametrize("suffix", WRITERS)
def test_fill_is_never_written_as_a_solution(suffix):
    source = parse_puzzle(WRITERS[suffix](replace(SAMPLE, solutions={}), SAMPLE.solution))
    assert (source.solution, source.puzzle.letters) == (None, SAMPLE.solution)


def replace_entries(*entries):
    return replace(
        SAMPLE, puzzle=replace(SAMPLE.puzzle, entries=entries, details={"notes": "Theme"})
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            replace_entries(
                Entry("?", DOWN, (2, 7, 12, 17, 22), "a"), Entry("?", DOWN, (3, 8, 13, 18), "b")
            ),
            None,
        ),
        (
            replace_entries(
                Entry("1", ACROSS, (2, 3, 4, 20, 21, 22, 15, 16, 17, 18), "Three parts")
            ),
            None,
        ),
        (replace_entries(Entry("1", "Leftward", (4, 3, 2), "Reversed")), "irregular entry"),
        (
            replace_entries(Entry("1", ACROSS, (2, 3, 4), "a"), Entry("1", ACROSS, (2, 3, 4), "b")),
            "second clue",
        ),
        (replace_entries(Entry("9", ACROSS, (2, 3, 4), "Like 9-Across")), "irregular numbers"),
        (replace(SAMPLE, solutions=SAMPLE.solutions | {2: ("A", "I")}), "alternative"),
        (replace(SAMPLE, solutions={2: ("A",), 3: ("C",)}), "partial solution"),
    ],
)
def test_conversion_keeps_everything_or_is_refused(source, cause):
    assert get_content(parse_puzzle(write_ipuz(source, {}))) == get_content(source)
    if cause:
        with pytest.raises(HeadwordError, match=cause):
            write_puz(source, {})
    else:
        converted = parse_puzzle(write_puz(source, {}))
        assert converted.puzzle.details == {"notes": "Theme"}
        assert get_content(converted) == get_content(source)


def test_bar_on_the_outer_edge_is_no_bar():
    document = json.loads(format_ipuz())
    document["puzzle"][2][0] = {"cell": document["puzzle"][2][0], "style": {"barred": "L"}}
    assert (
        parse_puzzle(write_puz(parse_puzzle(json.dumps(document)), {})).solution == SAMPLE.solution
    )


def test_read_save_read_is_the_identity():
    """It covers the public test files of other libraries too, where they are present."""
    sources = list(map(parse_puzzle, FORMS.values()))
    if SHARED_FILES.exists():
        sources += [
            file for _, file in read_puzzles(SHARED_FILES) if not isinstance(file, HeadwordError)
        ]
    for source in sources:
        suffix = next(iter(source.originals), ".ipuz")
        again = parse_puzzle(WRITERS[suffix](source, source.puzzle.letters))
        assert set(again.puzzle.entries) == set(source.puzzle.entries)
        assert replace(again, puzzle=replace(again.puzzle, entries=source.puzzle.entries)) == source
