"""Our counterparts of the dissertation's tables, and of its Figure 12."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from headword.evaluation.metrics import RankMetrics
from parry import published
from parry.data import OUTSIDE
from parry.grid import ADDED_ROWS, BASELINES, ENCODER_ROWS, HILL_ROWS, PARRY_ROWS
from reporting import format_estimate, format_table

Results = Mapping[str, Mapping[str, Any]]
Columns = Mapping[str, Sequence[str]]  # a heading, and the sets that it pools

_SOURCES = {"Guardian": "guardian", "NYT": "nyt"}
_KINDS = ("long", "short", "one-word")
_OVERALL = {
    "Descriptions": ["descriptions"],
    "Crosswords": [f"{source} {kind}" for source in _SOURCES.values() for kind in _KINDS],
}
_DICTIONARY = {
    "Seen, in the list": ["seen"],
    "Unseen, in the list": ["unseen"],
    "Descriptions": ["descriptions"],
    "Seen, all": ["seen", "seen" + OUTSIDE],
    "Unseen, all": ["unseen", "unseen" + OUTSIDE],
}
_BY_KIND = {f"Guardian {kind}": [f"guardian {kind}"] for kind in _KINDS}
_BY_SOURCE = (
    {  # Parry counts one-word clues as short
        f"{name} {kind}": [f"{source} {part}" for part in parts]
        for name, source in _SOURCES.items()
        for kind, parts in (("long", _KINDS[:1]), ("short", _KINDS[1:]))
    }
    | {f"{name} one-word": [f"{source} one-word"] for name, source in _SOURCES.items()}
)
_PANELS = {
    "Word level or BPE, cosine or rank": [name for name in PARRY_ROWS if "full" in name],
    "Encoders, on definitions alone": list(ENCODER_ROWS),
    "Rows that the paper lacks": [
        name for name in ADDED_ROWS if "full" in name and "decoder" not in name
    ],
}


def write_report(results: Results, out: Path) -> None:
    hill, parry = [*BASELINES, *HILL_ROWS], [*PARRY_ROWS, *ADDED_ROWS]
    sections = {
        "Table 1: reverse dictionary": _format_results(
            results, hill, _DICTIONARY, published.TABLE_1
        ),
        "Table 2: clues by length": _format_results(results, hill, _BY_KIND, published.TABLE_2),
        "Table 5: overall": _format_results(
            results, [*parry, *BASELINES], _OVERALL, published.TABLE_5
        ),
        "Table 6: crosswords": _format_results(
            results, parry, _BY_SOURCE, published.TABLE_6, False
        ),
        "Table 7: encoders": _format_results(results, ENCODER_ROWS, _OVERALL, published.TABLE_7),
    }
    text = "\n\n".join(f"### {title}\n\n{body}" for title, body in sections.items())
    (out / "tables.md").write_text(text + "\n", encoding="utf-8")
    draw_curves(results, _PANELS, out / "curves.png")


def _format_results(
    results: Results,
    names: Iterable[str],
    columns: Columns,
    paper: Mapping[str, Sequence[str]],
    with_accuracy: bool = True,
) -> str:
    rows = []
    for name in names:
        row = [name]
        for sets, theirs in zip_longest(columns.values(), paper.get(name, ())):
            ranks = np.concatenate([results[name]["ranks"].get(part, []) for part in sets])
            ours = format_cell(RankMetrics.from_ranks(ranks, results[name]["depth"]), with_accuracy)
            row.append(f"{ours}<br>*{theirs}*" if theirs else ours)
        rows.append(row)
    return format_table(["Row", *columns], rows)


def format_cell(metrics: RankMetrics, with_accuracy: bool) -> str:
    median, low, high = (
        rank if isinstance(rank, str) else f"{rank:g}"
        for rank in map(metrics.format_value, metrics.estimates["median_rank"])
    )
    text = f"**{median}**" + f" [{low}, {high}]" * (low != high)
    if not with_accuracy:
        return text
    accuracies = (metrics.estimates[f"accuracy_at_{cutoff}"] for cutoff in (10, 100))
    return f"{text} " + " / ".join(format_estimate(estimate, 2) for estimate in accuracies)


def draw_curves(results: Results, rows_by_title: Columns, path: Path) -> None:
    figure = Figure(figsize=(14, 4.8), layout="constrained")
    panels = figure.subplots(1, len(rows_by_title), sharey=True)
    for panel, (title, names) in zip(panels, rows_by_title.items(), strict=True):
        for name in names:
            panel.plot(*zip(*results[name]["curve"], strict=True), marker=".", label=name)
        panel.set(title=title, xlabel="Updates", yscale="log")
        panel.yaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_minor_formatter("{x:g}")
        panel.grid(which="both", alpha=0.3)
        panel.legend(fontsize="small")
    panels[0].set_ylabel("Median rank on validation rows")
    figure.savefig(path, dpi=90, metadata={"Software": None})
