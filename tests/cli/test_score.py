import math

import pytest

from commands import parse_json_lines, run_command, run_refused


def format_block(number, clue, answer, *candidates):
    lines = [f"S-{number}\t{clue}", f"T-{number}\t{answer}"]
    for text, score in candidates:
        lines += [f"H-{number}\t{score}\t{text}", f"D-{number}\t{score}\t{text}", f"P-{number}\t0"]
    return "\n".join(lines) + "\n"


OUTPUT = "2027-01-01 | INFO | a log line\n" + "".join(
    [
        format_block(0, "pet", "cat", ("horse", -1), ("cat", -2)),
        format_block(1, "a cold thing to lick", "ice cream", ("sherbets", -1), ("icecream", -2)),
        format_block(2, "tied", "dog", ("dog", -1), ("owl", -1), ("o wl", -1), ("bee", -0.5)),
        format_block(3, "missed", "lion", ("bear", -1)),
    ]
)


def run_score(output, *options):
    [report] = parse_json_lines(
        run_command("headword", "score", "-", "--json", *options, stdin=output)
    )
    return report


def test_score_ranks_ties_duplicates_and_misses():
    report = run_score(OUTPUT, "--length-filter")  # ranks 1, 2, 3 and a miss
    assert (report["count"], report["misses"], report["median_rank"]) == (4, 1, 2.5)
    assert [report[f"accuracy_at_{n}"] for n in (1, 10, 100)] == [0.25, 0.75, 0.75]
    assert report["mrr"] == pytest.approx((1 + 1 / 2 + 1 / 3) / 4, abs=1e-6)
    assert report["rank_deviation"] == pytest.approx(math.sqrt(1.25), abs=1e-6)
    assert report["intervals"]["median_rank"] == [1, ">3"]
    counts = {name: group["count"] for name, group in report["groups"].items()}
    assert counts == {"long_clues": 1, "short_clues": 3, "one_word_clues": 3, "multi_word": 1}
    assert report["signature"].startswith("filter:length|nbest:3|")


@pytest.mark.parametrize("options", [[], ["--no-length-filter"]])
def test_run_without_the_length_is_not_filtered(options):
    report = run_score(OUTPUT, *options)
    assert (report["accuracy_at_1"], report["signature"][:11]) == (0, "filter:none")


def test_header_gives_the_row_count_and_the_length_filter():
    report = run_score(
        "headword: rows=3 known_length=True\n" + format_block(0, "pet", "cat", ("cat", -1))
    )
    assert (report["count"], report["rows_absent"], report["median_rank"]) == (3, 2, ">1")
    assert report["signature"].startswith("filter:length")


@pytest.mark.parametrize(
    "output",
    [
        format_block(1, "pet", "cat"),
        "0 | INFO | fairseq_cli.generate | loading model(s)\n" + OUTPUT,
    ],
)
def test_incomplete_output_without_a_row_count_is_refused(output):
    assert "lacks some rows" in run_refused("headword", "score", "-", stdin=output)


def test_score_with_candidates_ignores_other_answers(tmp_path):
    (tmp_path / "list.txt").write_text("cat\nice cream\ndog\n")
    report = run_score(OUTPUT, "--candidates", tmp_path / "list.txt", "--no-length-filter")
    assert (report["accuracy_at_1"], report["candidates"]["lexicon"]) == (0.75, 3)


def test_entities_are_ranked_whatever_the_length_of_their_numbers():
    report = run_score(format_block(0, "a ||| b", "@entity7", ("@entity12", -1), ("@entity7", -2)))
    assert (report["median_rank"], report["groups"]) == (2, {})


def test_median_among_misses_is_a_bound():
    output = format_block(0, "a", "cat", ("dog", -1), ("owl", -2)) + format_block(
        1, "b", "bee", ("bee", -1)
    )
    assert run_score(output)["median_rank"] == ">2"
    assert ">2" in run_command("headword", "score", "-", stdin=output).stdout


@pytest.mark.parametrize("spelled", ["i c e ▁c r e a m", "i c e ▁ c r e a m", "I C E _ C R E A M"])
def test_score_reads_the_output_of_a_stock_task(spelled):
    report = run_score(format_block(0, "▁fro z en ▁des s ert", spelled, ("i c e c r e a m", -1)))
    assert report["median_rank"] == 1
    assert report["groups"]["multi_word"]["count"] == report["groups"]["short_clues"]["count"] == 1


