import gzip
import json

import pytest

from headword.cloze.questions import read_questions
from headword.io.tables import ANSWER, CLUE, read_table

from commands import CLUES, ROOT, SAMPLE_PUZZLE, run_command, run_refused
from puzzles import BRITISH_FILL, FORMS, build_british_puzzle, format_ipuz


def read_rows(path):
    return [tuple(row.values) for row in read_table(path, (CLUE, ANSWER))]


def run_converter(script, source, out):
    result = run_command("python", ROOT / "preprocess" / script, source, "--out", out)
    return read_rows(out), result.stderr


def test_xwordinfo_converter_extracts_the_clues(tmp_path):
    (tmp_path / "1999/01").mkdir(parents=True)
    puzzle = {
        "date": "1/2/1999",
        "clues": {"across": ["1. &quot;<i>Ouch!</i>&quot;"], "down": ["12. 2.5 &amp; more"]},
        "answers": {"across": ["OW"], "down": ["THREE"]},
    }
    (tmp_path / "1999/01/02.json").write_text(json.dumps(puzzle))
    (tmp_path / "1999/01/03.json").write_text("{")
    rows, messages = run_converter("xwordinfo.py", tmp_path, tmp_path / "out.tsv")
    assert rows == [('"Ouch!"', "OW"), ("2.5 & more", "THREE")]
    assert "\t1999-01-02\n" in (tmp_path / "out.tsv").read_text()
    assert "03.json: not a puzzle" in messages


def test_puzzles_converter_reads_every_format(tmp_path):
    for name, data in (("a.puz", FORMS["puz"]), ("b.JPZ", FORMS["jpz"]), ("c.xd", b"broken")):
        (tmp_path / name).write_bytes(data)
    (tmp_path / "d.ipuz").write_bytes(format_ipuz(solution=None))
    rows, messages = run_converter("puzzles.py", tmp_path, tmp_path / "out.tsv")
    assert (len(rows), rows.count(("Young male horse", "COLT"))) == (20, 2)
    assert "c.xd: it is not" in messages
    assert "d.ipuz: its solution is missing" in messages


def test_stories_converter_generates_questions(tmp_path):
    article, highlight = (
        "In 1898 Marie Curie found radium in Paris. Curie named it.",
        "Curie left Rome",
    )
    (tmp_path / "a.story").write_text(f"{article}\n\n@highlight\n\n{highlight}\n")
    (tmp_path / "a.jsonl").write_text(json.dumps({"article": article, "highlights": [highlight]}))
    for source in (tmp_path, tmp_path / "a.jsonl"):
        run_command(
            "python", ROOT / "preprocess/stories.py", source, "--out", tmp_path / "out.jsonl"
        )
        [row] = read_questions(tmp_path / "out.jsonl")
        assert row.document == "in 1898 @entity0 found radium in @entity1 . @entity0 named it ."
        assert (row.query, row.answer) == ("@placeholder left @entity3", "@entity0")


def test_wordnet_converter_extracts_the_definitions(tmp_path):
    (tmp_path / "data.adj").write_text(
        "  1 A licence\n"
        '00000100 00 s 02 ice_cold 0 freezing(p) 1 000 | very cold; bitter; "a freezing day"  \n'
        '00000200 00 s 01 icy 0 000 | coated with ice, "icy roads"\n'
        '00000300 00 s 01 brr 0 000 | chilly (as in the phrase "brr, cold")\n'
    )
    rows, _ = run_converter("wordnet.py", tmp_path, tmp_path / "out.tsv")
    assert rows[:2] == [("very cold; bitter", "ice cold"), ("very cold; bitter", "freezing")]
    assert rows[2:] == [("coated with ice", "icy"), ("chilly", "brr")]


