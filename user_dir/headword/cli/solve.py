"""Find the answers to a crossword clue or a description."""

import argparse
import json
import logging
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from headword.cli.answer_format import format_answers
from headword.cli.common import (
    add_vocabulary_arguments,
    escape_text,
    get_vocabulary_options,
    parse_positive_integer,
)
from headword.core.errors import HeadwordError
from headword.core.parts_of_speech import PARTS_OF_SPEECH

if TYPE_CHECKING:
    from headword.runtime.search import SearchOptions
    from headword.runtime.solver import Result, Solver

logger = logging.getLogger(__name__)

_MAX_ECHOED_CHARACTERS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Patterns: ? one letter, * any run, @ a vowel, # a consonant, [sz] [l-p] [^st] sets, "
        "or a length such as 5 or 3,5. With no clue, pattern or file, asks for clues."
    )
    parser.add_argument("clue", nargs="*", help='such as "Garlic unit (5)"')
    parser.add_argument("-p", "--pattern", help="what is known of the answer, such as c???e")
    count = parser.add_mutually_exclusive_group()
    count.add_argument("-n", type=parse_positive_integer, help="answers to show (default 10)")
    count.add_argument("--all", action="store_true", help="list every match of a pattern alone")
    parser.add_argument(
        "--input", type=Path, metavar="TABLE", help="solve a table with columns clue and pattern"
    )
    parser.add_argument(
        "--meanings",
        action=argparse.BooleanOptionalAction,
        help="give each answer's part of speech and definition (default: on a terminal)",
    )
    parser.add_argument("--pos", help=f"offer only a {', '.join(PARTS_OF_SPEECH)}")
    parser.add_argument("--spelled-like", metavar="PATTERN", help="in OneLook's syntax, as b???-e")
    parser.add_argument("--synonym-of", metavar="WORD", help="offer only its synonyms")
    parser.add_argument("--antonym-of", metavar="WORD", help="offer only its antonyms")
    parser.add_argument("--topics", default="", metavar="WORDS", help="favour related answers")
    add_vocabulary_arguments(parser)
    parser.add_argument(
        "--beam",
        type=parse_positive_integer,
        help="width of the decoder's search (default 8, or 30 for a --model with only a decoder)",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each clue")


def run(options: argparse.Namespace) -> int:
    from headword.core.parts_of_speech import parse_part_of_speech
    from headword.runtime.solver import Solver

    is_typed = bool(options.clue) or options.pattern is not None
    if options.input and is_typed:
        raise HeadwordError("--input takes its clues and patterns from the table alone")
    related = options.spelled_like, options.synonym_of, options.antonym_of, options.topics
    is_typed |= any(related) and not options.input
    has_meanings = options.meanings
    if has_meanings is None:
        has_meanings = sys.stdout.isatty() and not (options.json or options.all)
    search: SearchOptions = {
        "meanings": has_meanings,
        "pos": options.pos and parse_part_of_speech(options.pos),
        "spelled_like": options.spelled_like,
        "synonym_of": options.synonym_of,
        "antonym_of": options.antonym_of,
        "topics": options.topics,
    }
    solver = Solver(options.model, beam=options.beam, **get_vocabulary_options(options))
    count = None if options.all else options.n or 10
    solve_clue = partial(_solve_or_report, solver, count, search)
    if is_typed:
        clue = " ".join(options.clue)
        if (
            isinstance(result := solve_clue(clue, options.pattern), HeadwordError)
            and not options.json
        ):
            raise result
        results = iter([(clue, result)])
    elif options.input:
        results = _solve_table(solver, options.input, count, search)
    else:
        results = (
            (clue, error or solve_clue(clue, pattern))
            for clue, pattern, error in _read_typed_lines()
        )

    any_refused = False
    for clue, result in results:
        any_refused |= isinstance(result, HeadwordError)
        if options.json:
            fields = (
                {"error": str(result)}
                if isinstance(result, HeadwordError)
                else result.to_json(has_meanings)
            )
            text = json.dumps({"clue": clue, **fields})
        elif is_typed:
            text = format_answers(result)
        else:
            text = f"{escape_text(clue[:_MAX_ECHOED_CHARACTERS])}\n{format_answers(result)}\n"
        print(text, flush=not options.input)
    return int(any_refused and not (sys.stdin.isatty() and not is_typed and not options.input))


def _solve_or_report(
    solver: "Solver", count: int | None, search: "SearchOptions", clue: str, pattern: str | None
) -> "Result":
    try:
        return solver.solve(clue, pattern, count, **search)
    except HeadwordError as error:
        return error


def _solve_table(
    solver: "Solver", path: Path, count: int | None, search: "SearchOptions"
) -> Iterator[tuple[str, "Result"]]:
    from tqdm import tqdm

    from headword.io.clue_tables import read_clue_rows

    rows = list(read_clue_rows(path))
    readable = ((clue, pattern) for _, (clue, pattern), problem in rows if not problem)
    results = solver.solve_many(readable, count, **search)
    # On a terminal, the answers themselves show the progress.
    for row in tqdm(rows, unit=" clues", disable=True if sys.stdout.isatty() else None):
        result = HeadwordError(row.problem) if row.problem else next(results)
        if isinstance(result, HeadwordError):
            result = HeadwordError(f"line {row.line}: {result}")
        yield row.values[0], result


def _read_typed_lines() -> Iterator[tuple[str, str, HeadwordError | None]]:
    """Yield each clue and pattern of standard input, with any error in decoding them."""
    from headword.io.text_files import (
        STANDARD_INPUT,
        UNDECODABLE,
        describe_decoding_error,
        read_lines,
    )

    if prompt := "clue> " * sys.stdin.isatty():
        logger.info("Type a clue, such as: Garlic unit (5)  or  Garlic unit -p c???e. Ctrl-D ends.")
    print(prompt, end="", file=sys.stderr, flush=True)
    for number, line in enumerate(read_lines(STANDARD_INPUT, allow_undecodable=True), 1):
        if line.strip():
            error = HeadwordError(f"line {number}: {describe_decoding_error()}")
            clue, _, pattern = f" {line}".replace(" -p ", "\t").partition("\t")
            clue = clue.strip().replace(UNDECODABLE, "\ufffd")
            yield clue, pattern, error if UNDECODABLE in line else None
        print(prompt, end="", file=sys.stderr, flush=True)
