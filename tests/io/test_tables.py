import bz2
import csv
import gzip
import io
import json
import lzma
import re
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from headword import HeadwordError
from headword.io.tables import ANSWER, CLUE, Column, read_table
from headword.io.text_files import read_lines, read_text, use_encoding

ROWS = [
    ['"Ouch!"', "OW"],
    ['"___ there yet?" asks a child', "ARE WE"],
    ['"Unclosed, and with a comma; or two', "NULL"],
    ["Not fal\u00adse", "TRUE"],
    ["Café’s “special” — today", "NAN"],
]
PLAIN = "clue\tanswer\n" + "".join("\t".join(row) + "\n" for row in ROWS)


def write_table(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


TABLE = [["clue", "answer"], *ROWS]
FORMS = {
    "plain.tsv": PLAIN.encode(),
    "bom.tsv": PLAIN.encode("utf-8-sig"),
    "utf16.txt": PLAIN.encode("utf-16"),
    "windows.tsv": PLAIN.replace("\n", "\r\n").encode(),
    "mac.tsv": PLAIN.replace("\n", "\r").encode(),
    "titled.tsv": f"My clues\n\n{PLAIN}\n\t\n".encode(),
    "fenced.tsv": f"```tsv\n{PLAIN}```\n".encode(),
    "clues.json.tsv": PLAIN.encode(),
    "spreadsheet.tsv": write_table(TABLE, delimiter="\t").encode(),
    "quoted.tsv": write_table(TABLE, delimiter="\t", quoting=csv.QUOTE_ALL).encode(),
    "comma.csv": write_table(TABLE).encode(),
    "typed.csv": PLAIN.replace("\t", "|").replace('"Ouch!"', '"""Ouch!"""').encode(),
    "semicolon.csv": write_table([["sep="], *TABLE], delimiter=";").encode(),
    "renamed.csv": write_table(
        [["n", " WORD", "Definition"], *([1, a, c] for c, a in ROWS)]
    ).encode(),
    "lines.jsonl": "".join(json.dumps({"Head": a, "gloss": c}) + "\n\n" for c, a in ROWS).encode(),
    "titled.jsonl": "\n".join(
        ["Clues", *(json.dumps({"word": a, "clue": c}) for c, a in ROWS)]
    ).encode(),
    "packed.tsv.gz": gzip.compress(PLAIN.encode()),
    "packed.tsv.bz2": bz2.compress(PLAIN.encode()),
    "packed.tsv.xz": lzma.compress(PLAIN.encode()),
}


def read_rows(directory, name, data, columns=(CLUE, ANSWER)):
    (directory / name).write_bytes(data)
    return list(read_table(directory / name, columns))


@pytest.mark.parametrize("name", FORMS)
def test_read_table_gives_the_same_rows_for_every_variant(tmp_path, name):
    rows = read_rows(tmp_path, name, FORMS[name])
    assert [(row.values, row.problem) for row in rows] == [(row, None) for row in ROWS]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (
            "a.tsv",
            b"clue\tsolution\nx\ty\n",
            "no column named answer, head or word among 'clue, sol",
        ),
        ("a.jsonl", b'{"text": "x", "word": "y"}\n', "line 1: no column named clue"),
        ("a.csv", b"clue,answer,Answer\nx,y,z\n", "two columns named answer"),
        ("a.json", b'[{"clue": "x", "word": "y"}]', "line 1: the line is not a JSON object"),
        ("a.tsv", b"\n", "is empty"),
        ("a.tsv", PLAIN.encode("cp1252"), "line 5: the text is not valid UTF-8.*--encoding"),
        ("a.tsv", "clue\tword\rlatt\u00e9\tx\r".encode() + b"\xff\ty", "line 3: the text is not"),
        ("a.tsv", PLAIN.encode("utf-16-le"), "line 1: the text is not valid"),
        ("a.jsonl", b'{"clue": "x", "word": "y"}\n{"clue": "\xe9"}', "line 2: the text is not"),
        ("a.tsv.xz", lzma.compress(PLAIN.encode())[:-9], "cannot read"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, data, cause):
    with pytest.raises(HeadwordError, match=cause):
        read_rows(tmp_path, name, data)


@pytest.mark.parametrize(
    "data",
    [
        b"clue,answer\nx,y\nBig, red,apple\nz,w\n",
        b'clue,answer\nx,y\n"Big" and, red,apple\nz,w\n',
        b'\n{"clue":"x","answer":"y"}\n{"clue": \n{"clue":"z","answer":"w"}\n',
    ],
)
def test_read_table_reports_a_bad_row_in_order(tmp_path, data):
    rows = read_rows(tmp_path, "table", data)
    assert [(row.line, bool(row.problem)) for row in rows] == [(2, False), (3, True), (4, False)]


@pytest.mark.parametrize("cell", [b"Big, red", b'"Big, red"'])
def test_single_column_keeps_its_commas(tmp_path, cell):
    rows = read_rows(
        tmp_path, "a.csv", b"clue\n" + cell, (CLUE, Column(("pattern",), required=False))
    )
    assert [row.values for row in rows] == [["Big, red", ""]]


@pytest.mark.parametrize("encoding", ["cp1252", "Windows-1252", "utf-16-le", "utf_8"])
def test_named_encoding_is_used(tmp_path, encoding):
    with use_encoding(encoding):
        rows = read_rows(tmp_path, "a.tsv", PLAIN.encode(encoding))
    assert [row.values for row in rows] == ROWS


def test_row_equal_to_the_header_is_kept(tmp_path):
    rows = read_rows(tmp_path, "a.csv", b"clue,answer\nclue,answer\n")
    assert [row.values for row in rows] == [["clue", "answer"]]


@given(st.text("a\u00e9\u6c89\x85\u2028\r\n", max_size=12), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_the_chunk_size(tmp_path_factory, text, encoding):
    (path := tmp_path_factory.getbasetemp() / "lines").write_bytes(f"{text}z".encode(encoding))
    with patch("headword.io.text_files._CHUNK_BYTES", 1):
        assert list(read_lines(path)) == re.split("\r\n|\r|\n", read_text(path))


@given(st.lists(st.text('ab ,;\t"', max_size=8), max_size=6), st.sampled_from(["\n", "\r\n", "\r"]))
def test_read_table_with_an_unclosed_quote_keeps_the_last_row(tmp_path_factory, lines, ending):
    text = ending.join(["clue,answer", *lines, "last,row"])
    rows = read_rows(tmp_path_factory.getbasetemp(), "fuzzed.csv", text.encode())
    assert rows[-1] == (len(lines) + 2, ["last", "row"], None)
