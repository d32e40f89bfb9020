import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headword import HeadwordError
from headword.evaluation.generate_output import read_generate_output
from headword.evaluation.scorer import score_output

SCORES = st.sampled_from(["-1", "-2.5", "0", "nan", "inf", "-inf", "1e999", "x", ""])
TEXTS = st.sampled_from(["cat", "c a t", "▁", "<unk>", "", "é\x00", "a" * 99]) | st.text(max_size=4)
BLOCKS = st.tuples(st.integers(0, 9), TEXTS, TEXTS, st.lists(st.tuples(SCORES, TEXTS), max_size=3))


@settings(max_examples=150)
@given(st.lists(BLOCKS, max_size=4), st.integers(0, 30), st.booleans())
def test_score_on_malformed_output_raises_only_headword_error(
    tmp_path_factory, blocks, cut, filters
):
    lines = []
    for number, clue, answer, candidates in blocks:
        lines += [f"S-{number}\t{clue}", f"T-{number}\t{answer}"]
        lines += [f"H-{number}\t{value}\t{text}" for value, text in candidates]
    path = tmp_path_factory.getbasetemp() / "fuzzed.out"
    path.write_text("\n".join(lines)[: -cut or None], "utf-8")
    with suppress(HeadwordError):
        report = score_output(read_generate_output(path), None, filters, None).to_json()
        assert 0 <= report["misses"] <= report["count"] <= len(blocks)
        assert 0 <= report["accuracy_at_1"] <= report["accuracy_at_100"] <= 1
        json.dumps(report, allow_nan=False)


WORDS = st.sampled_from(["cat", "dog", "emu", "ice cream"])


@given(st.lists(st.tuples(WORDS, st.lists(WORDS, min_size=1, unique=True)), min_size=1, max_size=5))
def test_well_formed_output_is_scored_by_the_rank_of_each_answer(tmp_path_factory, rows):
    lines = []
    for index, (answer, candidates) in enumerate(rows):
        lines += [f"S-{index}\ta clue", f"T-{index}\t{answer}"]
        lines += [f"H-{index}\t{-rank}\t{text}" for rank, text in enumerate(candidates, 1)]
    path = tmp_path_factory.getbasetemp() / "valid.out"
    path.write_text("".join(f"{line}\n" for line in lines))
    report = score_output(read_generate_output(path), None, False, None).to_json()
    assert report["misses"] == sum(answer not in candidates for answer, candidates in rows)
    correct_count = sum(answer == candidates[0] for answer, candidates in rows)
    assert report["accuracy_at_1"] == pytest.approx(correct_count / len(rows), abs=1e-6)
