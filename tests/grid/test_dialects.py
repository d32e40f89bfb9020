"""The less common features of each puzzle format."""

import json

import puz
import pytest

from headword import HeadwordError
from headword.grid.formats import parse_puzzle
from headword.grid.slots import build_slots

from commands import SAMPLE_FILL
from puzzles import FORMS, SAMPLE, format_ipuz, format_jpz

CLUE = "Young male horse"


def get_clues(data):
    return [entry.clue for entry in parse_puzzle(data).puzzle.entries]


def get_cells(data):
    return {entry.clue: entry.cells for entry in parse_puzzle(data).puzzle.entries if entry.clue}


def replace_puz_clue(text):
    file = puz.load(FORMS["puz"])
    file.clues[file.clues.index(CLUE)] = text
    return file.tobytes()


@pytest.mark.parametrize(
    ("form", "written", "displayed"),
    [
        ("ipuz", "<small>H</small><sub>2</sub>O<br/>is<div>wet</div>", "H2O is wet"),
        ("ipuz", "a < b &amp; c&notes; <x>", "a < b & c&notes; <x>"),
        ("xwordinfo", "<a href='u'>Caf&eacute;</a>", "Café"),
        ("xd", "{*{/Big/}*} {@cat|https://example.org@}\\of 2{^nd^} rank", "Big cat of 2nd rank"),
        ("xd", "About ~800 <b> tags", "About ~800 <b> tags"),
        ("jpz", "Caf&eacute;<br/>bar & grill &amp; &lt;b&gt;", "Café bar & grill & <b>"),
        ("jpz", "&lt;i&gt;Emma&lt;/i&gt; author", "Emma author"),
        ("puz", "A <b> tag, sand&notions &amp;", "A <b> tag, sand&notions &amp;"),
        ("puz", "It\x92s \x93new\x94 \x97 yes", "It’s “new” — yes"),
    ],
)
def test_clue_is_read_as_it_is_displayed(form, written, displayed):
    original = b"Young <b>male horse</b>" if form == "jpz" else CLUE.encode()
    data = FORMS[form].replace(original, written.encode())
    assert displayed in get_clues(replace_puz_clue(written) if form == "puz" else data)


def test_long_clue_is_read_whole_or_refused():
    def build_queries(word_count):
        puzzle = parse_puzzle(replace_puz_clue("very " * word_count + "end")).puzzle
        return [slot.query.clue for slot in build_slots(puzzle)]

    assert "very " * 300 + "end" in build_queries(300)
    with pytest.raises(HeadwordError, match="past 2,000 characters"):
        build_queries(500)


@pytest.mark.parametrize(
    "data",
    [
        b"\xff\xff" + FORMS["puz"][2:],
        FORMS["xd"].replace(b"\nA5.", b"\n<!-- a\nA1. draft -->\nA5 ^Hint: none\nA5.")
        + b"\nThanks!\n",
        FORMS["xd"].replace(b"\n\n\n", b"\n"),
        FORMS["xd"]
        .replace(b"##ACE", b"..ACE")
        .replace(b"#SLOE", b".SLOE")
        .replace(b"T##", b"T..")
        .replace(b"T#", b"T."),
        FORMS["xd"].replace(b"SHELL\n", b"S.?..\n").replace(b"\nA6.", b" ~ SHELL\nA6."),
        b'<?xml version="1.0" encoding="ISO-8859-1"?><!-- \xe9 -->' + format_jpz(),
        format_ipuz(kind=["http://ipuz.org/crossword/diagramless#1"], puzzle=[[0] * 5] * 5),
    ],
    ids=["checksum", "comments", "no gaps", "dot blocks", "blanks", "latin-1", "diagramless"],
)
def test_variant_is_the_sample_puzzle(data):
    source = parse_puzzle(data)
    assert set(source.puzzle.entries) == set(SAMPLE.puzzle.entries)
    assert source.solution == SAMPLE.solution


@pytest.mark.parametrize("origin", [0, 1])
def test_origin_of_cells_is_the_whole_files(origin):
    rows = {"Top": [(0, 0), (1, 0), (2, 0)], "Inner": [(1, 1), (2, 1)]}
    clues = [
        {"clue": k, "label": "x", "cells": [[x + origin, y + origin] for x, y in v]}
        for k, v in rows.items()
    ]
    size = {"width": 4, "height": 3} if origin == 0 else {"width": 3, "height": 2}
    data = format_ipuz(
        dimensions=size,
        puzzle=[[0] * size["width"]] * size["height"],
        solution=None,
        clues={"Across": clues},
    )
    assert get_cells(data) == {"Top": (0, 1, 2), "Inner": (size["width"] + 1, size["width"] + 2)}


def test_diagonal_entries_and_runs_that_are_not_words():
    clues = {
        "Across": [[1, "a"], [3, "b"], [4, "c"]],
        "Diagonal": [[1, "d"]],
        "Diagonal Down Left": [[2, "e"]],
    }
    grid = [[1, 0, 2], [3, 0, 0], [4, 0, 0]]
    data = format_ipuz(
        dimensions={"width": 3, "height": 3}, puzzle=grid, solution=None, clues=clues
    )
    assert [slot.cells for slot in build_slots(parse_puzzle(data).puzzle)][3:] == [
        (0, 4, 8),
        (2, 4, 6),
    ]


def test_gridnums_place_the_clues():
    document = {
        "size": {"rows": 2, "cols": 4},
        "grid": list("OXEN" + "UPGO"),
        "gridnums": [7, 0, 0, 0, 1, 0, 2, 0],
        "clues": {"across": ["1. Aloft", "2. Leave", "7. Cattle"], "down": []},
        "answers": {"across": ["UP", "GO", "OXEN"], "down": []},
    }
    assert get_cells(json.dumps(document).encode()) == {
        "Aloft": (4, 5),
        "Leave": (6, 7),
        "Cattle": (0, 1, 2, 3),
    }


def test_xd_design_start_rebus_and_uniclues():
    source = parse_puzzle(
        b"## Grid\nOX1N\n## Metadata\nRebus: 1=I|O\n## Clues\n1. Bull\n2. At home\n## Start\n...N\n"
        b"## Design\n<style>L, O { background: circle }\nL { bar-left: true }</style>\nO.L.\n"
    )
    assert [entry.cells for entry in source.puzzle.entries] == [(0, 1), (2, 3)]
    assert (source.puzzle.letters, source.puzzle.circles) == ({3: "N"}, {0, 2})
    assert source.solutions[2] == ("I", "O")


def test_prefilled_clue_cell_of_a_jpz_is_open():
    data = format_jpz().replace(b'solution="H"', b'solution="H" type="clue"')
    assert parse_puzzle(data).puzzle.letters == {"".join(SAMPLE_FILL).index("H"): "H"}


def test_exolve_prefix_orders_the_parts():
    data = b"Title: T\nONE\n###\nSIX\n###\nTWO\nA1. (+3, 2a) Count (3,3,3)\nA2. See 1\nA3. See 1\n"
    [slot] = build_slots(parse_puzzle(data).puzzle)
    assert (slot.cells, slot.query.clue) == ((0, 1, 2, 12, 13, 14, 6, 7, 8), "count")
