"""Files of questions: the CNN and Daily Mail `.question` format, and tables."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from headword.core.errors import HeadwordError
from headword.core.limits import MAX_ARTICLE_BYTES
from headword.io.tables import Column, read_table
from headword.io.text_files import read_text, split_lines

_COLUMNS = (
    Column(("id",), required=False),
    Column(("document", "article", "passage")),
    Column(("query", "question")),
    Column(("answer",), required=False),
    Column(("choices", "options"), required=False, allows_list=True),
)
_SUFFIX = ".question"
_NAME_LINE = re.compile(r"@entity\d+:")


class QuestionRow(NamedTuple):
    where: str  # for messages
    id: str
    document: str
    query: str
    answer: str
    problem: str | None = None
    choices: str = ""


def read_questions(path: Path) -> Iterator[QuestionRow]:
    """Yield the rows of a table, a `.question` file or a directory of those."""
    if path.is_dir():
        if not (files := sorted(map(str, path.rglob(f"*{_SUFFIX}")))):
            raise HeadwordError(f"{path} has no {_SUFFIX} files")
        yield from (_read_question_file(Path(file)) for file in files)
    elif path.suffix.lower() == _SUFFIX:
        yield _read_question_file(path)
    else:
        rows = read_table(path, _COLUMNS, allow_undecodable=True)
        for line, (name, document, query, answer, choices), problem in rows:
            where = f"{path.name}, line {line}"
            yield QuestionRow(where, name or str(line), document, query, answer, problem, choices)


def _read_question_file(path: Path) -> QuestionRow:
    """The sections are a URL, the document, the query, the answer, and the entities' names."""
    try:
        lines = [*filter(None, map(str.strip, split_lines(read_text(path, MAX_ARTICLE_BYTES))))]
    except HeadwordError as error:
        return QuestionRow(path.name, path.stem, "", "", "", str(error))
    while lines and _NAME_LINE.match(lines[-1]):
        lines.pop()
    if len(lines) < 3 or len(lines[-1].split()) > 1:
        problem = "it does not have a document, a query and an answer, each on its own line"
        return QuestionRow(path.name, path.stem, "", "", "", problem)
    *document, query, answer = lines
    text = " ".join(document[len(document) > 1 and " " not in document[0] :])  # without the URL
    return QuestionRow(path.name, path.stem, text, query, answer)
