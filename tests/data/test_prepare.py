import shutil

import pytest

from headword.core.query import parse_query
from headword.data.prepared_directory import PreparedDirectory
from headword.data.word_breaks import WordBreaker
from headword.io.pairs import Pair

from commands import (
    CLUES,
    TASK,
    build_training_arguments,
    parse_hypotheses,
    run_command,
    run_refused,
)


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    directory = tmp_path_factory.mktemp("messy")
    (directory / "a.csv").write_text(
        "Word,Definition\nice cream,Cold treat\ncat,A cat kept at home\nowl,Owl\n,No answer\n"
        'dog,\nHOTDOG,"Sausage (3,3)"\ndog,Loyal, wet friend\n'
    )
    (directory / "b.jsonl").write_text(
        '{"clue": "Cold treat!", "answer": "ICECREAM"}\n{"clue": "Gelato", "answer": "ICECREAM"}\n'
    )
    (directory / "held.tsv").write_text(
        "clue\tanswer\nCold treat\tICECREAM\nCold treat\tICECREAM\nA zebra foal\tZEBRA\n"
    )
    arguments = ["--train", "a.csv", "b.jsonl", "--valid", "held.tsv", "--test", "held.tsv"]
    result = run_command(
        "headword", "prepare", *arguments, "--tokenizer", "word", "--out", "data", cwd=directory
    )
    return PreparedDirectory(directory / "data"), result.stderr


def test_training_rows_are_cleaned_merged_and_masked(messy):
    data, _ = messy
    assert list(data.read_pairs("train")) == [
        Pair("cold treat", "ice cream", 2, 0),
        Pair("a _ kept at home", "cat", 1, 0),
        Pair("sausage", "hot dog", 1, 0),
        Pair("gelato", "ice cream", 1, 1),
    ]
    assert data.lexicon.displays == ["cat", "hot dog", "ice cream"]
    assert data.counts.tolist() == [[1, 0], [1, 0], [1, 2]]
    assert (data.path / "text/train.head").read_text().startswith("i c e ▁c r e a m\n")


def test_prepare_reports_answers_that_differ_only_in_symbols_or_accents(tmp_path):
    answers = ["C", "C++", "C#", "año", "ano", "ice cream", "ICE-CREAM", "Ada", "ADA"]
    lines = (f"clue {index}\t{answer}\n" for index, answer in enumerate(answers))
    (table := tmp_path / "t.tsv").write_text("clue\tanswer\n" + "".join(lines), encoding="utf-8")
    report = run_command("headword", "prepare", "--train", table, "--out", tmp_path / "data").stderr
    assert "2 groups of answers merged" in report
    assert "'C', 'C++', 'C#'\n    'año', 'ano'\n" in report


def test_held_out_rows_are_unchanged_and_do_not_leak_into_training(messy):
    data, _ = messy
    assert [(pair.clue, pair.times_in_training) for pair in data.read_pairs("test")] == [
        ("cold treat", 2),
        ("cold treat", 2),
        ("a zebra foal", 0),
    ]
    assert "foal" not in data.tokenizer.symbols


@pytest.mark.parametrize(
    "line",
    [
        "9 rows read, 4 distinct pairs kept",
        "1 left out: the clue is only its answer (first in a.csv, line 4)",
        "1 left out: the answer has no letters",
        "1 left out: the clue is empty",
        "1 left out: the row has more cells than the header",
        "test: 3 rows, all kept; overlap with train: 2 pairs (67%)",
    ],
)
def test_report_accounts_for_every_row(messy, line):
    assert line in messy[1]


def test_tokenizer_gives_the_binarized_token_ids(prepared):
    from fairseq.data.data_utils import load_indexed_dataset

    data = PreparedDirectory(prepared)
    binarized = load_indexed_dataset(str(prepared / "train.gloss-head.gloss"))
    typed = [data.tokenizer.encode(pair.clue) for pair in data.read_pairs("train")]
    assert typed == [binarized[row].tolist() for row in range(len(binarized))]


def test_text_files_binarize_with_fairseq_preprocess(prepared, tmp_path):
    data = shutil.copytree(prepared, tmp_path / "data")
    for path in [*data.glob("dict.*"), *data.glob("*.bin"), *data.glob("*.idx")]:
        path.unlink()
    prefixes = ["--trainpref", "text/train", "--validpref", "text/valid"]
    prefixes += ["--testpref", "text/test,text/test1,text/test2"]
    run_command(
        "fairseq-preprocess", "-s", "gloss", "-t", "head", *prefixes, "--destdir", ".", cwd=data
    )
    run_command("fairseq-train", *build_training_arguments(data, "gloss2char_lstm", tmp_path, 1))
    output = run_command(
        "fairseq-generate", data, *TASK, "--path", tmp_path / "checkpoint_last.pt"
    ).stdout
    assert "T-2\tice cream\n" in output
    assert len(parse_hypotheses(output)) == 61


def test_failed_prepare_keeps_the_previous_directory(prepared, tmp_path):
    data = shutil.copytree(prepared, tmp_path / "data")
    (bad := tmp_path / "bad.tsv").write_text("clue\tsolution\nx\ty\n")
    message = run_refused("headword", "prepare", "--train", CLUES, "--test", bad, "--out", data)
    assert "bad.tsv has no column named answer" in message
    assert PreparedDirectory(data).splits["test"] == 61
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.tsv", "data"]

    run_command("headword", "prepare", "--train", CLUES, "--out", data)
    assert PreparedDirectory(data).splits == {"train": 54}

    (data / "notes.txt").write_text("mine")
    assert "holds notes.txt" in run_refused("headword", "prepare", "--train", CLUES, "--out", data)


def test_other_word_breaks_of_an_answer_match_enumerations_and_are_inherited(tmp_path):
    rows = ["Message\temail", "Inbox item\temail", "Note\te-mail", "Song\tlullaby"]
    (tmp_path / "a.tsv").write_text("\n".join(["clue\tanswer", *rows, "Cold treat\tice cream"]))
    (tmp_path / "b.tsv").write_text("clue\tanswer\nCradle song\tlulla-by\n")
    base, derived = tmp_path / "base", tmp_path / "derived"
    run_command("headword", "prepare", "--train", tmp_path / "a.tsv", "--out", base)
    options = ["--train", tmp_path / "b.tsv", "--vocab-from", base]
    run_command("headword", "prepare", *options, "--out", derived)
    lexicon = PreparedDirectory(derived).lexicon
    matches = {
        text: [lexicon.displays[n] for n in lexicon.find_matching(parse_query("x", text).pattern)]
        for text in ("1-4", "2-3", "5-2", "(5, 2 words)")
    }
    assert matches == {"1-4": ["email"], "2-3": [], "5-2": ["lullaby"], "(5, 2 words)": ["email"]}


def test_word_breaks_are_restored_from_running_text():
    breaker = WordBreaker(["are we there", "we are notable", "i'm not able", "a notable well"] * 9)
    answers = ["arewe", "imthere", "notable", "wells", "xqzjk"]
    assert list(map(breaker.restore, answers)) == ["are we", "i'm there", *answers[2:]]
