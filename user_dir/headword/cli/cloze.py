"""Fill the blank in a sentence from an article."""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from headword.cli.common import escape_text, format_probability_lines, parse_positive_integer
from headword.core.errors import HeadwordError
from headword.core.limits import MAX_ARTICLE_BYTES

if TYPE_CHECKING:
    from headword.cloze.fillings import Fillings
    from headword.cloze.questions import QuestionRow

_ABSENT = "not in the passage"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("article", nargs="?", type=Path, help="a text file, or - for stdin")
    parser.add_argument("query", nargs="?", help='such as "___ won the final"')
    parser.add_argument(
        "--choices",
        nargs="+",
        default=[],
        metavar="TEXT",
        help="the candidates, as several arguments or as one with commas",
    )
    parser.add_argument(
        "--input",
        type=Path,
        metavar="QUESTIONS",
        help="a table with document, query, and optionally id and choices, or .question files",
    )
    parser.add_argument(
        "-n", type=parse_positive_integer, help="answers to show (default 5, or every choice)"
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a directory from `headword export`"
    )
    parser.add_argument(
        "--json", action="store_true", help="print a line of JSON for each question"
    )


def run(options: argparse.Namespace) -> int:
    from headword.runtime.reader import Reader

    rows, reader = _read_questions(options), Reader(options.model)
    choices = options.choices[0] if len(options.choices) == 1 else options.choices
    any_refused = False
    for row in rows:
        result: Fillings | str
        try:
            if row.problem:
                raise HeadwordError(row.problem)
            result = reader.fill(row.document, row.query, row.choices or choices, options.n)
        except HeadwordError as error:
            if not options.input and not options.json:
                raise
            any_refused, result = True, f"{row.where}: {error}"
        if options.json:
            print(_format_json(row.id, result))
        elif options.input:
            print(f"{escape_text(f'{row.id}: {row.query}'[:200])}\n{_format_text(result)}\n")
        else:
            print(_format_text(result))
    return int(any_refused)


def _read_questions(options: argparse.Namespace) -> Iterator["QuestionRow"]:
    from tqdm import tqdm

    from headword.cloze.questions import QuestionRow, read_questions
    from headword.io.text_files import read_text

    if options.input and not options.article:
        # on a terminal, the output shows the progress
        hidden = True if sys.stdout.isatty() else None
        return iter(tqdm(read_questions(options.input), unit=" questions", disable=hidden))
    if options.input or options.query is None:
        raise HeadwordError('give an article and a query such as "___ won the final", or --input')
    name, article = str(options.article), read_text(options.article, MAX_ARTICLE_BYTES)
    return iter([QuestionRow(name, name, article, options.query, "")])


def _format_json(name: str, result: "Fillings | str") -> str:
    from headword.io.tables import JsonInteger

    line: dict[str, object] = {"id": int(name) if isinstance(name, JsonInteger) else name}
    if isinstance(result, str):
        return json.dumps(line | {"error": result})
    keys = ("answer", "probability", "sentence", "in_passage")
    answers = [{key: getattr(filling, key) for key in keys} for filling in result]
    return json.dumps(line | {"answers": answers, "absent_probability": result.absent_probability})


def _format_text(result: "Fillings | str") -> str:
    if isinstance(result, str):
        return f"  error: {result}"
    rows = [
        (escape_text(found.answer), found.probability, "" if found.in_passage else f"({_ABSENT})")
        for found in result
    ]
    if all(found.in_passage for found in result) and result.absent_probability > rows[-1][1]:
        rows.append((f"({_ABSENT})", result.absent_probability, ""))
    lines = format_probability_lines(sorted(rows, key=lambda row: -row[1]))
    if result.absent_probability >= result[0].probability:
        return "\n".join(lines)
    sentence = textwrap.shorten(escape_text(result[0].sentence), 1000)
    return "\n".join([*lines, "", textwrap.indent(textwrap.fill(sentence, 86), "  > ")])
