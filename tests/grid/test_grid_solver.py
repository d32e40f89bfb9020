"""`GridSolver` and `headword grid`, with the shipped model."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from headword import GridSolver, read_puzzle
from headword.grid.formats import parse_puzzle
from headword.grid.lattice import Lattice
from headword.grid.puzzle import ACROSS, Entry, Layout, Puzzle
from headword.grid.segments import Segments

from commands import SAMPLE_FILL, SAMPLE_PUZZLE, parse_json_lines, run_command, run_refused
from puzzles import BRITISH_FILL, FORMS, REBUS_PUZZLE, SAMPLE, build_british_puzzle, format_ipuz


@pytest.fixture(scope="module")
def solver():
    return GridSolver()


def test_message_is_the_exact_sum_over_answers_and_phrases():
    rng = np.random.default_rng(0)
    letters = Segments(np.arange(26, dtype=np.uint8)[:, None], np.full((3, 26), -4, np.float32))
    pair = Segments(np.array([[0, 1]], np.uint8), np.full((3, 1), -2, np.float32))
    lattice = Lattice(3, np.array([[2, 0, 1]], np.uint8), np.log([0.7]), [letters, pair], 0.3, None)
    crossing = rng.dirichlet(np.ones(26), 3)
    lattice.prune_arcs(crossing)

    weights = np.full((26, 26, 26), np.exp(-12))
    weights[0, 1, :] += np.exp(-6)
    weights[:, 0, 1] += np.exp(-6)
    weights *= 0.3 / weights.sum()
    weights[2, 0, 1] += 0.7
    middle = np.einsum("abc,a,c->b", weights, crossing[0], crossing[2])
    np.testing.assert_allclose(
        lattice.compute_message(crossing)[1], middle / middle.sum(), rtol=1e-4
    )
    assert lattice.compute_log_weights(np.array([[2, 0, 1]]))[0] == pytest.approx(
        np.log(weights[2, 0, 1]), 1e-4
    )


def test_fill_is_independent_of_the_stored_solution(solver):
    scrambled = [
        [{"A": "Q", "E": "Z"}.get(letter, letter) for letter in row] for row in SAMPLE_FILL
    ]
    fills = [solver.solve(parse_puzzle(format_ipuz(solution=s)).puzzle) for s in (None, scrambled)]
    assert fills[0] == fills[1] == solver.solve(parse_puzzle(format_ipuz()).puzzle)
    assert fills[0].rows == SAMPLE_FILL


def test_barred_grid_with_unchecked_cells_and_a_link_is_filled(solver):
    puzzle = parse_puzzle(build_british_puzzle([1, "Frozen dessert (3,5)"], [[4, "See 1"]])).puzzle
    assert solver.solve(puzzle).rows == BRITISH_FILL


def test_prefilled_letters_are_kept_even_if_wrong(solver):
    fill = solver.solve(replace(SAMPLE.puzzle, letters={2: "X", 10: "7", 22: "TEA"}))
    assert fill.rows == ["##XCE", "#SLOE", "7HELL", "PORT#", "APT##"]
    assert fill.check(SAMPLE.solution).letters_right == 16  # TEA is not T


def build_single_entry_puzzle(clue, known):
    letters = {cell: letter for cell, letter in enumerate(known) if letter != "."}
    entry = Entry("1", ACROSS, tuple(range(len(known))), clue)
    return Puzzle(Layout(len(known), 1), (entry,), letters)


@pytest.mark.parametrize("repair", [False, True])
def test_phrase_outside_the_lexicon_is_spelled(solver, repair):
    puzzle = build_single_entry_puzzle("Rain gear of a royal colour", "P.RPL.UM.RE.LAS")
    assert solver.solve(puzzle, repair=repair).rows == ["PURPLEUMBRELLAS"]


def test_anagram_outside_the_lexicon_keeps_its_letters(solver):
    fill = solver.solve(build_single_entry_puzzle("Purple oat pot (anag) (6,6)", "P.R.L.P.T.T."))
    assert fill.rows == ["PURPLEPOTATO"]


def test_rebus_is_proposed_and_checked_whole(solver):
    source = parse_puzzle(REBUS_PUZZLE)
    fill = solver.solve(source.puzzle)
    assert (fill.rebuses, fill.hint("1A").answer) == ([(0, 0, "STAR")], "STARTLE")
    assert fill.check(source.solution).perfect
    first_letter_only = solver.solve(replace(source.puzzle, letters={0: "S"}))
    assert not first_letter_only.check(source.solution).perfect
    assert first_letter_only.hint("1D").differences == (1,)


@pytest.mark.parametrize("clue", ["🔥", "Wrong count (99)"])
@pytest.mark.parametrize("size", [1, 2, 40])
def test_unusual_entries_are_filled_and_marked_doubtful(solver, clue, size):
    fill = solver.solve(build_single_entry_puzzle(clue, "." * size))
    assert fill.rows[0].isalpha()
    assert fill.doubtful


def test_longest_improbable_entry_is_filled(solver):
    entry = Entry("1", ACROSS, tuple(range(64)), "Nonsense")
    puzzle = Puzzle(Layout(32, 2), (entry,), dict.fromkeys(range(63), "Q"))
    assert np.isfinite(list(solver.solve(puzzle).probabilities.values())).all()


def test_one_bad_file_does_not_stop_the_rest(tmp_path):
    (tmp_path / "a.puz").write_bytes(FORMS["puz"][:80])
    (tmp_path / "b.jpz").write_bytes(FORMS["zipped jpz"])
    result = run_command(
        "headword", "grid", tmp_path, "missing.xd", SAMPLE_PUZZLE, "--json", "--check", status=1
    )
    lines = parse_json_lines(result)
    assert [line.get("grid") for line in lines] == [None, SAMPLE_FILL, None, SAMPLE_FILL]
    assert "damaged" in lines[0]["error"]
    assert "letters 38/38 (100.0%), words 20/20 (100.0%), perfect 2/2" in result.stderr


def test_hint_reveals_one_entry():
    output = run_command("headword", "grid", SAMPLE_PUZZLE, "--hint", "6-across").stdout
    assert output.startswith("6A  Left, aboard a ship: PORT (")
    assert output.count("\n") == 1
    assert "no one entry" in run_refused("headword", "grid", SAMPLE_PUZZLE, "--hint", "1")


def test_out_writes_the_fill_but_never_over_the_input(tmp_path):
    (source := tmp_path / "in.ipuz").write_bytes(data := format_ipuz(title="&lt;script&gt;\x1b[2J"))
    (tmp_path / "link.ipuz").symlink_to(source)
    assert "itself" in run_refused("headword", "grid", source, "--out", tmp_path / "link.ipuz")
    assert source.read_bytes() == data
    assert (
        "\x1b" not in run_command("headword", "grid", source, "--out", tmp_path / "out.svg").stdout
    )
    texts = [element.text for element in ElementTree.parse(tmp_path / "out.svg").iter()]
    assert texts[1].startswith("<script>")
    assert "".join(t for t in texts if t and t.isalpha()) == "".join(SAMPLE_FILL).replace("#", "")
    output = run_command("headword", "grid", source, "--out", tmp_path / "out.puz", "--json").stdout
    assert read_puzzle(tmp_path / "out.puz").puzzle.letters == SAMPLE.solution
    assert json.loads(output)["grid"] == SAMPLE_FILL


def test_word_list_limits_the_fill_and_its_scores_break_ties():
    def solve_entry(words, known):
        fill = GridSolver(words=words).solve(build_single_entry_puzzle("?", known))
        return fill.rows[0], fill.unlisted

    assert solve_entry({"zqaxv": 90, "zqbxv": 1}, "ZQ.XV") == ("ZQAXV", ())
    assert solve_entry({"zqaxv": 1, "zqbxv": 90}, "ZQ.XV") == ("ZQBXV", ())
    assert solve_entry(["emu"], "OWL") == ("OWL", ("OWL",))


def test_glossary_word_fills_its_entry():
    solver = GridSolver(glossary={"Zorvex": "the program that deploys our services to production"})
    puzzle = build_single_entry_puzzle("Our program for deploying services", "......")
    assert solver.solve(puzzle).rows == ["ZORVEX"]


def test_slur_is_not_volunteered(solver):
    puzzle = build_single_entry_puzzle("Offensive word", "GY.")
    assert GridSolver(allow_slurs=True).solve(puzzle).rows == ["GYP"]
    assert solver.solve(puzzle).rows == ["GYM"]
    assert solver.solve(build_single_entry_puzzle("Rio ___ (Amazon feeder)", "N.GRO")).rows == [
        "NEGRO"
    ]
