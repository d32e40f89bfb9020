"""Fit the reranker of a gloss2head checkpoint on held-out rows."""

import argparse
from pathlib import Path

from headword.cli.common import add_checkpoint_arguments, load_checkpoint
from headword.io.atomic import replace_file, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checkpoint_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="checkpoint to write"
    )
    parser.add_argument(
        "--descriptions",
        type=Path,
        metavar="TABLE",
        help="rows like those to be asked with no length (default: the valid split)",
    )
    parser.add_argument(
        "--no-guesses",
        action="store_true",
        help="with a length, run the decoder only where few answers fit, which is faster",
    )


def run(options: argparse.Namespace) -> None:
    # Calibrating in place keeps everything that the checkpoint holds.
    is_in_place = options.out.resolve() == options.checkpoint.resolve()
    with (replace_file if is_in_place else write_output)(options.out) as partial:
        model, task = load_checkpoint(options)
        from headword.plugin.export.calibration import calibrate_model

        calibrate_model(
            model, task, options.checkpoint, options.descriptions, partial, not options.no_guesses
        )
