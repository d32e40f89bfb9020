"""Markdown tables of metrics with their intervals."""

from collections.abc import Iterable, Sequence

from headword.evaluation.significance import Estimate


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def format_estimate(estimate: Estimate, digits: int = 3) -> str:
    """With half of the interval."""
    value, low, high = estimate
    return f"{value:.{digits}f} ±{(high - low) / 2:.{digits}f}".replace("0.", ".")
