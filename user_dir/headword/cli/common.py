"""Helpers for the subcommands."""

import argparse
import logging
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from headword.core.errors import HeadwordError

_BAR_WIDTH = 20


def configure_logging() -> None:
    """headword's messages go to standard error as plain lines, whatever libraries configure."""
    logger = logging.getLogger("headword")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)


def escape_text(text: str) -> str:
    """Escape the terminal control characters in `text`."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def format_probability(probability: float) -> str:
    return f"{probability:.1%}" if probability >= 0.0005 else "<0.1%"


def format_probability_lines(rows: Sequence[tuple[str, float, str]]) -> list[str]:
    """Format (answer, probability, note) rows as a bar chart."""
    width, lines = max(len(answer) for answer, _, _ in rows), []
    for answer, probability, note in rows:
        bar = " ".join(filter(None, ("#" * round(probability * _BAR_WIDTH), note)))
        lines.append(f"  {answer:<{width}}  {format_probability(probability):>6}  {bar}".rstrip())
    return lines


def parse_positive_integer(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def require_training_extra() -> None:
    if find_spec("fairseq") is None:
        raise HeadwordError(
            "this command needs fairseq: in a checkout, run `uv sync --extra train`"
        )


def add_glossary_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--glossary", type=Path, metavar="TABLE", help="add your own words and their definitions"
    )


def add_vocabulary_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--words", type=Path, metavar="LIST", help="offer only the words of a list")
    parser.add_argument(
        "--min-score",
        type=float,
        metavar="N",
        help="offer only the listed words that score N or more",
    )
    add_glossary_argument(parser)
    parser.add_argument("--allow-slurs", action="store_true", help="do not withhold slurs")
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="a clue model from `headword export`"
    )


def get_vocabulary_options(options: argparse.Namespace) -> dict[str, Any]:
    """Return the keywords that `Solver` and `GridSolver` share."""
    names = ("words", "min_score", "glossary", "allow_slurs", "encoding")
    return {name: getattr(options, name) for name in names}


def add_split_argument(parser: argparse.ArgumentParser, split: str, help_text: str) -> None:
    parser.add_argument(
        f"--{split}",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="TABLE",
        help=help_text,
    )


def add_checkpoint_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path, metavar="CHECKPOINT")
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="its prepared directory, if that has moved"
    )
    parser.add_argument("--user-dir", metavar="DIR", help="for an architecture of your own")


def import_plugin(options: argparse.Namespace) -> None:
    """Import the plugin, and the user's modules from `options.user_dir`."""
    require_training_extra()
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
    logging.basicConfig(level=logging.ERROR)  # or importing fairseq turns on every library's log
    from fairseq import utils

    import headword.plugin  # noqa: F401

    utils.import_user_module(options)


def load_checkpoint(options: argparse.Namespace) -> tuple[Any, Any]:
    """Return the model and its task."""
    import_plugin(options)
    from fairseq import checkpoint_utils

    overrides = {"candidates": ""} | ({"data": str(options.data)} if options.data else {})
    [model], _, task = checkpoint_utils.load_model_ensemble_and_task(
        [str(options.checkpoint)], arg_overrides=overrides
    )
    return model.eval(), task
