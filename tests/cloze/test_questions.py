import pytest

from headword.cloze.questions import read_questions


@pytest.mark.parametrize("separator", ["\x85", "\u2028", "\x0c"])
def test_only_cr_and_lf_end_a_line_of_a_question_file(tmp_path, separator):
    text = f"url\r\n\r\n@entity1 won\n\n@placeholder{separator}won\n\n@entity1\n\n"
    text += f"@entity1:Red{separator}Town\n"
    (tmp_path / "a.question").write_text(text, "utf-8", newline="")
    [row] = read_questions(tmp_path / "a.question")
    assert (row.query.split(), row.answer) == (["@placeholder", "won"], "@entity1")
