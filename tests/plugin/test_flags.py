"""Every fairseq flag works, or is refused in one line that names it."""

import math
import re
import shlex
from dataclasses import fields

import pytest
import torch
from fairseq.dataclass.configs import GenerationConfig

from headword.core.text import extract_letters
from headword.data.prepared_directory import PreparedDirectory

from commands import (
    SIZES,
    TASK,
    build_training_arguments,
    parse_hypotheses,
    parse_json_lines,
    run_command,
    run_interactive,
    run_many,
    run_refused,
)

STOCK = "--stock-generator"
LSTM = "gloss2char_lstm"


@pytest.fixture(scope="module")
def references(prepared):
    return [
        extract_letters(pair.answer) for pair in PreparedDirectory(prepared).read_pairs("test1")
    ]


@pytest.fixture(scope="module")
def generate_many(prepared, trained):
    def run_generate(*cases):
        """Each case is an architecture and its flags."""
        common = [prepared, *TASK, "--gen-subset", "test1", "--num-workers", 0]
        return run_many(
            "generate",
            [[*common, "--path", trained(arch), *shlex.split(flags)] for arch, flags in cases],
        )

    return run_generate


def parse_letters(result):
    output, error = result
    assert error is None
    rows = sorted(parse_hypotheses(output).items())
    return [[extract_letters(answer) for answer, _ in answers if answer] for _, answers in rows]


def test_prefix_size_starts_every_hypothesis_with_the_reference(generate_many, references):
    cases = [
        (arch, f"{generator} {length} --prefix-size {size} --nbest 3", size)
        for arch, generator in ((LSTM, ""), (LSTM, STOCK), ("gloss2head", ""))
        for length, size in (("", 2), ("--known-length", 3), ("", 5))
    ]
    for case, result in zip(cases, generate_many(*(case[:2] for case in cases)), strict=True):
        for answers, reference in zip(parse_letters(result), references, strict=True):
            assert {answer[: case[2]] for answer in answers} == {reference[: case[2]]}, case


def test_length_bounds_limit_every_hypothesis(generate_many, references):
    searches = [(LSTM, ""), (LSTM, STOCK), (LSTM, "--search-mode exact"), ("gloss2head", "")]
    for bounds, allowed in (("--min-len 8", range(8, 65)), ("--max-len-b 3", range(1, 4))):
        cases = [(arch, f"{flags} {bounds} --nbest 3") for arch, flags in searches]
        cases += [(arch, f"{flags} --known-length") for arch, flags in cases]
        for case, result in zip(cases, generate_many(*cases), strict=True):
            for answers, reference in zip(parse_letters(result), references, strict=True):
                assert all(len(answer) in allowed for answer in answers), case
                is_feasible = len(reference) in allowed or "known-length" not in case[1]
                assert bool(answers) == is_feasible, case


def test_stock_search_flags_apply_at_a_known_length(generate_many, references):
    variants = ["", "--sampling", "--temperature 3", "--lenpen 2", "--unnormalized"]
    variants += ["--sampling --sampling-topk 2", "--diverse-beam-groups 5", "--diversity-rate 1"]
    variants += ["--no-repeat-ngram-size 2"]
    results = generate_many(*((LSTM, f"{STOCK} --known-length --nbest 5 {v}") for v in variants))
    for result in results:
        for answers, reference in zip(parse_letters(result), references, strict=True):
            assert {len(answer) for answer in answers} == {len(reference)}
    assert len({str(parse_hypotheses(output)) for output, _ in results}) == len(variants)


def test_score_reference_equals_the_score_that_search_gives(generate_many, references):
    searches = [(LSTM, "--search-mode open"), (LSTM, "--known-length"), (LSTM, STOCK)]
    searches += [("gloss2head", "")]
    results = generate_many(
        *(
            (arch, f"{flags} {mode}")
            for arch, flags in searches
            for mode in ("", "--score-reference")
        )
    )
    for searched, scored in zip(results[::2], results[1::2], strict=True):
        assert parse_letters(scored) == [[reference] for reference in references]
        best, scores = parse_hypotheses(searched[0]), parse_hypotheses(scored[0])
        correct = [row for row, value in best.items() if value[0][0] == scores[row][0][0]]
        assert len(correct) > 40
        for row in correct:
            assert scores[row][0][1] == pytest.approx(best[row][0][1], abs=1e-3)


def test_beam_widens_the_guesses_of_gloss2head(prepared, trained):
    """No entry matches the pattern, so every guess is listed."""
    for beam in (60, 80):
        options = ["--nbest", 100, "--beam", beam]
        result = run_interactive(prepared, trained("gloss2head"), ["Pet\tzq???"], *options)
        assert len(parse_hypotheses(result.stdout)[0]) == beam


