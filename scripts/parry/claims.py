"""Parry's claims, each as a paired test between two rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from headword.evaluation.comparison import compare_ranks
from headword.evaluation.metrics import RankMetrics, Ranks
from parry.report import Results, draw_curves, format_cell
from reporting import format_table

_DEFINITIONS, _FULL = "Mean cosine (definitions)", "Mean cosine (full)"
_CLAIMS = {  # the row that is said to be better, and the other
    "The mean of the states beats the last": (_DEFINITIONS, "LSTM cosine"),
    "Bidirectional beats the last state": ("BiLSTM cosine", "LSTM cosine"),
    "Cosine beats rank": (_DEFINITIONS, "Mean rank (definitions)"),
    "Crossword data helps": (_FULL, _DEFINITIONS),
    "BPE beats words": ("Mean BPE cosine (full)", _FULL),
    "Fine-tuning on crosswords alone helps": ("Mean cosine (full, then crosswords)", _FULL),
}
COMPARED_ROWS = list(dict.fromkeys(name for names in _CLAIMS.values() for name in names))
_SETS = ("descriptions", "crosswords")


def write_claims(results: Results, out: Path) -> None:
    ranks = {
        name: [np.array(result["ranks"][part]) for part in _SETS]
        for name, result in results.items()
    }
    claims = [
        [claim, part, *_format_differences(ranks[better][index], ranks[worse][index])]
        for claim, (better, worse) in _CLAIMS.items()
        for index, part in enumerate(_SETS)
    ]
    rows = [
        [
            name,
            f"{result['curve'][-1][0]:,}",
            *(format_cell(RankMetrics.from_ranks(r, result["depth"]), True) for r in ranks[name]),
        ]
        for name, result in results.items()
    ]
    headings = [name.capitalize() for name in _SETS]
    tables = (
        format_table(["Claim", "Set", "Median rank", "MRR"], claims),
        format_table(["Row", "Updates", *headings], rows),
    )
    (out / "claims.md").write_text("\n\n".join(tables) + "\n", encoding="utf-8")
    panels = {
        "On definitions alone": [name for name in results if "full" not in name],
        "With crosswords": [name for name in reversed(results) if "full" in name],
    }
    draw_curves(results, panels, out / "curves.png")


def _format_differences(better: Ranks, worse: Ranks) -> Iterator[str]:
    differences = compare_ranks(better, worse)
    for name, style in (("median_rank", "+g"), ("mrr", "+.3f")):
        value, low, high = (format(number, style) for number in differences[name].estimate)
        yield f"{value} [{low}, {high}], p = {differences[name].p_value:.3f}"