def test_unknown_symbols_never_match():
    assert run_score(format_block(0, "x", "a <<unk>>", ("a <unk>", -1), ("a", -2)))["misses"] == 1


def test_data_adds_new_pairs_and_keeps_lost_rows_in_the_count(prepared):
    output = format_block(0, "", "cat", ("cat", -1)) + format_block(
        1, "", "cat", ("dog", -1), ("cat", -2)
    )
    report = run_score(output, "--data", prepared)
    assert (report["count"], report["rows_absent"], report["misses"]) == (7, 5, 5)
    assert report["groups"]["new_pairs"]["count"] == 6
    assert report["groups"]["new_pairs"]["accuracy_at_1"] == 0
    assert report["candidates"]["lexicon"] == 52


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("clue\tanswer\n", "fairseq-generate's output"),
        ("S-0\tx\nH-0\t-1\tcat\n", "no reference"),
        (OUTPUT + OUTPUT, "twice"),
        ("T-0\tcat\nH-0\thigh\tcat\n", "for a score"),
        (format_block(0, "x", "nothing"), "no split"),
    ],
)
def test_score_refuses_input_that_is_not_generate_output(prepared, output, cause):
    assert cause in run_refused("headword", "score", "-", "--data", prepared, stdin=output)


def test_compare_finds_a_small_difference_on_the_same_rows(tmp_path):
    def format_output(right_count):
        guesses = ["cat"] * right_count + ["dog"] * (200 - right_count)
        return "".join(format_block(n, "pet", "cat", (text, -1)) for n, text in enumerate(guesses))

    (other := tmp_path / "other.out").write_text(format_output(100))
    report = run_score(format_output(110), "--compare", other)
    comparison = report["comparison"]["accuracy_at_1"]
    assert report["intervals"]["accuracy_at_1"][0] < 0.5  # unpaired, the two look alike
    assert comparison["difference"] == pytest.approx(0.05)
    assert comparison["interval"][0] > 0
    assert comparison["p_value"] < 0.01
    assert run_score(format_output(100), "--compare", other)["comparison"]["mrr"]["p_value"] == 1
    (tmp_path / "first.out").write_text(OUTPUT)
    assert "same rows" in run_refused(
        "headword", "score", tmp_path / "first.out", "--compare", other
    )


def test_compare_gives_the_median_difference_unless_a_median_is_a_miss(tmp_path):
    def format_output(offset, depth=60):
        blocks = []
        for row in range(41):
            words = [f"x{n}" for n in range(row + offset)] + ["cat"]
            scored = [(word, -index) for index, word in enumerate(words[:depth])]
            blocks.append(format_block(row, "pet", "cat", *scored))
        return "".join(blocks)

    (other := tmp_path / "other.out").write_text(format_output(3))
    median = run_score(format_output(0), "--compare", other)["comparison"]["median_rank"]
    assert (median["difference"], median["interval"]) == (-3, [-3, -3])
    assert median["p_value"] < 0.01
    printed = run_command("headword", "score", "-", "--compare", other, stdin=format_output(0))
    assert "median rank -3 [-3, -3]" in printed.stdout
    assert "median_rank" not in run_score(format_output(0, 5), "--compare", other)["comparison"]


def test_data_marks_a_solid_answer_as_multi_word_by_the_lexicon(tmp_path):
    (tmp_path / "train.tsv").write_text("clue\tanswer\nCold dessert\tice cream\nPet\tcat\n")
    (tmp_path / "test.tsv").write_text("clue\tanswer\nSundae\tICECREAM\nTom\tCAT\nZ\tZORP\n")
    splits = ["--train", "train.tsv", "--test", "test.tsv", "--tokenizer", "word"]
    run_command("headword", "prepare", *splits, "--out", "data", cwd=tmp_path)
    answers = ["icecream", "cat", "zorp"]
    output = "".join(format_block(n, "x", text, ("icecream", -1)) for n, text in enumerate(answers))
    group = run_score(output, "--data", tmp_path / "data")["groups"]["multi_word"]
    assert (group["count"], group["accuracy_at_1"]) == (1, 1)
