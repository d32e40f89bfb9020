"""What every part needs: its directories, its clues, and a way to time a command."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from headword.core.query import split_enumeration
from headword.core.text import extract_letters, normalize_clue, normalize_text
from headword.io.tables import ANSWER, CLUE, read_table
from headword.io.text_files import read_lines

PEERS = Path(__file__).with_name("peers")


class Clue(NamedTuple):
    text: str
    letters: str

    @property
    def with_length(self) -> tuple[str, int]:
        return self.text, len(self.letters)


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its largest process
    output: str
    log: str

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s, {self.megabytes:,.0f} MB"

    def parse_answers(self) -> list[list[str]]:
        """From the lines of --json."""
        lines = map(json.loads, self.output.splitlines())
        return [[found["answer"] for found in line.get("answers", ())] for line in lines]


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    peer_python: Path | None
    split: str  # valid to tune, test to report
    updates: int

    def read_clues(self, source: str) -> Path:
        return self.data / f"clues/{source}.{self.split}.tsv"

    @cached_property
    def clues(self) -> list[Clue]:
        """Of the New York Times, then the Guardian, without any enumeration of their own."""
        return [
            Clue(
                split_enumeration(normalize_clue(clue))[0] or "?",
                extract_letters(normalize_text(answer)),
            )
            for source in ("nyt", "guardian")
            for _, (clue, answer), _ in read_table(self.read_clues(source), (CLUE, ANSWER))
        ]

    def list_grids(self, side: int) -> list[Path]:
        files = []
        for line in filter(None, read_lines(self.data / f"grids/nyt.{self.split}.jsonl.xz")):
            if json.loads(line)["dimensions"] == {"width": side, "height": side}:
                files.append(self.work / f"grid-{side}-{len(files)}.ipuz")
                files[-1].write_text(line, encoding="utf-8")
        return files

    def read_prose(self, words: int) -> str:
        """News stories, end to end."""
        stories, lines = [], read_lines(self.data / "cloze/stories.train.jsonl.xz")
        while words > 0:
            stories.append(json.loads(next(lines))["article"].split()[:words])
            words -= len(stories[-1])
        return "\n\n".join(map(" ".join, stories))

    def write_clues(self, requests: Iterable[tuple[str, int | None]]) -> Path:
        rows = ((text, length or "") for text, length in requests)
        return self.write_table("clues.tsv", "clue\tpattern", rows)

    def write_table(self, name: str, header: str, rows: Iterable[Iterable[object]]) -> Path:
        with (path := self.work / name).open("w", encoding="utf-8") as table:
            table.write(header + "\n")
            table.writelines("\t".join(map(str, row)) + "\n" for row in rows)
        return path

    def run_peer(self, program: str, *arguments: object) -> Run:
        if not self.peer_python:
            raise SystemExit("this part needs --peers: see docs/speed.md")
        return run_command(self.peer_python, PEERS / program, *arguments)


def run_command(*command: object, stdin: str = "") -> Run:
    """The whole command, with its start-up. A child of ours would count our memory as its own."""
    timed, start = ["time", "--format", "%M", *map(str, command)], time.perf_counter()
    result = subprocess.run(timed, input=stdin, capture_output=True, text=True, check=False)
    took = time.perf_counter() - start
    if result.returncode:
        raise SystemExit(f"{command[0]} failed:\n{result.stderr[-2000:]}")
    return Run(took, int(result.stderr.split()[-1]) / 1e3, result.stdout, result.stderr)


def measure_median_run(action: Callable[[], Run], runs: int = 5) -> Run:
    return statistics.median_low(action() for _ in range(runs))


def measure_seconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def compute_accuracy(clues: Sequence[Clue], lists: Sequence[Sequence[str]]) -> float:
    """Return the accuracy at 10."""
    return statistics.fmean(
        clue.letters in map(extract_letters, answers[:10])
        for clue, answers in zip(clues, lists, strict=True)
    )


def format_ratio(ratio: float) -> str:
    return f"{ratio:.1f}x"