def test_shards_halve_the_rows_and_score_joins_them(generate_many):
    flags = ["", "--num-shards 2 --shard-id 0", "--num-shards 2 --shard-id 1"]
    whole, first, second = (output for output, _ in generate_many(*((LSTM, f) for f in flags)))
    assert len(parse_hypotheses(first)) == len(parse_hypotheses(second)) == 27

    def score_output(output):
        return parse_json_lines(run_command("headword", "score", "-", "--json", stdin=output))[0]

    assert score_output(first + second) == score_output(whole)
    truncated = score_output(whole[: whole.index("\nT-", len(whole) // 3)])
    assert truncated["count"] == 54
    assert 30 < truncated["rows_absent"] <= truncated["misses"]
    assert truncated["signature"].startswith("filter:none")


def test_every_other_generation_flag_is_refused_by_name(generate_many):
    tested = {
        "beam",
        "nbest",
        "min_len",
        "max_len_a",
        "max_len_b",
        "prefix_size",
        "score_reference",
    }
    implied = {"unnormalized", "no_beamable_mm", "no_seed_provided"}
    values = {"constraints": "ordered", "print_alignment": "hard", "decoding_format": "unigram"}
    flags = [
        f"--{field.name.replace('_', '-')} "
        + ("" if field.default is False else values.get(field.name, "7"))
        for field in fields(GenerationConfig)
        if field.name not in tested | implied | {"_name"}
    ]
    flags += ["--tokenizer nltk", "--bpe gpt2", "--dataset-impl raw", "--post-process letter"]
    flags += ["--required-batch-size-multiple 4", "--required-seq-len-multiple 8", "--bf16"]
    flags += ["--restore-file x.pt", "--valid-subset test", "--shard-id 1", "--num-shards 99"]
    flags += [f"--beam 100 {STOCK}", f"--nbest 9 {STOCK}", f"--sampling-topk 3 {STOCK}"]
    flags += [f"--search-mode open {STOCK}", "--unknown-penalty 1 --search-mode open"]
    for flag, (_, error) in zip(flags, generate_many(*((LSTM, f) for f in flags)), strict=True):
        assert re.fullmatch(f"headword: error: .*{flag.split()[0]}.*", error or ""), (flag, error)


def test_text_flags_that_restate_the_prepared_data_are_accepted(generate_many, prepared):
    flags = f"--tokenizer moses --bpe sentencepiece --sentencepiece-model {prepared}/"
    plain, restated, other = generate_many(
        (LSTM, ""),
        (LSTM, f"{flags}sentencepiece.model --remove-bpe sentencepiece"),
        (LSTM, f"{flags}lexicon.txt"),
    )
    assert parse_letters(restated) == parse_letters(plain)
    assert "--sentencepiece-model" in other[1]


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("interactive", ["--prefix-size 2", "--score-reference", "--quiet", "--results-path x"]),
        ("validate", ["--max-valid-steps 1", "--gen-subset valid", "--num-shards 2"]),
    ],
)
def test_flags_of_other_commands_are_refused(prepared, trained, command, flags):
    common = [prepared, *TASK, "--path", trained(LSTM), "--max-tokens", 100]
    results = run_many(command, [[*common, *flag.split()] for flag in flags])
    for flag, (_, error) in zip(flags, results, strict=True):
        assert flag.split()[0] in error


def test_training_flags_that_would_be_ignored_are_refused(prepared, tmp_path):
    flags = [f"--finetune-from-model {tmp_path}", "--finetune-from-model absent.pt"]
    flags += ["--restore-file absent.pt", "--continue-once absent.pt", "--ema-decay 0.5"]
    flags += ["--write-checkpoints-asynchronously", "--num-shards 2", "--bpe gpt2"]
    common = build_training_arguments(prepared, LSTM, tmp_path, 1)
    results = run_many("train", [[*common, *flag.split()] for flag in flags])
    for flag, (_, error) in zip(flags, results, strict=True):
        assert flag.split()[0] in error
    config = ["--config-dir", "configs", "--config-name", LSTM, f"task.data={prepared}"]
    overrides = [f"checkpoint.save_dir={tmp_path}", f"checkpoint.finetune_from_model={tmp_path}"]
    assert "--finetune-from-model" in run_refused("fairseq-hydra-train", *config, *overrides)


def test_store_ema_trains_and_resumes_with_quiet_workers(prepared, tmp_path):
    for updates in (10, 14):
        arguments = build_training_arguments(prepared, "gloss2head", tmp_path, updates)
        options = ["--store-ema", "--ema-decay", 0.5, "--num-workers", 1, "--validate-interval", 1]
        result = run_command("fairseq-train", *arguments, *options)
        assert "Exception" not in result.stderr
    assert "Loading EMA from checkpoint" in result.stdout + result.stderr
    import headword.plugin  # noqa: F401

    state = torch.load(tmp_path / "checkpoint_last.pt")
    averaged, name = state["extra_state"]["ema"], "decoder.out.weight"
    assert averaged["fingerprint"].equal(state["model"]["fingerprint"])
    assert 0 < (averaged[name] - state["model"][name]).abs().max() < 0.1


def test_average_of_checkpoints_loads(prepared, trained, tmp_path):
    import headword.plugin  # noqa: F401

    calls = []
    for arch in SIZES:
        for dtype in (torch.float32, torch.uint8):  # format 1 stored bytes
            state = torch.load(trained(arch))
            state["model"]["fingerprint"] = state["model"]["fingerprint"].to(dtype)
            # As fairseq's average_checkpoints.py does.
            sums = {name: value + value + value for name, value in state["model"].items()}
            state["model"] = {
                n: s / 3 if s.is_floating_point() else s // 3 for n, s in sums.items()
            }
            torch.save(state, path := tmp_path / f"{arch}-{dtype}.pt")
            calls.append([prepared, *TASK, "--path", path, "--gen-subset", "test1"])
    for output, error in run_many("generate", calls):
        answer, score = parse_hypotheses(output)[2][0]
        assert (error, answer) == (None, "ice cream")
        assert math.isfinite(score)
