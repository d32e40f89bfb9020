import os
import pty
import re
import shlex
import subprocess

import pytest

from commands import ROOT, build_command_line, parse_json_lines, run_command, run_refused


def test_solve_output_matches_the_readme():
    [(command, shown)] = re.findall(
        r"\$ (headword solve .*)\n((?:  .*\n)+)", (ROOT / "README.md").read_text()
    )
    printed = run_command(*shlex.split(command)).stdout
    assert printed.split()[0] == shown.split()[0]
    assert len(printed.splitlines()) == len(shown.splitlines())


def test_solve_with_json_prints_one_object():
    [line] = parse_json_lines(
        run_command("headword", "solve", "Garlic unit", "-p", "C???E", "-n", 3, "--json")
    )
    assert (line["clue"], len(line["answers"])) == ("Garlic unit", 3)
    assert line["answers"][0]["answer"] == "clove"
    assert 0.5 < line["answers"][0]["probability"] <= 1


def test_solve_marks_guesses():
    assert run_command("headword", "solve", "-p", "zq??xj", "-n", 2).stdout.count("(guess)") == 2


def test_solve_with_a_refused_row_keeps_the_order_and_exits_with_1(tmp_path):
    table = tmp_path / "clues.csv"
    table.write_text("Pattern;Clue\n5;Garlic unit\n[z-a];Bad\n\n;Garlic unit (5)\nxyloph*e;\n")
    lines = parse_json_lines(run_command("headword", "solve", "--input", table, "--json", status=1))
    assert [line["clue"] for line in lines] == ["Garlic unit", "Bad", "Garlic unit (5)", ""]
    assert lines[1].keys() == {"clue", "error"}
    assert lines[1]["error"].startswith("line 3: impossible pattern")
    assert [lines[row]["answers"][0]["answer"] for row in (0, 2, 3)] == [
        "clove",
        "clove",
        "xylophone",
    ]


def test_solve_without_arguments_reads_standard_input():
    typed = "Garlic unit -p c???e\n\nBad (0)\n\x1b[2J Garlic unit\t5\n"
    output = run_command("headword", "solve", "-n", 1, stdin=typed, status=1).stdout
    assert (output.count("clove"), output.count("error: impossible")) == (2, 1)
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "empty"),
        (["x" * 5000], "limit"),
        (["Pet (3)", "-p", "????"], "enumeration says 3"),
        (["Pet", "-n", 10**6], "10,000"),
        (["Pet", "--words", "absent.txt"], "cannot read absent.txt"),
        (["Pet", "--model", "absent"], "not a model directory"),
        (["Pet", "--pos", "gerund"], "not one of noun"),
        (["Pet", "--all"], "only a pattern"),
        (["Pet", "--min-score", 5], "needs --words"),
        (["Pet", "--encoding", "hex"], "encoding 'hex' is unknown"),
        (["--input", "LICENSE"], "no column named clue"),
    ],
)
def test_command_with_bad_input_prints_one_error(arguments, cause):
    assert cause in run_refused("headword", "solve", *arguments)


def list_first_answers(result):
    return [line.get("error") or line["answers"][0]["answer"] for line in parse_json_lines(result)]


def test_length_enumeration_and_pattern_columns_all_apply(tmp_path):
    (table := tmp_path / "clues.json.csv").write_text(
        "clue,length,pattern,enumeration\nGarlic unit,5.0,,\nFlightless bird,7,o*,\n"
        'Frozen dessert,8,i*,"3,5"\nGarlic unit,NaN,c???e,\nPet,2.5,,\nPet,3,????,\nPet,five,,\n'
    )
    found = list_first_answers(
        run_command("headword", "solve", "--input", table, "--json", status=1)
    )
    assert found[:4] == ["clove", "ostrich", "ice cream", "clove"]
    for message, cause in zip(found[4:], ["whole number", "says 3", "'five' is not"], strict=True):
        assert cause in message


@pytest.mark.parametrize("options", [[], ["--input", "-"]])
def test_pipe_is_decoded_like_a_file(options):
    def solve_bytes(data, *more, status=0):
        stdin = data.decode(errors="surrogateescape")
        result = run_command(
            "headword", "solve", "--json", *options, *more, stdin=stdin, status=status
        )
        return [line.get("error", line["clue"]) for line in parse_json_lines(result)]

    text = "clue\n" * bool(options) + "latt\u00e9 (6)\n"
    assert solve_bytes(text.encode("utf-16")) == ["latt\u00e9 (6)"]
    assert solve_bytes(text.encode("cp1252"), "--encoding", "cp1252") == ["latt\u00e9 (6)"]
    first, second = solve_bytes(text.encode() + b"caf\xe9\n", status=1)
    assert first == "latt\u00e9 (6)"
    assert second.startswith(f"line {2 + bool(options)}: the text is not valid UTF-8")


def test_meanings_are_shown_on_a_terminal_and_on_request():
    arguments = ["solve", "secretly listen to a conversation", "-n", 1]
    controller, terminal = pty.openpty()
    subprocess.run(build_command_line("headword", *arguments), stdout=terminal, check=True)
    shown = os.read(controller, 4096).decode()
    assert re.search(r"eavesdrop .* v\. +listen without", shown)
    assert "Open English WordNet (CC BY 4.0)" in shown
    assert "listen without" not in run_command("headword", *arguments).stdout
    [line] = parse_json_lines(run_command("headword", *arguments, "--json", "--meanings"))
    assert line["answers"][0]["meaning"]["part_of_speech"] == "verb"


def test_define_lists_the_senses_of_a_base_form():
    assert (
        "n.   (mouse) any of numerous small rodents"
        in run_command("headword", "define", "mice").stdout
    )
    [line] = parse_json_lines(run_command("headword", "define", "bank", "--pos", "V", "--json"))
    assert {meaning["part_of_speech"] for meaning in line["meanings"]} == {"verb"}
    assert "no sense of 'zzqx'" in run_refused("headword", "define", "zzqx")


def test_all_lists_every_match_with_the_count(tmp_path):
    (words := tmp_path / "scored.txt").write_text("CEASE;1\nCUTIE;95\nCZQXE;50\nOLIVE;99\n")
    command = ["headword", "solve", "-p", "c???e", "--words", words]
    lines = run_command(*command, "--all").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["cutie", "czqxe", "cease", "3"]
    [line] = parse_json_lines(run_command(*command, "--min-score", 50, "-n", 1, "--json"))
    assert (line["match_count"], line["answers"][0]["score"]) == (2, 95)
