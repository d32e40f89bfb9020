"""Turn a checkpoint into a directory for the --model of `headword solve`, `grid` or `cloze`."""

import argparse
from pathlib import Path

from headword.cli.common import add_checkpoint_arguments, load_checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_checkpoint_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="directory to write")


def run(options: argparse.Namespace) -> None:
    model, task = load_checkpoint(options)
    from headword.plugin.export.clue_model import export_model
    from headword.plugin.export.reader import export_reader

    (export_reader if task.name == "cloze" else export_model)(model, task, options.out)
