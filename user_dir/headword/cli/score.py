"""Score the output of fairseq-generate by the ranks of the right answers."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from headword.core.errors import HeadwordError

if TYPE_CHECKING:
    from headword.evaluation.comparison import Difference
    from headword.evaluation.generate_output import GenerateOutput
    from headword.evaluation.metrics import RankMetrics
    from headword.evaluation.scorer import Report

_COLUMNS = {
    "median_rank": ("median rank", "g"),
    "accuracy_at_1": ("acc@1", ".3f"),
    "accuracy_at_10": ("acc@10", ".3f"),
    "accuracy_at_100": ("acc@100", ".3f"),
    "mrr": ("MRR", ".3f"),
    "rank_deviation": ("deviation", ".1f"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "output", type=Path, metavar="GENERATE_OUTPUT", help="a file, or - for stdin"
    )
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="prepared directory, for new pairs and candidate counts",
    )
    parser.add_argument(
        "--length-filter",
        action=argparse.BooleanOptionalAction,
        help="rank only answers of the reference's length (default: if the run was told it)",
    )
    parser.add_argument(
        "--candidates", type=Path, metavar="LIST", help="rank only the words of this list"
    )
    parser.add_argument(
        "--compare", type=Path, metavar="OTHER", help="test the difference from another output"
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON")


def run(options: argparse.Namespace) -> None:
    from headword.evaluation.comparison import compare_ranks
    from headword.evaluation.generate_output import read_generate_output

    output = read_generate_output(options.output)
    build_report = _build_scorer(output, options)
    report = build_report(output)
    fields, text = report.to_json(), _format_report(report)
    if options.compare:
        other_output = read_generate_output(options.compare)
        other = build_report(other_output)
        _require_same_rows(output, other_output, len(report.ranks) == len(other.ranks))
        differences = compare_ranks(report.ranks, other.ranks)
        fields["comparison"] = {
            name: {"difference": value, "interval": [low, high], "p_value": difference.p_value}
            for name, difference in differences.items()
            for value, low, high in [difference.estimate]
        }
        text += f"\n\n{_format_comparison(differences, other)}"
    print(json.dumps(fields) if options.json else text)


def _require_same_rows(
    first: "GenerateOutput", second: "GenerateOutput", is_same_size: bool
) -> None:
    from headword.core.text import extract_letters

    answers = (
        {extract_letters(output.rows[row].answer or "") for output in (first, second)}
        for row in first.rows.keys() & second.rows.keys()
    )
    if not is_same_size or any(len(pair) > 1 for pair in answers):
        raise HeadwordError("--compare needs two outputs for the same rows")


def _format_comparison(differences: "dict[str, Difference]", other: "Report") -> str:
    lines = ["This output minus the other, by a paired bootstrap:"]
    for name, difference in differences.items():
        value, low, high = difference.estimate
        title, style = _COLUMNS[name]
        lines.append(
            f"{title:<11} {value:+{style}} [{low:+{style}}, {high:+{style}}]"
            f"  p = {difference.p_value:.3f}"
        )
    return "\n".join([*lines, f"The other's signature: {other.signature}"])


def _build_scorer(
    first: "GenerateOutput", options: argparse.Namespace
) -> "Callable[[GenerateOutput], Report]":
    from headword.data.cloze_directory import ClozeDirectory
    from headword.data.prepared_directory import PreparedDirectory
    from headword.evaluation.scorer import score_cloze, score_output
    from headword.io.word_lists import read_word_list

    if any(row.is_entity for row in first.rows.values()):
        if options.length_filter or options.candidates:
            raise HeadwordError(
                "--length-filter and --candidates do not apply to a reader's output"
            )
        directory = ClozeDirectory(options.data) if options.data else None
        return lambda output: score_cloze(output, directory)
    prepared = PreparedDirectory(options.data) if options.data else None
    listed = read_word_list(options.candidates).lexicon if options.candidates else None

    def score_clues(output: "GenerateOutput") -> "Report":
        is_filtered = (
            output.known_length if options.length_filter is None else options.length_filter
        )
        return score_output(output, prepared, is_filtered, listed)

    return score_clues


def _format_report(report: "Report") -> str:
    table = [["", "rows", *(title for title, _ in _COLUMNS.values())]]
    for name, metrics in {"all": report.metrics, **report.groups}.items():
        if metrics.count:
            cells = [
                _format_cell(metrics, figure, style) for figure, (_, style) in _COLUMNS.items()
            ]
            table.append([name.replace("_", " "), f"{metrics.count:,}", *cells])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]

    candidates = report.candidates
    lines.append(
        f"\nCandidates: {candidates['mean_listed']:g} listed for the average row, at most "
        f"{candidates['nbest']}. {report.metrics.miss_count:,} answers are not listed, "
        "and count as misses."
    )
    if "lexicon" in candidates:
        lines.append(
            f"Lexicon: {candidates['lexicon']:,} entries, {candidates['mean_in_lexicon']:,.0f} for "
            f"the average clue. It lacks {candidates['answers_outside_lexicon']:,} of the answers."
        )
    if "mean_in_document" in candidates:
        lines.append(f"The average document has {candidates['mean_in_document']:g} entities.")
    if report.absent_row_count:
        lines.append(
            f"{report.absent_row_count:,} rows are not in the output, and count as misses."
        )
    return "\n".join([*lines, "Brackets are 95% intervals.", report.signature])


def _format_cell(metrics: "RankMetrics", name: str, style: str) -> str:
    value, low, high = (
        number if isinstance(number, str) else format(number, style)
        for number in map(metrics.format_value, metrics.estimates[name])
    )
    return f"{value} [{low}, {high}]"
