"""fairseq-generate's output stream, with lines that a generator adds to it."""

import math
from collections.abc import Iterable
from typing import TextIO


class GenerateWriter:
    """Wraps the stream, and writes a row's further hypotheses after its first."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._pending, self._ready = stream, dict[str, str](), ""

    def append_hypotheses(self, row_id: int, hypotheses: Iterable[tuple[str, float]]) -> None:
        lines = []
        for display, score in hypotheses:
            bits = score / math.log(2)
            columns = f"{row_id}\t{bits}\t{display}\n"
            lines.append(f"H-{columns}D-{columns}P-{row_id}\t{bits:.4f}\n")
        self._pending[f"P-{row_id}"] = "".join(lines)

    def write(self, text: str) -> None:
        """`print` writes a line's text and its newline in two calls."""
        self._stream.write(text + self._ready)
        self._ready = self._pending.pop(text.partition("\t")[0], "")

    def flush(self) -> None:
        self._stream.flush()
