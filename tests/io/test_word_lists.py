import pytest

from headword import HeadwordError
from headword.io.word_lists import read_word_list

WORDS = {"word", "null", "ice cream", "cafe", "isn't", "true"}
PLAIN = "WORD\nNULL\nICE CREAM\nCAFÉ\nISN’T\nTR\u00adUE\n"
FORMS = {
    "plain": PLAIN,
    "scored": PLAIN.replace("\n", ";50\r\n"),
    "commas": PLAIN.replace("\n", ",5.0E+01\n"),
    "titled": "My list\n\n# a note\n" + PLAIN.replace("\n", "\t50\n"),
    "lower": "my list\nterm;score\n" + PLAIN.lower().replace("\n", ";50\n"),
    "first unscored": PLAIN.replace("\n", ";50\n").replace(";50", ";", 1),
    "header": "My list\nWord,Score\n" + PLAIN.replace("\n", ",50\n"),
    "scores first": "SCORE;ENTRY\n" + "".join(f"50;{word}\n" for word in PLAIN.splitlines()),
    "spaced scores": PLAIN.replace("\n", " 50\n"),
    "counts first": "".join(f"  {n} {word}\n" for n, word in enumerate(PLAIN.splitlines())),
    "numbered": "".join(f"{n}. {word}\n" for n, word in enumerate(PLAIN.splitlines())),
    "exported": "sep=;\n" + PLAIN.replace("\n", ";50\n") + "Total;300\n",
    "fenced": f"```text\n{PLAIN}```\n",
    "tagged": PLAIN.replace("\n", ",noun\n"),
    "one line": PLAIN.strip().replace("\n", ", "),
    "hunspell": "6\n" + PLAIN.replace("\n", "/MS\n", 4),
    "plain titled": "My word list\n\n" + PLAIN,
    "first in other case": PLAIN.replace("\n", ";50\n").replace("WORD;50", "Word"),
    "notes": "answer,note\n" + PLAIN.replace("\n", ',"fine, I think"\n,\n'),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_read_word_list_gives_the_same_words_for_every_variant(tmp_path, form, encoding):
    (tmp_path / "words").write_bytes(FORMS[form].encode(encoding))
    assert set(read_word_list(tmp_path / "words").lexicon.displays) == WORDS


def read_scores(directory, text, min_score=None):
    (directory / "words").write_text(text)
    words = read_word_list(directory / "words", min_score)
    scores = [None] * len(words.lexicon) if words.scores is None else words.scores.tolist()
    return dict(zip(words.lexicon.displays, scores, strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("EMU;30\nOWL;2,5\nEMU;60\nTIT", {"emu": 60, "owl": 2.5, "tit": 31.25}),
        ("Score,Word\n1200,emu", {"emu": 1200}),
        ("Catch 22\nemu\nAC/DC", dict.fromkeys(["catch 22", "emu", "ac dc"])),
        ("Apollo 11\nApollo 13", dict.fromkeys(["apollo 11", "apollo 13"])),
        ("Hello, Dolly!\nemu\nowl", dict.fromkeys(["hello dolly", "emu", "owl"])),
    ],
)
def test_scores_and_phrases_are_told_apart(tmp_path, text, expected):
    assert read_scores(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "min_score", "cause"),
    [
        ("emu,bird\nowl,hooter", None, "line 1: 'emu,bird' has several cells"),
        ("emu\ta large bird\nowl", None, "line 1: .* has several cells"),
        ("emu owl tit wren", None, "one line"),
        ("Ice cream\nEMU;50\nOWL;40", None, "may be a title or an entry"),
        ("word,score\nemu,high", None, "line 2: the score 'high' is not a number"),
        ("emu\nowl", 5, "needs scores"),
        ("emu;1\nowl;2", 5, "scores 5 or more"),
    ],
)
def test_ambiguous_list_names_the_cause(tmp_path, text, min_score, cause):
    with pytest.raises(HeadwordError, match=cause):
        read_scores(tmp_path, text, min_score)
