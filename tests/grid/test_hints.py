"""A user's letters are evidence: hints and verification may dispute them."""

import random
import string
from dataclasses import replace

import pytest

from headword import GridSolver

from commands import SAMPLE_FILL, parse_json_lines, run_command, run_refused
from puzzles import SAMPLE, format_ipuz


@pytest.fixture(scope="module")
def solver():
    return GridSolver()


@pytest.mark.parametrize(
    ("name", "typed", "answer", "differences"),
    [
        ("4A", "ZZZZ", "SLOE", (1, 2, 3, 4)),
        ("6A", "FORT", "PORT", (1,)),
        ("6A", "PORT", "PORT", ()),
    ],
)
def test_hint_is_the_solvers_own_answer(solver, name, typed, answer, differences):
    letters = dict(zip(SAMPLE.puzzle.get_entry(name).cells, typed, strict=True))
    hint = solver.solve(replace(SAMPLE.puzzle, letters=letters)).hint(name)
    assert (hint.answer, hint.differences) == (answer, differences)


@pytest.mark.parametrize("seed", range(5))
def test_one_wrong_letter_in_a_full_grid_is_found(solver, seed):
    rng = random.Random(seed)
    cell = rng.choice(sorted(SAMPLE.solution))
    letter = rng.choice(string.ascii_uppercase.replace(SAMPLE.solution[cell], ""))
    fill = solver.solve(replace(SAMPLE.puzzle, letters={**SAMPLE.solution, cell: letter}))
    assert fill.conflicts == fill.doubtful == [cell]


@pytest.mark.parametrize("reference", ["solution", "solver"])
def test_verify_reports_its_scope_and_reveals_nothing(tmp_path, reference):
    saved = [list(row) for row in ["##AXE", "#SLOE", "SHELL", "FORT#"]] + [[0, 0, 0, "#", "#"]]
    solution = list(map(list, SAMPLE_FILL)) if reference == "solution" else None
    (path := tmp_path / "a.ipuz").write_bytes(format_ipuz(saved=saved, solution=solution))
    for scope, checked_count, wrong in [("grid", 16, [[0, 3], [3, 0]]), ("1A:3", 1, [])]:
        [line] = parse_json_lines(
            run_command("headword", "grid", path, "--verify", scope, "--json")
        )
        expected = {"against": reference, "checked_count": checked_count, "wrong": wrong}
        assert line == {"file": str(path), "verification": expected | {"unsure": []}}
    assert "letters 1 to 3" in run_refused("headword", "grid", path, "--verify", "1A:4")