def test_wiktextract_converter_extracts_the_definitions(tmp_path):
    entries = [
        {"word": "cat", "lang_code": "en", "senses": [{"glosses": ["Animal:", "A\tpet."]}, {}]},
        {"word": "cats", "senses": [{"glosses": ["plural of cat"], "form_of": [{"word": "cat"}]}]},
        {"word": "moggy", "senses": [{"glosses": ["Synonym of cat"], "tags": ["synonym-of"]}]},
        {"word": "chat", "lang_code": "fr", "senses": [{"glosses": ["cat"]}]},
    ]
    dump = tmp_path / "dump.jsonl.gz"
    dump.write_bytes(gzip.compress("\n".join([*map(json.dumps, entries), "oops"]).encode()))
    rows, messages = run_converter("wiktextract.py", dump, tmp_path / "out.tsv")
    assert rows == [("Animal: A pet.", "cat")]
    assert "skipped line 5" in messages


@pytest.mark.parametrize("script", ["xwordinfo.py", "wordnet.py", "wiktextract.py"])
def test_converter_on_a_wrong_source_keeps_the_previous_table(tmp_path, script):
    rows, _ = run_converter("puzzles.py", SAMPLE_PUZZLE, out := tmp_path / "out.tsv")
    assert "absent" in run_refused(
        "python", ROOT / "preprocess" / script, tmp_path / "absent", "--out", out
    )
    assert read_rows(out) == rows


def test_linked_entries_become_one_row(tmp_path):
    document = json.loads(build_british_puzzle([1, "Frozen dessert (3-5)"], [[4, "See 1"]]))
    (tmp_path / "a.ipuz").write_text(
        json.dumps(document | {"solution": list(map(list, BRITISH_FILL))})
    )
    rows, _ = run_converter("puzzles.py", tmp_path / "a.ipuz", tmp_path / "out.tsv")
    assert [answer for _, answer in rows] == ["ICE-CREAM", "TEA", "EDGE"]

    clues = {"across": ["1. With 2-Down, frozen dessert"], "down": ["2. See 1-Across"]}
    document = {"clues": clues, "answers": {"across": ["ICE"], "down": ["CREAM"]}}
    (tmp_path / "a.json").write_text(json.dumps(document))
    rows, _ = run_converter("xwordinfo.py", tmp_path / "a.json", tmp_path / "out.tsv")
    assert rows == [("frozen dessert", "ICE CREAM")]


def test_table_has_no_formula_or_control_character(tmp_path):
    glosses = ["=1+1", "+x", "-y", "@z", '"=1"', "a\x1b[2Jb"]
    (dump := tmp_path / "dump.jsonl").write_text(
        json.dumps({"word": "two", "senses": [{"glosses": [g]} for g in glosses]})
    )
    rows, _ = run_converter("wiktextract.py", dump, tmp_path / "out.tsv")
    assert [clue for clue, _ in rows] == [*(f"'{gloss}" for gloss in glosses[:5]), "a [2Jb"]


@pytest.mark.parametrize(
    ("row_count", "held_out"), [(10, 1), (300, 30), (2800, 280), (20000, 1000)]
)
def test_split_holds_out_a_share(tmp_path, row_count, held_out):
    lines = (f"clue {index}\tword{index % 97}\n" for index in range(row_count))
    (table := tmp_path / "t.tsv").write_text("clue\tanswer\n" + "".join(lines))
    run_command("python", ROOT / "preprocess/split.py", table)
    sizes = [len(read_rows(tmp_path / f"t.{name}.tsv")) for name in ("train", "valid", "test")]
    assert sizes == [row_count - 2 * held_out, held_out, held_out]


def test_split_loses_no_row(tmp_path):
    (table := tmp_path / "clues.tsv").write_bytes(CLUES.read_bytes())
    run_command("python", ROOT / "preprocess/split.py", table, "--held-out", 5)
    parts = [read_rows(tmp_path / f"clues.{name}.tsv") for name in ("train", "valid", "test")]
    assert list(map(len, parts)) == [44, 5, 5]
    assert all("CLOVE" in dict(part).values() for part in parts[:2])
    assert sorted(row for part in parts for row in part) == sorted(read_rows(CLUES))
